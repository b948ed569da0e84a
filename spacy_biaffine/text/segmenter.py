"""Split text into tokens that add up to it exactly."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, compress, count, pairwise
from operator import ne
from typing import Any

import srsly

from ..errors import InputError
from ..serialization import FORMAT_VERSION, check_format_version
from .blocks import split_blocks
from .boundaries import BoundaryModel
from .corrected_pyvi import CorrectedPyvi
from .corrections import Corrections
from .joining import Syllable
from .normalize import recase
from .pyvi_weights import CrfWeights
from .restorer import Restorer
from .syllables import is_underscored_word
from .user_words import UserWords

Joiner = CorrectedPyvi | BoundaryModel


@dataclass
class Tokens:
    words: list[str] = field(default_factory=list)
    spaces: list[bool] = field(default_factory=list)
    # Tokens that start a paragraph, a heading or a list item, the first one aside.
    block_starts: list[int] = field(default_factory=list)
    # By token: the normalised word that was meant, where that is not the one typed.
    readings: dict[int, str] = field(default_factory=dict)

    def extend(self, words: list[str], gaps: list[str]) -> None:
        """Whitespace after a word, beyond one space, is a token."""
        spaces, done = list(map(" ".__eq__, gaps)), 0
        for index in compress(count(), map(ne, spaces, map(bool, gaps))):
            spaces[index] = is_spaced = gaps[index][0] == " "
            self.words += [*words[done : index + 1], gaps[index][is_spaced:]]
            self.spaces += [*spaces[done : index + 1], False]
            done = index + 1
        self.words += words[done:]
        self.spaces += spaces[done:]


class Segmenter:
    """Restores syllables and joins them into words. The user's words take precedence."""

    def __init__(self, joiner: Joiner | None = None, restorer: Restorer | None = None) -> None:
        self.joiner = joiner or CorrectedPyvi()
        self.restorer = restorer
        self.restores = True
        self.user_words = UserWords()

    def to_bytes(self) -> bytes:
        joiner = self.joiner
        saved: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "words": sorted(self.user_words.words),
            "forbidden_joins": sorted(self.user_words.forbidden),
            "restorer": self.restorer and self.restorer.to_bytes(),
        }
        if isinstance(joiner, BoundaryModel):
            saved["boundaries"] = joiner.to_bytes()
        else:
            saved |= {"corrections": joiner.corrections.to_json(), "crf": joiner.weights.to_json()}
        return srsly.msgpack_dumps(saved)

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
        segmenter.user_words.add(saved["words"])
        segmenter.user_words.forbid(saved.get("forbidden_joins", ()))
        return segmenter

    def __call__(self, text: str) -> Tokens:
        tokens = Tokens()
        for block in split_blocks(text):
            is_first = not tokens.words
            content = block.lstrip()
            if indent := block[: len(block) - len(content)]:
                tokens.extend([indent], [""])
            if not is_first:
                tokens.block_starts.append(len(tokens.words))
            if content:
                self._segment_block(content, tokens)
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

    def _segment_block(self, block: str, tokens: Tokens) -> None:
        joiner = self.joiner
        if not (self.restorer and self.restores):
            joiner = joiner.for_unrestored(block)
        syllables, gaps = joiner.read(block)
        norms = [syllable.norm for syllable in syllables]
        decide = self._decide if all(norms) else self._decide_around_invisible
        joins, readings = decide(joiner, syllables, norms, gaps)
        words = [syllable.text for syllable in syllables]
        # A word grows into the place of its last syllable.
        is_last = [True] * len(words)
        for index in compress(range(1, len(words)), joins[1:]):
            words[index] = f"{words[index - 1]}{gaps[index - 1]}{words[index]}"
            is_last[index - 1] = False
        if readings:
            tokens.readings |= _word_readings(readings, norms, gaps, is_last, len(tokens.words))
        tokens.extend(list(compress(words, is_last)), list(compress(gaps, is_last)))

    def _decide(
        self, joiner: Joiner, syllables: list[Syllable], norms: list[str], gaps: list[str]
    ) -> tuple[list[bool], dict[int, str]]:
        """Whether each syllable joins the one before it, and the readings of some."""
        forced, spelled = self.user_words.settle(norms)
        readings = {}
        if self.restorer and self.restores:
            readings = self.restorer(norms) | {i: recase(s, norms[i]) for i, s in spelled.items()}
            syllables = list(syllables)
            for index, reading in readings.items():
                syllables[index] = joiner.describe(reading)
        joins = joiner.decide(syllables, forced)
        for index in compress(range(len(joins)), joins):
            if not gaps[index - 1] and index not in forced:
                joins[index] = False
        # Text that another tool segmented keeps its words; a stray user_name does not count.
        underscored = "_" in "".join(norms) and sum(map(is_underscored_word, norms))
        if underscored and underscored >= sum(joins):
            joins = [forced.get(index, False) for index in range(len(joins))]
        return joins, readings

    def _decide_around_invisible(
        self, joiner: Joiner, syllables: list[Syllable], norms: list[str], gaps: list[str]
    ) -> tuple[list[bool], dict[int, str]]:
        """Invisible characters between spaces count as whitespace, also inside a word."""
        visible = [index for index, norm in enumerate(norms) if norm]
        joins = [False] * len(syllables)
        if not visible:
            return joins, {}
        columns: Any = ([column[i] for i in visible] for column in (syllables, norms, gaps))
        kept, readings = self._decide(joiner, *columns)
        for left, right, joined in zip(visible, visible[1:], kept[1:], strict=False):
            joins[left + 1 : right + 1] = [joined] * (right - left)
        return joins, {visible[index]: reading for index, reading in readings.items()}


def _word_readings(
    readings: dict[int, str], norms: list[str], gaps: list[str], is_last: list[bool], token: int
) -> dict[int, str]:
    """From readings by syllable to readings by token. The first word is `token`."""
    found, start = {}, 0
    for end in compress(count(1), is_last):
        if end == start + 1:
            if start in readings:
                found[token] = readings[start]
        elif not readings.keys().isdisjoint(places := range(start, end)):
            parts = [readings.get(i, norms[i]) + gaps[i][:1] for i in places]
            found[token] = " ".join("".join(parts).split())
        token += 1 if gaps[end - 1] in ("", " ") else 2
        start = end
    return found
