"""A graph's edges, and their place in the DEPS column. Empty nodes count as nodes."""

from collections.abc import Iterable
from typing import NamedTuple

from ..errors import InputError
from .sentence import DEPS, ID, UNKNOWN, Sentence

TOP_LABEL = "root"


class Edge(NamedTuple):
    # Indices of tokens. A top has no head.
    head: int | None
    dependent: int
    label: str


def read_edges(sentence: Sentence) -> list[Edge]:
    """With indices into `sentence.nodes`."""
    nodes = sentence.nodes
    indices: dict[str, int | None] = {"0": None} | {row[ID]: i for i, row in enumerate(nodes)}
    edges = []
    for index, row in enumerate(nodes):
        for entry in dict.fromkeys(row[DEPS].split("|")) if row[DEPS] != UNKNOWN else ():
            head, _, label = entry.partition(":")
            if not label:
                raise InputError(f"{sentence.place(row)}: DEPS has {entry!r}, not HEAD:LABEL.")
            if head not in indices or head == row[ID]:
                raise InputError(
                    f"{sentence.place(row)}: the head in {entry!r} is not another node of the "
                    "sentence, or 0."
                )
            edges.append(Edge(indices[head], index, label))
    return edges


def write_edges(sentence: Sentence, edges: Iterable[Edge]) -> None:
    nodes = sentence.nodes
    entries: list[list[str]] = [[] for _ in nodes]
    for head, dependent, label in sorted(edges, key=lambda e: -1 if e.head is None else e.head):
        entries[dependent].append(f"{0 if head is None else nodes[head][ID]}:{label}")
    for row, entry in zip(nodes, entries, strict=True):
        row[DEPS] = "|".join(entry) or UNKNOWN
