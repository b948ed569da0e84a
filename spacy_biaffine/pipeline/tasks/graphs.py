"""Graphs on Docs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...formats.edges import TOP_LABEL, Edge
from ...formats.extensions import get_graph, set_graph
from ...layers.sentences import Parse, Sentences
from ...nn.graphs import Graphs
from ...nn.network import UNKNOWN
from .task import Gold, Task, split_rows


def _is_connected(doc: Doc, edges: list[Edge]) -> bool:
    dependents = defaultdict(set)
    for edge in edges:
        dependents[edge.head].add(edge.dependent)
    reached, pending = set(), list(dependents[None])
    for node in pending:
        if node not in reached:
            reached.add(node)
            pending += dependents[node]
    return all(token.i in reached or token.is_space for token in doc)


class GraphTask(Task):
    key = "EDGE"
    unscored_labels = (TOP_LABEL,)
    fallback_label = "dep"

    def __init__(self, connected: bool | None) -> None:
        self.connected = connected

    def structure(self, settings: dict[str, Any]) -> Graphs:
        learned = settings.get("connected", False)
        return Graphs(learned if self.connected is None else self.connected)

    def labels_of(self, doc: Doc) -> Iterable[str]:
        return (edge.label for edge in get_graph(doc) or () if edge.head is not None)

    def initialize(self, docs: Iterable[Doc], settings: dict[str, Any]) -> None:
        graphs = [(doc, edges) for doc in docs if (edges := get_graph(doc))]
        settings["connected"] = bool(graphs) and all(_is_connected(*graph) for graph in graphs)

    def gold_pairs(self, gold: Gold) -> Iterator[tuple[int, int, str]]:
        edges = get_graph(gold.example.reference)
        tokens = {match: token for token, match in enumerate(gold.matches.tolist())}
        for token in range(len(gold.matches)):
            if edges is None or gold.matches[token] == UNKNOWN:
                yield token, UNKNOWN, ""
        seen = set()
        for head, dependent, label in edges or ():
            # A pair has one label: of parallel edges, the first is learned.
            if dependent not in tokens or (head, dependent) in seen:
                continue
            seen.add((head, dependent))
            token = tokens[dependent]
            if head is None:
                yield token, 0, ""
            elif head not in tokens or not gold.position[tokens[head]]:
                yield token, UNKNOWN, ""
            elif gold.sentence[tokens[head]] == gold.sentence[token]:
                yield token, gold.position[tokens[head]], label

    def annotations(
        self, sentences: Sentences, parse: Parse, labels: list[str], settings: dict[str, Any]
    ) -> list[list[Edge]]:
        words, positions, numbers = parse.pairs.T
        heads = np.where(positions, sentences.first_words[words] + positions - 1, words)
        rows = np.column_stack([sentences.tokens[words], sentences.tokens[heads], numbers])
        return [
            [
                Edge(None, token - first, TOP_LABEL)
                if head == token
                else Edge(head - first, token - first, labels[number])
                for token, head, number in part
            ]
            for first, part in split_rows(rows, sentences.docs)
        ]

    def write(self, doc: Doc, annotation: list[Edge]) -> None:
        set_graph(doc, annotation)
