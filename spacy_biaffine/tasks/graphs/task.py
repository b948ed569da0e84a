"""Graphs on Docs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...annotations.edges import TOP_LABEL, Edge, read_edges, write_edges
from ...annotations.extensions import get_graph, set_graph
from ...annotations.sentence import Sentence
from ...io.sdp import forget_predicates
from ...runtime.backend import NO_GOLD
from ..alignment import Gold
from ..layout import Batch, Choice, Parse, Sentences, split_rows
from ..protocol import SentenceWriter, Settings, Task
from .decoding import choose_edges
from .scorer import GraphScoring

if TYPE_CHECKING:
    from spacy.tokens import Doc


def _is_connected(doc: "Doc", edges: list[Edge]) -> bool:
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
    name = "graphs"
    factory = "biaffine_graph_parser"
    key = "EDGE"
    own_formats = ("sdp", "sdp2014")
    missing_gold = "no graphs found. They come in .sdp files, or in DEPS."
    reads_empty_nodes = has_second_order = True
    scoring = GraphScoring()
    unscored_labels = (TOP_LABEL,)
    fallback_label = "dep"

    def __init__(self, connected: bool | None = None) -> None:
        self.connected = connected

    def read_gold(self, sentence: Sentence, *, function_tags: bool) -> list[Edge] | None:
        return read_edges(sentence) or None

    def set_gold(self, doc: "Doc", gold: list[Edge]) -> None:
        set_graph(doc, gold)

    def gold_labels(self, gold: list[Edge]) -> Iterable[str]:
        return (edge.label for edge in gold if edge.head is not None)

    def labels_of(self, doc: "Doc") -> Iterable[str]:
        return self.gold_labels(get_graph(doc) or [])

    def initialize(self, docs: Iterable["Doc"], settings: Settings) -> None:
        graphs = [(doc, edges) for doc in docs if (edges := get_graph(doc))]
        settings["connected"] = bool(graphs) and all(_is_connected(*graph) for graph in graphs)

    def gold_pairs(self, gold: Gold) -> Iterator[tuple[int, int, str]]:
        edges = get_graph(gold.example.reference)
        tokens = {match: token for token, match in enumerate(gold.matches.tolist())}
        for token in range(len(gold.matches)):
            if edges is None or gold.matches[token] == NO_GOLD:
                yield token, NO_GOLD, ""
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
                yield token, NO_GOLD, ""
            elif gold.sentence[tokens[head]] == gold.sentence[token]:
                yield token, gold.position[tokens[head]], label

    def loss(self, scores: Any, gold: Any) -> Any:
        from .loss import graph_loss

        return graph_loss(scores, gold)

    def decode(self, batch: Batch, sentences: Sentences) -> Choice:
        learned = sentences.settings.get("connected", False)
        return choose_edges(
            batch.scores, connected=learned if self.connected is None else self.connected
        )

    def annotations(
        self, sentences: Sentences, parse: Parse, labels: list[str]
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

    def write(self, doc: "Doc", annotation: list[Edge]) -> None:
        set_graph(doc, annotation)

    def sentence_writer(self, doc: "Doc", *, probabilities: bool) -> SentenceWriter | None:
        if (edges := get_graph(doc)) is None:
            return None
        by_dependent = defaultdict(list)
        for edge in edges:
            by_dependent[edge.dependent].append(edge)
        return partial(_write_graph, by_dependent)

    def add_to_json(self, doc: "Doc", document: dict[str, Any]) -> None:
        if (edges := get_graph(doc)) is not None:
            document["edges"] = [edge._asdict() for edge in edges]


def _write_graph(
    by_dependent: dict[int, list[Edge]], sentence: Sentence, tokens: Sequence[int]
) -> None:
    nodes: dict[int | None, int] = {token: node for node, token in enumerate(tokens)}
    edges = (edge for token in tokens for edge in by_dependent[token])
    kept = (edge for edge in edges if edge.head is None or edge.head in nodes)
    forget_predicates(sentence)
    write_edges(sentence, (Edge(nodes.get(h), nodes[d], label) for h, d, label in kept))
