"""Hashes of a word's spelling, which the `Spelling` feature and the entity head share."""

import re
import struct
from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

import numpy as np

from ..text.normalize import strip_diacritics
from .words import Word, word_shape

# The columns. The last two differ for a word whose spelling the tokenizer guessed.
LOWER, BARE, FIRST, LAST, BARE_LAST, PREFIX, SUFFIX, SHAPE, MARKED_BARE = range(HASHES := 9)
_PACKING = struct.Struct(f"={HASHES}I")
# So that one string has another hash in each column.
_SEEDS = [crc32(str(column).encode()) for column in range(HASHES)]
_DIGIT = re.compile(r"\d")


@lru_cache(maxsize=20_000)
def _hash_word(word: Word) -> bytes:
    """A name that the restorer missed or misread still shares the hashes without diacritics."""
    _, form, is_restored = word
    lower = form.lower() if form.isalpha() else _DIGIT.sub("0", form.lower())
    bare, mark = strip_diacritics(lower), b"\n" * is_restored
    whole, plain = lower.encode(), bare.encode()
    pieces = (
        *(whole, plain, whole.partition(b" ")[0], whole.rpartition(b" ")[2]),
        *(plain.rpartition(b" ")[2], bare[:3].encode(), bare[-3:].encode()),
        *(word_shape(form).encode() + mark, plain + mark),
    )
    return _PACKING.pack(*map(crc32, pieces, _SEEDS))


def spelling_hashes(words: Iterable[Word]) -> np.ndarray:
    """[word, column], of 31 bits each."""
    hashes = np.frombuffer(b"".join(map(_hash_word, words)), np.uint32)
    return (hashes >> 1).view(np.int32).reshape(-1, HASHES)
