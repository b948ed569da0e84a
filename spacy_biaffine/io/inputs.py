"""Read a file to parse, in any of the input formats."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..annotations.items import Item, Passage, Rejected
from ..annotations.sentence import Sentence
from ..errors import InputError
from ..text.garbled import GarbleCheck
from .conllu import parse_conllu
from .delimited import LONGEST_ROW, looks_like_table, read_delimited
from .json_records import is_json_lines, looks_like_json, read_json, read_json_line
from .markup import refuse_by_content, refuse_by_suffix
from .reading import OnRead, display_name, open_bytes, read_text, split_lines
from .records import check_text
from .running_text import split_passages
from .treebanks import PARSERS, has_word_columns, recognise, suffix_of
from .word_columns import read_word_columns
from .workbooks import SUFFIXES, read_workbook

INPUT_FORMATS = (
    "text",
    "lines",
    "tokens",
    "columns",
    "jsonl",
    "json",
    "csv",
    "tsv",
    "xlsx",
    *PARSERS,
)
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".csv": "csv"}
_SUFFIXES |= {".tsv": "csv", ".tab": "csv"}


@dataclass(frozen=True)
class Reader:
    # Without one, each file is recognised by its suffix or its start.
    input_format: str | None = None
    encoding: str | None = None
    text_field: str | None = None
    # Whether to go on after a bad record. Otherwise it is the last item, or an InputError.
    tolerant: bool = False

    def read_files(
        self, paths: list[Path], names: Sequence[str] = (), on_read: OnRead | None = None
    ) -> Iterator[Item | Rejected]:
        """`names` are what to call the files, if not by their paths."""
        for path, name in itertools.zip_longest(paths, names):
            try:
                for index, item in enumerate(self.read(path, name, on_read)):
                    if len(paths) > 1 and not index and isinstance(item, Passage):
                        item.document = item.place.rpartition(":")[0]
                    yield item
            except InputError as error:
                if not self.tolerant:
                    raise
                yield Rejected(f"{error} The rest of this file was not read.")

    def read(
        self, path: str | Path, name: str | None = None, on_read: OnRead | None = None
    ) -> Iterator[Item | Rejected]:
        name = os.fsencode(display_name(name or path)).decode(errors="backslashreplace")
        check = GarbleCheck()
        for item in self._read(path, name, on_read):
            if isinstance(item, Passage) and check.hears_garble(item.text):
                raise InputError(
                    f"{item.place}: hardly a word is Vietnamese, as in {check.example!r}. The text "
                    "is in TCVN3 or VNI, or was decoded with the wrong encoding. Convert it to "
                    "Unicode, as UniKey's toolkit does."
                )
            yield item

    def _read(
        self, path: str | Path, name: str, on_read: OnRead | None
    ) -> Iterator[Item | Rejected]:
        if self._is_workbook(name):
            with open_bytes(path, on_read) as file:
                yield from read_workbook(file, name, self.text_field)
            return
        if not self.input_format:
            refuse_by_suffix(name)
        rest = read_text(path, self.encoding, tolerant=self.tolerant, on_read=on_read)
        head = next(rest)
        blocks = itertools.chain([head], rest)
        kind, lines = self._recognise(name, head), split_lines(blocks, name)
        if kind == "conllu" and self.tolerant:
            yield from _read_sentence_blocks(lines, name)
        elif kind in PARSERS:
            yield from PARSERS[kind](_only_text(lines, name), name)
        elif kind in ("csv", "tsv"):
            lines = split_lines(blocks, name, LONGEST_ROW)
            yield from read_delimited(head, lines, name, self.text_field)
        elif kind == "columns":
            yield from read_word_columns(head, lines, name)
        elif kind == "json":
            yield from read_json(blocks, name, self.text_field)
        else:
            line = 1
            for text in split_passages(blocks) if kind == "text" else lines:
                if text and not text.isspace():
                    yield from self._passages(text, kind, f"{name}:{line}")
                line += text.count("\n") if kind == "text" else 1

    def reads_as_conllu(self, path: Path) -> bool:
        return not self._is_workbook(str(path)) and "conllu" == self._recognise(
            str(path), next(read_text(path, self.encoding, tolerant=True))
        )

    def _is_workbook(self, name: str) -> bool:
        return self.input_format == "xlsx" or (
            not self.input_format and suffix_of(name) in SUFFIXES
        )

    def _recognise(self, name: str, head: str) -> str:
        kind = self.input_format
        if not (kind or self.text_field) and has_word_columns(name, head, _SUFFIXES):
            return "columns"
        kind = kind or _SUFFIXES.get(suffix_of(name))
        if not kind and self.text_field:
            kind = "json" if head.lstrip()[:1] in ("{", "[") else "csv"
        kind = kind or recognise(name, head, is_treebank=False)
        if not kind:
            refuse_by_content(name, head)
            kind = "json" if looks_like_json(head) else "csv" if looks_like_table(head) else "text"
        return "jsonl" if kind == "json" and is_json_lines(head) else kind

    def _passages(self, text: str, kind: str, place: str) -> Sequence[Passage | Rejected]:
        try:
            check_text(text)
            if kind == "jsonl":
                return read_json_line(text, self.text_field, place)
            return [Passage(text, kind, place)]
        except InputError as error:
            return [Rejected(f"{place}: {error}", text)]


def _only_text(lines: Iterable[str], name: str, first_line: int = 1) -> Iterator[str]:
    for number, line in enumerate(lines, start=first_line):
        try:
            check_text(line)
        except InputError as error:
            raise InputError(f"{name}:{number}: {error}") from None
        yield line


def _read_sentence_blocks(lines: Iterable[str], name: str) -> Iterator[Sentence | Rejected]:
    """Read each CoNLL-U sentence apart, so that a bad one costs no other."""
    first_line = 1
    for block in _sentence_blocks(lines):
        try:
            yield from list(parse_conllu(_only_text(block, name, first_line), name, first_line))
        except InputError as error:
            yield Rejected(str(error), "\n".join(block))
        first_line += len(block)


def _sentence_blocks(lines: Iterable[str]) -> Iterator[list[str]]:
    """Comments that stand alone stay with the next sentence, or at the end with the last."""
    finished: list[str] = []
    block: list[str] = []
    has_words = False
    for line in lines:
        block.append(line)
        content = line.lstrip("\ufeff").strip()
        has_words |= bool(content) and not content.startswith("#")
        if has_words and not content:
            yield finished
            finished, block, has_words = block, [], False
    yield from (finished, block) if has_words else (finished + block,)
