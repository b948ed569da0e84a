"""Constituents on Docs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...annotations.constituents import Constituent, LabelledSpan, build_tree
from ...annotations.extensions import NO_TAG, get_constituents, set_constituents
from ...annotations.sentence import FORM, UNKNOWN, Sentence, tag_of
from ...io.penn import COMMENT, sentence_spans
from ..alignment import Gold
from ..layout import Batch, Choice, Parse, Sentences, split_rows, with_best_labels
from ..protocol import SentenceWriter, Task
from .cky import binarize, decode_spans
from .scorer import BracketScoring

if TYPE_CHECKING:
    from spacy.tokens import Doc

# The label of a span that only binarising made. No label of a file has brackets.
NO_PHRASE = "()"


def collapse_chains(spans: Iterable[LabelledSpan]) -> dict[tuple[int, int], str]:
    """One label for each span. A unary chain's labels are joined by spaces, outermost first."""
    chains = defaultdict(list)
    for start, end, label in spans:
        chains[start, end].append(label)
    return {span: " ".join(labels) for span, labels in chains.items()}


class BracketTask(Task):
    name = default_format = "brackets"
    factory = "biaffine_constituency_parser"
    key = "SPAN"
    fallback_label = NO_PHRASE
    own_formats = ("brackets",)
    missing_gold = "no Penn brackets found."
    scores_fenceposts = True
    scoring = BracketScoring()

    def read_gold(self, sentence: Sentence, *, function_tags: bool) -> list[LabelledSpan] | None:
        return sentence_spans(sentence, function_tags=function_tags)

    def set_gold(self, doc: "Doc", gold: list[LabelledSpan]) -> None:
        set_constituents(doc, gold)

    def gold_labels(self, gold: list[LabelledSpan]) -> Iterable[str]:
        return [NO_PHRASE, *collapse_chains(gold).values()]

    def labels_of(self, doc: "Doc") -> Iterable[str]:
        return self.gold_labels(get_constituents(doc) or [])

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

    def loss(self, scores: Any, gold: Any) -> Any:
        from .loss import bracket_loss

        return bracket_loss(scores, gold)

    def decode(self, batch: Batch, sentences: Sentences) -> Choice:
        scores = batch.scores
        return with_best_labels(scores, decode_spans(scores.arcs(), scores.lengths - 1))

    def annotations(
        self, sentences: Sentences, parse: Parse, labels: list[str]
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

    def write(self, doc: "Doc", annotation: list[LabelledSpan]) -> None:
        set_constituents(doc, annotation)

    def sentence_writer(self, doc: "Doc", *, probabilities: bool) -> SentenceWriter | None:
        if (spans := get_constituents(doc)) is None:
            return None
        return partial(_write_brackets, spans, [span.start for span in spans])

    def add_to_json(self, doc: "Doc", document: dict[str, Any]) -> None:
        if (spans := get_constituents(doc)) is not None:
            document["constituents"] = [span._asdict() for span in spans]


def _write_brackets(
    spans: list[LabelledSpan], starts: list[int], sentence: Sentence, tokens: Sequence[int]
) -> None:
    leaves = []
    for row, token in zip(sentence.words, tokens, strict=True):
        tag = tag_of(row, own=True)
        leaves.append(
            Constituent(NO_TAG if tag == UNKNOWN else tag, [], row[FORM], token, token + 1)
        )
    first, last = (bisect_left(starts, token) for token in (tokens[0], tokens[-1] + 1))
    sentence.set_metadata(COMMENT, str(build_tree(leaves, spans[first:last])))
