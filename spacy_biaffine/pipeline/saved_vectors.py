"""What spaCy does not save about word vectors: a checksum, and the attribute of their keys."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..errors import InputError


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


def key_vectors_by(vocab: Vocab, attribute: int) -> None:
    vectors: Any = vocab.vectors
    if vectors.mode == "default" and vectors.attr != attribute:
        vectors.from_bytes(srsly.msgpack_dumps({"vectors.cfg": vectors_settings(attribute)}))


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
