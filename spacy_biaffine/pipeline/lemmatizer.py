"""The `vi_lemmatizer` component."""

import numpy as np
from spacy.attrs import LEMMA, ORTH, POS
from spacy.symbols import PROPN
from spacy.tokens import Doc

from ..layers.words import Spellings, attribute_array
from .batch_pipe import BatchPipe


class VietnameseLemmatizer(BatchPipe):
    """Vietnamese does not inflect: a lemma is the normalised word, lower-cased unless a name."""

    attribute = LEMMA

    def __init__(self, name: str) -> None:
        self.name = name

    def column(self, docs: list[Doc]) -> np.ndarray:
        given, tags, texts = attribute_array(docs, [LEMMA, POS, ORTH]).T
        vocab, spellings = docs[0].vocab, Spellings.of(docs)
        forms, add = spellings.forms(vocab), vocab.strings.add
        lemmas = np.array(list(map(add, map(str.lower, forms))), np.uint64)[spellings.places]
        names = np.flatnonzero(tags == PROPN)
        lemmas[names] = [add(forms[place]) for place in spellings.places[names].tolist()]
        # Whitespace has no form, and is its own lemma.
        return np.where(given, given, np.where(lemmas, lemmas, texts))
