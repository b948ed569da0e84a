"""Read an Example's gold annotation from the side of its predicted tokens."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..runtime.backend import NO_GOLD

if TYPE_CHECKING:
    from spacy.training import Example


def matching_tokens(example: "Example") -> np.ndarray:
    """For each predicted token, the one reference token that it equals, or NO_GOLD."""
    predicted, reference = example.predicted, example.reference
    if np.array_equal(predicted.to_array("ORTH"), reference.to_array("ORTH")):
        return np.arange(len(predicted))
    matches = np.full(len(predicted), NO_GOLD)
    forward, backward = example.alignment.x2y, example.alignment.y2x
    for index in np.flatnonzero(forward.lengths == 1).tolist():
        if backward.lengths[forward[index][0]] == 1:
            matches[index] = forward[index][0]
    return matches


def aligned_values(example: "Example", matches: np.ndarray, attributes: list[str]) -> np.ndarray:
    """The gold string IDs [token, attribute], with 0 where there is none."""
    values = example.reference.to_array(attributes).reshape(-1, len(attributes))
    return np.concatenate([values, np.zeros((1, len(attributes)), np.uint64)])[matches]


def aligned_heads(example: "Example", matches: np.ndarray) -> np.ndarray:
    """Each predicted token's gold head, or NO_GOLD. A root is its own head.

    spaCy's `get_aligned_parse` would projectivise, and make roots of unannotated tokens.
    """
    offsets, labels = example.reference.to_array(["HEAD", "DEP"]).astype(np.int64).T
    # One extra entry at the end of each table lets NO_GOLD index it.
    heads = np.append(np.where(labels != 0, np.arange(len(labels)) + offsets, NO_GOLD), NO_GOLD)
    to_predicted = np.full(len(heads), NO_GOLD)
    to_predicted[matches] = np.arange(len(matches))
    to_predicted[NO_GOLD] = NO_GOLD
    return to_predicted[heads[matches]]


@dataclass
class Gold:
    """An Example with its predicted tokens laid out. Each array has an entry for each token."""

    example: "Example"
    # The reference token that it equals, or NO_GOLD.
    matches: np.ndarray
    sentence: np.ndarray
    # Its place among its sentence's words, from 1. Whitespace has 0.
    position: np.ndarray


def given_sentence_starts(example: "Example") -> np.ndarray:
    """Whether each predicted token starts a sentence: as given, or else as in the gold."""
    if example.predicted.has_annotation("SENT_START"):
        starts = example.predicted.to_array("SENT_START") == 1
    else:
        starts = np.array([bool(start) for start in example.get_aligned_sent_starts()])
    starts[0] = True
    return starts
