"""Read a block as a table of syllables, through a cache of its runs between spaces.

The cache holds packed rows, so a known run costs one look-up and makes no Python object.
"""

import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...caching import Memo
from ..spelling.restorer import CLUES, Restorer
from ..syllables import is_underscored_word
from .joining import TRAITS, Syllable

# A line that is wrapped at a hyphen continues the chunk.
_WRAPPED_CHUNK = re.compile(r"\S+(?:(?<=\w-)\r?\n[a-z]\S*)*")
_CACHED, _LONGEST_CACHED = 100_000, 40
# By code point. No space lies beyond these.
_IS_VISIBLE = np.ones(0x3002, bool)
_IS_VISIBLE[[code for code in range(len(_IS_VISIBLE)) if chr(code).isspace()]] = False
# After an abbreviation these begin a new sentence; other capitalised words are taken for names.
SENTENCE_OPENERS = frozenset(
    "tôi ông bà anh chị em họ nó chúng nhưng và còn tuy nếu khi sau trước trong theo đây đó vì do "
    "các những một người hiện ngoài với để tại ở từ năm ngày không có rồi thế vậy".split()
)

# What few syllables are, as bits of `oddities`.
ABBREVIATED, HYPHENATED, INVISIBLE, UNDERSCORED = 1, 2, 4, 8
_PACKING = struct.Struct(f"=i??H{4 * (1 + TRAITS)}s{4 * CLUES}s")
_ROW = np.dtype(
    [
        # In characters, without the line break of a wrapped one.
        ("length", np.int32),
        ("can_join", bool),
        ("is_capitalised", bool),
        ("oddities", np.uint16),
        ("traits", np.float32, 1 + TRAITS),
        ("clues", np.float32, CLUES),
    ]
)


