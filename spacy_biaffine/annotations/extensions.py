"""What the parsers keep on a Doc beyond heads and labels, and its extension attributes.

Graphs and constituents live in `doc.spans`, which DocBin and `to_json` keep without being asked.
"""

import operator
from bisect import bisect_left
from collections.abc import Iterable
from itertools import repeat
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .clauses import Clause, find_clauses
from .constituents import Constituent, LabelledSpan, build_tree
from .edges import Edge
from .glossary import MEANINGS
from .items import PROBABILITY
from .sentence import set_misc_value

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

# Edge k runs from the k-th head to the k-th dependent, which has the label. A top heads itself.
GRAPH_HEADS, GRAPH_DEPENDENTS = "graph_heads", "graph_dependents"
CONSTITUENTS = "constituents"
NO_TAG = "XX"


def get_graph(doc: "Doc") -> list[Edge] | None:
    if GRAPH_HEADS not in doc.spans:
        return None
    return [
        Edge(None if head.start == span.start else head.start, span.start, span.label_)
        for head, span in zip(doc.spans[GRAPH_HEADS], doc.spans[GRAPH_DEPENDENTS], strict=True)
    ]


def set_graph(doc: "Doc", edges: Iterable[Any] | None) -> None:
    from spacy.tokens import Span

    if edges is None:
        for key in (GRAPH_HEADS, GRAPH_DEPENDENTS):
            doc.spans.pop(key, None)
        return
    heads, dependents = [], []
    for head, dependent, label in edges:
        source = dependent if head is None else head
        if head == dependent or not 0 <= min(source, dependent) <= max(source, dependent) < len(
            doc
        ):
            raise InputError(f"The edge from {head} to {dependent} must join two of the tokens.")
        heads.append(Span(doc, source, source + 1))
        dependents.append(Span(doc, dependent, dependent + 1, label))
    doc.spans[GRAPH_HEADS], doc.spans[GRAPH_DEPENDENTS] = heads, dependents


def get_constituents(doc: "Doc") -> list[LabelledSpan] | None:
    if CONSTITUENTS not in doc.spans:
        return None
    return [LabelledSpan(span.start, span.end, span.label_) for span in doc.spans[CONSTITUENTS]]


def set_constituents(doc: "Doc", spans: Iterable[LabelledSpan]) -> None:
    from spacy.tokens import Span

    doc.spans[CONSTITUENTS] = [Span(doc, *span) for span in spans]


def get_trees(doc: "Doc") -> list[Constituent] | None:
    """A constituency tree for each sentence that has a word."""
    if (spans := get_constituents(doc)) is None:
        return None
    spans.sort(key=lambda span: span.start)
    starts = [span.start for span in spans]
    trees = []
    for sentence in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
        leaves = [
            Constituent(token.tag_ or token.pos_ or NO_TAG, [], token.text, token.i, token.i + 1)
            for token in sentence
            if not token.is_space
        ]
        inside = spans[bisect_left(starts, sentence.start) : bisect_left(starts, sentence.end)]
        if leaves:
            trees.append(build_tree(leaves, inside))
    return trees


def _probability_keys(doc: "Doc") -> Iterable[tuple[str, str, int, None]]:
    """Where spaCy keeps `token._.arc_prob`. Going through the tokens would be far slower."""
    return zip(repeat("._."), repeat("arc_prob"), doc.to_array("IDX").tolist(), repeat(None))


def get_probabilities(doc: "Doc") -> list[float | None]:
    return list(map(doc.user_data.get, _probability_keys(doc)))


def set_probabilities(doc: "Doc", values: list[float]) -> None:
    doc.user_data.update(zip(_probability_keys(doc), values, strict=True))


def get_clauses(doc: "Doc") -> list[Clause]:
    from .docs import split_sentences

    chances, clauses = get_probabilities(doc), []
    for sentence, tokens in split_sentences(doc):
        for row, token in zip(sentence.rows, tokens, strict=True):
            set_misc_value(
                row, PROBABILITY, None if chances[token] is None else str(chances[token])
            )
        clauses += find_clauses(sentence, tokens)
    return clauses


def _get_fixed_head(token: "Token") -> Any:
    return token.doc.user_data.get(("._.", "fixed_head", token.idx, None))


def _set_fixed_head(token: "Token", head: Any) -> None:
    """A token or a numpy integer is kept as a plain index, so that the Doc can be saved."""
    if isinstance(head, type(token)):
        head = head.i
    elif hasattr(head, "__index__"):
        head = operator.index(head)
    token.doc.user_data["._.", "fixed_head", token.idx, None] = head


def register_extensions() -> None:
    """An extension of the same name that is already there is left alone."""
    from spacy.glossary import GLOSSARY
    from spacy.tokens import Doc, Token

    # For `spacy.explain`. What spaCy already knows stays as it is.
    GLOSSARY.update({term: text for term, text in MEANINGS.items() if term not in GLOSSARY})
    if not Token.has_extension("fixed_head"):
        Token.set_extension("fixed_head", getter=_get_fixed_head, setter=_set_fixed_head)
    for name in ("arc_prob", "fixed_dep"):
        if not Token.has_extension(name):
            Token.set_extension(name, default=None)
    if not Doc.has_extension("graph"):
        Doc.set_extension("graph", getter=get_graph, setter=set_graph)
    if not Doc.has_extension("clauses"):
        Doc.set_extension("clauses", getter=get_clauses)
    if not Doc.has_extension("trees"):
        Doc.set_extension("trees", getter=get_trees)
