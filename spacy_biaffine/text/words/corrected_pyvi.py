"""The word boundaries of `VietnameseTokenizer.v1`: pyvi's CRF, with the corrections it saved."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ..syllables import split_syllables
from .chunks import SENTENCE_OPENERS, Joiner, Syllables, Undecided
from .corrections import Corrections
from .joining import CERTAIN, Syllable, decode_joins, describe_syllable, score_joins
from .pyvi_weights import CrfWeights, load_pyvi_weights

_ACCENTED = re.compile("[\u00c0-\u01b0\u0300-\u0323\u1ea0-\u1ef9]")


class CorrectedPyvi(Joiner):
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

    def to_saved(self) -> dict[str, object]:
        return {"corrections": self.corrections.to_json(), "crf": self.weights.to_json()}

    def starts_sentence(self, syllables: Syllables, index: int) -> bool:
        abbreviation, first, *rest = syllables.between(index - 1, index + 2)
        starts_name = bool(rest) and rest[0].is_capitalised
        if first.lower in SENTENCE_OPENERS:
            # In "TP. Bà Rịa" it is the first syllable of a name, and in "TP. Ông Nam" a word.
            return not (starts_name and self._decode([first, *rest], {})[1])
        # "vitamin C. Trẻ em cần..." ends a sentence; "John F. Kennedy" and "ông J. Smith" do not.
        is_letter = len(abbreviation.norm) == 2 and abbreviation.lower not in ("q.", "p.")
        is_foreign = first.norm.isascii() and len(first.norm) > 4
        has_title = starts_name and syllables[index - 2].lower in SENTENCE_OPENERS
        return is_letter and not (is_foreign or has_title)

    def propose(self, blocks: Sequence[Undecided]) -> list[np.ndarray]:
        return [np.array(self._decode(list(syllables), forced)) for syllables, forced in blocks]

    def _decode(self, syllables: list[Syllable], forced: Mapping[int, bool]) -> list[bool]:
        scores = score_joins(syllables, self.weights)
        if self.corrections.weights:
            self.corrections.apply(scores, syllables, self.weights.lexicon)
        for index, joined in forced.items():
            scores[index] = CERTAIN if joined else -CERTAIN
        return decode_joins(scores, self.weights)
