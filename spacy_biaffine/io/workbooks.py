"""Excel workbooks."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from ..annotations.items import Passage, Rejected
from ..errors import InputError, InputWarning
from .table_rows import SAMPLE_ROWS, NumberedRow, find_header, read_rows, with_content

SUFFIXES = (".xlsx", ".xlsm")


def _as_text(value: Any) -> str:
    """As a CSV file would have it."""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    text = "" if value is None else str(value)
    # Excel writes a carriage return inside a cell in this way.
    return re.sub(r"(\r|_x000D_)\n?", "\n", text)


def _sheet_rows(sheet: Any, name: str) -> Iterator[NumberedRow]:
    # Some programs write a wrong size, and the rows past it would be lost.
    sheet.reset_dimensions()
    with _reading(name):
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            yield number, list(map(_as_text, values))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The zip, XML and workbook readers each have their own.
        raise InputError(
            f"{name}: not a readable .xlsx workbook ({error}). Save it again, without a password."
        ) from None


def read_workbook(data: bytes, name: str, wanted: str | None) -> Iterator[Passage | Rejected]:
    """Every sheet that has the column. The others are named in a warning."""
    import openpyxl

    with _reading(name), warnings.catch_warnings(action="ignore"):
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    usable, refusals = {}, {}
    for sheet in sheets:
        place = f"{name}[{sheet.title}]" if len(sheets) > 1 else name
        sample = [
            cells for _, cells in islice(with_content(_sheet_rows(sheet, place)), SAMPLE_ROWS)
        ]
        try:
            if sample and find_header(sample, wanted, place):
                usable[place] = sheet
        except InputError as error:
            refusals[place] = error
    for place, refusal in refusals.items():
        if not usable:
            raise refusal
        warnings.warn(f"{place} has no such column of text, and was left out.", InputWarning, 1)
    for place, sheet in usable.items():
        yield from read_rows(_sheet_rows(sheet, place), place, wanted, may_overflow=True)
