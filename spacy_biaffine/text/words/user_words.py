"""Words that a user wants as one token, and syllables that must stay apart."""

from bisect import insort
from collections.abc import Iterable
from functools import lru_cache

from ...errors import InputError
from ..normalize import normalize_word, strip_diacritics
from ..syllables import split_syllables

_bare = lru_cache(maxsize=50_000)(strip_diacritics)


def _pieces(word: str) -> list[str]:
    return [piece.lower() for chunk in word.split() for piece in split_syllables(chunk)]


class UserWords:
    def __init__(self) -> None:
        self.words: set[str] = set()
        self.forbidden: set[str] = set()
        # Lower-cased syllables, by the first of them without its diacritics.
        self._words: dict[str, list[list[str]]] = {}
        self._pairs: dict[str, list[list[str]]] = {}

    def __bool__(self) -> bool:
        return bool(self.words or self.forbidden)

    def add(self, words: Iterable[str]) -> None:
        for word in map(normalize_word, words):
            if (pieces := _pieces(word)) and word not in self.words:
                self.words.add(word)
                insort(self._words.setdefault(_bare(pieces[0]), []), pieces, key=lambda p: -len(p))

    def forbid(self, pairs: Iterable[str]) -> None:
        for pair in map(normalize_word, pairs):
            if len(pieces := _pieces(pair)) != 2:
                raise InputError(f"A forbidden join is two syllables, not {pair!r}.")
            if pair not in self.forbidden:
                self.forbidden.add(pair)
                self._pairs.setdefault(_bare(pieces[0]), []).append(pieces)

    def settle(self, norms: list[str]) -> tuple[dict[int, bool], dict[int, str]]:
        """Whether to join where it is settled, and how the user spells the matched syllables.

        Words match leftmost and longest first, and win over forbidden joins.
        """
        if not self:
            return {}, {}
        syllables = list(map(str.lower, norms))
        bare = list(map(_bare, syllables))
        has_diacritics = bare != syllables

        def matches(start: int, entry: list[str]) -> bool:
            found = syllables[start : start + len(entry)]
            if len(found) < len(entry):
                return False
            differing = [(f, e) for f, e in zip(found, entry, strict=True) if f != e]
            # One bare syllable among accented ones is a word of its own: "ba con", "bà con".
            is_telling = len(differing) > 1 or (len(entry) > 1 and not has_diacritics)
            return not differing or (is_telling and all(f == _bare(e) for f, e in differing))

        settled: dict[int, bool] = {}
        spelled: dict[int, str] = {}
        end = 0
        for start, key in enumerate(bare):
            if start >= end:
                if word := next((w for w in self._words.get(key, ()) if matches(start, w)), None):
                    end = start + len(word)
                    settled |= {i: start < i < end for i in range(start, min(end + 1, len(bare)))}
                    spelled.update(enumerate(word, start))
            if any(matches(start, pair) for pair in self._pairs.get(key, ())):
                settled.setdefault(start + 1, False)
        return settled, spelled
