"""Graphs are scored as in SemEval 2015 task 18, where a top counts as an edge."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...annotations.edges import TOP_LABEL, Edge, read_edges
from ...annotations.extensions import get_graph
from ...annotations.sentence import ID, Row, Sentence
from ..scoring import Pair, Scoring, character_spans, score_doc_pairs

if TYPE_CHECKING:
    from spacy.tokens import Doc


def _edge_pairs(edges: Iterable[Edge], names: Sequence[str]) -> list[Pair]:
    return [
        ("0", names[word], TOP_LABEL) if head is None else (names[head], names[word], label)
        for head, word, label in edges
    ]


class GraphScoring(Scoring):
    reports_unlabelled = True

    def is_in(self, sentences: Sequence[Sentence]) -> bool:
        return sentences[0].format.startswith("sdp") or any(map(read_edges, sentences))

    def rows(self, sentence: Sentence) -> list[Row]:
        return sentence.nodes

    def pairs(
        self, sentence: Sentence, gold: Sentence, *, subtypes: bool, ignored_tags: Sequence[str]
    ) -> list[Pair]:
        return _edge_pairs(read_edges(sentence), [row[ID] for row in sentence.nodes])


def _doc_pairs(doc: "Doc", gold: "Doc") -> Counter[Pair] | None:
    if (edges := get_graph(doc)) is None:
        return None
    return Counter(_edge_pairs(edges, list(map(str, character_spans(doc)))))


def make_graph_scorer() -> Callable:
    return partial(score_doc_pairs, "graph", GraphScoring(), _doc_pairs)
