"""The `vi_morphology` component."""

import numpy as np
from spacy.attrs import HEAD, MORPH, NORM, POS
from spacy.symbols import ADV, AUX, DET, NUM, PART, PRON
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..caching import Memo
from ..layers.words import attribute_array
from ..text.grammar_words import PRONOUN_TYPES, is_negator, is_number
from .batch_pipe import BatchPipe

_NEGATIVE = "Polarity=Neg"
_FEATURES = ["", _NEGATIVE, "NumType=Card", *(f"PronType={kind}" for kind in PRONOUN_TYPES)]
# By the number of a universal tag.
_HAS_FEATURES = np.isin(np.arange(256), [ADV, AUX, DET, NUM, PART, PRON])


class VietnameseMorphology(BatchPipe):
    """Sets the features that a word and its place in the tree settle. Given ones are kept."""

    def __init__(self, vocab: Vocab, name: str) -> None:
        self.vocab = vocab
        self.name = name
        self._features = Memo(self._number, 100_000)

    def column(self, docs: list[Doc]) -> np.ndarray:
        """The new features alone, by their place in `_FEATURES`."""
        table = attribute_array(docs, [NORM, POS, HEAD, MORPH]).view(np.int64)
        tokens = _HAS_FEATURES.take(table[:, 1]).nonzero()[0]
        found = np.zeros(len(table), np.int64)
        found[tokens] = [
            0 if given else self._features[norm, tag, head < 0]
            for norm, tag, head, given in table.take(tokens, axis=0).tolist()
        ]
        return found

    def write(self, doc: Doc, values: np.ndarray) -> None:
        """An array write would look up every token's features, and few have any."""
        tokens = values.nonzero()[0]
        for token, number in zip(tokens.tolist(), values[tokens].tolist(), strict=True):
            doc[token].set_morph(_FEATURES[number])

    def _number(self, key: tuple[int, int, bool]) -> int:
        norm, tag, follows_head = key
        features = self._describe(norm % 2**64, tag)
        # After its head, "không" or "chưa" asks a question.
        return 0 if features == _NEGATIVE and follows_head else _FEATURES.index(features)

    def _describe(self, norm: int, tag: int) -> str:
        word = self.vocab.strings[norm]
        if tag == NUM:
            return "NumType=Card" if is_number(word) and "/" not in word else ""
        if tag in (PRON, DET):
            return next(
                (f"PronType={k}" for k, words in PRONOUN_TYPES.items() if word in words), ""
            )
        return _NEGATIVE if is_negator(word) else ""
