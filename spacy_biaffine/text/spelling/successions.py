"""Let neighbouring readings agree, by how often one syllable follows another.

The network scores each syllable alone, and knows only the commonest pairs.
"""

import numpy as np

from ...serialization import Arrays
from ..convolution import find_rows

# Each round carries evidence one syllable further.
ROUNDS = 2
# The scores are stored as bytes, in these steps.
STEP = 1 / 24
_WEIGHT, _SMOOTHING = 0.28, 0.1


def succession_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.uint32) << 16 | second.astype(np.uint32)


def association(count: np.ndarray | float, expected: np.ndarray) -> np.ndarray:
    """The score of a pair that was seen so often, where chance would give `expected`."""
    return _WEIGHT * np.log((count + _SMOOTHING) / (expected + _SMOOTHING))


def score_successions(arrays: Arrays, readings: np.ndarray) -> np.ndarray:
    """readings: [position, choice] -> [position - 1, its choice, the next one's choice]"""
    first, second = readings[:-1, :, None], readings[1:, None]
    rows = find_rows(arrays["succession_keys"], succession_keys(first, second))
    # The product of two rates is the count that chance would give.
    unseen = association(0.0, arrays["rates"][first] * arrays["rates"][second])
    return np.where(rows, arrays["successions"][rows] * np.float32(STEP), unseen)


def agree(own: np.ndarray, successions: np.ndarray) -> np.ndarray:
    """[position, choice]: its chance, given all choices within `ROUNDS` positions of it."""
    weights, links = np.exp(own - own.max(axis=1, keepdims=True)), np.exp(successions)
    from_left, from_right = np.ones((2, *own.shape), np.float32)
    for _ in range(ROUNDS):
        from_left[1:] = np.einsum("ni,nij->nj", (weights * from_left)[:-1], links)
        from_right[:-1] = np.einsum("nj,nij->ni", (weights * from_right)[1:], links)
    weights *= from_left * from_right
    return weights / weights.sum(axis=1, keepdims=True)
