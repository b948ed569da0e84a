"""Settle the entity head after training, and compare it on dev with the one it started from."""

from spacy.language import Language

from ...annotations.sentence import Sentence
from ...evaluation.entities import count_entities, entity_scores, labels_in
from ...evaluation.protocols import parse_gold_words
from ...pipeline.inspection import missing_tags
from ...tasks.scoring import Counts
from .blending import SHARES, Blender, by_preference
from .finishing import Outcome
from .scoring import Scores

_MEASURE = "Entity F1"
# Two labellings of one text agree less than this, so such tags are the pipeline's own output.
_OWN_OUTPUT = 98.0


def _score(nlp: Language, dev: list[Sentence]) -> Scores:
    parse = parse_gold_words(nlp, dev, keep_tags=bool(missing_tags(nlp)))
    total = sum(count_entities(dev, parse, labels_in(dev)).values(), Counts())
    return {f"Entity {name}": value for name, value in entity_scores(total).items()}


def finish_entities(
    nlp: Language,
    source: Language | None,
    heads: Blender | None,
    dev: list[Sentence],
    *,
    learned_trees: bool,
) -> Outcome:
    """`heads` blends the head alone. The encoder must already be as it will be saved."""
    if source is None or heads is None:
        return Outcome(_MEASURE, {}, {"gold words": _score(nlp, dev)})
    before, scores = _score(source, dev), {}
    for share in SHARES:
        heads.keep(share)
        scores[share] = _score(nlp, dev)
    gains = {share: found[_MEASURE] - before[_MEASURE] for share, found in scores.items()}
    heads.keep(share := by_preference(gains)[0])
    after = {"gold words": scores[share]}
    if learned_trees and before[_MEASURE] >= _OWN_OUTPUT:
        note = "Dev's entities are what the source finds, so they decide nothing."
        return Outcome(_MEASURE, {}, after, note)
    return Outcome(_MEASURE, {"gold words": before}, after)
