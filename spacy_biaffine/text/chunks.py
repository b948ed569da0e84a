"""Read a block as syllables, through a cache of its runs between spaces."""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate, chain, compress
from typing import NamedTuple

from ..caching import Memo
from .joining import Syllable

# A line that is wrapped at a hyphen continues the chunk.
_CHUNK = re.compile(r"\S+(?:(?<=\w-)\r?\n[a-z]\S*)*\s*")
_CACHED, _LONGEST_CACHED = 100_000, 40
# After an abbreviation these begin a new sentence; other capitalised words are taken for names.
SENTENCE_OPENERS = frozenset(
    "tôi ông bà anh chị em họ nó chúng nhưng và còn tuy nếu khi sau trước trong theo đây đó vì do "
    "các những một người hiện ngoài với để tại ở từ năm ngày không có rồi thế vậy".split()
)

# A block's syllables, and the whitespace after each.
Spaced = tuple[list[Syllable], list[str]]
# The places of some syllables, in order, and the pieces that replace each.
Cuts = Iterable[tuple[int, list[str]]]


class _Chunk(NamedTuple):
    syllables: list[Syllable]
    gaps: list[str]
    # Whether it ends in a word with a full stop, and whether it has a hyphen.
    is_abbreviated: bool
    is_hyphenated: bool


def _is_short(text: str) -> bool:
    return len(text) <= _LONGEST_CACHED


class ChunkReader:
    def __init__(
        self, split: Callable[[str], list[str]], describe: Callable[[str], Syllable]
    ) -> None:
        self._split = split
        self._chunks = Memo(self._read_chunk, _CACHED, _is_short)
        self._pieces = Memo(describe, _CACHED, _is_short)

    def describe(self, piece: str) -> Syllable:
        return self._pieces((piece,))[0]

    def _read_chunk(self, spaced: str) -> _Chunk:
        chunk = spaced.rstrip()
        pieces = self._pieces(self._split(chunk))
        gaps = [""] * len(pieces)
        gaps[-1] = spaced[len(chunk) :]
        is_abbreviated = chunk[-1] == "." and pieces[-1].norm[:1].isalpha()
        return _Chunk(pieces, gaps, is_abbreviated, "-" in chunk and len(chunk) > 1)

    def __call__(
        self,
        block: str,
        ends_sentence: Callable[[list[Syllable], int], bool],
        cut_hyphens: Callable[[list[Syllable]], Cuts] | None = None,
    ) -> Spaced:
        """An abbreviation's full stop becomes a token where it also ends a sentence."""
        if not (chunks := self._chunks(_CHUNK.findall(block))):
            return [], []
        pieces, spaces, are_abbreviated, are_hyphenated = zip(*chunks, strict=True)
        syllables, gaps = list(chain.from_iterable(pieces)), list(chain.from_iterable(spaces))
        if any(are_abbreviated):
            places = (end - 1 for end in compress(accumulate(map(len, pieces)), are_abbreviated))
            cuts = [
                (i, [syllables[i].text[:-1], "."]) for i in places if ends_sentence(syllables, i)
            ]
            syllables, gaps = self._cut(syllables, gaps, cuts)
        if cut_hyphens and any(are_hyphenated):
            return self._cut(syllables, gaps, cut_hyphens(syllables))
        return syllables, gaps

    def _cut(self, syllables: list[Syllable], gaps: list[str], cuts: Cuts) -> Spaced:
        kept: list[Syllable] = []
        kept_gaps: list[str] = []
        done = 0
        for index, pieces in cuts:
            kept += [*syllables[done:index], *self._pieces(pieces)]
            kept_gaps += [*gaps[done:index], *[""] * (len(pieces) - 1), gaps[index]]
            done = index + 1
        return (kept + syllables[done:], kept_gaps + gaps[done:]) if done else (syllables, gaps)
