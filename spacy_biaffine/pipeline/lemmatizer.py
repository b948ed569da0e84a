"""The `vi_lemmatizer` component."""

import numpy as np
from spacy.attrs import LEMMA, ORTH, POS
from spacy.symbols import PROPN
from spacy.tokens import Doc

from ..layers.words import attribute_array, word_forms
from .batch_pipe import BatchPipe


class VietnameseLemmatizer(BatchPipe):
    """Vietnamese does not inflect: a lemma is the normalised word, lower-cased unless a name."""

    attribute = LEMMA

    def __init__(self, name: str) -> None:
        self.name = name

    def column(self, docs: list[Doc]) -> np.ndarray:
        given, tags, texts = attribute_array(docs, [LEMMA, POS, ORTH]).T
        forms = word_forms(docs)
        words = list(map(str.lower, forms))
        for index in np.flatnonzero(tags == PROPN).tolist():
            words[index] = forms[index]
        ids = {word: docs[0].vocab.strings.add(word) for word in set(words)}
        lemmas = np.fromiter(map(ids.__getitem__, words), np.uint64, len(words))
        # Whitespace has no form, and is its own lemma.
        return np.where(given, given, np.where(lemmas, lemmas, texts))
