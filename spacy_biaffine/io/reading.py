"""Read text however it was saved."""

import codecs
import hashlib
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import chardet
from xopen import xopen

from ..errors import InputError
from ..text.normalize import compose

STANDARD_STREAM = "-"
# Hears how many bytes were read, before decompression.
OnRead = Callable[[int], object]
LONGEST_LINE = 50_000_000
_BLOCK_BYTES = 1 << 16
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_BINARY_FORMATS = {
    b"%PDF-": "a PDF, not text. Extract its text first, for example with pdftotext",
    b"PK\x03\x04": "a zip archive or an Office document, not text. Unpack it, or save it as text",
    b"\xd0\xcf\x11\xe0": "an old Word or Excel file, not text. Save it as plain text or .xlsx",
    b"\x89PNG": "an image, not text",
    b"\xff\xd8\xff": "an image, not text",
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


def total_size(files: Sequence[Path]) -> int | None:
    """In bytes. None if one of them is a stream."""
    are_regular = all(file.is_file() and str(file) != STANDARD_STREAM for file in files)
    return sum(file.stat().st_size for file in files) if are_regular else None


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Watched(io.RawIOBase):
    """It has no name, so that xopen goes by the content alone."""

    def __init__(self, file: IO[bytes], on_read: OnRead | None) -> None:
        self._file, self._on_read = file, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        if self._on_read:
            self._on_read(len(data))
        return len(data)


@contextmanager
def open_bytes(path: str | Path, on_read: OnRead | None = None) -> Iterator[IO[bytes]]:
    """Open a file or standard input, and undo gzip, bzip2, xz or Zstandard."""
    name = display_name(path)
    with ExitStack() as stack:
        try:
            is_stream = str(path) == STANDARD_STREAM
            file = sys.stdin.buffer if is_stream else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from None
        stream = xopen(io.BufferedReader(_Watched(file, on_read)), "rb", threads=0)
        yield io.BufferedReader(_Checked(stream, name))


class _Checked(_Watched):
    def __init__(self, file: IO[bytes], name: str) -> None:
        super().__init__(file, None)
        self._name = name

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer)
        except Exception as error:  # Each decompressor has its own.
            cause = getattr(error, "strerror", None) or f"damaged compressed data ({error})"
            raise InputError(f"{self._name}: {cause}. Get a new copy.") from None


def read_text(
    path: str | Path,
    encoding: str | None = None,
    *,
    tolerant: bool = False,
    on_read: OnRead | None = None,
) -> Iterator[str]:
    """Stream a file's text in blocks, without BOMs and with `\\n` for every line ending.

    `tolerant` passes NULs on, and undecodable bytes as surrogates, for the caller to find.
    """
    name = display_name(path)
    with open_bytes(path, on_read) as stream:
        block = stream.read(_BLOCK_BYTES)
        _refuse_binary(block, name)
        encoding = _choose_encoding(block, encoding)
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
                text = compose(held + text)
                text, held = (text[:-1], text[-1:]) if block else (text, "")
            # Files that were joined have a BOM at each seam.
            yield text.replace("\ufeff", "")
            if not block:
                return
            block = stream.read(_BLOCK_BYTES)


def _refuse_binary(head: bytes, name: str) -> None:
    for magic, kind in _BINARY_FORMATS.items():
        if head.startswith(magic):
            raise InputError(f"{name}: this is {kind}.")
    if head[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(
            f"{name}: this is a tar archive, not text. Unpack it, and give the folder."
        )


def _choose_encoding(head: bytes, requested: str | None) -> str:
    if requested is None:
        # Repeated, because a few bytes are too short a sample.
        guess = chardet.detect(head * 4, include_encodings=_UNICODE, no_match_encoding="utf-8")
        return (guess["encoding"] or "utf-8").lower()
    try:
        "".encode(requested)
        return codecs.lookup(requested).name
    except (LookupError, UnicodeError):
        raise InputError(f"Unknown encoding {requested!r}. Try utf-8 or cp1258.") from None


def _undecodable(error: UnicodeError, name: str, line: int, encoding: str) -> InputError:
    cause = "the text"
    if isinstance(error, UnicodeDecodeError):
        line += error.object[: error.start].count(b"\n")
        cause = f"byte 0x{error.object[error.start]:02x}"
    return InputError(
        f"{name}:{line}: {cause} is not valid {encoding.removesuffix('-sig')}. Save the file "
        "as UTF-8, or name its encoding with --encoding. TCVN3 and VNI must be converted first, "
        "as UniKey's toolkit does."
    )


def split_lines(blocks: Iterable[str], name: str, longest: int = LONGEST_LINE) -> Iterator[str]:
    pending: list[str] = []
    number, size = 1, 0
    for block in blocks:
        *lines, rest = block.split("\n")
        if (size := size + len(lines[0] if lines else rest)) > longest:
            raise InputError(
                f"{name}:{number}: a line is over the limit of {longest:,} characters. "
                "Use --input-format text for running text."
            )
        if lines:
            lines[0] = "".join(pending) + lines[0]
            pending, number, size = [], number + len(lines), len(rest)
            yield from lines
        pending.append(rest)
    if any(pending):
        yield "".join(pending)


def read_lines(
    path: str | Path, encoding: str | None = None, *, on_read: OnRead | None = None
) -> Iterator[str]:
    return split_lines(read_text(path, encoding, on_read=on_read), display_name(path))
