"""Split normalised words into a transformer's pieces, and sentences into windows of pieces."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..caching import Cache
from ..text.normalize import move_tone_to_second_vowel

_PIECES_PER_END = 8
_CHARACTERS_PER_END = 64
_CACHED_WORDS = 100_000
_WORD_START = "▁"


def save_tokenizer(tokenizer: Any) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def load_tokenizer(files: dict[str, bytes]) -> Any:
    from transformers import AutoTokenizer

    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, Path(name).name).write_bytes(content)
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


class PieceSplitter:
    def __init__(self, tokenizer: Any, max_positions: int) -> None:
        self.tokenizer = tokenizer
        # PhoBERT was trained on words joined with "_", spelled as VnCoreNLP normalises them.
        self.is_phobert = "phobert" in type(tokenizer).__name__.lower()
        inner = tokenizer("a", add_special_tokens=False)["input_ids"]
        outer = tokenizer("a")["input_ids"]
        start = outer.index(inner[0])
        self.prefix, self.suffix = outer[:start], outer[start + len(inner) :]
        self.window = max_positions - len(self.prefix) - len(self.suffix)
        self._special = set(tokenizer.all_special_ids)
        self._unknown = tokenizer.unk_token_id or 0
        self._cache: Cache[str, list[int]] = Cache(_CACHED_WORDS)
        # A fast tokenizer changes its own settings at each call.
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tokenizer, self.window + len(self.prefix) + len(self.suffix))

    def split(self, words: Sequence[str]) -> list[list[int]]:
        """At least one piece for each word, and for a very long word those at its two ends."""
        return self._cache.look_up(words, self._split_new)

    def _split_new(self, words: list[str]) -> list[list[int]]:
        texts = [self._spell(word) for word in words]
        with self._lock:
            encoded = self.tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
            return list(map(self._tidy, words, encoded["input_ids"]))

    def _spell(self, word: str) -> str:
        if len(word) > 2 * _CHARACTERS_PER_END:
            word = word[:_CHARACTERS_PER_END] + word[-_CHARACTERS_PER_END:]
        if self.is_phobert:
            return move_tone_to_second_vowel(word).replace(" ", "_")
        return " " + word  # Byte-level tokenizers mark the start of a word by its space.

    def _tidy(self, word: str, pieces: list[int]) -> list[int]:
        # Punctuation is typed without a space before it, and that is how the encoder saw it.
        if len(pieces) > 1 and not word[:1].isalnum():
            if self.tokenizer.convert_ids_to_tokens(pieces[0]) == _WORD_START:
                pieces = pieces[1:]
        end = min(_PIECES_PER_END, self.window // 2)
        if len(pieces) > 2 * end:
            pieces = pieces[:end] + pieces[-end:]
        return [self._unknown if p in self._special else p for p in pieces] or [self._unknown]

    def windows(self, piece_counts: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Ranges of a sentence's words, of about equal size, that each fit the encoder."""
        total = sum(piece_counts)
        target = total / -(-total // self.window)
        start = size = 0
        for index, count in enumerate(piece_counts):
            if size >= target or size + count > self.window:
                yield start, index
                start, size = index, 0
            size += count
        yield start, len(piece_counts)
