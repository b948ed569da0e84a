"""The file of accepted sentences.

It is appended to and never replaced. So it needs no second file beside it, and neither another
server nor an editor that has it open loses anything to this one.
"""

import os
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ...annotations.sentence import COLUMNS, FORM, Sentence, check_tree
from ...errors import InputError, InputWarning
from ...io.conllu import parse_conllu
from ...io.reading import STANDARD_STREAM
from ...io.writing import COMPRESSIONS, Paths, check_outputs
from ...render.suffixes import check_suffix

KEY_LENGTH = 16
_FIRST_COMMENT = b"# sent_id = "
_ORIGIN = re.compile(rf"([0-9a-f]{{{KEY_LENGTH}}})-(\d+)-(\d+)")
_OWN_SENTENCE = re.compile(rf"^# sent_id = [0-9a-f]{{{KEY_LENGTH}}}-\d".encode(), re.MULTILINE)


class Origin(NamedTuple):
    """Where a sentence lies in the input. It is the sentence's `sent_id`."""

    passage: str
    start: int
    end: int

    def __str__(self) -> str:
        return "-".join(map(str, self))


def _is_cut_short(block: bytes) -> bool:
    """Whether the file's last block is the start of a sentence that was never written whole."""
    # With CRLF, an editor has saved it since.
    if not block or b"\r" in block:
        return False
    if not (block.startswith(_FIRST_COMMENT) or _FIRST_COMMENT.startswith(block)):
        return False
    *lines, last = block.decode(errors="replace").split("\n")
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    if any(len(row) != len(COLUMNS) for row in rows):
        return False  # Somebody has edited it.
    if len(cells := last.split("\t")) == len(COLUMNS) and cells[-1]:
        rows.append(cells)
    text = "".join((Sentence(comments=lines).metadata("text") or "").split())
    spelled = "".join("".join(row[FORM].split()) for row in rows)
    return not rows or (text != spelled and text.startswith(spelled))


class SavedSentences:
    def __init__(self, path: Path, inputs: Paths) -> None:
        is_special = str(path) == STANDARD_STREAM or (path.exists() and not path.is_file())
        if not path.is_dir() and (is_special or path.suffix.lower() in COMPRESSIONS):
            raise InputError(f"{path}: corrections need a plain file, such as corrected.conllu.")
        check_outputs([path], inputs=inputs)
        check_suffix(str(path), ["conllu"], "CoNLL-U")
        self.path = path
        self._stamp: tuple[int, ...] | None = None
        self._forget()
        self.refresh()

    def _forget(self) -> None:
        self.count = 0
        self.texts: set[str] = set()
        self.spans: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def _note(self, sentence: Sentence) -> None:
        self.count += 1
        self.texts.add(sentence.text())
        if match := _ORIGIN.fullmatch(sentence.metadata("sent_id") or ""):
            self.spans[match[1]].append((int(match[2]), int(match[3])))

    def is_open(self, passage: str, start: int, end: int) -> bool:
        """Whether no saved sentence has any of these characters."""
        return all(end <= first or last <= start for first, last in self.spans.get(passage, ()))

    def refresh(self) -> None:
        """Take in what others have done to the file."""
        if not self.path.exists():
            self._stamp = None
            self._forget()
        elif _stamp(self.path.stat()) != self._stamp:
            with self._held():
                pass

    @contextmanager
    def _held(self) -> Iterator[BinaryIO]:
        """The file, locked and read. Unbuffered, so that a failed write leaves nothing to flush."""
        with open(self.path, "a+b", buffering=0) as file:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            if _stamp(os.fstat(file.fileno())) != self._stamp:
                self._read(file)
            self._stamp = None
            yield file
            self._stamp = _stamp(os.fstat(file.fileno()))

    def _read(self, file: BinaryIO) -> None:
        file.seek(0)
        content = file.read()
        if content.strip() and not _OWN_SENTENCE.search(content.removeprefix(b"\xef\xbb\xbf")):
            raise InputError(
                f"{self.path}: exists, and is not from serve --correct. Name another file."
            )
        last = content.rpartition(b"\n\n")[2]
        whole = content.removesuffix(last) if _is_cut_short(last) else content
        try:
            lines = whole.decode().split("\n")
        except UnicodeError:
            raise InputError(f"{self.path}: is not UTF-8 any more. Save it as UTF-8.") from None
        sentences = list(map(check_tree, parse_conllu(lines, str(self.path))))
        if whole != content:
            file.truncate(len(whole))
            message = "a sentence was cut short while it was being saved. It is offered again."
            warnings.warn(f"{self.path}:{len(lines)}: {message}", InputWarning, 1)
        self._forget()
        for sentence in sentences:
            self._note(sentence)

    def add(self, origin: Origin, sentences: list[Sentence]) -> bool:
        """False if some of it is saved already. Otherwise it is on the disk when this returns."""
        with self._held() as file:
            if not self.is_open(*origin):
                return False
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 4, 0))
            # An editor may have dropped the empty line at the end.
            ending = file.read().replace(b"\r", b"")
            missing = 2 - (len(ending) - len(ending.rstrip(b"\n"))) if size else 0
            rest = b"\n" * missing + _encoded(sentences)
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise
            for sentence in sentences:
                self._note(sentence)
        return True

    def take_back(self, sentences: list[Sentence]) -> bool:
        """False unless the file still ends with exactly these."""
        with self._held() as file:
            file.seek(0)
            content, own = file.read(), _encoded(sentences)
            if not content.endswith(own):
                return False
            file.truncate(len(content) - len(own))
            os.fsync(file.fileno())
            self._read(file)
        return True


def _encoded(sentences: list[Sentence]) -> bytes:
    return "".join(map(str, sentences)).encode()


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns
