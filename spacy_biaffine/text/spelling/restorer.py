"""Read what the writer meant: missing diacritics, chat spellings and stretched letters."""

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...caching import Memo
from ...errors import InputError
from ...serialization import Arrays, pack_weights, unpack_weights
from ..convolution import in_windows
from ..normalize import normalize_word, recase, strip_diacritics
from ..syllables import is_vietnamese_syllable
from .chat import SPELLINGS, SURE_SPELLINGS, shortenings
from .network import LOWER, UPPER, case_of, kind_of, score_readings
from .slips import completes, may_be_half_typed, respellings, split_tone
from .successions import ROUNDS

# The log odds that a run without diacritics needs, before the network looks at it.
_DOUBT_AMONG_ACCENTS, _DOUBT_ALONE = 4.5, 1.5
# The doubt that one form needs to be changed by itself, and then the limits for a syllable and
# for a form of chat.
_DOUBT_OF_ONE, _UNLIKELY_SYLLABLE, _UNLIKELY_CHAT = 3.0, 0.005, 0.3
_SHORTEST_BARE_RUN = 3
# Where this share of the syllables has diacritics, one doubtful syllable makes no run bare.
_ACCENTED_SHARE, _DOUBT_OF_OTHERS = 0.25, 3.0
# There, a syllable of a bare run is changed only if it is less likely than this.
_UNLIKELY_AMONG_ACCENTS = 0.15
# A slip is rarer than one in so many syllables. What it stands for is so many times commoner,
# and has this share of all that it could stand for.
_RARE, _SLIP_ODDS, _SLIP_SHARE = 1_000_000, 100, 0.75
_LONGEST_SLIP = 10
# A form that is so many times commoner than a slip is a word.
_WORD = 10
# Chat forms that are no word of their own. The network learned them mostly from edited text, where
# they are letters and symbols, so it takes little doubt to replace one.
_SHORT_FORMS = {
    t for t, _ in SPELLINGS if len(t) == 1 or t == "ko" or not is_vietnamese_syllable(t)
}
_UNLIKELY_SHORT_FORM = 0.9
# With less doubt in one syllable and in all, a text without diacritics may need none:
# "Mua cam cho ba".
_DOUBT_OF_BARE_SYLLABLE, _DOUBT_OF_BARE_TEXT = 4.5, 9.0


# A syllable's clues: what its spelling says, without its neighbours.
(
    _FORM,
    _CASE,
    # Whether it stands for another wherever it occurs.
    _HAS_READING,
    # Whether it has diacritics. It then ends a run, and has none of the clues below.
    _ENDS_RUN,
    # Where the text around it looks right, it is changed only if it is less likely than this.
    _LIMIT,
    # The log odds that it stands for another.
    _DOUBT,
    # In a text with diacritics, a capital more often marks a foreign name.
    _DOUBT_BY_ACCENTS,
    # The same, but 0 for a chat spelling, which casts no doubt on its neighbours.
    _DOUBT_OF_SYLLABLE,
    _IS_SYLLABLE,
    # 1 if it looks Vietnamese, and -1 if foreign.
    _NATIVENESS,
) = range(CLUES := 10)
_PACKING = struct.Struct(f"={CLUES}f")
_AT_EDGE = np.array([-1], np.float32)


class Typed(NamedTuple):
    """A block of syllables."""

    # [syllable, clue]
    clues: np.ndarray
    norm: Callable[[int], str]
    # Whether the rest of the text is typed with diacritics.
    uses_accents: bool = False


