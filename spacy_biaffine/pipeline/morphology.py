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
        norms, tags, heads, given = attribute_array(docs, [NORM, POS, HEAD, MORPH]).T
        tokens = np.flatnonzero(_HAS_FEATURES[tags.astype(int)] & (given == 0))
        found = np.zeros(len(tags), np.int64)
        found[tokens] = self._features(
            zip(norms[tokens].tolist(), tags[tokens].tolist(), strict=True)
        )
        # After its head, "không" or "chưa" asks a question.
        found[(found == _FEATURES.index(_NEGATIVE)) & (heads.astype(np.int64) < 0)] = 0
        return found

    def write(self, doc: Doc, values: np.ndarray) -> None:
        """An array write would look up every token's features, and few have any."""
        tokens = values.nonzero()[0]
        for token, number in zip(tokens.tolist(), values[tokens].tolist(), strict=True):
            doc[token].set_morph(_FEATURES[number])

    def _number(self, key: tuple[int, int]) -> int:
        return _FEATURES.index(self._describe(*key))

    def _describe(self, norm: int, tag: int) -> str:
        word = self.vocab.strings[norm]
        if tag == NUM:
            return "NumType=Card" if is_number(word) and "/" not in word else ""
        if tag in (PRON, DET):
            return next(
                (f"PronType={k}" for k, words in PRONOUN_TYPES.items() if word in words), ""
            )
        return _NEGATIVE if is_negator(word) else ""
