"""Open an .xlsx file with openpyxl, and read a sheet's cells as Excel shows them."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import IO, Any
from xml.parsers import expat

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from ..annotations.cells import Cell, Formatted, Uncomputed
from ..errors import InputError
from .table_rows import NumberedRow

LARGEST_UNPACKED = 1_000_000_000
_STRICT = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"


class _Book(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own undoes one escape and leaves the others, so none could be told apart."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as source:
                for _, node in iterparse(source):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


class _Cells(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        """A formula that no program has computed yet is all that its cell holds."""
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            # Every time, since later cells may share this one's formula.
            formula = self.parse_formula(element)
            is_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
            if cell["value"] is None and not is_empty_text:
                cell["value"], cell["is_formula"] = getattr(formula, "text", str(formula)), True
        return cell


def _copy_as_transitional(strict: zipfile.ZipFile, target: IO[bytes]) -> None:
    """Strict Open XML differs in its namespaces, and openpyxl takes their tags for unknown ones."""
    with zipfile.ZipFile(target, "w") as copy:
        for name in strict.namelist():
            if name.endswith((".xml", ".rels")):
                with strict.open(name) as source, copy.open(name, "w", force_zip64=True) as part:
                    held = b""
                    while block := source.read(1 << 20):
                        # No namespace lies across the end of a tag.
                        whole, end, held = (held + block).rpartition(b">")
                        part.write(_STRICT.sub(_TRANSITIONAL, whole + end))
                    part.write(held)


@contextmanager
def open_sheets(stream: IO[bytes], name: str) -> Iterator[list[Any]]:
    with tempfile.TemporaryFile() as saved, tempfile.TemporaryFile() as converted:
        shutil.copyfileobj(stream, saved)
        with zipfile.ZipFile(saved) as archive:
            if (size := sum(part.file_size for part in archive.infolist())) > LARGEST_UNPACKED:
                raise InputError(
                    f"{name}: unpacked, its {size:,} bytes are over the limit of "
                    f"{LARGEST_UNPACKED:,}. Save it as CSV."
                )
            if is_strict := bool(_STRICT.search(archive.read("_rels/.rels"))):
                _copy_as_transitional(archive, converted)
        book = _Book(converted if is_strict else saved, read_only=True, keep_links=False)
        book.read()
        if not book.wb.worksheets:
            raise ValueError("it has no sheet")
        yield book.wb.worksheets


def _merged_ranges(sheet: Any) -> dict[tuple[int, int], tuple[int, int]]:
    """From each one's first row and column to its last. They stand after the cells."""
    ranges = {}

    def note(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            left, top, right, bottom = range_boundaries(attributes["ref"])
            ranges[top, left] = bottom, right

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with sheet._get_source() as source:
        parser.ParseFile(source)
    return ranges


def _cell(sheet: Any, found: dict[str, Any]) -> Cell:
    value = found["value"]
    if found.pop("is_formula", False):
        return Uncomputed(value)
    if isinstance(value, str):
        return re.sub(r"\r\n?", "\n", unescape(value))
    if isinstance(value, bool):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e30:
        value = int(Decimal(repr(value)))  # A long id is stored as 1.2E+17.
    return Formatted(value, ReadOnlyCell(sheet, **found).number_format)


def _filled_cells(sheet: Any) -> Iterator[tuple[int, dict[int, Cell]]]:
    """By column. openpyxl's own rows are padded up to any cell that has a format."""
    book = sheet.parent
    with sheet._get_source() as source:
        dates = book.epoch, book._date_formats, book._timedelta_formats
        for number, cells in _Cells(source, sheet._shared_strings, True, *dates).parse():
            yield number, {c["column"]: _cell(sheet, c) for c in cells if c["value"] is not None}


def sheet_rows(sheet: Any, merged_from: int | None = None) -> Iterator[NumberedRow]:
    """From row `merged_from` on, a merged cell's value is in every cell that it covers."""
    ranges = _merged_ranges(sheet) if merged_from else {}
    # By first column: the last row and column, and the value.
    spans: dict[int, tuple[int, int, Cell]] = {}
    for number, cells in _filled_cells(sheet):
        if not cells:
            continue
        spans = {left: span for left, span in spans.items() if span[0] >= number}
        if merged_from and number >= merged_from:
            spans |= {c: (*ranges[number, c], cells[c]) for c in cells if (number, c) in ranges}
        row: list[Cell] = [""] * max([*cells, *(right for _, right, _ in spans.values())])
        for left, (_, right, cell) in spans.items():
            row[left - 1 : right] = [cell] * (right - left + 1)
        for column, cell in cells.items():
            row[column - 1] = cell
        yield number, row
