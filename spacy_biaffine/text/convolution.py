"""The small convolutional networks of the tokenizer, over arrays."""

from collections.abc import Callable

import numpy as np

from ..serialization import Arrays

_POSITIONS_PER_CALL = 2048


def windows(rows: np.ndarray, size: int) -> np.ndarray:
    """A view [position, size * width] of each `size` successive rows of a contiguous array."""
    shape = len(rows) - size + 1, rows[:size].size
    return np.ndarray(shape, rows.dtype, rows, 0, (rows.strides[0], rows.itemsize))


def convolve(inputs: np.ndarray, arrays: Arrays, gaps: np.ndarray | None = None) -> np.ndarray:
    """Residual layers that each see one neighbour on both sides. inputs: [position, width]

    Nothing is seen across the positions in `gaps`.
    """
    padded = np.zeros((len(inputs) + 2, inputs.shape[1]), np.float32)
    states, neighbours = padded[1:-1], windows(padded, 3)
    states[:] = inputs
    for weight, bias in zip(arrays["layers.weight"], arrays["layers.bias"], strict=True):
        if gaps is not None:
            states[gaps] = 0
        change = neighbours.dot(weight)
        change += bias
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
    places = table[1:].searchsorted(keys, side="right")
    places *= table.take(places) == keys
    return places


class KeyIndex:
    """`find_rows` for a large table of uint32 hashes, by their first bits."""

    def __init__(self, table: np.ndarray) -> None:
        self.table = table
        self.shift = 32 - min(20, len(table).bit_length() + 1)
        slots = table[1:] >> self.shift
        firsts = np.flatnonzero(np.diff(slots.astype(np.int32), prepend=-1))
        counts = np.diff(firsts, append=len(slots))
        # The first row that starts so, negated if there are more, and 0 if there is none.
        self.rows = np.zeros(1 << (32 - self.shift), np.int32)
        self.rows[slots[firsts]] = np.where(counts > 1, -1, 1) * (firsts + 1)
        self.steps = np.arange(counts.max(initial=1))

    def find_one(self, key: int) -> int:
        first = abs(self.rows.item(key >> self.shift))
        keys = self.table[first : first + len(self.steps)].tolist()
        return first + keys.index(key) if first and key in keys else 0

    def find(self, keys: np.ndarray) -> np.ndarray:
        places = self.rows.take(keys >> self.shift)
        shared = (places.ravel() < 0).nonzero()[0]
        firsts = -places.take(shared)
        rivals = self.table.take(firsts[:, None] + self.steps, mode="clip")
        places.put(shared, firsts + (rivals == keys.take(shared)[:, None]).argmax(axis=1))
        places *= self.table.take(places) == keys
        return places
