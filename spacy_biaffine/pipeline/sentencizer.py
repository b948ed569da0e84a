"""The `vi_sentencizer` component."""

from itertools import accumulate, compress, pairwise

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START, SPACY
from spacy.tokens import Doc

from ..errors import InputError
from ..layers.words import attribute_array, word_forms
from ..text.sentence_boundaries import find_cuts, find_sentence_starts
from .batch_pipe import BatchPipe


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
        given, is_space, has_space = table.astype(np.int64).T
        if given.all():
            return table[:, 0].copy()
        forms = word_forms(docs)
        is_word = np.fromiter(map(bool, forms), bool, len(forms)) & (is_space == 0)
        tokens = np.flatnonzero(is_word)
        words = list(compress(forms, is_word.tolist()))
        spaced = ((has_space == 1) | np.append(~is_word[1:], True))[tokens].tolist()
        starts = np.where(given == 1, 1, -1)
        starts[list(accumulate(map(len, docs[:-1]), initial=0))] = 1
        # Among the words: where each block starts, and then each sentence that is found.
        blocks = tokens.searchsorted(np.flatnonzero(starts == 1)).tolist()
        found = [
            start + offset
            for start, end in pairwise([*blocks, len(words)])
            for offset in self._split(words[start:end], spaced[start:end])
        ]
        starts[tokens[found]] = 1
        return np.where(given, given, starts).astype(np.uint64)

    def _split(self, words: list[str], spaced: list[bool]) -> list[int]:
        starts = []
        for start, end in pairwise([0, *find_sentence_starts(words, spaced), len(words)]):
            starts.append(start)
            if end - start > self.max_length:
                starts += [start + cut for cut in find_cuts(words[start:end], self.max_length)]
        return starts[1:]
