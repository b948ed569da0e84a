"""An edge of a graph."""

from typing import NamedTuple

TOP_LABEL = "root"


class Edge(NamedTuple):
    # Indices of tokens. A top has no head.
    head: int | None
    dependent: int
    label: str
