"""The `vi_sentencizer` component."""

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START, SPACY
from spacy.tokens import Doc

from ..errors import InputError
from ..layers.words import attribute_array, first_tokens, word_forms
from ..text.sentences.splitting import split_tokens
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
        words = word_forms(docs)
        for token in table[:, 1].nonzero()[0].tolist():
            words[token] = ""
        blocks = sorted({*first_tokens(docs), *(given == 1).nonzero()[0].tolist()})
        found = np.full(len(given), _NO_START, np.uint64)
        found.put(blocks + split_tokens(words, table[:, 2].tolist(), blocks, self.max_length), 1)
        return np.where(given, given, found)
