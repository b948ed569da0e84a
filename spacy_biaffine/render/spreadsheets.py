"""Rows on their way to a spreadsheet, and CSV and TSV, in which a user's text stays text."""

import csv
import datetime
import json
import re
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from ..annotations.cells import Formatted, Untyped
from ..errors import InputError, InputWarning
from ..io.records import MOST_COLUMNS
from .json_lines import dump_line

EXCEL_ROWS = 1_048_576
_FORMULA_STARTS = tuple("=+-@")
_SIGNED_NUMBER = re.compile(r"\s*[-+][0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?%?\s*")
# No spreadsheet holds these, so they are spelled out.
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Those that a number spells the same again. "1.500" may be a decimal or a thousand and a half.
_PLAIN_NUMBER = re.compile(
    r"0|-?[1-9][0-9]{0,14}|-?(?:0|[1-9][0-9]{0,8})\.(?![0-9]{3}$)[0-9]{0,5}[1-9]"
)
_MOMENTS: dict[str, Callable[[Any], Any]] = {
    "datetime": datetime.datetime.fromisoformat,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "timedelta": lambda seconds: datetime.timedelta(seconds=seconds),
}

Row = dict[str, Any]


def _writable(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _pack(value: object) -> object:
    """A plain JSON value, or a list for a Formatted."""
    if isinstance(value, Untyped) and _PLAIN_NUMBER.fullmatch(value):
        return json.loads(value)
    if isinstance(value, Formatted):
        held: object = value.value
        if isinstance(held, datetime.timedelta):
            held = held.total_seconds()
        elif isinstance(held, datetime.date | datetime.time):
            held = held.isoformat()
        return [type(value.value).__name__, held, value.number_format]
    if isinstance(value, list) and all(
        isinstance(v, dict) and [*v] == ["role", "text"] for v in value
    ):
        value = "; ".join(f"{argument['role']}: {argument['text']}" for argument in value)
    elif isinstance(value, list | dict):
        value = dump_line(value)
    return _writable(value) if isinstance(value, str) else value


def _unpack(value: Any) -> object:
    if not isinstance(value, list):
        return value
    kind, held, number_format = value
    return Formatted(_MOMENTS[kind](held) if kind in _MOMENTS else held, number_format)


def dump_cells(row: Row) -> str:
    return dump_line({_writable(name): _pack(value) for name, value in row.items()})


def table_of(texts: Iterable[str], check: Callable[[int, str], None]) -> Iterator[list[object]]:
    """The header, then the rows. They wait on disk, since a late record may add a column.

    `check` gets each row's number and line as it comes.
    """
    columns: dict[str, None] = {}
    number = 1
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
        for text in filter(None, texts):
            spool.write(text)
            lines = text.split("\n")[:-1]
            columns |= dict.fromkeys(json.loads(lines[0]))
            if len(columns) > MOST_COLUMNS:
                raise InputError(
                    f"The table would have over {MOST_COLUMNS:,} columns. Use --format json."
                )
            for line in lines:
                check(number := number + 1, line)
        spool.seek(0)
        if columns:
            yield list(columns)
        for row in map(json.loads, spool):
            yield [_unpack(row.get(name)) for name in columns]


def _warn_past_excel(number: int, line: str) -> None:
    if number == EXCEL_ROWS + 1:
        message = f"The table has more than the {EXCEL_ROWS:,} rows that Excel shows."
        warnings.warn(f"{message} Output to a folder comes in parts.", InputWarning, 1)


def _as_text(cell: object) -> object:
    """A quote before anything that a spreadsheet would compute."""
    if (
        isinstance(cell, str)
        and len(start := cell.strip()) > 1
        and start.startswith(_FORMULA_STARTS)
    ):
        return cell if _SIGNED_NUMBER.fullmatch(cell) else f"'{cell}"
    return cell


def write_delimited(separator: str, output: IO[str], texts: Iterable[str]) -> None:
    # Without a BOM, Excel would read it in the system's code page.
    output.write("\ufeff")
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    # The writer quotes no carriage return that is not its own line end.
    quoting = csv.writer(output, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in table_of(texts, _warn_past_excel):
        has_return = any(isinstance(cell, str) and "\r" in cell for cell in row)
        (quoting if has_return else writer).writerow(map(_as_text, row))
