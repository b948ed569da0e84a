"""What spaCy does not save about word vectors: a checksum, and the attribute of their keys."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.attrs import NORM
from spacy.language import Language
from spacy.strings import StringStore
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..errors import InputError
from .lexemes import norm


def vectors_checksum(vocab: Vocab) -> int | None:
    vectors = vocab.vectors
    if not vectors.size:
        return None
    table = np.ascontiguousarray(to_numpy(vectors.data), np.float32)
    count = len(vectors.key2row)
    keys = np.fromiter(vectors.key2row, np.uint64, count)
    rows = np.fromiter(vectors.key2row.values(), np.int64, count)[keys.argsort()]
    return zlib.crc32(np.sort(keys).tobytes() + rows.tobytes(), zlib.crc32(table.data))


def vectors_settings(attribute: int) -> str:
    """The content of vocab/vectors.cfg. spaCy reads `attr` from it, but does not write it."""
    return srsly.json_dumps({"mode": "default", "attr": attribute})


_are_frozen: ContextVar[bool] = ContextVar("vectors_are_frozen", default=False)


@contextmanager
def vectors_unchanged() -> Iterator[None]:
    """In this thread, adding to a pipeline's vectors does nothing."""
    token = _are_frozen.set(True)
    try:
        yield
    finally:
        _are_frozen.reset(token)


class PipelineVectors(Vectors):
    def __contains__(self, key: Any) -> bool:
        """`is_oov` asks for a word's text, whatever the vectors are keyed by."""
        if key in self.key2row:
            return True
        is_keyed_by_norm = self.attr == NORM and key in self.strings
        return is_keyed_by_norm and self.strings[norm(self.strings.as_string(key))] in self.key2row

    def __reduce__(self) -> tuple[Any, ...]:
        return _keyed_by, (self.attr, self.strings, self.data, self.name, self.key2row)

    def add(self, key: Any, **where: Any) -> int:
        return -1 if _are_frozen.get() else super().add(key, **where)

    def resize(self, shape: Any, inplace: bool = False) -> Any:
        return [] if _are_frozen.get() else super().resize(shape, inplace)


def _keyed_by(
    attribute: int, strings: StringStore, data: Any, name: str, key2row: dict[int, int]
) -> Vectors:
    vectors = PipelineVectors(strings=strings, data=data, name=name, attr=attribute)
    # Only loading tells the table which of its rows are taken.
    return vectors.from_bytes(srsly.msgpack_dumps({"key2row": srsly.msgpack_dumps(key2row)}))


def key_vectors_by(vocab: Vocab, attribute: int) -> None:
    old: Any = vocab.vectors
    if old.mode != "default" or (type(old) is PipelineVectors and old.attr == attribute):
        return
    vocab.vectors = _keyed_by(attribute, vocab.strings, old.data, old.name, old.key2row)


def check_vectors(nlp: Language) -> None:
    """Hold them against meta.json. That is all there is for pipelines of format 1."""
    saved: Any = srsly.read_json(Path(nlp.path or "", "meta.json"))
    vectors, expected = nlp.vocab.vectors, saved.get("vectors") or {}
    if not expected.get("vectors") or vectors.mode != "default":
        return
    is_whole = (
        (expected["vectors"], expected["width"], expected["keys"])
        == (*vectors.shape, vectors.n_keys)
        and all(0 <= row < len(vectors) for row in vectors.key2row.values())
        and np.isfinite(to_numpy(vectors.data)).all()
    )
    if not is_whole:
        raise InputError(
            "The pipeline is damaged: vocab/vectors or vocab/key2row is missing or not whole. "
            "Get a new copy."
        )
