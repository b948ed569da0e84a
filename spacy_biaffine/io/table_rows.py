"""Turn a table's rows into records: find the header, and the column with the text."""

import itertools
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ..annotations.cells import Cell
from ..annotations.items import Passage, Rejected
from ..errors import InputError
from .records import DEFAULT_FIELD, MOST_COLUMNS, check_text, find_field

# A row's number in its file, and its cells.
NumberedRow = tuple[int, Sequence[Cell]]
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


def as_text(cells: Sequence[Cell]) -> list[str]:
    """Without the empty cells at the row's end."""
    texts = list(map(str, cells))
    while texts and not texts[-1].strip():
        texts.pop()
    return texts


def with_content(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    return (row for row in rows if any(str(cell).strip() for cell in row[1]))


def sample_of(rows: Iterable[NumberedRow]) -> list[list[str]]:
    return [as_text(cells) for _, cells in islice(with_content(rows), SAMPLE_ROWS)]


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(sample: list[list[str]], wanted: str | None, name: str) -> Header:
    """Rows above the header must be narrower than it is, as titles and notes are."""
    sample = [[cell.strip() for cell in cells] for cells in sample]
    widest = 0
    for index, cells in enumerate(sample):
        # A number among names or texts is a value, unless the names are numbers, as pandas' are.
        is_value = bool(wanted and wanted.isdecimal()) and not "".join(cells).isdecimal()
        if not is_value and (_filled(cells) > widest or widest == 1):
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


def _full_width(sample: list[NumberedRow], header: Header) -> int:
    """The most cells of a row in which none has shifted, empty ones included."""
    widths = Counter(len(cells) for _, cells in sample[header.skipped :])
    if not header.skipped:
        return min(widths, key=lambda width: (-widths[width], width))
    named = len(sample[header.skipped - 1][1])
    # Some programs end every row but the header with a separator.
    is_padded = len(widths) == 1 and widths.total() > 1
    is_padded &= all(len(as_text(cells)) <= named for _, cells in sample[header.skipped :])
    return max(named, *widths) if is_padded else named


def read_rows(
    rows: Iterable[NumberedRow], name: str, wanted: str | None, *, may_overflow: bool = False
) -> Iterator[Passage | Rejected]:
    """Unless rows `may_overflow`, one that is wider than the header has lost its quotes."""
    rows = with_content(rows)
    if not (sample := list(islice(rows, SAMPLE_ROWS))):
        return
    if (columns := max(len(cells) for _, cells in sample)) > MOST_COLUMNS:
        raise InputError(f"{name}: {columns:,} columns are over the limit of {MOST_COLUMNS:,}.")
    header = find_header(sample_of(sample), wanted, name)
    names, width = header.names(), _full_width(sample, header)
    for number, cells in itertools.chain(sample[header.skipped :], rows):
        texts, place = as_text(cells), f"{name}:{number}"
        if [text.strip() for text in texts] == header.cells and len(texts) > 1:
            continue  # Files that were joined repeat their header.
        try:
            if len(cells) > width and not may_overflow:
                above = "under a header of" if header.skipped else "where most rows have"
                raise InputError(
                    f"{len(cells)} cells {above} {width}. "
                    "Put quotes around a text that holds the separator."
                )
            check_text("".join(texts))
        except InputError as error:
            yield Rejected(f"{place}: {error}", "\t".join(texts))
            continue
        record = dict(itertools.zip_longest(names, cells[: len(names)], fillvalue=""))
        for index in range(len(names), len(texts)):
            if texts[index]:
                record[_unnamed(index, record)] = cells[index]
        field = names[header.text_column]
        yield Passage(str(record[field]), "text", place, record, field)


def _unnamed(index: int, taken: Container[str]) -> str:
    name = f"column {index + 1}"
    while name in taken:
        name = f"{name} ({index + 1})"
    return name
