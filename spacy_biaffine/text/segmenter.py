"""Split text into tokens that add up to it exactly."""

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import srsly

from ..caching import Memo
from ..errors import InputError
from ..serialization import FORMAT_VERSION, check_format_version
from .habits import Habits, is_segmented, uses_accents
from .normalize import recase
from .sentences.blocks import split_blocks
from .sentences.breaker import Breaker
from .spelling.restorer import Restorer
from .words.boundary_model import BoundaryModel
from .words.chunks import (
    INVISIBLE,
    UNDERSCORED,
    ChunkReader,
    Joiner,
    Syllables,
    code_points,
    cut_out,
)
from .words.corrected_pyvi import CorrectedPyvi
from .words.corrections import Corrections
from .words.pyvi_weights import CrfWeights
from .words.user_words import UserWords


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


def _make_reader(key: tuple[Joiner, Restorer | None, int | None]) -> ChunkReader:
    return ChunkReader(*key[:2])


class Segmenter:
    """Restores syllables and joins them into words. The user's words take precedence."""

    def __init__(self, joiner: Joiner | None = None, restorer: Restorer | None = None) -> None:
        self.joiner = joiner or CorrectedPyvi()
        self.restorer = restorer
        # It is kept here, so that whatever takes a pipeline's words also takes its sentences.
        self.breaker: Breaker | None = None
        self.restores = True
        self.user_words = UserWords()
        self._readers = Memo(_make_reader, 4)

    def to_bytes(self) -> bytes:
        saved = {
            "format_version": FORMAT_VERSION,
            "words": sorted(self.user_words.words),
            "forbidden_joins": sorted(self.user_words.forbidden),
            "restorer": self.restorer and self.restorer.to_bytes(),
            "breaker": self.breaker and self.breaker.to_bytes(),
        }
        return srsly.msgpack_dumps(saved | self.joiner.to_saved())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Segmenter":
        # Format 1 is JSON, and read pyvi's own files. The package has the same tables.
        saved: Any = json.loads(data) if data[:1] == b"{" else srsly.msgpack_loads(data)
        check_format_version(saved.get("format_version"))
        joiner: Joiner
        if "boundaries" in saved:
            joiner = BoundaryModel.from_bytes(saved["boundaries"])
        else:
            weights = CrfWeights.from_json(saved["crf"]) if saved["format_version"] > 1 else None
            joiner = CorrectedPyvi(weights, Corrections.from_json(saved["corrections"]))
        segmenter = cls(joiner, (packed := saved.get("restorer")) and Restorer.from_bytes(packed))
        segmenter.breaker = (packed := saved.get("breaker")) and Breaker.from_bytes(packed)
        segmenter.user_words.add(saved["words"])
        segmenter.user_words.forbid(saved.get("forbidden_joins", ()))
        return segmenter

    def __call__(self, text: str) -> Tokens:
        tokens, blocks = Tokens(), list(split_blocks(text))
        # One block shows its diacritics itself.
        habits = Habits(is_segmented(text), len(blocks) > 1 and uses_accents(text))
        for block in blocks:
            is_first = not tokens.words
            content = block.lstrip()
            if indent := block[: len(block) - len(content)]:
                tokens.words.append(indent)
                tokens.spaces.append(False)
            if not is_first:
                tokens.block_starts.append(len(tokens.words))
            if content:
                self._segment_block(content, tokens, habits)
        return tokens

    def add_spellings(self, spellings: Mapping[str, str]) -> None:
        if not self.restorer:
            raise InputError("This tokenizer restores nothing, so it takes no spellings.")
        self.restorer.add_spellings(spellings)

    def read_words(self, words: Sequence[str]) -> dict[int, str]:
        """The readings of those normalised words that are not meant as typed."""
        if not (self.restorer and self.restores):
            return {}
        parts = [word.split() for word in words]
        syllables = [syllable for part in parts for syllable in part]
        readings = self.restorer(syllables)
        spans = pairwise(accumulate(map(len, parts), initial=0)) if readings else ()
        return {
            word: " ".join(readings.get(index, syllables[index]) for index in range(*span))
            for word, span in enumerate(spans)
            if not readings.keys().isdisjoint(range(*span))
        }

    def _segment_block(self, block: str, tokens: Tokens, habits: Habits) -> None:
        if self.restorer and self.restores:
            reader = self._readers[self.joiner, self.restorer, self.restorer.version]
        else:
            reader = self._readers[self.joiner.for_unrestored(block), None, None]
        codes = code_points(block)
        syllables = reader(block, codes)
        decide = self._decide_around_invisible if syllables.that_are(INVISIBLE) else self._decide
        joins, readings = decide(reader, syllables, habits)
        # Each word's first syllable, and then the end.
        bounds = np.concatenate([~joins, [True]]).nonzero()[0]
        starts, ends = syllables.starts.take(bounds[:-1]), syllables.ends.take(bounds[1:] - 1)
        first = len(tokens.words)
        followed = tokens.extend(block, codes, starts, ends)
        for word, reading in _word_readings(readings, syllables, bounds).items():
            tokens.readings[first + word + bisect_left(followed, word)] = reading

    def _decide(
        self, reader: ChunkReader, typed: Syllables, habits: Habits
    ) -> tuple[np.ndarray, dict[int, str]]:
        """Whether each syllable joins the one before it, and the readings of some."""
        norms = [syllable.norm for syllable in typed] if self.user_words else []
        forced, spelled = self.user_words.settle(norms)
        readings = {}
        if reader.restorer:
            readings = reader.restorer.read(
                typed.rows["clues"], lambda index: typed[index].norm, habits.uses_accents
            )
            readings |= {index: recase(form, norms[index]) for index, form in spelled.items()}
        joins = reader.joiner.decide(reader.respell(typed, readings) if readings else typed, forced)
        # Without a space, only syllables that were stuck together can make one word.
        for index in (joins[1:] & (typed.following == typed.ends)[:-1]).nonzero()[0].tolist():
            joins[index + 1] = is_stuck = (typed[index].text + typed[index + 1].text).isalpha()
            if is_stuck and reader.restorer:
                readings[index] = readings.get(index, typed[index].norm) + " "
        for index, joined in forced.items():
            joins[index] = joined
        # Text that another tool segmented keeps its words; a stray user_name does not count.
        underscored = typed.that_are(UNDERSCORED)
        if habits.is_segmented or (underscored and len(underscored) >= joins.sum()):
            joins = np.array([forced.get(index, False) for index in range(len(joins))])
        return joins, readings

    def _decide_around_invisible(
        self, reader: ChunkReader, syllables: Syllables, habits: Habits
    ) -> tuple[np.ndarray, dict[int, str]]:
        """Invisible characters between spaces count as whitespace, also inside a word."""
        visible = (syllables.rows["oddities"] & INVISIBLE == 0).nonzero()[0]
        joins = np.zeros(len(syllables), bool)
        if not len(visible):
            return joins, {}
        kept, readings = self._decide(reader, syllables.select(visible), habits)
        joins[visible[0] + 1 : visible[-1] + 1] = kept[1:].repeat(np.diff(visible))
        return joins, {int(visible[index]): reading for index, reading in readings.items()}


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
