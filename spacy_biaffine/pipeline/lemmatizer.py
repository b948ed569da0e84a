"""The `vi_lemmatizer` component."""

import numpy as np
from spacy.attrs import LEMMA, NORM, ORTH, POS
from spacy.symbols import PROPN
from spacy.tokens import Doc

from ..caching import Cache
from ..layers.words import Spellings, attribute_array
from .batch_pipe import BatchPipe

# By the key of a spelling: the ID of its form in lower case.
_ids: Cache[int, int] = Cache(100_000)


class VietnameseLemmatizer(BatchPipe):
    """Vietnamese does not inflect: a lemma is the normalised word, lower-cased unless a name."""

    attribute = LEMMA

    def __init__(self, name: str) -> None:
        self.name = name

    def column(self, docs: list[Doc]) -> np.ndarray:
        given, tags, texts, norms = attribute_array(docs, [LEMMA, POS, ORTH, NORM]).T
        spellings, strings = Spellings(docs), docs[0].vocab.strings
        ids = _ids.look_up_at(
            spellings.keys.tolist(),
            lambda new: [strings[form.lower()] for _, form, _ in spellings.words(new)],
        )
        lemmas = np.array(ids, np.uint64)
        # Most lemmas are the norm, whose string the vocabulary has already.
        others = ((lemmas != norms) | (tags == PROPN)).nonzero()[0].tolist()
        words = zip(spellings.words(others), tags.take(others).tolist(), strict=True)
        lemmas[others] = [strings.add(f if tag == PROPN else f.lower()) for (_, f, _), tag in words]
        # Whitespace has no form, and is its own lemma.
        return np.where(given, given, np.where(lemmas, lemmas, texts))
