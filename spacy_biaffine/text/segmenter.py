"""Split text into tokens that add up to it exactly."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..caching import Cache
from ..serialization import FORMAT_VERSION, check_format_version
from .blocks import split_blocks
from .corrections import Corrections
from .joining import CERTAIN, Syllable, decode_joins, describe_syllable, score_joins
from .pyvi_weights import CrfWeights, load_pyvi_weights
from .syllables import is_underscored_word, split_syllables
from .user_words import UserWords

# A line that is wrapped at a hyphen continues the chunk.
_CHUNK = re.compile(r"(\S+(?:(?<=\w-)\r?\n[a-z]\S*)*)(\s*)")
_ACCENTED = re.compile("[\u00c0-\u01b0\u0300-\u0323\u1ea0-\u1ef9]")
_CACHED_CHUNKS = 100_000
_LONGEST_CACHED_CHUNK = 40
# After an abbreviation these begin a new sentence; other capitalised words are taken for names.
_SENTENCE_OPENERS = frozenset(
    "tôi ông bà anh chị em họ nó chúng nhưng và còn tuy nếu khi sau trước trong theo đây đó vì do "
    "các những một người hiện ngoài với để tại ở từ năm ngày không có rồi thế vậy".split()
)


@dataclass
class Tokens:
    words: list[str] = field(default_factory=list)
    spaces: list[bool] = field(default_factory=list)
    # Tokens that start a paragraph, a heading or a list item, the first one aside.
    block_starts: list[int] = field(default_factory=list)

    def add(self, word: str, gap: str) -> None:
        self.words.append(word)
        if gap == " " or not gap:
            self.spaces.append(gap == " ")
        else:
            spaced = gap[0] == " "
            self.words.append(gap[spaced:])
            self.spaces += [spaced, False]


class Segmenter:
    """pyvi's CRF over normalised syllables, with the user's words taking precedence."""

    def __init__(self, weights: CrfWeights | None = None) -> None:
        self._weights = weights
        self.user_words = UserWords()
        self.corrections = Corrections()
        # By whether the text has diacritics.
        self._chunks: dict[bool, Cache[str, list[Syllable]]] = {
            key: Cache(_CACHED_CHUNKS) for key in (True, False)
        }

    @property
    def weights(self) -> CrfWeights:
        return self._weights or load_pyvi_weights()

    def to_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "words": sorted(self.user_words.words),
            "forbidden_joins": sorted(self.user_words.forbidden),
            "corrections": self.corrections.to_json(),
            "crf": self.weights.to_json(),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Segmenter":
        check_format_version(saved.get("format_version"))
        # Format 1 read pyvi's own files. The package has the same tables.
        segmenter = cls(CrfWeights.from_json(saved["crf"]) if saved["format_version"] > 1 else None)
        segmenter.corrections = Corrections.from_json(saved["corrections"])
        segmenter.user_words.add(saved["words"])
        segmenter.user_words.forbid(saved.get("forbidden_joins", ()))
        return segmenter

    def __call__(self, text: str) -> Tokens:
        tokens = Tokens()
        for block in split_blocks(text):
            is_first = not tokens.words
            content = block.lstrip()
            if indent := block[: len(block) - len(content)]:
                tokens.add(indent, "")
            if not is_first:
                tokens.block_starts.append(len(tokens.words))
            if content:
                self._segment_block(content, tokens)
        return tokens

    def _segment_block(self, block: str, tokens: Tokens) -> None:
        # A few syllables may have no diacritics by chance.
        has_diacritics = bool(_ACCENTED.search(block)) or len(block.split(maxsplit=3)) < 4
        weights = self.weights if has_diacritics else self.weights.without_diacritics
        cache = self._chunks[has_diacritics].table()
        syllables, gaps = self._read_syllables(block, weights, cache)
        if not all(syllable.norm for syllable in syllables):
            joins = self._decide_joins_around_invisible(syllables, gaps, weights)
        else:
            joins = self._decide_joins(syllables, gaps, weights)
        word = syllables[0].text
        for syllable, joined, gap in zip(syllables[1:], joins[1:], gaps, strict=False):
            if joined:
                word += gap + syllable.text
            else:
                tokens.add(word, gap)
                word = syllable.text
        tokens.add(word, gaps[-1])

    def _read_syllables(
        self, block: str, weights: CrfWeights, cache: dict[str, list[Syllable]]
    ) -> tuple[list[Syllable], list[str]]:
        """The block's syllables, and the whitespace after each."""
        syllables: list[Syllable] = []
        gaps: list[str] = []
        abbreviations = []
        for chunk, gap in _CHUNK.findall(block):
            pieces = cache.get(chunk)
            if pieces is None:
                pieces = _describe_chunk(chunk, weights, cache)
                if len(chunk) <= _LONGEST_CACHED_CHUNK:
                    cache[chunk] = pieces
            syllables += pieces
            if len(pieces) > 1:
                gaps += [""] * (len(pieces) - 1)
            gaps.append(gap)
            if chunk[-1] == "." and pieces[-1].norm[:1].isalpha():
                abbreviations.append(len(syllables) - 1)
        return _free_full_stops(syllables, gaps, abbreviations, weights)

    def _decide_joins(
        self, syllables: list[Syllable], gaps: list[str], weights: CrfWeights
    ) -> list[bool]:
        scores = score_joins(syllables, weights)
        if self.corrections.weights:
            self.corrections.apply(scores, syllables, weights.lexicon)
        forced = self.user_words.settle([s.lower for s in syllables]) if self.user_words else {}
        for index, joined in forced.items():
            scores[index] = CERTAIN if joined else -CERTAIN
        joins = decode_joins(scores, weights)
        for index, joined in enumerate(joins):
            if joined and index not in forced:
                left, right = syllables[index - 1], syllables[index]
                joins[index] = (
                    left.can_join
                    and right.can_join
                    and left.is_capitalised >= right.is_capitalised
                    and gaps[index - 1] != ""
                )
        # Text that another tool segmented keeps its words; a stray user_name does not count.
        underscored = sum(is_underscored_word(s.norm) for s in syllables if "_" in s.norm)
        if underscored and underscored >= sum(joins):
            return [forced.get(index, False) for index in range(len(joins))]
        return joins

    def _decide_joins_around_invisible(
        self, syllables: list[Syllable], gaps: list[str], weights: CrfWeights
    ) -> list[bool]:
        """Invisible characters between spaces count as whitespace, also inside a word."""
        visible = [index for index, syllable in enumerate(syllables) if syllable.norm]
        joins = [False] * len(syllables)
        if visible:
            kept = self._decide_joins(
                [syllables[i] for i in visible], [gaps[i] for i in visible], weights
            )
            for left, right, joined in zip(visible, visible[1:], kept[1:], strict=False):
                joins[left + 1 : right + 1] = [joined] * (right - left)
        return joins


