"""The modules of `nn/embeddings.py`, over arrays."""

import numpy as np

from .weights import Weights


class ArrayHashEmbedding:
    def __init__(self, weights: Weights, *, rows: int, width: int, **_: float) -> None:
        self.table = weights.take("table.weight", rows, width)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        sums = np.add.reduce(self.table.take(rows.swapaxes(0, 1), axis=0))
        return sums.reshape(len(rows), -1)


class ArrayCharacterCNN:
    def __init__(
        self, weights: Weights, *, characters: int, character_width: int, width: int, window: int
    ) -> None:
        self.window = window
        self.table = weights.take("table.weight", characters, character_width)
        self.filters = weights.linear("filters", window * character_width, width)

    def __call__(self, characters: np.ndarray) -> np.ndarray:
        """[word, character] -> [word, width]"""
        padded = np.pad(characters, [(0, 0), (self.window // 2, (self.window - 1) // 2)])
        is_real = characters > 0
        windows = np.lib.stride_tricks.sliding_window_view(padded, self.window, axis=1)[is_real]
        maps = self.filters(self.table[windows].reshape(len(windows), -1))
        counts = is_real.sum(axis=1)
        return np.maximum.reduceat(maps, np.cumsum(counts) - counts).clip(min=0)
