"""Take blocks of text through the restorer and the joiner to their tokens."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..habits import Habits
from ..normalize import recase
from ..spelling.restorer import Typed
from .chunks import INVISIBLE, UNDERSCORED, ChunkReader, Syllables, code_points, cut_out
from .fine_pieces import UNITS
from .user_words import UserWords


@dataclass
class Tokens:
    words: list[str] = field(default_factory=list)
    spaces: list[bool] = field(default_factory=list)
    # Tokens that start a paragraph, a heading or a list item, the first one aside.
    block_starts: list[int] = field(default_factory=list)
    # By token: the normalised word that was meant, where that is not the one typed.
    readings: dict[int, str] = field(default_factory=dict)

    def extend(
        self, text: str, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> list[int]:
        """Add the words that lie so in the text. Whitespace after one, beyond a space, is a token.

        Returns the words that have such a token after them.
        """
        is_spaced = codes.take(ends) == ord(" ")
        words, spaces, rest = cut_out(text, starts, ends), is_spaced.tolist(), ends + is_spaced
        followed, done = (starts[1:] > rest[:-1]).nonzero()[0].tolist(), 0
        followed += [len(words) - 1] * (int(rest[-1]) < len(text))
        for word in followed:
            end = starts[word + 1] if word + 1 < len(words) else len(text)
            self.words += [*words[done : word + 1], text[rest[word] : end]]
            self.spaces += [*spaces[done : word + 1], False]
            done = word + 1
        self.words += words[done:]
        self.spaces += spaces[done:]
        return followed


class Block:
    """Text that no word crosses, and the `tokens` that it will be added to."""

    def __init__(
        self, tokens: Tokens, indent: str, text: str, habits: Habits, reader: ChunkReader
    ) -> None:
        self.tokens, self.indent, self.habits, self.reader = tokens, indent, habits, reader
        self.codes = code_points(text)
        self.syllables = self.typed = reader(text, self.codes)
        self.has_oddities = bool(np.count_nonzero(self.syllables.rows["oddities"]))
        # Invisible characters between spaces count as whitespace, also inside a word.
        self.visible: np.ndarray | None = None
        if self.has_oddities and self.syllables.that_are(INVISIBLE):
            self.visible = (self.syllables.rows["oddities"] & INVISIBLE == 0).nonzero()[0]
            self.typed = self.syllables.select(self.visible)
        # Of the typed syllables: whether each joins the one before it, and the readings of some.
        self.joins = np.zeros(0, bool)
        self.readings: dict[int, str] = {}

    def norm(self, index: int) -> str:
        return self.typed[index].norm

    def is_unit(self, index: int) -> bool:
        """Whether a syllable is one and touches its number, as in `100m`."""
        typed, start = self.typed, self.typed.starts[index]
        return typed.block[start - 1 : start].isdigit() and typed[index].lower in UNITS

    def settle(self, joins: np.ndarray, forced: dict[int, bool]) -> None:
        """Take the joiner's decisions, but for those that the spelling overrules."""
        typed, readings = self.typed, self.readings
        # Without a space, only syllables that were stuck together can make one word.
        for index in (joins[1:] & (typed.following == typed.ends)[:-1]).nonzero()[0].tolist():
            joins[index + 1] = is_stuck = (typed[index].text + typed[index + 1].text).isalpha()
            if is_stuck and self.reader.restorer:
                readings[index] = readings.get(index, typed[index].norm) + " "
        for index, joined in forced.items():
            joins[index] = joined
        # Text that another tool segmented keeps its words; a stray user_name does not count.
        underscored = self.has_oddities and len(typed.that_are(UNDERSCORED))
        if self.habits.is_segmented or (underscored and underscored >= joins.sum()):
            joins = np.array([forced.get(index, False) for index in range(len(joins))])
        self.joins = joins

    def write(self) -> None:
        tokens, syllables, joins, readings = self.tokens, self.syllables, self.joins, self.readings
        if (visible := self.visible) is not None:
            joins = np.zeros(len(syllables), bool)
            if len(visible):
                joins[visible[0] + 1 : visible[-1] + 1] = self.joins[1:].repeat(np.diff(visible))
            readings = {int(visible[index]): reading for index, reading in readings.items()}
        is_first = not tokens.words
        if self.indent:
            tokens.words.append(self.indent)
            tokens.spaces.append(False)
        first = len(tokens.words)
        tokens.block_starts += [first] * (not is_first)
        if not len(syllables):
            return
        # Each word's first syllable, and then the end.
        bounds = np.concatenate([~joins, [True]]).nonzero()[0]
        starts, ends = syllables.starts.take(bounds[:-1]), syllables.ends.take(bounds[1:] - 1)
        followed = tokens.extend(syllables.block, self.codes, starts, ends)
        for word, reading in _word_readings(readings, syllables, bounds).items():
            tokens.readings[first + word + bisect_left(followed, word)] = reading


def split_words(blocks: Sequence[Block], user_words: UserWords) -> None:
    """All have the same reader."""
    reader, filled = blocks[0].reader, [block for block in blocks if len(block.typed)]
    settled = [user_words.settle([s.norm for s in b.typed] if user_words else []) for b in filled]
    if reader.restorer:
        asked = [Typed(b.typed.rows["clues"], b.norm, b.habits.uses_accents) for b in filled]
        for block, found, (_, spelled) in zip(
            filled, reader.restorer.read(asked), settled, strict=True
        ):
            for index in list(filter(block.is_unit, found)):
                if block.typed[index].lower not in reader.restorer.spellings:
                    del found[index]
            block.readings = found | {i: recase(form, block.norm(i)) for i, form in spelled.items()}
    undecided = [
        (reader.respell(block.typed, block.readings) if block.readings else block.typed, forced)
        for block, (forced, _) in zip(filled, settled, strict=True)
    ]
    decided = reader.joiner.decide(undecided) if filled else []
    for block, joins, (forced, _) in zip(filled, decided, settled, strict=True):
        block.settle(joins, forced)
    for block in blocks:
        block.write()


def _word_readings(
    readings: dict[int, str], syllables: Syllables, bounds: np.ndarray
) -> dict[int, str]:
    """From readings by syllable to readings by word."""
    if not readings:
        return {}
    found, edges = {}, bounds.tolist()
    is_spaced = (syllables.following > syllables.ends).tolist()
    for word in sorted(set(bounds[1:].searchsorted(list(readings), side="right").tolist())):
        start, end = edges[word], edges[word + 1]
        if end == start + 1:
            found[word] = readings[start].strip()
        else:
            parts = [
                (readings.get(index) or syllables[index].norm) + " " * is_spaced[index]
                for index in range(start, end)
            ]
            found[word] = " ".join("".join(parts).split())
    return found
