"""Constituents on Docs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...decoding.brackets import binarize
from ...formats.constituents import LabelledSpan
from ...formats.extensions import get_constituents, set_constituents
from ...layers.sentences import Parse, Sentences
from ...nn.brackets import Brackets
from .task import Gold, Task, split_rows

# The label of a span that only binarising made. No label of a file has brackets.
NO_PHRASE = "()"


def collapse_chains(spans: Iterable[LabelledSpan]) -> dict[tuple[int, int], str]:
    """One label for each span. A unary chain's labels are joined by spaces, outermost first."""
    chains = defaultdict(list)
    for start, end, label in spans:
        chains[start, end].append(label)
    return {span: " ".join(labels) for span, labels in chains.items()}


class BracketTask(Task):
    key = "SPAN"
    unscored_labels = ()
    fallback_label = NO_PHRASE

    def structure(self, settings: dict[str, Any]) -> Brackets:
        return Brackets()

    def labels_of(self, doc: Doc) -> Iterable[str]:
        return [NO_PHRASE, *collapse_chains(get_constituents(doc) or ()).values()]

    def gold_pairs(self, gold: Gold) -> Iterator[tuple[int, int, str]]:
        if (spans := get_constituents(gold.example.reference)) is None:
            return
        words = np.flatnonzero(gold.position)
        tokens = dict(zip(gold.matches[words].tolist(), words.tolist(), strict=True))
        by_sentence: dict[int, dict[tuple[int, int], str]] = defaultdict(dict)
        for (start, end), label in collapse_chains(spans).items():
            first, last = tokens.get(start), tokens.get(end - 1)
            if first is None or last is None or gold.sentence[first] != gold.sentence[last]:
                continue
            posts = int(gold.position[first]) - 1, int(gold.position[last])
            by_sentence[gold.sentence[first]][posts] = label
        for sentence in np.unique(gold.sentence[words]):
            inside, labels = words[gold.sentence[words] == sentence].tolist(), by_sentence[sentence]
            for start, end in binarize(labels, len(inside)):
                yield inside[end - 1], start, labels.get((start, end), NO_PHRASE)

    def annotations(
        self, sentences: Sentences, parse: Parse, labels: list[str], settings: dict[str, Any]
    ) -> list[list[LabelledSpan]]:
        words, posts, numbers = parse.pairs.T
        starts = sentences.tokens[sentences.first_words[words] + posts]
        rows = np.column_stack([starts, sentences.tokens[words] + 1, numbers])
        return [
            [
                LabelledSpan(start - first, end - first, label)
                for start, end, number in part
                if labels[number] != NO_PHRASE
                for label in labels[number].split(" ")
            ]
            for first, part in split_rows(rows[np.lexsort((-words, starts))], sentences.docs)
        ]

    def write(self, doc: Doc, annotation: list[LabelledSpan]) -> None:
        set_constituents(doc, annotation)
