"""Line columns up on a screen."""

import itertools
from collections.abc import Sequence

from wcwidth import wcswidth

from ..text.controls import visible


def align(rows: list[list[str]], right: Sequence[int] = ()) -> list[str]:
    """Pad the columns to equal widths. Those numbered in `right` are flush right."""
    rows = [list(map(visible, row)) for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]

    def pad(column: int, cell: str) -> str:
        padding = " " * (widths[column] - wcswidth(cell))
        return padding + cell if column in right else cell + padding

    return ["  ".join(itertools.starmap(pad, enumerate(row))).rstrip() for row in rows]
