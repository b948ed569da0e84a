"""Write rows as an Excel workbook, in which each cell keeps its type and no text is a formula."""

import json
import math
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

from ..annotations.cells import Formatted
from ..errors import InputError
from . import spreadsheets

_LONGEST_CELL = 32_767
# Excel keeps so many digits of a number.
_DIGITS = 15


def _check(number: int, line: str) -> None:
    if number > spreadsheets.EXCEL_ROWS:
        raise InputError(
            f"The table has more than the {spreadsheets.EXCEL_ROWS:,} rows of a sheet. Write CSV, "
            "or give a folder as the output, which gets several workbooks."
        )
    row = json.loads(line) if 2 * len(line) > _LONGEST_CELL else {}
    for name, value in row.items():
        if any(
            len(_escaped(str(cell)).encode("utf-16-le")) > 2 * _LONGEST_CELL
            for cell in (name, value)
        ):
            place = next((row[key] for key in reversed(row) if key.startswith("source")), "")
            raise InputError(
                f"{place}: {name[:40]!r} is over the {_LONGEST_CELL:,} characters of a cell of "
                "Excel. Use --format csv."
            )


def _escaped(text: str) -> str:
    """Excel would read the first as an escape, and XML the second as a line feed."""
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text).replace("\r", "_x000D_")


def _cell(sheet: Any, value: object) -> object:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, Formatted):
        cell = WriteOnlyCell(sheet, value.value)
        cell.number_format = value.number_format
        if isinstance(value.value, int | float):
            # openpyxl would round it to 16 digits.
            cell.value, cell.data_type = repr(value.value), "n"
            if abs(value.value) >= 10**11 and value.number_format == "General":
                cell.number_format = "0" if isinstance(value.value, int) else "General"
        return cell
    if isinstance(value, int) and abs(value) >= 10**_DIGITS:
        value = str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, _escaped(value))
    cell.data_type = "s"
    return cell if value else None


def write_xlsx(output: Any, texts: Iterable[str]) -> None:
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    rows = spreadsheets.table_of(texts, _check)
    header, book = next(rows, []), Workbook(write_only=True)
    sheet = book.create_sheet()
    # A compressed output cannot seek, as a zip archive must.
    with tempfile.TemporaryFile() as draft:
        try:
            for row in chain([header], rows):
                sheet.append([_cell(sheet, value) for value in row])
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                ExcelWriter(book, archive).write_data()
        finally:
            # After a full disk, openpyxl's generators would fail again as they are collected.
            for generator in (sheet._rows, sheet._writer and sheet._writer.xf):
                with suppress(Exception):
                    generator.close()
        draft.seek(0)
        shutil.copyfileobj(draft, output.buffer)
