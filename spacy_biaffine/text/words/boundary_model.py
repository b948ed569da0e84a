"""The word boundaries of `VietnameseTokenizer.v2`: a small network weighs the evidence.

The evidence is pyvi's scores, two word lists, counts from raw text, and capitals.
The network sees no word's identity, so what it learns from a small treebank holds for all words.
"""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ...serialization import Arrays, pack_weights, unpack_weights
from ..convolution import KeyIndex, convolve, find_rows, in_windows, windows
from ..normalize import normalize_syllable
from ..syllables import is_vietnamese_syllable
from .chunks import SENTENCE_OPENERS, Joiner, Syllables, Undecided
from .fine_pieces import split_finely
from .joining import TRAITS, Syllable, syllable_fields
from .ngrams import (
    CAPITALISED,
    COLUMNS,
    COUNT,
    IN_LIST,
    IN_PYVI,
    IS_WORD,
    LISTED,
    LONGEST,
    NAME_COUNT,
    run_key,
    run_keys,
    syllable_key,
)
from .pyvi_weights import CrfWeights

# A syllable's key, then pyvi's three scores for it, and five marks of its shape.
_TRAITS = struct.Struct(f"=I{TRAITS}f")
PYVI_TRAITS = 3
# The first layer sees this many syllables on both sides: their traits, and the runs they start.
SIDE = 3
_WINDOW, _WIDTH = 2 * SIDE + 1, TRAITS + LONGEST * COLUMNS
# Its key is not 0, which would give a run that starts outside the key of its part inside.
_OUTSIDE = _TRAITS.pack(1, *[0] * TRAITS)
_REACH = 16
# With so many of those between two blocks, neither is in the evidence of the other.
_APART = SIDE + LONGEST - 1
# These never stand before a name, so a capital after them starts a sentence.
_CLOSING = frozenset(["v.v.", "etc."])
_NAME_SHARE = 0.25
# As `_facts` scales a count: about 100 times in the bundled text.
_COMMON_SYLLABLE = 0.35
_NAME_PARTICLES = frozenset("van von de der den del della di da dos du la le bin al el ben".split())
_HAS_PARTICLE = re.compile(rf"\s(?:{'|'.join(_NAME_PARTICLES)})\s+[A-Z]").search


def traits_of(syllables: Iterable[Syllable]) -> np.ndarray:
    packed = b"".join(syllable.traits for syllable in syllables)
    return np.frombuffer(packed, np.float32).reshape(-1, 1 + TRAITS)


