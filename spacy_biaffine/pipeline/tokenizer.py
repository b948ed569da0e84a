"""The Vietnamese tokenizer."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..errors import InputError
from ..io.saved_tokenizer import BUNDLED, read_segmenter
from ..layers.words import word_forms
from ..text.segmenter import Segmenter
from ..text.spelling.restorer import Restorer
from ..text.words.boundary_model import BoundaryModel
from ..text.words.corrected_pyvi import CorrectedPyvi
from ..text.words.corrections import Corrections
from ..text.words.splitting import Tokens
from .lexemes import extend_vocab
from .memory_zones import share_zones
from .retokenizing import VietnameseDoc

Part = TypeVar("Part")


class VietnameseTokenizer:
    """Finds words, and marks a sentence start at each paragraph, heading and list item.

    Until it is loaded it has pyvi's boundaries, or with `is_trained` the bundled pipeline's parts.
    """

    # `nlp.pipe` gives it many texts at once. A subclass must say so again.
    takes_batches = True

    def __init__(
        self,
        vocab: Vocab,
        words: Iterable[str] = (),
        *,
        is_trained: bool = False,
        restore: bool = True,
        spellings: Mapping[str, str] | None = None,
    ) -> None:
        extend_vocab(vocab)
        self.vocab = vocab
        self._configured_words = [words] if isinstance(words, str) else list(words)
        self._configured_spellings = dict(spellings or {})
        self._restores, self._is_trained = restore, is_trained
        self._segmenter: Segmenter | None = None

    @property
    def segmenter(self) -> Segmenter:
        return self._segmenter or self._adopt(
            read_segmenter(BUNDLED) if self._is_trained else Segmenter()
        )

    def _adopt(self, segmenter: Segmenter) -> Segmenter:
        segmenter.restores = self._restores
        segmenter.user_words.add(self._configured_words)
        if segmenter.restorer:
            segmenter.restorer.add_spellings(self._configured_spellings)
        self._segmenter = segmenter
        return segmenter

    @property
    def words(self) -> list[str]:
        return sorted(self.segmenter.user_words.words)

    def add_words(self, words: Iterable[str]) -> None:
        """Make each of `words` one token wherever it occurs, in any case and spelling."""
        self.segmenter.user_words.add([words] if isinstance(words, str) else words)

    def forbid_joins(self, pairs: Iterable[str]) -> None:
        """Keep the two syllables of each pair in different tokens, except in an added word."""
        self.segmenter.user_words.forbid([pairs] if isinstance(pairs, str) else pairs)

    def add_spellings(self, spellings: Mapping[str, str]) -> None:
        """Read each key as its value, wherever it occurs."""
        self.segmenter.add_spellings(spellings)

    def restore(self, doc: Doc) -> Doc:
        """Set `norm_` on tokens that this tokenizer did not make, as it would have."""
        if len(doc) and self.segmenter.restorer:
            _set_norms(doc, self.segmenter.read_words(word_forms([doc])))
        return doc

    def initialize(
        self,
        get_examples: Any = None,
        *,
        nlp: Any = None,
        source: str | None = None,
        corrections: str | None = None,
        boundaries: str | None = None,
        restorer: str | None = None,
    ) -> None:
        """`source` is a pipeline's folder, whose tokenizer is taken. The files replace its parts.

        They come from `train-boundaries` and `train-restorer`. Saved configs name `corrections`.
        """
        segmenter = read_segmenter(Path(source)) if source else self.segmenter
        if corrections is not None:
            segmenter.joiner = _read_part(corrections, _corrected_pyvi, "an earlier release")
        if boundaries is not None:
            segmenter.joiner = _read_part(boundaries, BoundaryModel.from_bytes, "train-boundaries")
        if restorer is not None:
            segmenter.restorer = _read_part(restorer, Restorer.from_bytes, "train-restorer")
        self._adopt(segmenter)

    def __call__(self, text: str) -> Doc:
        return self._make_doc(self.segmenter(text))

    def _make_doc(self, tokens: Tokens) -> Doc:
        doc = VietnameseDoc(self.vocab, words=tokens.words, spaces=tokens.spaces)
        if tokens.block_starts:
            starts = np.zeros(len(doc), np.uint64)
            starts[[0, *tokens.block_starts]] = 1
            doc.from_array([SENT_START], starts)
        _set_norms(doc, tokens.readings)
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(texts, batch_size):
            yield from map(self._make_doc, self.segmenter.split_all(batch))

    def to_bytes(self, **kwargs: Any) -> bytes:
        return self.segmenter.to_bytes()

    def from_bytes(self, data: bytes, **kwargs: Any) -> "VietnameseTokenizer":
        self._adopt(Segmenter.from_bytes(data))
        return self

    def to_disk(self, path: str | Path, **kwargs: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **kwargs: Any) -> "VietnameseTokenizer":
        return self.from_bytes(Path(path).read_bytes())


def _set_norms(doc: Doc, readings: Mapping[int, str]) -> None:
    for index, reading in readings.items():
        doc[index].norm_ = reading.lower()


def _corrected_pyvi(data: bytes) -> CorrectedPyvi:
    return CorrectedPyvi(corrections=Corrections.from_json(json.loads(data)))


def _read_part(path: str, read: Callable[[bytes], Part], command: str) -> Part:
    try:
        return read(Path(path).read_bytes())
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a file from {command}: {error}") from None


def _create(words: list[str], nlp: Language, **options: Any) -> VietnameseTokenizer:
    share_zones(nlp)
    return VietnameseTokenizer(nlp.vocab, words, **options)


def make_tokenizer(words: list[str] | None = None) -> Callable[[Language], VietnameseTokenizer]:
    return partial(_create, words or [])


def make_restoring_tokenizer(
    words: list[str] | None = None, restore: bool = True, spellings: dict[str, str] | None = None
) -> Callable[[Language], VietnameseTokenizer]:
    return partial(_create, words or [], is_trained=True, restore=restore, spellings=spellings)
