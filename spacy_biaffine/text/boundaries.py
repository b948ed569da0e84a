"""The word boundaries of `VietnameseTokenizer.v2`: a small network weighs the evidence.

The evidence is pyvi's scores and decision, two word lists, counts from raw text, and capitals.
The network sees no word's identity, so what it learns from a small treebank holds for all words.
"""

import struct
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..serialization import Arrays, pack_weights, unpack_weights
from .chunks import SENTENCE_OPENERS, ChunkReader, Spaced
from .convolution import convolve, find_rows, in_windows
from .fine_pieces import split_finely
from .joining import Syllable, decode_joins, describe_syllable
from .ngrams import (
    CAPITALISED,
    COUNT,
    IN_LIST,
    IN_PYVI,
    IS_WORD,
    LONGEST,
    NAME_COUNT,
    run_key,
    run_keys,
    syllable_key,
)
from .pyvi_weights import CrfWeights
from .syllables import is_vietnamese_syllable

_TRAITS = struct.Struct("=I8f")
_KEY, _OWN, _NEXT, _PREVIOUS, _CAN_JOIN, _IS_CAPITALISED = range(6)
# For the gap before a syllable: the runs that touch it, by length and by start.
_LENGTHS, _STARTS = np.array(
    [(1, -1), (1, 0), (2, -2), (2, -1), (2, 0), (3, -2), (3, -1), (4, -3), (4, -2), (4, -1)]
).T
# How far around a syllable capitals are counted, to tell a headline from a name.
_CASE_REACH = 5
_CASE_WINDOW = np.full(2 * _CASE_REACH + 1, 1 / _CASE_REACH, np.float32)
# pyvi's decisions forget sooner than this.
_REACH = 32
# These never stand before a name, so a capital after them starts a sentence.
_CLOSING = frozenset(["v.v.", "etc."])
_NAME_SHARE = 0.25


