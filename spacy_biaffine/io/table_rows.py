"""Turn a table's rows into records: find the header, and the column with the text."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ..annotations.items import Passage, Rejected
from ..errors import InputError
from .records import DEFAULT_FIELD, check_text, find_field, read_record

# A row's number in its file, and its cells.
NumberedRow = tuple[int, list[str]]
SAMPLE_ROWS = 50


@dataclass
class Header:
    # How many of the rows with content come before the first record.
    skipped: int
    cells: list[str]
    text_column: int

    def names(self) -> list[str]:
        """Distinct, and none empty."""
        names: dict[str, None] = {}
        for number, cell in enumerate(self.cells, start=1):
            name = cell or f"column {number}"
            while name in names:
                name = f"{name} ({number})"
            names[name] = None
        return list(names)


def with_content(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """Without empty rows, and without the empty cells at a row's end."""
    for number, cells in rows:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(sample: list[list[str]], wanted: str | None, name: str) -> Header:
    """Rows above the header must be narrower than it is, as titles and notes are."""
    sample = [[cell.strip() for cell in cells] for cells in sample]
    widest = 0
    for index, cells in enumerate(sample):
        if _filled(cells) > widest or widest == 1:
            matches = find_field(cells, wanted or DEFAULT_FIELD)
            if len(matches) > 1:
                raise InputError(f"{name}: several columns are called {matches[0]!r}. Rename one.")
            if matches and (_filled(cells) > widest or all(len(row) == 1 for row in sample)):
                return Header(index + 1, cells, cells.index(matches[0]))
        widest = max(widest, _filled(cells))
    usual = Counter(map(len, sample)).most_common(1)[0][0]
    index = next(index for index, cells in enumerate(sample) if len(cells) >= usual)
    cells, body = sample[index], sample[index + 1 :]
    if wanted and wanted.isdecimal() and 0 < int(wanted[:6]) <= max(map(len, sample)):
        return Header(0, [""] * max(map(len, sample)), int(wanted) - 1)
    if not wanted and (column := _only_prose_column(cells, body)) is not None:
        return Header(index + 1, cells, column)
    listed = ", ".join(repr(cell[:30]) for cell in cells[:30])
    raise InputError(
        f"{name}: {f'no column is called {wanted!r}.' if wanted else 'which column has the text?'} "
        f"The columns are {listed}. Name one with --text-field, or give its number if there is no "
        "header. For prose, use --input-format text."
    )


def _only_prose_column(header: list[str], body: list[list[str]]) -> int | None:
    """The one column with letters. Names above the others' numbers show that there is a header."""

    def has_letters(cell: str) -> bool:
        return any(map(str.isalpha, cell))

    columns = {i for cells in body for i, cell in enumerate(cells) if has_letters(cell)}
    is_clear = (
        len(columns) == 1 and max(columns) < len(header) and sum(map(has_letters, header)) > 1
    )
    return columns.pop() if is_clear else None


def read_rows(
    rows: Iterable[NumberedRow], name: str, wanted: str | None, *, may_overflow: bool = False
) -> Iterator[Passage | Rejected]:
    """Unless rows `may_overflow`, one that is wider than the header has lost its quotes."""
    rows = with_content(rows)
    if not (sample := list(islice(rows, SAMPLE_ROWS))):
        return
    header = find_header([cells for _, cells in sample], wanted, name)
    names = header.names()
    for number, cells in itertools.chain(sample[header.skipped :], rows):
        if [cell.strip() for cell in cells] == header.cells and len(cells) > 1:
            continue  # Files that were joined repeat their header.
        try:
            keys = names
            if len(cells) > len(names):
                if not may_overflow and header.skipped:
                    raise InputError(
                        f"{len(cells)} cells under a header of {len(names)}. "
                        "Put quotes around a text that holds the separator."
                    )
                padded = header.cells + [""] * (len(cells) - len(names))
                keys = replace(header, cells=padded).names()
            check_text("".join(cells))
            record = dict(itertools.zip_longest(keys, cells, fillvalue=""))
            yield read_record(record, names[header.text_column], f"{name}:{number}")
        except InputError as error:
            yield Rejected(f"{name}:{number}: {error}", "\t".join(cells))
