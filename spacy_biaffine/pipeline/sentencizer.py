"""The `vi_sentencizer` component."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START, SPACY
from spacy.tokens import Doc

from ..errors import InputError
from ..layers.words import attribute_array, first_tokens, word_forms
from ..text.sentence_boundaries import find_cuts, find_sentence_starts
from .batch_pipe import BatchPipe

# -1, as spaCy stores it.
_NO_START = 2**64 - 1


class VietnameseSentencizer(BatchPipe):
    """Decides the sentence boundaries that nothing has set yet."""

    attribute = SENT_START

    def __init__(self, name: str, max_length: int) -> None:
        if max_length < 1:
            raise InputError(f"{name}: max_length must be at least 1.")
        self.name = name
        self.max_length = max_length

    def column(self, docs: list[Doc]) -> np.ndarray:
        table = attribute_array(docs, [SENT_START, IS_SPACE, SPACY])
        given = table[:, 0]
        if np.count_nonzero(given) == len(given):
            return given.copy()
        words, spaced = word_forms(docs), table[:, 2].tolist()
        tokens: Sequence[int] = range(len(words))
        if np.count_nonzero(table[:, 1]) or "" in words:
            is_word = np.fromiter(map(bool, words), bool, len(words)) & (table[:, 1] == 0)
            tokens = is_word.nonzero()[0].tolist()
            words = [words[token] for token in tokens]
            spaced = ((table[:, 2] == 1) | np.append(~is_word[1:], True))[is_word].tolist()
        starts = sorted({*first_tokens(docs), *(given == 1).nonzero()[0].tolist()})
        # Among the words: where each block starts, and then each sentence that is found.
        blocks = [bisect_left(tokens, token) for token in starts]
        starts += [
            tokens[start + offset]
            for start, end in pairwise([*blocks, len(words)])
            for offset in self._split(words[start:end], spaced[start:end])
        ]
        found = np.empty(len(given), np.uint64)
        found.fill(_NO_START)
        found.put(starts, 1)
        return np.where(given, given, found)

    def _split(self, words: list[str], spaced: list[bool]) -> list[int]:
        starts = []
        for start, end in pairwise([0, *find_sentence_starts(words, spaced), len(words)]):
            starts.append(start)
            if end - start > self.max_length:
                starts += [start + cut for cut in find_cuts(words[start:end], self.max_length)]
        return starts[1:]
