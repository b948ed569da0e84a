"""Read a block as syllables, through a cache of its runs between spaces."""

import re
from collections.abc import Callable, Iterable

from ..caching import Cache
from .joining import Syllable

# A line that is wrapped at a hyphen continues the chunk.
_CHUNK = re.compile(r"(\S+(?:(?<=\w-)\r?\n[a-z]\S*)*)(\s*)")
_CACHED_CHUNKS = 100_000
_LONGEST_CACHED_CHUNK = 40
# After an abbreviation these begin a new sentence; other capitalised words are taken for names.
SENTENCE_OPENERS = frozenset(
    "tôi ông bà anh chị em họ nó chúng nhưng và còn tuy nếu khi sau trước trong theo đây đó vì do "
    "các những một người hiện ngoài với để tại ở từ năm ngày không có rồi thế vậy".split()
)

# A block's syllables, and the whitespace after each.
Spaced = tuple[list[Syllable], list[str]]


class ChunkReader:
    def __init__(
        self, split: Callable[[str], list[str]], describe: Callable[[str], Syllable]
    ) -> None:
        self._split, self._describe = split, describe
        self._chunks: Cache[str, list[Syllable]] = Cache(_CACHED_CHUNKS)

    def describe(self, piece: str) -> Syllable:
        """Most new chunks are a known syllable with punctuation."""
        known = self._chunks.table().get(piece, [])
        return known[0] if len(known) == 1 else self._describe(piece)

    def __call__(self, block: str, ends_sentence: Callable[[list[Syllable], int], bool]) -> Spaced:
        """An abbreviation's full stop becomes a token where it also ends a sentence."""
        cache = self._chunks.table()
        syllables: list[Syllable] = []
        gaps: list[str] = []
        abbreviations = []
        for chunk, gap in _CHUNK.findall(block):
            pieces = cache.get(chunk)
            if pieces is None:
                pieces = list(map(self.describe, self._split(chunk)))
                if len(chunk) <= _LONGEST_CACHED_CHUNK:
                    cache[chunk] = pieces
            syllables += pieces
            if len(pieces) > 1:
                gaps += [""] * (len(pieces) - 1)
            gaps.append(gap)
            if chunk[-1] == "." and pieces[-1].norm[:1].isalpha():
                abbreviations.append(len(syllables) - 1)
        ends = [index for index in abbreviations if ends_sentence(syllables, index)]
        return self.cut(syllables, gaps, [(i, [syllables[i].text[:-1], "."]) for i in ends])

    def cut(
        self, syllables: list[Syllable], gaps: list[str], cuts: Iterable[tuple[int, list[str]]]
    ) -> Spaced:
        """Replace the syllables at some places, in order, by their pieces."""
        kept: list[Syllable] = []
        kept_gaps: list[str] = []
        done = 0
        for index, pieces in cuts:
            kept += [*syllables[done:index], *map(self.describe, pieces)]
            kept_gaps += [*gaps[done:index], *[""] * (len(pieces) - 1), gaps[index]]
            done = index + 1
        return (kept + syllables[done:], kept_gaps + gaps[done:]) if done else (syllables, gaps)
