"""The `vi_sentencizer` component."""

import numpy as np
from spacy.attrs import IS_SPACE, ORTH, SENT_START, SPACY
from spacy.tokens import Doc

from ..errors import InputError
from ..layers.words import attribute_array, first_tokens, word_forms
from ..text.sentences.splitting import split_tokens
from .batch_pipe import BatchPipe
from .tokenizer import VietnameseTokenizer

# -1, as spaCy stores it.
_NO_START = 2**64 - 1


class VietnameseSentencizer(BatchPipe):
    """Decides the sentence boundaries that nothing has set yet."""

    attribute = SENT_START

    def __init__(self, name: str, max_length: int, tokenizer: object = None) -> None:
        """Run-on text is broken if `tokenizer` is ours, and has learned how."""
        if max_length < 1:
            raise InputError(f"{name}: max_length must be at least 1.")
        self.name = name
        self.max_length = max_length
        self.tokenizer = tokenizer if isinstance(tokenizer, VietnameseTokenizer) else None

    def column(self, docs: list[Doc]) -> np.ndarray:
        table = attribute_array(docs, [SENT_START, IS_SPACE, SPACY, ORTH])
        given = table[:, 0]
        if np.count_nonzero(given) == len(given):
            return given.copy()
        strings, texts = docs[0].vocab.strings, first_tokens(docs)
        blocks = sorted({*texts, *(given == 1).nonzero()[0].tolist()})
        starts = split_tokens(
            word_forms(docs),
            table[:, 2].tolist(),
            {token: strings[table.item(token, 3)] for token in table[:, 1].nonzero()[0].tolist()},
            blocks=blocks,
            texts=texts,
            breaker=self.tokenizer.segmenter.breaker if self.tokenizer else None,
            max_length=self.max_length,
        )
        found = np.full(len(given), _NO_START, np.uint64)
        found.put(blocks + starts, 1)
        return np.where(given, given, found)
