"""What a parser asks of its network: arrays in, scores out.

Scores are `[batch, dependent, head]`, and position 0 is ROOT. Pairs are rows of (sentence,
dependent, head).
"""

from typing import Any, Protocol

import numpy as np

# Stands for a gold head, label, tag or token that is not known.
NO_GOLD = -1
# The slope of the role MLPs below zero.
LEAK = 0.1
# Tags are hashed into this many rows, after row 0 for ROOT.
TAG_ROWS = 1021


class Scores(Protocol):
    """One encoded batch."""

    # [batch], counting ROOT.
    lengths: np.ndarray

    def arcs(self) -> np.ndarray:
        """[batch, dependent, head]"""

    def refine(self, logits: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Edge logits after second-order inference, if the network has it."""

    def labels(self, pairs: np.ndarray) -> np.ndarray:
        """[pair, label]"""

    def tags(self) -> list[np.ndarray]:
        """For each kind of tag, [word, tag] without ROOT and padding."""


class Backend(Protocol):
    # Whether a scorer scales by the part of speech, and so needs `tags`.
    reads_tags: bool

    def score(
        self, features: Any, lengths: np.ndarray, tags: np.ndarray | None, *, fenceposts: bool
    ) -> Scores:
        """features: [batch, word, width]. With `fenceposts`, position k lies after word k."""


def present(lengths: np.ndarray, size: int) -> np.ndarray:
    """[batch, position]: which positions are not padding."""
    return np.arange(size) < lengths[:, None]


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=axis, keepdims=True))
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights
