"""The small convolutional networks of the tokenizer, over arrays."""

from collections.abc import Callable

import numpy as np

from ..serialization import Arrays

_POSITIONS_PER_CALL = 2048


def convolve(states: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Residual layers that each see one neighbour on both sides. states: [position, width]"""
    width = states.shape[1]
    for weight, bias in zip(arrays["layers.weight"], arrays["layers.bias"], strict=True):
        parts = states @ weight  # For the next position, for this one, and for the previous.
        change = parts[:, width:-width] + bias
        change[1:] += parts[:-1, :width]
        change[:-1] += parts[1:, -width:]
        states += np.maximum(change, 0, out=change)
    return states


def in_windows(function: Callable[[slice], np.ndarray], size: int, reach: int) -> np.ndarray:
    """`function(slice(0, size))` in bounded memory, if its rows see only `reach` others."""
    if size <= _POSITIONS_PER_CALL:
        return function(slice(0, size))
    parts = []
    for start in range(0, size, _POSITIONS_PER_CALL):
        first = max(0, start - reach)
        rows = function(slice(first, min(size, start + _POSITIONS_PER_CALL + reach)))
        parts.append(rows[start - first :][:_POSITIONS_PER_CALL])
    return np.concatenate(parts)


def find_rows(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each key in a sorted table, or 0, which the table keeps free."""
    places = table.searchsorted(keys, side="right") - 1
    places *= table[places] == keys
    return places