class BoundaryModel:
    def __init__(self, crf: CrfWeights, arrays: Arrays) -> None:
        self.crf, self.arrays = crf, arrays
        self._reader = ChunkReader(split_finely, self._describe)

    def to_bytes(self) -> bytes:
        # Its lexicon is among the runs.
        return pack_weights(self.crf.to_json() | {"lexicon": []}, self.arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "BoundaryModel":
        crf: Any
        crf, arrays = unpack_weights(data, widen=True)
        return cls(CrfWeights.from_json(crf), arrays)

    def for_unrestored(self, block: str) -> "BoundaryModel":
        return self

    def _describe(self, piece: str) -> Syllable:
        _, norm, lower, *traits, _ = describe_syllable(piece, self.crf)
        shape = norm.isupper(), norm[:1].isdigit(), is_vietnamese_syllable(lower)
        fields: Any = *traits, _TRAITS.pack(syllable_key(lower), *traits, *shape)
        return Syllable(piece, norm, lower, *fields)

    def describe(self, piece: str) -> Syllable:
        return self._reader.describe(piece)

    def read(self, block: str) -> Spaced:
        syllables, gaps = self._reader(block, self._ends_sentence)
        if "-" not in block:
            return syllables, gaps
        return self._reader.cut(syllables, gaps, self._hyphens_between_words(syllables))

    def _facts(self, *lowers: str) -> np.ndarray:
        """The columns of `ngrams`, from 0 to 1."""
        row = find_rows(self.arrays["keys"], np.array([run_key(*lowers)], np.uint32))
        return self.arrays["facts"][row[0]] / 255

    def _ends_sentence(self, syllables: list[Syllable], index: int) -> bool:
        """Whether an abbreviation does. What follows a title or an initial is a name."""
        following = syllables[index + 1 : index + 3]
        if not following:
            return True
        first, last = following[0], following[-1]
        if index == 0 or not first.is_capitalised or first.norm.endswith("."):
            return False
        if syllables[index].lower in _CLOSING:
            return True
        if last is not first and last.is_capitalised:
            is_name = self._facts(first.lower, last.lower)[NAME_COUNT] > 0
            return first.lower in SENTENCE_OPENERS and not is_name
        facts = self._facts(first.lower)
        is_common = facts[COUNT] > 0 and facts[CAPITALISED] < _NAME_SHARE
        # "Thành phố" and "Hòa bình" start with a name, and go on as a word.
        starts_word = self._facts(first.lower, last.lower)[IS_WORD] > 0.5
        return first.lower in SENTENCE_OPENERS or bool(is_common or starts_word)

    def _hyphens_between_words(self, syllables: list[Syllable]) -> Iterator[tuple[int, list[str]]]:
        """In `kinh tế-xã hội`, but not in `vắc-xin`."""
        for index, syllable in enumerate(syllables):
            if "-" not in syllable.text or not syllable.can_join:
                continue
            sides = syllable.lower.split("-")
            if len(sides) != 2 or not all(map(is_vietnamese_syllable, sides)):
                continue
            before = syllables[index - 1].lower if index else ""
            after = syllables[index + 1].lower if index + 1 < len(syllables) else ""
            pairs = self._facts(before, sides[0]), self._facts(sides[1], after)
            words = sum(bool(facts[IN_PYVI] or facts[IN_LIST]) for facts in pairs)
            if words == 2 or (words and not self._facts(syllable.lower)[COUNT]):
                yield index, list(syllable.text.partition("-"))

    def pyvi_scores(self, traits: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """As `joining.score_joins`. rows: [length - 1, start], as from `run_keys`."""
        weight = self.crf.features
        pair, triple = self.arrays["facts"][rows[1:3], IN_PYVI] > 0
        scores = traits[:, _OWN].copy()
        scores[1:] += traits[:-1, _NEXT]
        scores[:-1] += traits[1:, _PREVIOUS]
        scores += weight["-1:word.bi_gram()"] * pair[2:-1] + weight["+1:word.bi_gram()"] * pair[3:]
        scores += weight["-2:word.tri_gram()"] * triple[1:-2]
        scores += weight["+2:word.tri_gram()"] * triple[3:]
        return scores

    def features(self, traits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[syllable, feature] of the gap before it, and the key of the pair around that gap."""
        size = len(traits)
        keys = run_keys(traits[:, _KEY].view(np.uint32))
        rows = find_rows(self.arrays["keys"], keys)
        starts = np.arange(LONGEST - 1, size + LONGEST - 1)[:, None] + _STARTS
        facts = self.arrays["facts"].take(rows[_LENGTHS - 1, starts], axis=0).reshape(size, -1)
        scores = self.pyvi_scores(traits, rows)
        shapes = traits[:, _CAN_JOIN:]
        features = np.zeros((size, 6 + 2 * shapes.shape[1] + facts.shape[1]), np.float32)
        features[:, 0] = 1
        features[:, 1] = scores.clip(-30, 30) / 10
        features[:, 2] = decode_joins(scores.tolist(), self.crf)
        capitals = traits[:, _IS_CAPITALISED]
        features[:, 3] = capitals.any()
        for column, values in ((4, capitals), (5, traits[:, _CAN_JOIN] - capitals)):
            features[:, column] = np.convolve(values, _CASE_WINDOW)[_CASE_REACH:-_CASE_REACH]
        middle, end = 6 + shapes.shape[1], 6 + 2 * shapes.shape[1]
        features[:, 6:middle], features[1:, middle:end] = shapes, shapes[:-1]
        np.multiply(facts, np.float32(1 / 128), out=features[:, end:])
        return features, keys[1, LONGEST - 2 : -1]

    def score(self, traits: np.ndarray) -> np.ndarray:
        """[syllable]: the log odds that it joins the one before."""
        arrays = self.arrays
        features, pairs = self.features(traits)
        scores = convolve(np.maximum(features @ arrays["input"], 0), arrays) @ arrays["output"]
        return scores + arrays["taught"][find_rows(arrays["taught_keys"], pairs)]

    def decide(self, syllables: list[Syllable], forced: Mapping[int, bool]) -> list[bool]:
        """Whether each syllable joins the one before it."""
        traits = traits_of(syllables)
        scores = in_windows(lambda rows: self.score(traits[rows]), len(traits), _REACH)
        joins = ((scores > 0) & may_join(traits)).tolist()
        for index, joined in forced.items():
            joins[index] = joined
        return joins


def traits_of(syllables: list[Syllable]) -> np.ndarray:
    """[syllable, trait]. The first is an integer in a float's bits."""
    packed = b"".join([syllable.traits for syllable in syllables])
    return np.frombuffer(packed, np.float32).reshape(len(syllables), -1)


def may_join(traits: np.ndarray) -> np.ndarray:
    """No word has a symbol in it, or a capital after a syllable without one."""
    can_join, capitals = traits[:, _CAN_JOIN] > 0, traits[:, _IS_CAPITALISED]
    allowed = np.zeros(len(traits), bool)
    allowed[1:] = can_join[1:] & can_join[:-1] & (capitals[:-1] >= capitals[1:])
    return allowed
