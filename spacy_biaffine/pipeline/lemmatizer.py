"""The `vi_lemmatizer` component."""

import numpy as np
from spacy.attrs import LEMMA, ORTH, POS
from spacy.pipeline import Pipe
from spacy.symbols import PROPN
from spacy.tokens import Doc

from ..layers.words import word_forms


class VietnameseLemmatizer(Pipe):
    """Vietnamese does not inflect: a lemma is the normalised word, lower-cased unless a name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        if not len(doc):
            return doc
        given, tags = doc.to_array([LEMMA, POS]).T
        forms = word_forms([doc])
        words = list(map(str.lower, forms))
        for index in np.flatnonzero(tags == PROPN).tolist():
            words[index] = forms[index]
        lemmas = np.fromiter(map(doc.vocab.strings.add, words), np.uint64, len(words))
        # Whitespace has no form, and is its own lemma.
        lemmas = np.where(lemmas, lemmas, doc.to_array(ORTH))
        return doc.from_array([LEMMA], np.where(given, given, lemmas))
