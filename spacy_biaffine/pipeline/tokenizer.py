"""The Vietnamese tokenizer."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import InputError
from ..text.corrections import Corrections
from ..text.segmenter import Segmenter
from .language import extend_vocab


class VietnameseTokenizer:
    """Finds words, and marks a sentence start at each paragraph, heading and list item."""

    def __init__(self, vocab: Vocab, words: Iterable[str] = ()) -> None:
        extend_vocab(vocab)
        self.vocab = vocab
        self.segmenter = Segmenter()
        self._configured_words = [words] if isinstance(words, str) else list(words)
        self.add_words(self._configured_words)

    @property
    def words(self) -> list[str]:
        return sorted(self.segmenter.user_words.words)

    def add_words(self, words: Iterable[str]) -> None:
        """Make each of `words` one token wherever it occurs, in any case and spelling."""
        self.segmenter.user_words.add([words] if isinstance(words, str) else words)

    def forbid_joins(self, pairs: Iterable[str]) -> None:
        """Keep the two syllables of each pair in different tokens, except in an added word."""
        self.segmenter.user_words.forbid([pairs] if isinstance(pairs, str) else pairs)

    def initialize(
        self, get_examples: Any = None, *, nlp: Any = None, corrections: str | None = None
    ) -> None:
        """`corrections` is a file that `spacy-biaffine train-tokenizer` wrote."""
        if corrections is not None:
            try:
                saved = json.loads(Path(corrections).read_bytes())
                self.segmenter.corrections = Corrections.from_json(saved)
            except (OSError, ValueError, KeyError, TypeError) as error:
                raise InputError(
                    f"{corrections}: not a file from train-tokenizer: {error}"
                ) from None

    def __call__(self, text: str) -> Doc:
        tokens = self.segmenter(text)
        doc = Doc(self.vocab, words=tokens.words, spaces=tokens.spaces)
        if tokens.block_starts:
            starts = np.zeros(len(doc), np.uint64)
            starts[[0, *tokens.block_starts]] = 1
            doc.from_array([SENT_START], starts)
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def to_bytes(self, **kwargs: Any) -> bytes:
        saved = self.segmenter.to_json()
        return json.dumps(saved, ensure_ascii=False, separators=(",", ":")).encode()

    def from_bytes(self, data: bytes, **kwargs: Any) -> "VietnameseTokenizer":
        self.segmenter = Segmenter.from_json(json.loads(data))
        self.add_words(self._configured_words)
        return self

    def to_disk(self, path: str | Path, **kwargs: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **kwargs: Any) -> "VietnameseTokenizer":
        return self.from_bytes(Path(path).read_bytes())


def _create(words: list[str], nlp: Language) -> VietnameseTokenizer:
    return VietnameseTokenizer(nlp.vocab, words)


def make_tokenizer(words: list[str] | None = None) -> Callable[[Language], VietnameseTokenizer]:
    return partial(_create, words or [])
