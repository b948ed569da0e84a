"""Write rows of JSON as CSV or as an Excel workbook, in which a user's text stays text."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from ..errors import InputError
from ..text.controls import visible
from .json_lines import dump_line

_FORMULA_STARTS = tuple("=+-@")
_ROWS_PER_SHEET = 1_048_575
_LONGEST_CELL = 32_767


def _cell(value: Any) -> Any:
    if isinstance(value, list) and all(
        isinstance(v, dict) and [*v] == ["role", "text"] for v in value
    ):
        value = "; ".join(f"{argument['role']}: {argument['text']}" for argument in value)
    elif isinstance(value, list | dict):
        value = dump_line(value)
    return visible(value) if isinstance(value, str) else value


def _table(texts: Iterable[str]) -> Iterator[list[Any]]:
    """The header, then the rows. They wait on disk, since a late record may add a column."""
    columns: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
        for text in texts:
            spool.write(text)
            if text:
                columns |= dict.fromkeys(json.loads(text.partition("\n")[0]))
        spool.seek(0)
        if columns:
            yield list(map(_cell, columns))
        for row in map(json.loads, spool):
            yield [_cell(row.get(name)) for name in columns]


def write_csv(output: IO[str], texts: Iterable[str]) -> None:
    # Without a BOM, Excel would read it in the system's code page.
    output.write("\ufeff")
    writer = csv.writer(output, lineterminator="\n")
    for row in _table(texts):
        writer.writerow(
            f"'{cell}"
            if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
            else cell
            for cell in row
        )


def write_xlsx(output: Any, texts: Iterable[str]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        # Excel keeps 15 digits of a number.
        value = str(value) if isinstance(value, int) and abs(value) >= 10**15 else value
        if not isinstance(value, str):
            return value
        if len(value) > _LONGEST_CELL:
            raise InputError(
                f"{value[:20]!r}... is too long for a cell of Excel. Use --format csv."
            )
        typed = WriteOnlyCell(sheet, value.replace("\ufffe", "").replace("\uffff", ""))
        typed.data_type = "s"
        return typed

    rows, book = _table(texts), Workbook(write_only=True)
    header = next(rows, [])
    sheet = book.create_sheet()
    sheet.append(list(map(cell, header)))
    for index, row in enumerate(rows):
        if index and index % _ROWS_PER_SHEET == 0:
            sheet = book.create_sheet()
            sheet.append(list(map(cell, header)))
        sheet.append(list(map(cell, row)))
    book.save(output.buffer)