class BoundaryModel(Joiner):
    def __init__(self, crf: CrfWeights, arrays: Arrays) -> None:
        self.crf, self.arrays = crf, arrays

    def to_bytes(self) -> bytes:
        # Its lexicon is among the runs.
        return pack_weights(self.crf.to_json() | {"lexicon": []}, self.arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "BoundaryModel":
        crf: Any
        crf, arrays = unpack_weights(data, widen=True)
        return cls(CrfWeights.from_json(crf), arrays)

    def to_saved(self) -> dict[str, object]:
        return {"boundaries": self.to_bytes()}

    def split(self, chunk: str) -> list[str]:
        return [part for piece in split_finely(chunk) for part in self._unstick(piece)]

    def _unstick(self, piece: str) -> list[str]:
        """Two syllables that lack their space: "rấtđẹp". Without diacritics it may be a name."""
        if piece.isascii() or not (3 < len(piece) < 15 and piece.isalpha()):
            return [piece]
        if is_vietnamese_syllable(piece):
            return [piece]
        lower = normalize_syllable(piece).lower()
        if len(lower) != len(piece) or is_vietnamese_syllable(lower) or self._facts(lower)[COUNT]:
            return [piece]

        def likelihood(cut: int) -> float:
            left, right = (normalize_syllable(part).lower() for part in (piece[:cut], piece[cut:]))
            if not (is_vietnamese_syllable(left) and is_vietnamese_syllable(right)):
                return 0
            is_typed = len(right) > 1 and (piece[cut:].islower() or piece[cut:].istitle())
            rarer = min(self._facts(left)[COUNT], self._facts(right)[COUNT])
            is_likely = is_typed and rarer > _COMMON_SYLLABLE and len(left) > 1
            return is_likely * (rarer + self._facts(left, right)[COUNT] + piece[cut].isupper())

        cut = max(range(1, len(piece)), key=likelihood)
        return [piece[:cut], piece[cut:]] if likelihood(cut) else [piece]

    def _names_with_particles(self, syllables: Syllables, capitals: np.ndarray) -> Iterator[int]:
        """The joins in "Rio de Janeiro", which a capital after a small letter would forbid."""
        for end in (capitals[1:] > capitals[:-1]).nonzero()[0].tolist():
            start = end
            while start and end - start < 2 and syllables[start].norm in _NAME_PARTICLES:
                start -= 1
            if start < end and capitals[start]:
                sides = syllables[start].norm, syllables[end + 1].norm
                # "di" and "la" are also words without their diacritics, but seldom two in a row.
                foreign = sides[1:] if end - start == 1 else sides
                if all(map(str.isalpha, sides)) and not all(map(is_vietnamese_syllable, foreign)):
                    yield from range(start + 1, end + 2)

    def overrule(
        self, joins: np.ndarray, syllables: Syllables, forced: Mapping[int, bool]
    ) -> np.ndarray:
        joins = super().overrule(joins, syllables, forced)
        if _HAS_PARTICLE(syllables.block):
            for index in self._names_with_particles(syllables, syllables.rows["is_capitalised"]):
                joins[index] = forced.get(index, True)
        return joins

    def describe(self, piece: str) -> Syllable:
        _, norm, lower, *traits = fields = syllable_fields(piece, self.crf)
        shape = norm.isupper(), norm[:1].isdigit(), is_vietnamese_syllable(lower)
        return Syllable(*fields, _TRAITS.pack(syllable_key(lower), *traits, *shape))

    @cached_property
    def _runs(self) -> KeyIndex:
        return KeyIndex(self.arrays["keys"])

    def _facts(self, *lowers: str) -> np.ndarray:
        """The columns of `ngrams`, from 0 to 1."""
        return self.arrays["facts"][self._runs.find_one(run_key(*lowers))] / 255

    def starts_sentence(self, syllables: Syllables, index: int) -> bool:
        following = syllables.between(index, index + 2)
        first, last = following[0], following[-1]
        if syllables[index - 1].lower in _CLOSING:
            return True
        if last is not first and last.is_capitalised:
            is_name = self._facts(first.lower, last.lower)[NAME_COUNT] > 0
            return first.lower in SENTENCE_OPENERS and not is_name
        facts = self._facts(first.lower)
        is_common = facts[COUNT] > 0 and facts[CAPITALISED] < _NAME_SHARE
        # "Thành phố" and "Hòa bình" start with a name, and go on as a word.
        starts_word = self._facts(first.lower, last.lower)[IS_WORD] > 0.5
        return first.lower in SENTENCE_OPENERS or bool(is_common or starts_word)

    def separates_words(self, syllables: Syllables, index: int) -> bool:
        """In `kinh tế-xã hội`, but not in `vắc-xin`."""
        lower = syllables[index].lower
        sides = lower.split("-")
        if len(sides) != 2 or not all(map(is_vietnamese_syllable, sides)):
            return False
        before = syllables[index - 1].lower if index else ""
        after = syllables[index + 1].lower if index + 1 < len(syllables) else ""
        pairs = self._facts(before, sides[0]), self._facts(sides[1], after)
        words = sum(bool(facts[IN_PYVI] or facts[IN_LIST]) for facts in pairs)
        return words == 2 or bool(words and not self._facts(lower)[COUNT])

    @cached_property
    def pyvi_weights(self) -> np.ndarray:
        """A product of `evidence` with it gives `joining.score_joins`."""
        weights, named = np.zeros((_WINDOW, _WIDTH), np.float32), self.crf.features
        weights[[SIDE, SIDE - 1, SIDE + 1], range(PYVI_TRAITS)] = 1
        for length, name in ((2, "word.bi_gram()"), (3, "word.tri_gram()")):
            column, reach = TRAITS + (length - 1) * COLUMNS + IN_PYVI, length - 1
            weights[SIDE - reach, column] = named[f"-{reach}:{name}"] / LISTED
            weights[SIDE, column] = named[f"+{reach}:{name}"] / LISTED
        return weights.ravel()

    def evidence(self, traits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[syllable, feature], and the key of the pair that ends with each syllable."""
        packed = _OUTSIDE * SIDE + traits.tobytes() + _OUTSIDE * (SIDE + LONGEST - 1)
        traits = np.frombuffer(packed, np.float32).reshape(-1, 1 + TRAITS)
        keys = run_keys(traits[:, 0].copy().view(np.uint32))
        rows = np.empty((len(keys), _WIDTH), np.float32)
        rows[:, :TRAITS] = traits[: len(keys), 1:]
        facts = self.arrays["facts"].take(self._runs.find(keys), axis=0)
        rows[:, TRAITS:] = facts.reshape(len(keys), -1)
        return windows(rows, _WINDOW), keys[SIDE - 1 : -SIDE - 1, 1]

    @cached_property
    def _first_layer(self) -> tuple[slice, np.ndarray, np.ndarray, np.ndarray]:
        """The columns of the evidence that count: their longest run and the others, with weights.

        A run is multiplied where it lies, which is quicker than gathering it.
        """
        weights = self.arrays["input"]
        used = np.flatnonzero(weights.any(axis=1))
        run = max(np.split(used, np.flatnonzero(np.diff(used) > 1) + 1), key=len)
        others = np.setdiff1d(used, run)
        return slice(run[0], run[-1] + 1), weights[run], others, weights[others]

    def score(self, traits: np.ndarray, has_capitals: bool) -> np.ndarray:
        """[syllable]: the log odds that it joins the one before."""
        return self._weigh(*self._read(traits), int(has_capitals), None)

    def _read(self, traits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first layer's products, of which pyvi's score is the last, and the pairs' keys."""
        evidence, pairs = self.evidence(traits)
        run, run_weights, others, other_weights = self._first_layer
        products = evidence[:, run].dot(run_weights)
        products += evidence[:, others].dot(other_weights)
        return products, pairs

    def _weigh(
        self, products: np.ndarray, pairs: np.ndarray, has_capitals: Any, gaps: np.ndarray | None
    ) -> np.ndarray:
        arrays = self.arrays
        # pyvi's score also enters squashed, as its decision.
        states = np.tanh(products[:, -1:]) * arrays["decision"]
        states += products[:, :-1]
        states += arrays["bias"].take(has_capitals, axis=0)
        scores = convolve(np.maximum(states, 0, out=states), arrays, gaps).dot(arrays["output"])
        scores += arrays["taught"].take(find_rows(arrays["taught_keys"], pairs))
        return scores

    def propose(self, blocks: Sequence[Undecided]) -> list[np.ndarray]:
        traits = [syllables.rows["traits"] for syllables, _ in blocks]
        capitals = [b"\1" in syllables.rows["is_capitalised"].tobytes() for syllables, _ in blocks]
        if len(blocks) == 1:
            (whole,), (has_capitals,) = traits, capitals
            scores = in_windows(lambda p: self.score(whole[p], has_capitals), len(whole), _REACH)
            return [scores > 0]
        packed = (_OUTSIDE * _APART).join([part.tobytes() for part in traits]) + _OUTSIDE
        products, pairs = self._read(np.frombuffer(packed, np.float32))
        # The network needs only one position between two blocks.
        sizes = np.array([len(part) + 1 for part in traits])
        ends, block = sizes.cumsum(), np.arange(len(sizes)).repeat(sizes)
        kept = np.arange(ends[-1]) + block * (_APART - 1)
        in_block = np.array(capitals, np.int64).take(block)
        joins = self._weigh(products.take(kept, axis=0), pairs.take(kept), in_block, ends - 1) > 0
        return [joins[start : end - 1] for start, end in pairwise([0, *ends.tolist()])]