def _describe_chunk(
    chunk: str, weights: CrfWeights, cache: dict[str, list[Syllable]]
) -> list[Syllable]:
    """Most new chunks are a known syllable with punctuation."""
    return [
        known[0] if len(known := cache.get(piece, [])) == 1 else describe_syllable(piece, weights)
        for piece in split_syllables(chunk)
    ]


def _free_full_stops(
    syllables: list[Syllable], gaps: list[str], abbreviations: Iterable[int], weights: CrfWeights
) -> tuple[list[Syllable], list[str]]:
    """Make a token of each abbreviation's full stop that also ends a sentence."""
    freed: list[Syllable] = []
    freed_gaps: list[str] = []
    done = 0
    for index in abbreviations:
        if _ends_sentence(syllables, index):
            pieces = syllables[index].text[:-1], "."
            freed += syllables[done:index] + [describe_syllable(p, weights) for p in pieces]
            freed_gaps += [*gaps[done:index], "", gaps[index]]
            done = index + 1
    return freed + syllables[done:], freed_gaps + gaps[done:]


def _ends_sentence(syllables: list[Syllable], index: int) -> bool:
    if index + 1 == len(syllables):
        return True
    following = syllables[index + 1]
    if index == 0 or not following.is_capitalised or following.norm.endswith("."):
        return False
    if following.lower in _SENTENCE_OPENERS:
        # Unless it opens the name of a place: "TP. Bà Rịa".
        place = " ".join(syllable.lower for syllable in syllables[index + 1 : index + 3])
        return place != "bà rịa"
    # "vitamin C. Trẻ em cần..." ends a sentence; "John F. Kennedy" and "ông J. Smith" do not.
    before = syllables[index - 1]
    is_letter = len(syllables[index].norm) == 2 and syllables[index].lower not in ("q.", "p.")
    starts_name = index + 2 < len(syllables) and syllables[index + 2].is_capitalised
    is_foreign = following.norm.isascii() and len(following.norm) > 4
    return is_letter and not (is_foreign or starts_name and before.lower in _SENTENCE_OPENERS)
