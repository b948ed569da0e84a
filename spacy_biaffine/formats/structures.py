"""Carry graphs, brackets and probabilities between Docs and Sentences."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from spacy.tokens import Doc

from .conllu import FORM, UNKNOWN, Sentence, set_misc_value, tag_of
from .constituents import Constituent, build_tree
from .deps import write_edges
from .edges import Edge
from .extensions import NO_TAG, get_constituents, get_graph, get_probabilities
from .parsed import PROBABILITY
from .penn import COMMENT
from .sdp import forget_predicates


class Structures:
    """What a parsed Doc has beyond tags and heads. `tokens` are one sentence's, in order."""

    def __init__(self, doc: Doc, *, probabilities: bool = False) -> None:
        self.probabilities = get_probabilities(doc) if probabilities else None
        self.spans = get_constituents(doc)
        self.span_starts = [span.start for span in self.spans or ()]
        self.edges: dict[int, list[Edge]] | None = None
        if (edges := get_graph(doc)) is not None:
            self.edges = defaultdict(list)
            for edge in edges:
                self.edges[edge.dependent].append(edge)

    def write_graph(self, sentence: Sentence, tokens: Sequence[int]) -> None:
        """`tokens` stand for the sentence's words and empty nodes."""
        if self.edges is None:
            return
        nodes: dict[int | None, int] = {token: node for node, token in enumerate(tokens)}
        edges = (edge for token in tokens for edge in self.edges[token])
        kept = (edge for edge in edges if edge.head is None or edge.head in nodes)
        forget_predicates(sentence)
        write_edges(sentence, (Edge(nodes.get(h), nodes[d], label) for h, d, label in kept))

    def write_brackets(self, sentence: Sentence, tokens: Sequence[int]) -> None:
        if self.spans is None:
            return
        leaves = [
            Constituent(
                tag if (tag := tag_of(row, own=True)) != UNKNOWN else NO_TAG,
                [],
                row[FORM],
                token,
                token + 1,
            )
            for row, token in zip(sentence.words, tokens, strict=True)
        ]
        first, last = (bisect_left(self.span_starts, t) for t in (tokens[0], tokens[-1] + 1))
        sentence.set_metadata(COMMENT, str(build_tree(leaves, self.spans[first:last])))

    def write_probabilities(self, sentence: Sentence, tokens: Sequence[int]) -> None:
        if self.probabilities is not None:
            for row, token in zip(sentence.words, tokens, strict=True):
                chance = self.probabilities[token]
                set_misc_value(row, PROBABILITY, None if chance is None else f"{chance:.3f}")
