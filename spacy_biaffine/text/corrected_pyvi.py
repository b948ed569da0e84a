"""The word boundaries of `VietnameseTokenizer.v1`: pyvi's CRF, with learned corrections."""

import re
from collections.abc import Mapping

import numpy as np

from .chunks import SENTENCE_OPENERS, Syllables
from .corrections import Corrections
from .joining import CERTAIN, Syllable, decode_joins, describe_syllable, may_join, score_joins
from .pyvi_weights import CrfWeights, load_pyvi_weights
from .syllables import split_syllables

_ACCENTED = re.compile("[\u00c0-\u01b0\u0300-\u0323\u1ea0-\u1ef9]")


class CorrectedPyvi:
    def __init__(
        self, weights: CrfWeights | None = None, corrections: Corrections | None = None
    ) -> None:
        self._weights = weights
        self.corrections = corrections or Corrections()
        self._bare: CorrectedPyvi | None = None

    @property
    def weights(self) -> CrfWeights:
        return self._weights or load_pyvi_weights()

    def split(self, chunk: str) -> list[str]:
        return split_syllables(chunk)

    def describe(self, piece: str) -> Syllable:
        return describe_syllable(piece, self.weights)

    def for_unrestored(self, block: str) -> "CorrectedPyvi":
        # A few syllables may have no diacritics by chance.
        if _ACCENTED.search(block) or len(block.split(maxsplit=3)) < 4:
            return self
        self._bare = self._bare or CorrectedPyvi(self.weights.without_diacritics, self.corrections)
        return self._bare

    def ends_sentence(self, syllables: Syllables, index: int) -> bool:
        return _ends_sentence(syllables, index)

    def separates_words(self, syllables: Syllables, index: int) -> bool:
        return False

    def decide(self, table: Syllables, forced: Mapping[int, bool], /) -> np.ndarray:
        syllables, weights = list(table), self.weights
        scores = score_joins(syllables, weights)
        if self.corrections.weights:
            self.corrections.apply(scores, syllables, weights.lexicon)
        for index, joined in forced.items():
            scores[index] = CERTAIN if joined else -CERTAIN
        joins = decode_joins(scores, weights)
        for index, joined in enumerate(joins):
            if joined and index not in forced:
                joins[index] = may_join(syllables[index - 1], syllables[index])
        return np.array(joins)


def _ends_sentence(syllables: Syllables, index: int) -> bool:
    if index + 1 == len(syllables):
        return True
    following = syllables[index + 1]
    if index == 0 or not following.is_capitalised or following.norm.endswith("."):
        return False
    if following.lower in SENTENCE_OPENERS:
        # Unless it opens the name of a place: "TP. Bà Rịa".
        place = " ".join(syllable.lower for syllable in syllables.between(index + 1, index + 3))
        return place != "bà rịa"
    # "vitamin C. Trẻ em cần..." ends a sentence; "John F. Kennedy" and "ông J. Smith" do not.
    before = syllables[index - 1]
    is_letter = len(syllables[index].norm) == 2 and syllables[index].lower not in ("q.", "p.")
    starts_name = index + 2 < len(syllables) and syllables[index + 2].is_capitalised
    is_foreign = following.norm.isascii() and len(following.norm) > 4
    return is_letter and not (is_foreign or starts_name and before.lower in SENTENCE_OPENERS)
