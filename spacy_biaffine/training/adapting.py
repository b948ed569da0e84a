"""What `train` does around spaCy's training: hold out, blend, teach the tokenizer, and score."""

from typing import TYPE_CHECKING

import numpy as np

from ..annotations.sentence import FORM, Sentence
from ..errors import InputError
from ..evaluation.pairs import compare
from ..tasks.protocol import Task
from ..tasks.scoring import pair_scores
from ..tasks.trees.conll18 import percentages, score_sentences
from ..text.boundaries import BoundaryModel
from .fit_boundaries import teach_pairs
from .fit_corrections import learn_weights
from .gold.splitting import split_at_random

if TYPE_CHECKING:
    from spacy.language import Language

_HELD_OUT_SHARE = 10
# Of the change that fine-tuning made, the shares that are tried.
_SHARES = (0.25, 0.5, 0.75, 1.0)
# A smaller share is taken if it keeps this much of the best share's gain on dev.
_GAIN_TO_KEEP = 0.75
# So small that the words of a user's treebank win even if each occurs once.
_PAIR_PENALTY = 0.03


def hold_out(sentences: list[Sentence]) -> list[list[Sentence]]:
    """Train and dev."""
    if len(sentences) < 2:
        raise InputError(
            f"{sentences[0].source}: one sentence is too few to hold any out. Give --dev."
        )
    return split_at_random(sentences, [_HELD_OUT_SHARE - 1, 1])


def _score_on_words(nlp: "Language", dev: list[Sentence], task: Task) -> dict[str, float]:
    from ..evaluation.protocols import parse_gold_words
    from ..pipeline.inspection import missing_tags

    parse = parse_gold_words(nlp, dev, keep_tags=bool(missing_tags(nlp)))
    if task.scoring.aligns_words:
        return percentages(score_sentences(dev, parse))
    return pair_scores(compare(dev, parse, task), task.scoring)


def blend_with_source(
    nlp: "Language", source: "Language", dev: list[Sentence], task: Task
) -> float:
    """Take the weights part of the way back to the source's, so that less is forgotten.

    Returns the share of the change that is kept.
    """
    from ..pipeline.loading import clear_caches, weight_shims

    # A component's weights grow along their first axis when it learns a label.
    pairs = [
        (shim, shim.arrays(), old.arrays())
        for name in set(nlp.pipe_names) & set(source.pipe_names)
        for shim, old in zip(weight_shims(nlp, name), weight_shims(source, name), strict=True)
    ]

    def blend(share: float) -> None:
        for shim, tuned, old in pairs:
            arrays = {name: array.astype(np.float32) for name, array in tuned.items()}
            for name, start in old.items():
                arrays[name][: len(start)] = (
                    share * arrays[name][: len(start)] + (1 - share) * start
                )
            shim.hold(shim.cfg, arrays)
        clear_caches(nlp)

    def score(pipeline: "Language") -> float:
        return _score_on_words(pipeline, dev, task)[task.scoring.score_name]

    before, gains = score(source), {}
    for share in _SHARES:
        blend(share)
        gains[share] = score(nlp) - before
    best = max(gains.values())
    chosen = next(s for s, gain in gains.items() if gain >= min(best, _GAIN_TO_KEEP * best))
    blend(chosen)
    return chosen


def teach_tokenizer(nlp: "Language", sentences: list[Sentence]) -> None:
    if segmenter := getattr(nlp.tokenizer, "segmenter", None):
        words = ([row[FORM] for row in sentence.words] for sentence in sentences)
        if isinstance(segmenter.joiner, BoundaryModel):
            teach_pairs(segmenter.joiner, words, _PAIR_PENALTY)
        else:
            learn_weights(words, segmenter.joiner.corrections)


def score_rows(
    name: str, nlp: "Language", dev: list[Sentence], task: Task
) -> list[tuple[str, dict[str, float]]]:
    from ..evaluation.protocols import parse_text

    rows = [(f"{name}, gold words", _score_on_words(nlp, dev, task))]
    if task.scoring.aligns_words:
        tally = score_sentences(dev, parse_text(nlp, dev, typed=False))
        rows.append((f"{name}, raw text", percentages(tally)))
    return rows