class Restorer:
    """Clean text costs one look-up for each syllable: the network sees doubtful runs alone."""

    def __init__(self, forms: list[str], arrays: Arrays) -> None:
        self.forms, self.arrays = forms, arrays
        self.spellings: dict[str, str] = {}
        # Rises when the clues of some syllable change.
        self.version = 0
        self._clues = Memo(self.pack_clues, 100_000)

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
        self.version += 1
        self._clues.clear()
        for typed, meant in spellings.items():
            key, reading = (normalize_word(word).lower() for word in (typed, meant))
            if not (key.isalnum() and reading):
                raise InputError(
                    f"A spelling maps one run of letters or digits to a word, "
                    f"not {typed!r} to {meant!r}."
                )
            self.spellings[key] = reading

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {form: number for number, form in enumerate(self.forms)}

    def _unstretched(self, lower: str, case: int) -> str:
        for short, dropped in shortenings(lower):
            # One doubled letter is common in foreign words, and at the end of foreign names.
            is_drawn_out = case == LOWER and short + short[-1] == lower
            is_drawn_out &= len(short) > 2 or self._rate(short) > _WORD * self._rare
            is_telling = dropped > 1 or not lower.isascii() or is_drawn_out
            is_word = is_vietnamese_syllable(short) or (dropped > 1 and short in self._numbers)
            if is_telling and is_word and (len(short) > 1 or not short.isascii()):
                return short
        return lower

    def _plain(self, lower: str, case: int) -> str:
        """With the user's spelling, or else without stretched letters and slips."""
        if meant := self.spellings.get(lower):
            return meant
        if not lower.isalpha():
            return lower
        if lower in SURE_SPELLINGS and case == LOWER:
            return SURE_SPELLINGS[lower]
        may_stretch = case == LOWER or len(lower) > 4 or lower[-1] > "z"
        if may_stretch and lower not in self._numbers:
            if (short := self._unstretched(lower, case)) != lower:
                return short
        return self._unslipped(lower, case) or lower

    @cached_property
    def _by_bare(self) -> dict[str, list[str]]:
        syllables: dict[str, list[str]] = {}
        for form in filter(is_vietnamese_syllable, self.forms):
            syllables.setdefault(strip_diacritics(form), []).append(form)
        return syllables

    def _rate(self, form: str) -> float:
        return self.arrays["rates"].item(self._numbers[form]) if form in self._numbers else 0.0

    def _unslipped(self, lower: str, case: int) -> str | None:
        """The one common syllable that a rare form is a slip of the keyboard for."""
        is_ascii, own = lower.isascii(), self._rate(lower)
        if len(lower) > _LONGEST_SLIP or own > self._rare or (is_ascii and (own or case != LOWER)):
            return None
        if self.arrays["doubt"].item(self._numbers.get(lower, 0)):
            return None  # The network knows it.
        found = [
            form
            for spelling in (*respellings(lower), *[split_tone(lower)] * (not is_ascii))
            for form in self._by_bare.get(strip_diacritics(spelling[0]), ())
            if split_tone(form) == spelling
        ]
        if not is_ascii and may_be_half_typed(lower):
            found += (
                f for f in self._by_bare.get(strip_diacritics(lower), ()) if completes(f, lower)
            )
        rates = {form: self._rate(form) for form in found if form != lower}
        best = max(rates, key=rates.__getitem__, default=lower)
        is_common = rates.get(best, 0) > max(
            _SLIP_ODDS * own, self._rare * (1 + 9 * (case != LOWER))
        )
        return best if is_common and rates[best] >= _SLIP_SHARE * sum(rates.values()) else None

    @cached_property
    def _rare(self) -> float:
        """The rate of a form that occurs once in `_RARE` syllables."""
        return float(self.arrays["rates"].sum()) / _RARE

    def _limit(self, plain: str, case: int, is_syllable: bool) -> float:
        if plain in _SHORT_FORMS:
            return _UNLIKELY_SHORT_FORM if case == LOWER or len(plain) > 1 else _UNLIKELY_CHAT
        if not is_syllable:
            return _UNLIKELY_CHAT
        # Whoever types diacritics elsewhere means a common word as it stands.
        return _UNLIKELY_SYLLABLE * (self._rate(plain) < _WORD * self._rare)

    def pack_clues(self, norm: str) -> bytes:
        lower, case = norm.lower(), case_of(norm)
        plain, is_spelled = self._plain(lower, case), lower in self.spellings
        form = self._numbers.get(plain) or self._numbers[kind_of(plain)]
        is_syllable, doubt = is_vietnamese_syllable(plain), self.arrays["doubt"].item(form)
        known = form, case, is_spelled or plain != lower
        if is_spelled or (is_syllable and not doubt and not plain.isascii()):
            return _PACKING.pack(*known, True, 0, 0, 0, 0, 0, 0)
        by_accents = 0.0 if case == UPPER or (case != LOWER and is_syllable) else doubt
        limit = self._limit(plain, case, is_syllable) * (by_accents >= _DOUBT_OF_ONE)
        nativeness = 1 if doubt or is_syllable else -plain.isalpha()
        doubts = doubt, by_accents, by_accents * (is_syllable and plain not in _SHORT_FORMS)
        return _PACKING.pack(*known, False, limit, *doubts, is_syllable, nativeness)

    def __call__(self, norms: Sequence[str]) -> dict[int, str]:
        """The readings of those normalised syllables of one block that are not meant as typed."""
        clues = np.frombuffer(b"".join(self._clues(norms)), np.float32).reshape(-1, CLUES)
        return self.read([Typed(clues, norms.__getitem__)])[0] if norms else {}

    def read(self, blocks: Sequence[Typed]) -> list[dict[int, str]]:
        """The same for several blocks, which share one pass through the network."""
        limits = [_limits(block.clues, block.uses_accents) for block in blocks]
        doubtful = [
            (b.clues, own) for b, own in zip(blocks, limits, strict=True) if own is not None
        ]
        guesses = iter(self._read_runs(doubtful) if doubtful else ())
        found = []
        for (clues, norm, _), own in zip(blocks, limits, strict=True):
            readings = {
                index: self._plain(norm(index).lower(), case_of(norm(index)))
                for index in clues[:, _HAS_READING].nonzero()[0].tolist()
            }
            readings |= {} if own is None else next(guesses)
            for index in clues[:, _CASE].nonzero()[0].tolist() if readings else ():
                if index in readings:
                    readings[index] = recase(readings[index], norm(index))
            found.append(readings)
        return found

    def _read_runs(self, blocks: list[tuple[np.ndarray, np.ndarray]]) -> list[dict[int, str]]:
        """From each block's clues and limits."""
        reach = len(self.arrays["layers.bias"]) + 1 + ROUNDS
        # Rows of the block's number, the syllable's, its form and its case, and their limits.
        rows: list[np.ndarray] = []
        bounds: list[np.ndarray] = []
        for number, (clues, own) in enumerate(blocks):
            seen = np.convolve(own >= 0, np.ones(2 * reach + 1))[reach:-reach].nonzero()[0]
            part = np.zeros((len(seen) + 1, 4), np.int64)
            part[1:, 0], part[1:, 1], part[1:, 2:] = number, seen, clues[seen, _FORM : _CASE + 1]
            rows.append(part)
            bounds += _AT_EDGE, own.take(seen)
        table, limits = np.concatenate(rows)[1:], np.concatenate(bounds)[1:]
        forms, cases = table[:, 2:].T
        best, rivals, chances = in_windows(
            lambda part: score_readings(self.arrays, forms[part], cases[part]), len(table), reach
        ).T
        # Below 1, a limit is the whole test, also where the typed form is the likeliest.
        table[:, 3] = np.where(limits < 1, rivals, best)
        found: list[dict[int, str]] = [{} for _ in blocks]
        for number, index, _, reading in table[
            (table[:, 3] != forms) & (chances < limits)
        ].tolist():
            found[number][index] = self.forms[reading]
        return found


