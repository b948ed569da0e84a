"""Read text however it was saved, and write it without ever leaving half a file."""

import codecs
import gzip
import hashlib
import io
import os
import shutil
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from ..errors import InputError

STANDARD_STREAM = "-"
_BLOCK_BYTES = 1 << 16
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARY_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\xfd7zXZ": "an xz archive",
    b"BZh91AY": "a bzip2 archive",
}


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def list_files(path: str | Path) -> list[Path]:
    """The path itself, or all files under a folder in order, without hidden ones."""
    path = Path(path)
    if not path.is_dir():
        return [path]
    entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
    # A link to a folder above would never end.
    entries = [
        e for e in entries if not (e.is_symlink() and path.resolve().is_relative_to(e.resolve()))
    ]
    return [file for entry in entries for file in list_files(entry)]


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def bytes_read() -> int:
    """How much of all input files this process has read, before decompression."""
    return _Prefixed.total


class _Prefixed(io.RawIOBase):
    """A stream with the bytes that were read to identify it put back in front."""

    total = 0

    def __init__(self, prefix: bytes, rest: IO[bytes]) -> None:
        self._prefix, self._rest = io.BytesIO(prefix), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._prefix.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        _Prefixed.total += len(data)
        return len(data)


@contextmanager
def open_bytes(path: str | Path) -> Iterator[io.BufferedIOBase]:
    """Open a file or standard input, and decompress it if it is gzipped."""
    name = display_name(path)
    with ExitStack() as stack:
        try:
            is_stream = str(path) == STANDARD_STREAM
            file = sys.stdin.buffer if is_stream else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from None
        magic = file.read(2)
        stream = io.BufferedReader(_Prefixed(magic, file))
        try:
            yield gzip.GzipFile(fileobj=stream) if magic == b"\x1f\x8b" else stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{name}: damaged gzip data ({error}). Get a new copy.") from None


def read_text(
    path: str | Path, encoding: str | None = None, *, tolerant: bool = False
) -> Iterator[str]:
    """Stream a file's text in blocks, without its BOM and with `\\n` for every line ending.

    `tolerant` passes NULs on, and undecodable bytes as surrogates, for the caller to find.
    """
    name = display_name(path)
    with open_bytes(path) as stream:
        block = stream.read(_BLOCK_BYTES)
        encoding = _choose_encoding(block, encoding, name)
        decoder = codecs.getincrementaldecoder(encoding)(
            "surrogateescape" if tolerant else "strict"
        )
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        line, held = 1, ""
        while True:
            try:
                text = newlines.decode(decoder.decode(block, final=not block), final=not block)
            except UnicodeError as error:
                raise _undecodable(error, name, line, encoding) from None
            if "\0" in text and not tolerant:
                line += text.count("\n", 0, text.index("\0"))
                raise InputError(
                    f"{name}:{line}: a NUL byte, so this is binary data. Save it as UTF-8 text, "
                    "or name its encoding with --encoding."
                )
            line += text.count("\n")
            if encoding == "cp1258":
                # This code page stores tones as separate marks, which may be in the next block.
                text = unicodedata.normalize("NFC", held + text)
                text, held = (text[:-1], text[-1:]) if block else (text, "")
            yield text
            if not block:
                return
            block = stream.read(_BLOCK_BYTES)


def _choose_encoding(head: bytes, requested: str | None, name: str) -> str:
    if requested is not None:
        try:
            "".encode(requested)
            requested = codecs.lookup(requested).name
        except (LookupError, UnicodeError):
            raise InputError(f"Unknown encoding {requested!r}. Try utf-8 or cp1258.") from None
    for magic, kind in _BINARY_FORMATS.items():
        if head.startswith(magic):
            raise InputError(f"{name}: this is {kind}, not text. Extract its text first.")
    if head[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(
            f"{name}: this is a tar archive, not text. Unpack it, and give the folder."
        )
    for bom, encoding in _BOMS.items():
        if head.startswith(bom):
            return encoding
    if requested in (None, "utf-16"):
        even, odd = head[0::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) / 5 and min(even, odd) <= len(head) / 100:
            return "utf-16-be" if even > odd else "utf-16-le"
    if requested and not requested.startswith("utf") and _is_utf8_beyond_ascii(head):
        raise InputError(f"{name}: this is UTF-8, not {requested}. Leave out --encoding.")
    return requested or "utf-8"


def _is_utf8_beyond_ascii(head: bytes) -> bool:
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(head).isascii()
    except UnicodeDecodeError:
        return False


def _undecodable(error: UnicodeError, name: str, line: int, encoding: str) -> InputError:
    cause = "the text"
    if isinstance(error, UnicodeDecodeError):
        line += error.object[: error.start].count(b"\n")
        cause = f"byte 0x{error.object[error.start]:02x}"
    return InputError(
        f"{name}:{line}: {cause} is not valid {encoding.removesuffix('-sig')}. Name the file's "
        "encoding with --encoding (cp1258 for Vietnamese Windows), or save it as UTF-8."
    )


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    pending: list[str] = []
    for block in blocks:
        *lines, rest = block.split("\n")
        if lines:
            lines[0] = "".join(pending) + lines[0]
            pending = []
            yield from lines
        pending.append(rest)
    if any(pending):
        yield "".join(pending)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` if the block succeeds."""
    path = path.resolve()
    temporary = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield temporary
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def open_output(path: str | Path) -> Iterator[IO[str]]:
    """Write UTF-8 to standard output, or atomically to a file, gzipped if it ends in `.gz`."""
    if str(path) == STANDARD_STREAM:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
        yield sys.stdout
        sys.stdout.flush()
        return
    path = Path(path)
    opener: Any = gzip.open if path.suffix == ".gz" else open
    with ExitStack() as stack:
        try:
            # A device or a pipe cannot be replaced, and a folder fails to open.
            is_special = path.exists() and not path.is_file()
            target = path if is_special else stack.enter_context(replacing(path))
            file = stack.enter_context(opener(target, "wt", encoding="utf-8", newline="\n"))
        except OSError as error:
            raise InputError(f"{path}: cannot write here: {error.strerror}") from None
        yield file