@dataclass
class Syllables:
    """A block's syllables. Indexing describes one, which is for the few that a rule looks at."""

    block: str
    rows: np.ndarray
    # [syllable]: where it lies in the block, and where what follows it starts.
    starts: np.ndarray
    ends: np.ndarray
    following: np.ndarray
    describe: Callable[[str], Syllable]
    # What some stand for. They are then described as that.
    readings: Mapping[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Syllable:
        typed = self.block[self.starts[index] : self.ends[index]]
        return self.describe(self.readings.get(index, typed))

    def __iter__(self) -> Iterator[Syllable]:
        texts = cut_out(self.block, self.starts, self.ends)
        return map(self.describe, map(self.readings.get, range(len(texts)), texts))

    def between(self, start: int, end: int) -> list[Syllable]:
        return [self[index] for index in range(start, min(end, len(self)))]

    def that_are(self, oddity: int) -> list[int]:
        return (self.rows["oddities"] & oddity).nonzero()[0].tolist()

    def select(self, kept: np.ndarray) -> "Syllables":
        columns = self.rows[kept], self.starts[kept], self.ends[kept], self.following[kept]
        return Syllables(self.block, *columns, self.describe)


# A block, and the joins that the user's words settle in it.
Undecided = tuple[Syllables, Mapping[int, bool]]


def cut_out(text: str, starts: np.ndarray, ends: np.ndarray) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def code_points(text: str) -> np.ndarray:
    """With one more after the end."""
    return np.frombuffer(f"{text}\0".encode("utf-32-le", "surrogatepass"), "<u4")


class Joiner(ABC):
    """What decides the words. The kinds differ in how they cut a chunk and weigh a join."""

    @abstractmethod
    def split(self, chunk: str) -> list[str]: ...

    @abstractmethod
    def describe(self, piece: str) -> Syllable: ...

    @abstractmethod
    def propose(self, blocks: Sequence[Undecided]) -> list[np.ndarray]:
        """For each block, whether the model would join each syllable to the one before it."""

    @abstractmethod
    def starts_sentence(self, syllables: Syllables, index: int) -> bool:
        """Whether a capitalised syllable after an abbreviation does, and is not part of a name."""

    @abstractmethod
    def to_saved(self) -> dict[str, object]:
        """Its part of the saved tokenizer."""

    def separates_words(self, syllables: Syllables, index: int) -> bool:
        """Whether a syllable's hyphen does."""
        return False

    def for_unrestored(self, block: str) -> "Joiner":
        """The joiner for a block whose missing diacritics stay missing."""
        return self

    def ends_sentence(self, syllables: Syllables, index: int) -> bool:
        """Whether an abbreviation does."""
        if index + 1 == len(syllables):
            return True
        following = syllables[index + 1]
        if index == 0 or not following.is_capitalised or following.norm.endswith("."):
            return False
        return self.starts_sentence(syllables, index + 1)

    def decide(self, blocks: Sequence[Undecided]) -> list[np.ndarray]:
        """For each block, whether each syllable joins the one before it."""
        proposed = zip(blocks, self.propose(blocks), strict=True)
        return [self.overrule(joins, *block) for block, joins in proposed]

    def overrule(
        self, joins: np.ndarray, syllables: Syllables, forced: Mapping[int, bool]
    ) -> np.ndarray:
        can_join, capitals = syllables.rows["can_join"], syllables.rows["is_capitalised"]
        # As `may_join`.
        joins[1:] &= can_join[1:] & can_join[:-1] & (capitals[:-1] >= capitals[1:])
        joins[0] = False
        for index, joined in forced.items():
            joins[index] = joined
        return joins


class ChunkReader:
    def __init__(self, joiner: Joiner, restorer: Restorer | None) -> None:
        self.joiner, self.restorer = joiner, restorer
        self._chunks = Memo(self._pack_chunk, _CACHED, _LONGEST_CACHED)
        self._pieces = Memo(self._pack_piece, _CACHED, _LONGEST_CACHED)
        self._syllables = Memo(joiner.describe, _CACHED, _LONGEST_CACHED)

    def _pack_chunk(self, chunk: str) -> bytes:
        pieces = self.joiner.split(chunk)
        if chunk.isalpha():
            return b"".join(map(self._pack_piece, pieces))
        return b"".join([(self._chunks if p.isalpha() else self._pieces)[p] for p in pieces])

    def _pack_piece(self, piece: str) -> bytes:
        syllable, length, oddities = self.joiner.describe(piece), len(piece), 0
        norm = syllable.norm
        if not (norm and piece.isalnum()):
            length = len("".join(piece.split()))
            oddities = (
                ABBREVIATED * (piece[-1] == "." and norm[:1].isalpha())
                | HYPHENATED * ("-" in piece and syllable.can_join)
                | INVISIBLE * (not norm)
                | UNDERSCORED * ("_" in norm and is_underscored_word(norm))
            )
        marks = syllable.can_join, syllable.is_capitalised, oddities
        clues = self.restorer.pack_clues(norm) if self.restorer else b""
        return _PACKING.pack(length, *marks, syllable.traits, clues)

    def __call__(self, block: str, codes: np.ndarray) -> Syllables:
        """An abbreviation's full stop becomes a token where it also ends a sentence."""
        is_wrapped = "-\n" in block or "-\r" in block
        chunks = _WRAPPED_CHUNK.findall(block) if is_wrapped else block.split()
        visible = _IS_VISIBLE.take(codes, mode="clip").nonzero()[0]
        syllables = self._lay_out(block, visible, b"".join(self._chunks(chunks)))
        if not np.count_nonzero(syllables.rows["oddities"]):
            return syllables
        if stops := {
            index: [syllables[index].text[:-1], "."]
            for index in syllables.that_are(ABBREVIATED)
            if index + 1 == len(syllables) or syllables.following[index] > syllables.ends[index]
            if self.joiner.ends_sentence(syllables, index)
        }:
            syllables = self._lay_out(block, visible, self._cut(syllables, stops))
        if hyphens := {
            index: list(syllables[index].text.partition("-"))
            for index in syllables.that_are(HYPHENATED)
            if self.joiner.separates_words(syllables, index)
        }:
            syllables = self._lay_out(block, visible, self._cut(syllables, hyphens))
        return syllables

    def _lay_out(self, block: str, visible: np.ndarray, packed: bytes) -> Syllables:
        """`visible` has the place of each character but whitespace, and then the block's end."""
        rows = np.frombuffer(packed, _ROW)
        counts = np.zeros(len(rows) + 1, np.int64)
        rows["length"].cumsum(out=counts[1:])
        starts, ends = visible.take(counts), visible.take(counts[1:] - 1) + 1
        return Syllables(block, rows, starts[:-1], ends, starts[1:], self._syllables.__getitem__)

    def _cut(self, syllables: Syllables, cuts: Mapping[int, list[str]]) -> bytes:
        parts, done = [], 0
        for index, pieces in cuts.items():
            parts += [syllables.rows[done:index].tobytes(), *self._pieces(pieces)]
            done = index + 1
        return b"".join([*parts, syllables.rows[done:].tobytes()])

    def rows(self, pieces: Iterable[str]) -> np.ndarray:
        return np.frombuffer(b"".join(self._pieces(pieces)), _ROW)

    def respell(self, syllables: Syllables, readings: Mapping[int, str]) -> Syllables:
        # numpy copies whole rows sooner if they have no fields.
        whole = f"V{_ROW.itemsize}"
        rows = syllables.rows.view(whole).copy()
        rows[list(readings)] = self.rows(readings.values()).view(whole)
        return replace(syllables, rows=rows.view(_ROW), readings=readings)
