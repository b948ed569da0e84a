"""The one way to write: check first, write beside, rename last."""

import io
import os
import re
import shutil
import stat
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from ..errors import InputError
from ..text.controls import escape_controls
from .reading import STANDARD_STREAM, list_files, open_bytes

Paths = Iterable[str | Path]
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


def _refuse_read_only(path: Path) -> None:
    # The mode counts for an administrator too, whom the system would let through.
    if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:
        raise InputError(f"{path}: is read-only. Make it writable, or choose another place.")


def is_same(first: Path, second: Path) -> bool:
    """`second` may be standard input, which a shell can redirect from `first`."""
    if str(second) == STANDARD_STREAM:
        try:
            return os.path.samestat(first.stat(), os.fstat(sys.stdin.fileno()))
        except (OSError, ValueError):
            return False
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def check_outputs(paths: Paths, *, inputs: Paths = (), make_folders: bool = False) -> None:
    """Refuse files that cannot be written, that are named twice, or that are among the `inputs`."""
    targets = [Path(path) for path in paths if str(path) != STANDARD_STREAM]
    sources = [file for path in inputs for file in list_files(path)]
    for index, path in enumerate(targets):
        if path.is_dir():
            raise InputError(f"{path}: cannot write here: it is a folder.")
        if path.exists() and not path.is_file():
            continue  # A device or a pipe is written to, and never replaced.
        if any(is_same(path, other) for other in targets[:index]):
            raise InputError(f"{path}: is named for two outputs. Give each its own file.")
        if any(is_same(path, source) for source in sources):
            raise InputError(f"{path}: is also an input, which would be lost. Name another file.")
        _check_place(path, make_folders)


def _check_place(path: Path, make_folders: bool) -> None:
    parents = path.resolve().parents
    folder = next(parent for parent in parents if parent.exists())
    if not folder.is_dir() or (folder != parents[0] and not make_folders):
        raise InputError(f"{path}: cannot write here: no such folder.")
    for place in [folder, path] if path.exists() else [folder]:
        _refuse_read_only(place)


def check_kind(path: Path, start: bytes, kind: str) -> None:
    """An output that no flag names may only replace a file that starts as its kind does."""
    if path.is_file() and path.stat().st_size:
        with open_bytes(path) as file:
            if not re.match(start, file.read(200)):
                raise InputError(f"{path}: exists and is not {kind}. Name another file.")


def _beside(path: Path, suffix: str = "part") -> Path:
    return path.with_name(f".{path.name[:60]}.{uuid.uuid4().hex[:8]}.{suffix}")


@contextmanager
def replacing(path: Path, *, make_folders: bool = False) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` if the block succeeds."""
    check_outputs([path], make_folders=make_folders)
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = _beside(path)
    try:
        yield temporary
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def check_folder(path: Path, replaceable: Callable[[Path], set[str]], kind: str) -> None:
    """`replaceable` names the entries that an earlier run wrote into such a folder."""
    _check_place(path, make_folders=True)
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError(f"{path}: is a file, not a folder. Choose another place.")
    if foreign := sorted({entry.name for entry in path.iterdir()} - replaceable(path)):
        raise InputError(
            f"{path}: exists and is not just {kind}: it holds {', '.join(foreign[:5])}. "
            "Choose another folder."
        )
    for entry in path.rglob("*"):
        _refuse_read_only(entry)


@contextmanager
def replacing_folder(
    path: Path, replaceable: Callable[[Path], set[str]], kind: str
) -> Iterator[Path]:
    """Give an empty folder that takes the place of `path` if the block succeeds."""
    check_folder(path, replaceable, kind)
    path = path.resolve()
    draft, old = _beside(path), _beside(path, "old")
    draft.mkdir(parents=True)
    try:
        yield draft
        check_folder(path, replaceable, kind)
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


class _Shown(io.TextIOBase):
    """A stream that may end at a terminal, which must show control characters and not obey them."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self.buffer = getattr(stream, "buffer", None)

    def write(self, text: str) -> int:
        return self._stream.write(escape_controls(text))


def _is_file(stream: IO[str]) -> bool:
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except (OSError, ValueError):
        return False


@contextmanager
def open_output(path: str | Path, *, make_folders: bool = False) -> Iterator[Any]:
    """Write UTF-8 to standard output, or to a file that is compressed as its suffix says."""
    with ExitStack() as stack:
        file: Any = sys.stdout
        is_file = _is_file(file)
        if str(path) != STANDARD_STREAM:
            try:
                target = stack.enter_context(replacing(Path(path), make_folders=make_folders))
                stream: Any = stack.enter_context(open(target, "wb"))
            except OSError as error:
                raise InputError(f"{path}: cannot write here: {error.strerror}") from None
            is_file, suffix = _is_file(stream), Path(path).suffix.lower()
            if suffix in COMPRESSIONS:
                compression: Any = suffix[1:]
                stream = stack.enter_context(xopen(stream, "wb", threads=0, format=compression))
            file = stack.enter_context(io.TextIOWrapper(stream, encoding="utf-8", newline="\n"))
        yield file if is_file else _Shown(file)
        file.flush()
