"""Dependency trees on Docs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, SENT_START
from spacy.tokens import Doc
from spacy.training import Example

from ...errors import InputError
from ...formats.extensions import set_probabilities
from ...layers.sentences import Parse, Sentences
from ...layers.words import split_by_doc
from ...nn.network import UNKNOWN
from ...nn.trees import NOT_ROOT, Trees
from ..gold import aligned_heads, aligned_values
from .calibration import UNCALIBRATED, calibrate
from .constraints import ROOT_LABEL, check_sentence, describe, read_constraints
from .task import Gold, Task

# For arcs that the network does not label: whitespace, and the parts of an overlong sentence.
FALLBACK_LABEL = "dep"


@dataclass
class Arcs:
    # [token, 2]: the head's offset and the label's ID.
    columns: np.ndarray
    # [token, 2]: the chance of the head, and of the label given that head.
    probabilities: np.ndarray


class TreeTask(Task):
    key = "DEP"
    unscored_labels = (ROOT_LABEL, "root")
    fallback_label = FALLBACK_LABEL

    def __init__(self, joint_heads: int) -> None:
        if joint_heads < 0:
            raise InputError(f"joint_heads must be at least 0, not {joint_heads}.")
        self.joint_heads = joint_heads

    def structure(self, settings: dict[str, Any]) -> Trees:
        if not self.joint_heads:
            return Trees()
        labels = settings["labels"][self.key] or [FALLBACK_LABEL]
        return Trees(self.joint_heads, [label.partition(":")[0] for label in labels])

    def labels_of(self, doc: Doc) -> Iterable[str]:
        return (doc.vocab.strings[key] for key in set(doc.to_array(DEP).tolist()))

    def sentence_starts(self, example: Example, matches: np.ndarray) -> np.ndarray:
        if example.predicted.has_annotation("SENT_START"):
            return super().sentence_starts(example, matches)
        return _starts_of_gold_trees(example, aligned_heads(example, matches))

    def gold_pairs(self, gold: Gold) -> Iterator[tuple[int, int, str]]:
        heads = aligned_heads(gold.example, gold.matches)
        labels = aligned_values(gold.example, gold.matches, ["DEP"])[:, 0].tolist()
        positions, strings = gold.position[heads], gold.example.reference.vocab.strings
        is_usable = (heads != UNKNOWN) & (positions > 0) & (gold.sentence[heads] == gold.sentence)
        for token in np.flatnonzero(is_usable).tolist():
            if heads[token] == token:
                yield token, 0, ""
            else:
                yield token, positions[token], strings[labels[token]]

    def fixed_pairs(self, sentences: Sentences, labels: list[str]) -> np.ndarray:
        pairs: list[tuple[int, int, int]] = []
        first = 0
        for doc in sentences.docs:
            if doc.user_data:
                pairs += _fixed_pairs(doc, first, sentences, labels)
            first += len(doc)
        return np.array(pairs, np.int64).reshape(-1, 3)

    def annotations(
        self, sentences: Sentences, parse: Parse, labels: list[str], settings: dict[str, Any]
    ) -> list[Arcs]:
        docs, tokens = sentences.docs, sentences.tokens
        heads, is_chosen = assemble_trees(
            sentences.starts, tokens, sentences.lengths, parse.pairs[:, 1]
        )
        offsets = heads - np.arange(len(heads))
        add = docs[0].vocab.strings.add
        columns = np.zeros((len(heads), 2), np.uint64)
        columns[:, 0] = offsets.astype(np.uint64)
        columns[tokens, 1] = np.array(list(map(add, labels)), np.uint64)[parse.pairs[:, 2]]
        columns[~is_chosen, 1] = add(FALLBACK_LABEL)
        columns[offsets == 0, 1] = add(ROOT_LABEL)
        # Whitespace is always attached by the rule, and a sentence's later parts are a mere guess.
        chances = np.ones((len(heads), 2))
        calibrated = calibrate(parse.probabilities, settings.get("calibration", UNCALIBRATED))
        chances[tokens] = calibrated * (is_chosen | (offsets == 0))[tokens, None]
        chances[offsets == 0, 1] = 1
        results = list(map(Arcs, split_by_doc(columns, docs), split_by_doc(chances, docs)))
        for doc, arcs in zip(docs, results, strict=True) if len(sentences.pairs) else ():
            for token, constraint in read_constraints(doc).items():
                if constraint.head is not None:
                    arcs.probabilities[token, 0] = 1
                if constraint.label is not None:
                    arcs.columns[token, 1], arcs.probabilities[token, 1] = add(constraint.label), 1
        return results

    def write(self, doc: Doc, annotation: Arcs) -> None:
        doc.from_array([HEAD, DEP], annotation.columns)
        set_probabilities(doc, annotation.probabilities.prod(axis=1).tolist())


def _fixed_pairs(
    doc: Doc, first: int, sentences: Sentences, labels: list[str]
) -> Iterator[tuple[int, int, int]]:
    """The constraints of the Doc whose tokens start at `first`, checked."""
    if not (constraints := read_constraints(doc)):
        return
    tokens, first_words = sentences.tokens, sentences.first_words
    sentence = np.cumsum(sentences.starts)[tokens]
    for number in np.unique(sentence[np.searchsorted(tokens, first + np.array([*constraints]))]):
        start, end = np.searchsorted(sentence, [number, number + 1]).tolist()
        words = (tokens[start:end] - first).tolist()
        if first_words[end - 1] != start:
            raise InputError(
                f"The sentence that starts at {describe(doc[words[0]])} has fixed arcs and "
                f"{len(words)} words. Raise the parser's max_length to parse it whole."
            )
        check_sentence(doc, words, constraints)
        for word, token in enumerate(words, start):
            if (constraint := constraints.get(token)) is None:
                continue
            head, label = constraint.head, constraint.label
            position = NOT_ROOT if head is None else 0 if head == token else words.index(head) + 1
            yield word, position, labels.index(label) if label in labels else UNKNOWN


def _starts_of_gold_trees(example: Example, heads: np.ndarray) -> np.ndarray:
    starts = example.predicted.to_array(SENT_START) == 1
    starts[0] = True
    # spaCy starts a sentence at every token without a head. A real start has no arc over it,
    # and has a root on both sides.
    tokens = np.arange(len(heads))
    known = heads != UNKNOWN
    spans = np.zeros(len(heads) + 1, np.int64)
    np.add.at(spans, np.minimum(tokens, heads)[known] + 1, 1)
    np.add.at(spans, np.maximum(tokens, heads)[known] + 1, -1)
    marked = np.array([bool(start) for start in example.get_aligned_sent_starts()])
    candidates = np.flatnonzero(marked & (np.cumsum(spans)[:-1] == 0))
    roots = np.flatnonzero(heads == tokens)
    for previous, root in zip(roots, roots[1:], strict=False):
        between = candidates[slice(*np.searchsorted(candidates, [previous, root], side="right"))]
        starts[between[-1] if len(between) else root] = True
    return starts


def assemble_trees(
    starts: np.ndarray, tokens: np.ndarray, lengths: np.ndarray, local_heads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One tree for each sentence, over all its tokens.

    The later parts of a cut sentence hang from the first part's root, and whitespace from the
    word before it, or from the root at the start of a sentence.
    Returns each token's head, and whether the network chose that arc.
    """
    sentence = np.cumsum(starts) - 1
    is_root = local_heads == 0
    # A sentence of whitespace alone is rooted at its first token.
    roots = np.flatnonzero(starts)
    with_words, first = np.unique(sentence[tokens[is_root]], return_index=True)
    roots[with_words] = tokens[is_root][first]
    heads = roots[sentence]

    last_word = np.full(len(starts), -1)
    last_word[tokens] = tokens
    last_word = np.maximum.accumulate(last_word)
    follows_word = (last_word >= 0) & (sentence[last_word] == sentence)
    follows_word[tokens] = False
    heads[follows_word] = last_word[follows_word]

    offsets = (np.cumsum(lengths) - lengths).repeat(lengths)
    heads[tokens[~is_root]] = tokens[(offsets + local_heads - 1)[~is_root]]
    is_labelled = np.zeros(len(starts), bool)
    is_labelled[tokens[~is_root]] = True
    return heads, is_labelled
