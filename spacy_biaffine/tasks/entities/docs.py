"""The head's outputs from an Example's gold, and to the columns of a Doc."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...annotations.docs import ENTITY_COLUMNS, IOB_BEGINS, IOB_INSIDE, IOB_OUTSIDE
from ...runtime.backend import NO_GOLD
from ..layout import Sentences, string_ids
from .tagging import PARTS, output_of

if TYPE_CHECKING:
    from spacy.training import Example

# Names the entity labels in a parser's `label_data`.
ENTITY_KEY = "ENT"
_IOB_OF_PART = np.array([IOB_BEGINS, IOB_INSIDE, IOB_INSIDE, IOB_BEGINS], np.uint64)


def gold_outputs(example: "Example", labels: Sequence[str]) -> np.ndarray:
    """[token]. NO_GOLD where the gold is unknown, cuts a token, or has another label."""
    if not example.reference.has_annotation("ENT_IOB"):
        return np.full(len(example.predicted), NO_GOLD)
    outputs: dict[str | None, int] = {"O": 0}
    for number, label in enumerate(labels):
        outputs |= {f"{name}-{label}": output_of(number, part) for part, name in enumerate(PARTS)}
    return np.array([outputs.get(tag, NO_GOLD) for tag in example.get_aligned_ner()], np.int64)


def entity_columns(sentences: Sentences, outputs: np.ndarray, labels: Sequence[str]) -> np.ndarray:
    """[token, ENTITY_COLUMNS], of a valid sequence [word] and what the Docs already have."""
    columns = np.zeros((len(sentences.starts), 2), np.uint64)
    columns[:, 0] = IOB_OUTSIDE
    if len(words := outputs.nonzero()[0]):
        tokens, vocab = sentences.tokens.take(words), sentences.docs[0].vocab
        numbers, parts = np.divmod(outputs.take(words) - 1, len(PARTS))
        columns[tokens, 0] = _IOB_OF_PART.take(parts)
        columns[tokens, 1] = string_ids(vocab, labels, numbers)
        if len(outputs) < len(columns):
            _cover_whitespace(columns, sentences.tokens)
    given = np.concatenate([doc.to_array(ENTITY_COLUMNS) for doc in sentences.docs])
    if np.count_nonzero(given):
        _give_way(columns, given)
    return columns


def _cover_whitespace(columns: np.ndarray, words: np.ndarray) -> None:
    """A whitespace token is in an entity if the next word continues one."""
    following = words.take(words.searchsorted(np.arange(words[-1])))
    inside = (columns[following, 0] == IOB_INSIDE).nonzero()[0]
    columns[inside] = columns[following[inside]]


def _give_way(columns: np.ndarray, given: np.ndarray) -> None:
    """Keep the given entities and blocked tokens, and drop each of ours that touches one.

    A mere `O` does not count: setting `doc.ents` leaves it on all other tokens.
    """
    is_given = (given[:, 0] == IOB_BEGINS) | (given[:, 0] == IOB_INSIDE)
    runs = (columns[:, 0] != IOB_INSIDE).cumsum()
    columns[np.isin(runs, runs[is_given])] = IOB_OUTSIDE, 0
    columns[is_given] = given[is_given]
