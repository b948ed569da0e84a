"""Split text into tokens that add up to it exactly."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import srsly

from ..caching import Memo
from ..errors import InputError
from ..serialization import FORMAT_VERSION, check_format_version
from .habits import Habits, is_segmented, uses_accents
from .sentences.blocks import split_blocks
from .sentences.breaker import Breaker
from .spelling.restorer import Restorer
from .words.boundary_model import BoundaryModel
from .words.chunks import (
    ChunkReader,
    Joiner,
)
from .words.corrected_pyvi import CorrectedPyvi
from .words.corrections import Corrections
from .words.pyvi_weights import CrfWeights
from .words.splitting import Block, Tokens, split_words
from .words.user_words import UserWords

# More would no longer stay in the processor's cache.
_CHARACTERS_PER_PASS = 3000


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
        return self.split_all([text])[0]

    def split_all(self, texts: Iterable[str]) -> list[Tokens]:
        """Short blocks share their passes through the networks, which changes no result."""
        found: list[Tokens] = []
        waiting: list[Block] = []
        size = 0
        for text in texts:
            found.append(tokens := Tokens())
            parts = list(split_blocks(text))
            # One block shows its diacritics itself.
            habits = Habits(is_segmented(text), len(parts) > 1 and uses_accents(text))
            for part in parts:
                content = part.lstrip()
                reader, size = self._reader_for(content), size + len(content)
                if waiting and (size > _CHARACTERS_PER_PASS or reader is not waiting[0].reader):
                    split_words(waiting, self.user_words)
                    waiting, size = [], len(content)
                waiting.append(Block(tokens, part.removesuffix(content), content, habits, reader))
        if waiting:
            split_words(waiting, self.user_words)
        return found

    def _reader_for(self, block: str) -> ChunkReader:
        if self.restorer and self.restores:
            return self._readers[self.joiner, self.restorer, self.restorer.version]
        return self._readers[self.joiner.for_unrestored(block), None, None]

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
