"""CSV, TSV and Excel's "Unicode text"."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ..annotations.cells import Untyped
from ..annotations.items import Passage, Rejected
from ..errors import InputError
from .records import DEFAULT_FIELD, find_field
from .table_rows import NumberedRow, find_header, read_rows, sample_of

_SEPARATORS = "\t;,"
_LONGEST_NAME = 60
LONGEST_ROW = 5_000_000


def _sample(head: str, **dialect: Any) -> list[list[str]]:
    rows = csv.reader(io.StringIO(head.replace("\0", "")), **dialect)
    return sample_of(enumerate(rows))


def _dialect(head: str, separator: str) -> dict[str, Any]:
    dialect = {"delimiter": separator, "skipinitialspace": separator != "\t", "strict": True}
    try:
        _sample(head, **dialect)
    except csv.Error as error:
        # Most programs write TSV without quoting, so there a quote may be part of the text.
        if separator == "\t" and "end of data" not in str(error):
            return dialect | {"quoting": csv.QUOTE_NONE}
    return dialect


def _fit(head: str, dialect: dict[str, Any], wanted: str | None) -> tuple[int, int, int]:
    """Higher for the separator that finds the column, leaves no row too wide, and splits most."""
    sample = _sample(head, **dialect | {"strict": False}) or [[]]
    try:
        header = find_header(sample, wanted, "")
    except InputError:
        return 0, 0, Counter(map(len, sample)).most_common(1)[0][0]
    if not header.skipped:
        return 1, Counter(map(len, sample)).most_common(1)[0][1], 0
    too_wide = sum(len(cells) > len(header.cells) for cells in sample[header.skipped :])
    # A lone name splits alike under every separator, so there the rows decide.
    return 1 + len(header.cells), -too_wide, "quoting" not in dialect


def looks_like_table(head: str) -> bool:
    """Whether rows of equal width stand under a row of short names."""
    head = head if len(head) < 10_000 else head[: head.rfind("\n") + 1]
    for separator in _SEPARATORS:
        sample = _sample(head, delimiter=separator)
        for index, names in enumerate(sample[:5]):
            body = sample[index + 1 :]
            if len(names) < 2 or not body:
                continue
            # Prose puts a space after its commas, and a tab before its paragraphs.
            are_names = all(0 < len(name) < _LONGEST_NAME and name[0] != " " for name in names[1:])
            is_even = sum(len(cells) == len(names) for cells in body) >= 0.8 * len(body)
            is_named = bool(find_field(names, DEFAULT_FIELD))
            is_header = names[0] and all(name[:1].isalpha() for name in names)
            if (is_named and (are_names or is_even)) or (
                are_names and is_even and is_header and len(body) > 1
            ):
                return True
    return False


def read_delimited(
    head: str, lines: Iterable[str], name: str, wanted: str | None
) -> Iterator[Passage | Rejected]:
    dialects = (_dialect(head, separator) for separator in _SEPARATORS)
    dialect = max(dialects, key=lambda dialect: _fit(head, dialect, wanted))
    reader = csv.reader((line + "\n" for line in lines), **dialect)

    def rows() -> Iterator[NumberedRow]:
        start = 1
        try:
            for cells in reader:
                yield start, list(map(Untyped, cells))
                start = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(
                    f"{name}:{start}: a cell is over the limit of {csv.field_size_limit():,} "
                    "characters. Is a quote not closed?"
                ) from None
            raise InputError(
                f"{name}:{start}: the row cannot be read: {error}. Is a quote not closed, or one "
                "inside a quoted cell not doubled?"
            ) from None

    return read_rows(rows(), name, wanted)
