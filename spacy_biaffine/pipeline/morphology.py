"""The `vi_morphology` component."""

import itertools

import numpy as np
from spacy.attrs import HEAD, MORPH, NORM, POS
from spacy.symbols import ADV, AUX, DET, NUM, PART, PRON
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..caching import Cache
from ..layers.words import attribute_array
from ..text.grammar_words import PRONOUN_TYPES, is_negator, is_number
from .batch_pipe import BatchPipe

_NEGATIVE = "Polarity=Neg"
# By the number of a universal tag.
_HAS_FEATURES = np.isin(np.arange(256), [ADV, AUX, DET, NUM, PART, PRON])


class VietnameseMorphology(BatchPipe):
    """Sets the features that a word and its place in the tree settle. Given ones are kept."""

    attribute = MORPH

    def __init__(self, vocab: Vocab, name: str) -> None:
        self.vocab = vocab
        self.name = name
        self._features: Cache[tuple[int, int], str] = Cache(100_000)

    def column(self, docs: list[Doc]) -> np.ndarray:
        table = attribute_array(docs, [NORM, POS, HEAD, MORPH])
        tags = table[:, 1]
        tokens = np.flatnonzero(_HAS_FEATURES[tags.astype(int)] & (table[:, 3] == 0))
        keys = list(map(tuple, table[tokens, :2].tolist()))
        found = self._features.look_up(keys, lambda new: itertools.starmap(self._describe, new))
        # After its head, "không" or "chưa" asks a question.
        is_before_head = (table[tokens, 2].astype(np.int64) >= 0).tolist()
        ids = {name: self.vocab.morphology.add(name) for name in set(found) if name}
        table[tokens, 3] = np.array(
            [
                ids[name] if name and (is_before or name != _NEGATIVE) else 0
                for name, is_before in zip(found, is_before_head, strict=True)
            ],
            np.uint64,
        )
        return table[:, 3].copy()

    def _describe(self, norm: int, tag: int) -> str:
        word = self.vocab.strings[norm]
        if tag == NUM:
            return "NumType=Card" if is_number(word) and "/" not in word else ""
        if tag in (PRON, DET):
            return next(
                (f"PronType={k}" for k, words in PRONOUN_TYPES.items() if word in words), ""
            )
        return _NEGATIVE if is_negator(word) else ""
