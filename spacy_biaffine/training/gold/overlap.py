"""Find sentences that repeat others, though they were cut, cased or segmented differently."""

from collections.abc import Iterable

from ...annotations.sentence import FORM, Sentence
from ...text.normalize import normalize_word

_LENGTH = 4

Gram = tuple[str, ...]


def _grams(sentence: Sentence) -> set[Gram]:
    """The runs of four syllables, without punctuation. A shorter sentence is one run."""
    text = " ".join(normalize_word(row[FORM]) for row in sentence.words).lower()
    syllables = [part for part in text.split() if any(map(str.isalnum, part))]
    starts = range(max(1, len(syllables) - _LENGTH + 1))
    return {tuple(syllables[start : start + _LENGTH]) for start in starts}


class SeenSentences:
    def __init__(self, sentences: Iterable[Sentence] = ()) -> None:
        self._grams: set[Gram] = set()
        for sentence in sentences:
            self.add(sentence)

    def add(self, sentence: Sentence) -> None:
        self._grams |= _grams(sentence)

    def repeat(self, sentence: Sentence) -> bool:
        """Whether half of the sentence's runs have been seen."""
        grams = _grams(sentence)
        return 2 * len(grams & self._grams) >= len(grams)


class HeldOut(SeenSentences):
    """Also finds a long sentence that holds a short held-out one, which is under half of it."""

    def __init__(self, sentences: Iterable[Sentence] = ()) -> None:
        self._holders: dict[Gram, list[set[Gram]]] = {}
        super().__init__(sentences)

    def add(self, sentence: Sentence) -> None:
        super().add(sentence)
        # One run alone is a common phrase, and no sign of a copy.
        if len(grams := _grams(sentence)) > 1:
            for gram in grams:
                self._holders.setdefault(gram, []).append(grams)

    def repeat(self, sentence: Sentence) -> bool:
        grams = _grams(sentence)
        others = (other for gram in grams for other in self._holders.get(gram, ()))
        return super().repeat(sentence) or any(2 * len(grams & o) > len(o) for o in others)
