"""Read word vectors: word2vec binary and text, fastText `.vec` and GloVe, gzipped or not."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from ..errors import InputError
from .reading import open_bytes

Entry = tuple[str, np.ndarray]
_WIDEST = 100_000


def read_word_vectors(path: Path) -> Iterator[Entry]:
    for number, (word, vector) in enumerate(_read_entries(path), start=1):
        if not np.isfinite(vector).all():
            raise InputError(f"{path}: vector {number} ({word!r}) is not finite.")
        yield word, vector


def _read_entries(path: Path) -> Iterator[Entry]:
    with open_bytes(path) as stream:
        first = stream.readline(1 << 20).removeprefix(b"\xef\xbb\xbf")
        fields = first.split()
        if len(fields) != 2 or not all(field.isdigit() for field in fields):
            width = len(list(itertools.takewhile(_is_number, reversed(fields[1:]))))
            if width < 2:
                raise InputError(f"{path}:1: not word2vec, fastText .vec or GloVe vectors.")
            yield from _read_text(itertools.chain([first], stream), width, path, first_line=1)
            return
        if len(first) > 100 or not 0 < int(fields[1]) <= _WIDEST:
            raise InputError(f"{path}:1: the header's count and width are not plausible.")
        count, width = map(int, fields)
        second = stream.readline()
        values = second.split()[-width:]
        if len(second.split()) > width and all(map(_is_number, values)) or _is_plain(second):
            entries = _read_text(itertools.chain([second], stream), width, path, first_line=2)
        else:
            entries = _read_binary(second, stream, width)
        found = 0
        for word, vector in entries:
            found += 1
            yield word, vector
        if found != count:
            raise InputError(
                f"{path}: the header promises {count} vectors, but there are {found}. "
                "Is the download complete?"
            )


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _is_plain(line: bytes) -> bool:
    fields = line.split()
    return len(fields) > 2 and _is_number(fields[-1]) and _is_number(fields[-2])


def _read_text(lines: Iterator[bytes], width: int, path: Path, first_line: int) -> Iterator[Entry]:
    for number, line in enumerate(lines, start=first_line):
        if not line.strip():
            continue
        # The key may hold spaces, so the values are counted from the right.
        key, *values = line.rstrip().rsplit(None, width)
        if len(values) != width or not all(map(_is_number, values)):
            raise InputError(f"{path}:{number}: expected a word and {width} numbers.")
        with np.errstate(over="ignore"):
            vector = np.array(values, dtype=np.float32)
        yield _decode_key(key), vector


def _read_binary(buffer: bytes, stream: IO[bytes], width: int) -> Iterator[Entry]:
    start = 0
    while True:
        space = buffer.find(b" ", start)
        end = space + 1 + 4 * width
        if space >= 0 and end <= len(buffer):
            yield _decode_key(buffer[start:space]), np.frombuffer(buffer[space + 1 : end], "<f4")
            start = end
        elif more := stream.read(1 << 20):
            buffer, start = buffer[start:] + more, 0
        else:
            return


def _decode_key(key: bytes) -> str:
    # word2vec cuts long keys, sometimes inside a character. Such a key then matches no word.
    return key.strip().decode("utf-8", errors="replace")
