"""Read an Example's gold annotation from the side of its predicted tokens."""

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH
from spacy.training import Example

from ..nn.network import UNKNOWN


def matching_tokens(example: Example) -> np.ndarray:
    """For each predicted token, the one reference token that it equals, or UNKNOWN."""
    predicted, reference = example.predicted, example.reference
    if np.array_equal(predicted.to_array(ORTH), reference.to_array(ORTH)):
        return np.arange(len(predicted))
    matches = np.full(len(predicted), UNKNOWN)
    forward, backward = example.alignment.x2y, example.alignment.y2x
    for index in np.flatnonzero(forward.lengths == 1).tolist():
        if backward.lengths[forward[index][0]] == 1:
            matches[index] = forward[index][0]
    return matches


def aligned_values(example: Example, matches: np.ndarray, attributes: list[str]) -> np.ndarray:
    """The gold string IDs [token, attribute], with 0 where there is none."""
    values = example.reference.to_array(attributes).reshape(-1, len(attributes))
    return np.concatenate([values, np.zeros((1, len(attributes)), np.uint64)])[matches]


def aligned_heads(example: Example, matches: np.ndarray) -> np.ndarray:
    """Each predicted token's gold head, or UNKNOWN. A root is its own head.

    spaCy's `get_aligned_parse` would projectivise, and make roots of unannotated tokens.
    """
    offsets, labels = example.reference.to_array([HEAD, DEP]).astype(np.int64).T
    # One extra entry at the end of each table lets UNKNOWN index it.
    heads = np.append(np.where(labels != 0, np.arange(len(labels)) + offsets, UNKNOWN), UNKNOWN)
    to_predicted = np.full(len(heads), UNKNOWN)
    to_predicted[matches] = np.arange(len(matches))
    to_predicted[UNKNOWN] = UNKNOWN
    return to_predicted[heads[matches]]
