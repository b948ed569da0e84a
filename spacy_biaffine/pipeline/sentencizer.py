"""The `vi_sentencizer` component."""

from itertools import compress, pairwise

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START, SPACY
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..errors import InputError
from ..layers.words import word_forms
from ..text.sentence_boundaries import find_cuts, find_sentence_starts


class VietnameseSentencizer(Pipe):
    """Decides the sentence boundaries that nothing has set yet."""

    def __init__(self, name: str, max_length: int) -> None:
        if max_length < 1:
            raise InputError(f"{name}: max_length must be at least 1.")
        self.name = name
        self.max_length = max_length

    def __call__(self, doc: Doc) -> Doc:
        given, is_space, has_space = doc.to_array([SENT_START, IS_SPACE, SPACY]).astype(np.int64).T
        if given.all():
            return doc
        forms = word_forms([doc])
        is_word = np.fromiter(map(bool, forms), bool, len(forms)) & (is_space == 0)
        spaced = (has_space == 1) | np.append(~is_word[1:], True)
        starts = np.where(given == 1, 1, -1)
        starts[0] = 1
        for start, end in pairwise([*np.flatnonzero(starts == 1), len(doc)]):
            tokens = start + np.flatnonzero(is_word[start:end])
            words = list(compress(forms[start:end], is_word[start:end].tolist()))
            found = self._split(words, spaced[tokens].tolist())
            starts[tokens[found]] = 1
        return doc.from_array([SENT_START], np.where(given, given, starts).astype(np.uint64))

    def _split(self, words: list[str], spaced: list[bool]) -> list[int]:
        starts = []
        for start, end in pairwise([0, *find_sentence_starts(words, spaced), len(words)]):
            starts.append(start)
            if end - start > self.max_length:
                starts += [start + cut for cut in find_cuts(words[start:end], self.max_length)]
        return starts[1:]
