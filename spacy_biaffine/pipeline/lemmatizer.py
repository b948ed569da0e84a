"""The `vi_lemmatizer` component."""

import numpy as np
from spacy.attrs import LEMMA, POS
from spacy.pipeline import Pipe
from spacy.symbols import PROPN
from spacy.tokens import Doc

from ..layers.words import word_forms


class VietnameseLemmatizer(Pipe):
    """Vietnamese does not inflect: a lemma is the normalised word, lower-cased unless a name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        add = doc.vocab.strings.add
        given = doc.to_array([LEMMA, POS]).tolist()
        lemmas = [
            lemma or add((word if tag == PROPN else word.lower()) or doc[index].text)
            for index, (word, (lemma, tag)) in enumerate(zip(word_forms([doc]), given, strict=True))
        ]
        return doc.from_array([LEMMA], np.array(lemmas, np.uint64)) if lemmas else doc
