"""Make a pipeline of a training run, unless it is worse on dev than the one it started from."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language

from ...annotations.sentence import FORM, Sentence
from ...errors import InputError, InputWarning
from ...io.saved_tokenizer import bundled_segmenter
from ...render.tables import Table
from ...text.words.boundary_model import BoundaryModel
from ..gold.splitting import split_at_random
from ..tokenizing.boundaries import teach_pairs
from .blending import SHARES, Blender, by_preference
from .entity_data import has_entities_alone
from .scoring import Dev, Scores

_HELD_OUT_SHARE = 10
# With fewer words, chance alone moves a score by two points or more.
_ENOUGH_DEV_WORDS = 500
# So small that the words of a user's treebank win even if each occurs once.
_PAIR_PENALTY = 0.03


def hold_out(sentences: list[Sentence]) -> list[list[Sentence]]:
    """Train and dev. Each gets its share of the trees, and of the sentences without one."""
    if len(sentences) < 2:
        raise InputError(
            f"{sentences[0].source}: one sentence is too few to hold any out. Give --dev."
        )
    kinds = ([s for s in sentences if has_entities_alone(s) == kind] for kind in (False, True))
    parts = (split_at_random(kind, [_HELD_OUT_SHARE - 1, 1]) for kind in kinds)
    return [trees + others for trees, others in zip(*parts, strict=True)]


def warn_if_small(dev: list[Sentence]) -> None:
    if (words := sum(len(sentence.words) for sentence in dev)) < _ENOUGH_DEV_WORDS:
        warnings.warn(
            f"Dev has {len(dev):,} sentences and {words:,} words, too few to tell a better "
            f"pipeline from a worse one. Give --dev at least {_ENOUGH_DEV_WORDS} words.",
            InputWarning,
            1,
        )


@dataclass
class Outcome:
    """Scores by protocol. A pipeline that was trained from nothing has none from before."""

    measure: str
    before: dict[str, Scores] = field(default_factory=dict)
    after: dict[str, Scores] = field(default_factory=dict)
    # What the user should know of the tokenizer.
    note: str = ""

    @property
    def losses(self) -> list[str]:
        pairs = ((n, s[self.measure], self.after[n][self.measure]) for n, s in self.before.items())
        return [
            f"{self.measure} on {name} fell from {old:.2f} to {new:.2f}"
            for name, old, new in pairs
            if new < old
        ]

    def table(self) -> Table:
        stages = {"Before": self.before, "After": self.after}
        rows = [
            [f"{stage}, {name}", *scores.values()]
            for stage, protocols in stages.items()
            for name, scores in protocols.items()
        ]
        return Table("", ["Dev", *self.after["gold words"]], rows)


def _protocols(on_words: Scores, on_text: Scores | None) -> dict[str, Scores]:
    return {"gold words": on_words} | ({"raw text": on_text} if on_text else {})


def _teach_tokenizer(nlp: Language, train: list[Sentence], dev: Dev) -> tuple[Scores | None, str]:
    """Keep the teaching unless dev suffers from it. Returns the scores on text, and a note."""
    untaught = dev.on_text(nlp)
    if not (segmenter := getattr(nlp.tokenizer, "segmenter", None)):
        return untaught, ""
    original, note = segmenter.joiner, ""
    start = original
    if not isinstance(start, BoundaryModel):
        start = bundled_segmenter().joiner
        note = "The tokenizer could not learn words, so it now has the bundled word boundaries."
    segmenter.joiner = BoundaryModel(start.crf, dict(start.arrays))
    teach_pairs(segmenter.joiner, ([row[FORM] for row in s.words] for s in train), _PAIR_PENALTY)
    taught = dev.on_text(nlp)
    if taught and untaught and any(taught[key] < untaught[key] for key in ("Words", dev.measure)):
        segmenter.joiner = original
        return untaught, "The treebank's words made the tokenizer worse on dev, so it is unchanged."
    return taught, note


def finish(nlp: Language, source: Language | None, train: list[Sentence], dev: Dev) -> Outcome:
    """Blend `nlp` with its source and teach its tokenizer, as far as each helps on dev."""
    if source is None:
        on_text, note = _teach_tokenizer(nlp, train, dev)
        return Outcome(dev.measure, {}, _protocols(dev.on_words(nlp), on_text), note)
    before = _protocols(dev.on_words(source), dev.on_text(source))
    blender, scores = Blender(nlp, source), {}
    for share in SHARES:
        blender.keep(share)
        scores[share] = dev.on_words(nlp)
    gains = {
        s: found[dev.measure] - before["gold words"][dev.measure] for s, found in scores.items()
    }
    tokenizer: Any = nlp.tokenizer
    untaught = tokenizer.to_bytes()
    outcomes: list[Outcome] = []
    for share in by_preference(gains):
        if outcomes:
            if gains[share] < 0:
                break
            tokenizer.from_bytes(untaught)
        blender.keep(share)
        on_text, note = _teach_tokenizer(nlp, train, dev)
        outcomes.append(Outcome(dev.measure, before, _protocols(scores[share], on_text), note))
        if not outcomes[-1].losses:
            return outcomes[-1]
    return outcomes[0]
