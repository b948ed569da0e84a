"""Words that a user wants as one token, and syllables that must stay apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...errors import InputError
from ..normalize import normalize_word, strip_diacritics
from ..syllables import split_syllables


@dataclass
class _Node:
    """A trie over syllables without their diacritics."""

    following: dict[str, "_Node"] = field(default_factory=dict)
    # The entries that end here, as lower-cased syllables, in the order that they were added.
    entries: dict[tuple[str, ...], None] = field(default_factory=dict)

    def add(self, pieces: list[str]) -> None:
        node = self
        for piece in pieces:
            node = node.following.setdefault(strip_diacritics(piece), _Node())
        node.entries[tuple(pieces)] = None

    def along(self, bare: list[str], start: int) -> Iterator[tuple[int, "_Node"]]:
        """The nodes with entries that the syllables from `start` lead to, and where each ends."""
        node: _Node | None = self
        while start < len(bare) and node and (node := node.following.get(bare[start])):
            start += 1
            if node.entries:
                yield start, node


def _pieces(word: str) -> list[str]:
    return [piece.lower() for chunk in word.split() for piece in split_syllables(chunk)]


class UserWords:
    def __init__(self) -> None:
        self.words: set[str] = set()
        self.forbidden: set[str] = set()
        self._words, self._pairs = _Node(), _Node()

    def __bool__(self) -> bool:
        return bool(self.words or self.forbidden)

    def add(self, words: Iterable[str]) -> None:
        for word in map(normalize_word, words):
            if (pieces := _pieces(word)) and word not in self.words:
                self.words.add(word)
                self._words.add(pieces)

    def forbid(self, pairs: Iterable[str]) -> None:
        for pair in map(normalize_word, pairs):
            if len(pieces := _pieces(pair)) != 2:
                raise InputError(f"A forbidden join is two syllables, not {pair!r}.")
            if pair not in self.forbidden:
                self.forbidden.add(pair)
                self._pairs.add(pieces)

    def settle(self, norms: list[str]) -> tuple[dict[int, bool], dict[int, str]]:
        """Whether to join where it is settled, and how the user spells the matched syllables.

        Words match leftmost and longest first, and win over forbidden joins.
        """
        if not self:
            return {}, {}
        syllables = list(map(str.lower, norms))
        bare = list(map(strip_diacritics, syllables))
        has_diacritics = bare != syllables

        def is_bare_form(found: tuple[str, ...], entry: tuple[str, ...]) -> bool:
            differing = [f for f, e in zip(found, entry, strict=True) if f != e]
            # One bare syllable among accented ones is a word of its own: "ba con", "bà con".
            is_telling = len(differing) > 1 or (len(entry) > 1 and not has_diacritics)
            return is_telling and all(f == strip_diacritics(f) for f in differing)

        def longest(trie: _Node, start: int) -> tuple[str, ...] | None:
            for stop, node in reversed(list(trie.along(bare, start))):
                if (found := tuple(syllables[start:stop])) in node.entries:
                    return found
                if entry := next((e for e in node.entries if is_bare_form(found, e)), None):
                    return entry
            return None

        settled: dict[int, bool] = {}
        spelled: dict[int, str] = {}
        end = 0
        for start, key in enumerate(bare):
            if (
                start >= end
                and key in self._words.following
                and (word := longest(self._words, start))
            ):
                end = start + len(word)
                settled |= {i: start < i < end for i in range(start, min(end + 1, len(bare)))}
                spelled.update(enumerate(word, start))
            if key in self._pairs.following and longest(self._pairs, start):
                settled.setdefault(start + 1, False)
        return settled, spelled