def _limits(clues: np.ndarray, uses_accents: bool) -> np.ndarray | None:
    """[syllable]: how likely the typed form may be, and still be replaced.

    It is -1 outside the doubtful runs between accented syllables. None if there is no such run.
    """
    ends_run = clues[:, _ENDS_RUN] > 0
    has_accents = uses_accents or np.count_nonzero(ends_run) > 0
    # Each run is summed with the syllable before it, which adds nothing.
    starts = ends_run.copy()
    starts[0] = True
    runs = np.add.reduceat(clues, starts.nonzero()[0])
    if not has_accents and runs[0, _DOUBT] >= _DOUBT_ALONE:
        if runs[0, _NATIVENESS] <= 0:
            return np.minimum(clues[:, _LIMIT], _UNLIKELY_CHAT)
        # A capital hides doubt from the other sum, and a short form shows no lack of diacritics.
        doubts = clues[:, _DOUBT] * (clues[:, _LIMIT] != np.float32(_UNLIKELY_SHORT_FORM))
        is_bare = doubts.max() >= _DOUBT_OF_BARE_SYLLABLE or doubts.sum() >= _DOUBT_OF_BARE_TEXT
        return np.ones(len(clues)) if is_bare else clues[:, _LIMIT]
    is_doubtful = runs[:, _DOUBT_BY_ACCENTS] >= _DOUBT_AMONG_ACCENTS
    if not np.count_nonzero(is_doubtful):
        return None
    # Whether it reads as Vietnamese without diacritics.
    is_bare = (runs[:, _IS_SYLLABLE] >= _SHORTEST_BARE_RUN) & (runs[:, _NATIVENESS] > 0)
    is_bare &= runs[:, _DOUBT_OF_SYLLABLE] >= _DOUBT_AMONG_ACCENTS
    in_bare_run = 1.0
    if uses_accents or np.count_nonzero(ends_run) >= _ACCENTED_SHARE * len(clues):
        most = np.maximum.reduceat(clues[:, _DOUBT_OF_SYLLABLE], starts.nonzero()[0])
        is_bare &= runs[:, _DOUBT_OF_SYLLABLE] - most >= _DOUBT_OF_OTHERS
        in_bare_run = _UNLIKELY_AMONG_ACCENTS
    run = starts.cumsum() - 1
    limits = np.maximum(in_bare_run * is_bare[run], clues[:, _LIMIT])
    return np.where(is_doubtful[run] & ~ends_run, limits, -1)
