"""Read what the writer meant: missing diacritics, chat spellings and stretched letters."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..caching import Memo
from ..errors import InputError
from ..serialization import Arrays, pack_weights, unpack_weights
from .chat import shortenings
from .convolution import in_windows
from .normalize import normalize_word, recase
from .restoring_network import LOWER, UPPER, case_of, kind_of, score_readings
from .successions import ROUNDS
from .syllables import is_vietnamese_syllable

# The log odds that a run without diacritics needs, before the network looks at it.
_DOUBT_AMONG_ACCENTS, _DOUBT_ALONE = 4.5, 1.5
# Where the text around it looks right, a form is changed only if it is doubtful in itself, and
# this unlikely: as a syllable, and as a form of chat.
_DOUBT_OF_ONE, _UNLIKELY_SYLLABLE, _UNLIKELY_CHAT = 3.0, 0.05, 0.3
_SHORTEST_BARE_RUN = 3


class Clue(NamedTuple):
    """What one spelling says, without its neighbours."""

    form: int
    case: int
    # The log odds that it stands for another. None if it has diacritics, and ends a run.
    doubt: float | None
    # In a text with diacritics, a capital more often marks a foreign name.
    doubt_among_accents: float
    is_syllable: bool
    is_foreign: bool
    # What it stands for wherever it occurs.
    reading: str | None


class Restorer:
    """Clean text costs one look-up for each syllable: the network sees doubtful runs alone."""

    def __init__(self, forms: list[str], arrays: Arrays) -> None:
        self.forms, self.arrays = forms, arrays
        self.spellings: dict[str, str] = {}
        self._clues = Memo(self._describe, 100_000)

    def to_bytes(self) -> bytes:
        return pack_weights({"forms": self.forms, "spellings": self.spellings}, self.arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Restorer":
        tables: Any
        tables, arrays = unpack_weights(data, widen=True)
        restorer = cls(tables["forms"], arrays)
        restorer.spellings = tables["spellings"]
        return restorer

    def add_spellings(self, spellings: Mapping[str, str]) -> None:
        for typed, meant in spellings.items():
            key, reading = (normalize_word(word).lower() for word in (typed, meant))
            if not (key.isalnum() and reading):
                raise InputError(
                    f"A spelling maps one run of letters or digits to a word, "
                    f"not {typed!r} to {meant!r}."
                )
            self.spellings[key] = reading
        self._clues.clear()

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {form: number for number, form in enumerate(self.forms)}

    def _unstretched(self, lower: str, case: int) -> str:
        for short, dropped in () if lower in self._numbers else shortenings(lower):
            # One doubled letter is common in foreign words, and at the end of foreign names.
            is_drawn_out = case == LOWER and short + short[-1] == lower
            is_telling = dropped > 1 or not lower.isascii() or is_drawn_out
            is_word = is_vietnamese_syllable(short) or (dropped > 1 and short in self._numbers)
            if is_telling and is_word and (len(short) > 1 or not short.isascii()):
                return short
        return lower

    def _describe(self, norm: str) -> Clue:
        lower, case = norm.lower(), case_of(norm)
        meant = self.spellings.get(lower)
        plain = meant or lower
        if not meant and lower.isalpha() and (case == LOWER or len(lower) > 4 or lower[-1] > "z"):
            plain = self._unstretched(lower, case)
        form = self._numbers.get(plain) or self._numbers[kind_of(plain)]
        is_syllable = is_vietnamese_syllable(plain)
        doubt = 0.0 if meant else float(self.arrays["doubt"][form])
        is_name = case == UPPER or (case != LOWER and is_syllable)
        has_accents = not plain.isascii() and is_syllable
        return Clue(
            form,
            case,
            None if meant or (has_accents and not doubt) else doubt,
            0.0 if is_name else doubt,
            is_syllable,
            plain.isalpha() and not is_syllable and not doubt,
            meant or (plain if plain != lower else None),
        )

    def __call__(self, norms: Sequence[str]) -> dict[int, str]:
        """The readings of those normalised syllables of one block that are not meant as typed."""
        clues = self._clues(norms)
        readings = {index: clue.reading for index, clue in enumerate(clues) if clue.reading}
        if runs := list(_doubtful_runs(clues)):
            readings |= self._read_runs(clues, runs)
        return {index: recase(reading, norms[index]) for index, reading in readings.items()}

    def _read_runs(self, clues: list[Clue], runs: list[tuple[int, int, bool]]) -> dict[int, str]:
        reach = len(self.arrays["layers.bias"]) + 1 + ROUNDS
        # How likely the typed form may be, and still be replaced.
        limits, is_seen = np.zeros(len(clues)), np.zeros(len(clues), bool)
        for start, end, is_bare in runs:
            limits[start:end] = 1 if is_bare else list(map(_limit, clues[start:end]))
            is_seen[max(0, start - reach) : end + reach] = True
        seen = np.flatnonzero(is_seen)
        forms, cases = np.array([clues[index][:2] for index in seen.tolist()]).T
        best, chances = in_windows(
            lambda rows: score_readings(self.arrays, forms[rows], cases[rows]), len(seen), reach
        ).T
        changed = (best != forms) & (chances < limits[seen])
        readings = best[changed].astype(int).tolist()
        return dict(zip(seen[changed].tolist(), map(self.forms.__getitem__, readings), strict=True))


def _doubtful_runs(clues: list[Clue]) -> Iterator[tuple[int, int, bool]]:
    """Runs between accented syllables, and whether each reads as Vietnamese without diacritics."""
    start, total = 0, 0.0
    for index, clue in enumerate(clues):
        if clue.doubt is not None:
            total += clue.doubt_among_accents
            continue
        if total >= _DOUBT_AMONG_ACCENTS:
            yield start, index, _is_bare_among_accents(clues[start:index])
        start, total = index + 1, 0.0
    if not start and sum(clue.doubt or 0 for clue in clues) >= _DOUBT_ALONE:
        yield 0, len(clues), _is_vietnamese(clues)
    elif total >= _DOUBT_AMONG_ACCENTS:
        yield start, len(clues), _is_bare_among_accents(clues[start:])


def _is_vietnamese(run: list[Clue]) -> bool:
    return sum(bool(clue.doubt) or clue.is_syllable for clue in run) > sum(
        clue.is_foreign for clue in run
    )


def _is_bare_among_accents(run: list[Clue]) -> bool:
    """A chat spelling casts no doubt on its neighbours."""
    doubts = [clue.doubt_among_accents for clue in run if clue.is_syllable]
    is_long = len(doubts) >= _SHORTEST_BARE_RUN
    return is_long and sum(doubts) >= _DOUBT_AMONG_ACCENTS and _is_vietnamese(run)


def _limit(clue: Clue) -> float:
    if clue.doubt_among_accents < _DOUBT_OF_ONE:
        return 0
    return _UNLIKELY_SYLLABLE if clue.is_syllable else _UNLIKELY_CHAT
