"""The format of saved weights: a version, the dimensions, and safetensors with a checksum."""

import zlib
from typing import Any

import numpy as np
import safetensors.numpy
import srsly

from .errors import InputError

# 2 added the segmenter's tables to the tokenizer, and a checksum of the vectors to the parser.
# 3 added the entity head to the parser.
FORMAT_VERSION = 3

Arrays = dict[str, np.ndarray]


def check_format_version(version: object) -> None:
    if not isinstance(version, int):
        raise InputError("The pipeline is damaged: it has no format version. Get a new copy.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"The pipeline was saved in a newer format ({version}) than this spacy-biaffine "
            f"reads ({FORMAT_VERSION}). Upgrade spacy-biaffine."
        )


def pack_weights(dimensions: dict[str, Any] | None, arrays: Arrays) -> bytes:
    weights = safetensors.numpy.save({name: _compact(array) for name, array in arrays.items()})
    return srsly.msgpack_dumps(
        {
            "format_version": FORMAT_VERSION,
            "dimensions": dimensions,
            "safetensors": weights,
            "crc32": zlib.crc32(weights),
        }
    )


def unpack_weights(data: bytes, *, widen: bool = False) -> tuple[dict[str, Any] | None, Arrays]:
    """The dimensions are None for a model that was saved before it had weights.

    `widen` gives float32 for what is stored as float16.
    """
    saved: Any = srsly.msgpack_loads(data)
    check_format_version(saved.get("format_version"))
    if zlib.crc32(saved["safetensors"]) != saved["crc32"]:
        raise InputError("The pipeline is damaged: its weights fail their checksum.")
    arrays = safetensors.numpy.load(saved["safetensors"])
    if widen:
        arrays |= {n: a.astype(np.float32) for n, a in arrays.items() if a.dtype == np.float16}
    return saved["dimensions"], arrays


def _compact(array: np.ndarray) -> np.ndarray:
    """Half the size where that loses nothing, as for weights that were published in float16."""
    if array.dtype == np.float32:
        with np.errstate(over="ignore"):
            if np.array_equal(half := array.astype(np.float16), array):
                array = half
    return np.require(array, requirements="C")
