"""CoNLL-U and CoNLL-X: lenient about how a file was saved, strict about what it says."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from ..annotations.sentence import COLUMNS, HEAD, ID, UNKNOWN, Row, Sentence
from ..errors import InputError
from .reading import display_name, read_lines

_WORD_LINE = re.compile(
    r"\d+([-.]\d+)?\t([^\t]*\t){4,}(\d+|_)\t"
    # Spaces for tabs are recognised too, so that the reader can refuse them.
    r"|1 +(\S+ +){5,}(\d+|_) +\S+ +_ +\S+\s*$"
)


def looks_like_conllu(head: str) -> bool:
    """Whether a file that starts with `head` is meant as CoNLL-U or CoNLL-X."""
    for line in head.split("\n"):
        line = line.strip("\ufeff ")
        if re.match(r"#\s*sent_id\s*=", line) or _WORD_LINE.match(line[:2000]):
            return True
        if line.strip() and not line.startswith("#"):
            break
    return False


def read_conllu(path: str | Path, encoding: str | None = None) -> Iterator[Sentence]:
    return parse_conllu(read_lines(path, encoding), display_name(path))


def parse_conllu(lines: Iterable[str], source: str, first_line: int = 1) -> Iterator[Sentence]:
    """Comments that stand alone, such as a title, stay with the nearest sentence."""
    finished = None
    sentence = Sentence(source=source)
    count = number = checked = 0
    for number, line in enumerate(lines, start=first_line):
        line = line.lstrip("\ufeff ")
        if not line.strip():
            if sentence.rows:
                if finished:
                    yield finished
                finished, sentence, count = _check_whole(sentence), Sentence(source=source), 0
                checked = 0
            _refuse_wordless(sentence.comments[checked:], source, number)
            checked = len(sentence.comments)
        elif line.startswith("#"):
            if sentence.rows:
                raise InputError(f"{source}:{number}: a comment inside a sentence. Move it above.")
            sentence.comments.append(line.rstrip())
        else:
            try:
                row = _split_row(line)
                _check_id(row[ID], count, sentence.rows)
            except InputError as error:
                raise InputError(f"{source}:{number}: {error}") from None
            count += row[ID].isdigit()
            sentence.first_line = sentence.first_line or number
            sentence.rows.append(row)
    if not sentence.rows:
        _refuse_wordless(sentence.comments, source, number)
        if finished:
            finished.comments += sentence.comments
    if finished:
        yield finished
    if sentence.rows:
        yield _check_whole(sentence)


def _refuse_wordless(comments: list[str], source: str, number: int) -> None:
    sentence = Sentence(comments=comments)
    if sentence.metadata("sent_id") is not None or sentence.metadata("text") is not None:
        raise InputError(f"{source}:{number}: a sentence has comments but no words.")


def _split_row(line: str) -> Row:
    row = line.rstrip().split("\t")
    if len(row) == len(COLUMNS) - 2 and row[HEAD].isdecimal():
        row += [UNKNOWN, UNKNOWN]  # CoNLL-X is often saved without PHEAD and PDEPREL.
    if len(row) != len(COLUMNS):
        hint = " Columns are separated by tabs, not spaces." if len(line.split()) > len(row) else ""
        raise InputError(f"expected 10 tab-separated columns, found {len(row)}.{hint}")
    row = [value.strip(" ") for value in row]
    if "" in row:
        raise InputError(f"{COLUMNS[row.index('')]} is empty. Write _ for an unknown value.")
    return row


def _check_id(value: str, count: int, rows: list[Row]) -> None:
    """`count` words and the `rows` come before this line in the sentence."""
    try:
        parsed = parse_id_value(value) if len(value) < 20 else None
    except ParseException:
        parsed = None
    if parsed is None:
        raise InputError(f"ID {value!r} is not a number, a range such as 2-3, or a node like 2.1.")
    if isinstance(parsed, int):
        if parsed != count + 1:
            hint = " Is a blank line missing above?" if parsed == 1 else ""
            raise InputError(f"expected ID {count + 1}, found {value}.{hint}")
    elif parsed[1] == "-":
        ends = (int(row[ID].split("-")[1]) for row in reversed(rows) if "-" in row[ID])
        if parsed[0] != count + 1 or parsed[2] <= parsed[0] or next(ends, 0) > count:
            raise InputError(f"range {value} must start at the next word and overlap no other.")
    else:
        previous = rows[-1][ID] if rows else ""
        expected = f"{count}.{int(previous.partition('.')[2] or 0) + 1}"
        if value != expected or "-" in previous:
            raise InputError(f"empty node {value} is out of place: {expected} would follow a word.")


def _check_whole(sentence: Sentence) -> Sentence:
    count = len(sentence.words)
    if not count:
        raise InputError(f"{sentence.place(sentence.rows[0])}: the sentence has no words.")
    for row in sentence.rows:
        if "-" in row[ID] and int(row[ID].split("-")[1]) > count:
            raise InputError(f"{sentence.place(row)}: range {row[ID]} runs past the last word.")
    return sentence
