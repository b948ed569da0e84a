"""Excel workbooks: which sheets are read."""

import errno
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import IO

from ..annotations.cells import Uncomputed
from ..annotations.items import Passage, Rejected
from ..errors import InputError, InputWarning
from .table_rows import SAMPLE_ROWS, NumberedRow, find_header, read_rows, sample_of, with_content

SUFFIXES = (".xlsx", ".xlsm")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The zip, XML and workbook readers each have their own.
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise
        raise InputError(
            f"{name}: not a readable .xlsx workbook ({error}). Save it again, without a password."
        ) from None


def _first_record(sample: list[NumberedRow], wanted: str | None, place: str) -> int:
    """The number of the first row below the header."""
    skipped = find_header(sample_of(sample), wanted, place).skipped
    return sample[skipped - 1][0] + 1 if skipped else 1


def read_workbook(stream: IO[bytes], name: str, wanted: str | None) -> Iterator[Passage | Rejected]:
    """Every visible sheet that has the column. The others are named in a warning."""
    from .sheets import open_sheets, sheet_rows

    with ExitStack() as stack:
        with _reading(name), warnings.catch_warnings(action="ignore"):
            sheets = stack.enter_context(open_sheets(stream, name))
        usable, refusals = {}, {}
        for sheet in sheets:
            place = f"{name}[{sheet.title}]"
            if sheet.sheet_state != "visible":
                warnings.warn(f"{place} is hidden, and was left out.", InputWarning, 1)
                continue
            with _reading(place):
                sample = list(islice(with_content(sheet_rows(sheet)), SAMPLE_ROWS))
            try:
                if sample:
                    usable[place] = sheet, _first_record(sample, wanted, place)
            except InputError as error:
                refusals[place] = error
        for place, refusal in refusals.items():
            if not usable:
                raise refusal
            warnings.warn(f"{place} has no such column of text, and was left out.", InputWarning, 1)
        for place, (sheet, first) in usable.items():
            with _reading(place):
                rows = read_rows(sheet_rows(sheet, first), place, wanted, may_overflow=True)
                yield from map(_refuse_uncomputed, rows)


def _refuse_uncomputed(item: Passage | Rejected) -> Passage | Rejected:
    if isinstance(item, Passage) and isinstance((item.fields or {})[item.text_field], Uncomputed):
        cause = "the text is a formula without a result. Open and save the workbook in Excel."
        return Rejected(f"{item.place}: {cause}", item.text)
    return item
