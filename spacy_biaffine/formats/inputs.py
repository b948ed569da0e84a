"""Read a file to parse, in any of the input formats."""

import itertools
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from .conllu import Sentence, parse_conllu
from .files import display_name, read_text, split_lines
from .running_text import split_passages
from .treebanks import PARSERS, recognise, suffix_of

INPUT_FORMATS = ("text", "lines", "tokens", "jsonl", *PARSERS)
# What a tolerant read leaves of binary data and of bytes that do not decode.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass
class Passage:
    text: str
    # "text": any number of sentences. "lines": one sentence. "tokens": one, already segmented.
    kind: str
    place: str
    # A JSON Lines record, less a text field that is called "text".
    fields: dict[str, Any] | None = None
    # The file's name, on its first passage when there are several files.
    document: str | None = None


@dataclass
class Rejected:
    """A record that cannot be parsed. The reason starts with its place."""

    reason: str
    content: str = ""


Item = Passage | Sentence


@dataclass(frozen=True)
class Reader:
    # Without one, annotated files are recognised by content, and anything else is running text.
    input_format: str | None = None
    encoding: str | None = None
    text_field: str | None = None
    # Whether to go on after a bad record. Otherwise it is the last item, or an InputError.
    tolerant: bool = False

    def read_files(self, paths: list[Path]) -> Iterator[Item | Rejected]:
        for path in paths:
            try:
                for index, item in enumerate(self.read(path)):
                    if len(paths) > 1 and not index and isinstance(item, Passage):
                        item.document = item.place.rpartition(":")[0]
                    yield item
            except InputError as error:
                if not self.tolerant:
                    raise
                yield Rejected(f"{error} The rest of this file was not read.")

    def read(self, path: str | Path) -> Iterator[Item | Rejected]:
        name = os.fsencode(display_name(path)).decode(errors="backslashreplace")
        rest = read_text(path, self.encoding, tolerant=self.tolerant)
        head = next(rest)
        blocks = itertools.chain([head], rest)
        kind = self.input_format or self._recognise(name, head)
        if kind == "conllu" and self.tolerant:
            yield from _read_sentence_blocks(split_lines(blocks), name)
        elif kind in PARSERS:
            yield from PARSERS[kind](_only_text(split_lines(blocks), name), name)
        else:
            line = 1
            for text in split_passages(blocks) if kind == "text" else split_lines(blocks):
                if text and not text.isspace():
                    yield self._passage(text, kind, f"{name}:{line}")
                line += text.count("\n") if kind == "text" else 1

    def _recognise(self, name: str, head: str) -> str:
        if self.text_field or suffix_of(name) in (".jsonl", ".ndjson"):
            return "jsonl"
        return recognise(name, head, is_treebank=False) or "text"

    def _passage(self, text: str, kind: str, place: str) -> Passage | Rejected:
        try:
            _check_text(text)
            if kind == "jsonl":
                return _read_record(text, self.text_field or "text", place)
            return Passage(text, kind, place)
        except InputError as error:
            return Rejected(f"{place}: {error}", text)


def _check_text(text: str) -> None:
    if match := _NOT_TEXT.search(text):
        cause = "a NUL character" if match[0] == "\0" else "bytes or escapes that are not Unicode"
        raise InputError(f"the text has {cause}. Save it as UTF-8, or name its --encoding.")


def _only_text(lines: Iterable[str], name: str, first_line: int = 1) -> Iterator[str]:
    for number, line in enumerate(lines, start=first_line):
        try:
            _check_text(line)
        except InputError as error:
            raise InputError(f"{name}:{number}: {error}") from None
        yield line


def _read_record(line: str, field: str, place: str) -> Passage:
    try:
        record = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise InputError(f"not one JSON object on one line: {cause}.") from None
    if not isinstance(record, dict):
        raise InputError("not a JSON object.")
    if field not in record:
        raise InputError(
            f"no field {field!r} among {list(record)[:10]}. Name one with --text-field."
        )
    if not isinstance(text := record[field], str):
        raise InputError(f"the field {field!r} is {json.dumps(text)[:30]}, not a string.")
    _check_text(text)
    if field == "text":
        del record[field]
    return Passage(text, "text", place, record)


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
