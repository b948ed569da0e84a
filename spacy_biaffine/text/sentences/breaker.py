"""Score where run-on text starts a new sentence. A run is what the rules take for one sentence."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ...caching import Memo
from ...serialization import Arrays, pack_weights, unpack_weights
from ..convolution import convolve, in_windows
from ..spelling.chat import is_emoji
from .boundaries import ends_with_mark

# What follows a word.
NO_GAP, SPACE, LINE_END = range(3)
_SIGNS = 4
# Upper bounds of the classes of a run's length.
_LENGTHS = 4, 8, 14, 22, 32, 48, 80
# A short run says little about its genre.
GENRE_PRIOR = 4


class Run(NamedTuple):
    """Normalised and restored words, and the gap after each."""

    words: Sequence[str]
    gaps: Sequence[int]


class Encoded(NamedTuple):
    """Runs that lie end to end, each followed by an empty position."""

    # [position, sign]: rows of the table. Row 0 is for what it lacks.
    rows: np.ndarray
    # [run]: its positions, the empty one included.
    sizes: np.ndarray


def _spelling(word: str) -> str:
    lower = word.lower()
    if lower[0].isdigit():
        return "".join("0" if letter.isdigit() else letter for letter in lower[:6])
    return lower if lower[0].isalpha() else "emoji" * bool(is_emoji(word)) or lower[:3]


def spelling_signs(word: str) -> tuple[str, str, str]:
    """The word, and its first and last syllable."""
    lower = _spelling(word)
    return f"={lower}", f"<{lower.partition(' ')[0]}", f">{lower.rpartition(' ')[2]}"


_CASES = "lower", "capital", "capitals", "upper", "digit", "mark"
_USES = "unknown", "common", "name"
_HABITS = [(a, b, c) for a in (False, True) for b in (False, True) for c in (False, True)]
# Every table starts with these.
FIXED_SIGNS = [
    "",
    *(f"gap {gap}" for gap in range(3)),
    *(f"{case} {use}" for case in _CASES for use in _USES),
    *(f"run {habits} {size}" for habits in _HABITS for size in range(len(_LENGTHS) + 1)),
]


def _case_of(word: str) -> str:
    if not word[0].isalpha():
        return "digit" if word[0].isdigit() else "mark"
    if word.isupper() and len(word) > 1:
        return "upper"
    if not word[0].isupper():
        return "lower"
    return "capitals" if " " in word and word.istitle() else "capital"


class Breaker:
    """`signs` names the rows of its table. `names` are the words that mostly have a capital."""

    def __init__(self, signs: list[str], names: list[str], arrays: Arrays) -> None:
        self.signs, self.names, self.arrays = signs, frozenset(names), arrays
        self._rows = Memo(self.word_rows, 100_000, 40)
        self._odds = Memo(self._word_odds, 100_000, 40)

    def to_bytes(self) -> bytes:
        return pack_weights({"signs": self.signs, "names": sorted(self.names)}, self.arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Breaker":
        tables: Any
        tables, arrays = unpack_weights(data, widen=True)
        return cls(tables["signs"], tables["names"], arrays)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {sign: number for number, sign in enumerate(self.signs)}

    def word_rows(self, word: str) -> tuple[int, ...]:
        rows = [self._numbers.get(sign, 0) for sign in spelling_signs(word)]
        use = "name" if word.lower() in self.names else _USES[bool(rows[0])]
        return *rows, self._numbers[f"{_case_of(word)} {use}"]

    def review_odds(self, runs: Sequence[Run]) -> float:
        """The mean over the words of the log odds that they come from a review or a comment."""
        odds = [value for run in runs for value in self._odds(run.words)]
        return sum(odds) / len(odds)

    def _word_odds(self, word: str) -> float:
        return self.arrays["review_odds"].item(self._numbers.get(f"={_spelling(word)}", 0))

    def _run_rows(self, runs: Sequence[Run], has_capitals: list[bool]) -> Iterator[int]:
        sizes = np.searchsorted(_LENGTHS, [len(run.words) for run in runs]).tolist()
        for (words, _), size, inner in zip(runs, sizes, has_capitals, strict=True):
            habits = not words[0][0].islower(), ends_with_mark(words), inner
            yield self._numbers[f"run {habits} {size}"]

    def encode(self, runs: Sequence[Run]) -> Encoded:
        sizes = np.array([len(run.words) + 1 for run in runs])
        ends = sizes.cumsum()
        is_word = np.ones(ends[-1], bool)
        is_word[ends - 1] = False
        rows = np.zeros((ends[-1], _SIGNS + 2), np.int32)
        signs = chain.from_iterable(self._rows(chain.from_iterable(run.words for run in runs)))
        rows[is_word, :_SIGNS] = np.fromiter(signs, np.int32).reshape(-1, _SIGNS)
        gaps = chain.from_iterable((SPACE, *run.gaps[:-1], NO_GAP) for run in runs)
        rows[:, _SIGNS] = np.fromiter(gaps, np.int32) + self._numbers["gap 0"]
        # Whoever gives a common word a capital inside a run marks sentences so.
        is_telling = rows[:, _SIGNS - 1] == self._numbers["capital common"]
        is_telling[ends - sizes] = False
        has_capitals = np.logical_or.reduceat(is_telling, ends - sizes).tolist()
        rows[:, -1] = np.repeat(list(self._run_rows(runs, has_capitals)), sizes)
        return Encoded(rows, sizes)

    def __call__(self, runs: Sequence[Run]) -> list[np.ndarray]:
        """For each word of each run, the log odds that it is the first word of a sentence."""
        arrays = self.arrays
        rows, sizes = self.encode(runs)
        ends = sizes.cumsum()
        # Reviews break at commas where news does not, so each word is told its run's genre.
        genres = np.add.reduceat(arrays["genres"].take(rows[:, 0], axis=0), ends - sizes)
        genres = np.tanh(genres / (sizes[:, None] + GENRE_PRIOR)).astype(np.float32)
        run_of = np.arange(len(runs)).repeat(sizes)
        is_empty = np.diff(run_of, append=-1) != 0

        def score(part: slice) -> np.ndarray:
            states = genres[run_of[part]].dot(arrays["context"])
            for column in rows[part].T:
                states += arrays["table"][column] * arrays["table.scale"][column, None]
            return convolve(states, arrays, is_empty[part].nonzero()[0]).dot(arrays["output"])

        scores = in_windows(score, len(rows), len(arrays["layers.bias"])) + arrays["bias"]
        return [part[:-1] for part in np.split(scores, ends[:-1])]
