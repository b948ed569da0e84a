"""What a parser asks of its network: arrays in, scores out.

Scores are `[batch, dependent, head]`, and position 0 is ROOT. Pairs are rows of (sentence,
dependent, head).
"""

import re
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from ..errors import InputError

# Stands for a gold head, label, tag or token that is not known.
NO_GOLD = -1
# The slope of the role MLPs below zero.
LEAK = 0.1
# Tags are hashed into this many rows, after row 0 for ROOT.
TAG_ROWS = 1021
# A residual stack clips what its products read to this, after a norm with this floor.
BOUND, EPSILON = 4.0, 1e-5
# Of an attention head, and the furthest offset that has a score of its own.
HEAD_WIDTH, REACH = 32, 15
# Of the entity head's own table of spellings.
SPELLING_WIDTH = 32
_LAYER = re.compile(r"(convolution|lstm|attention) ([1-9][0-9]{0,3})")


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

    def word_states(self) -> np.ndarray:
        """[batch, word, width]: the encoder's output, without ROOT."""


class Backend(Protocol):
    # Whether a scorer scales by the part of speech, and so needs `tags`.
    reads_tags: bool

    def score(
        self,
        features: Any,
        lengths: np.ndarray,
        tags: np.ndarray | None,
        *,
        fenceposts: bool,
        keep_states: bool = False,
    ) -> Scores:
        """features: [batch, word, width]. With `fenceposts`, position k lies after word k.

        `word_states` needs `keep_states`.
        """


def parse_layers(layers: Sequence[str]) -> list[tuple[str, int]]:
    """The kind and the size of each layer of a residual stack."""
    matches = [match for layer in layers if (match := _LAYER.fullmatch(layer))]
    if not layers or len(matches) < len(layers):
        raise InputError(
            f'Each layer is "convolution DISTANCE", "lstm WIDTH" or "attention HEADS", '
            f"not {list(layers)}."
        )
    return [(match[1], int(match[2])) for match in matches]


def offset_columns(size: int, marks_root: bool = True) -> np.ndarray:
    """[dependent, head]: the number of each pair's offset. A marked ROOT has one more."""
    positions = np.arange(size)
    columns = np.minimum(np.maximum(positions - positions[:, None] + REACH, 0), 2 * REACH)
    if marks_root:
        columns[:, 0] = 2 * REACH + 1
    return columns


def present(lengths: np.ndarray, size: int) -> np.ndarray:
    """[batch, position]: which positions are not padding."""
    return np.arange(size) < lengths[:, None]


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=axis, keepdims=True))
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights
