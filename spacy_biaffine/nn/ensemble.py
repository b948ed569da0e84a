"""Networks that read the same features, learn apart, and pool their scores."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import nn

from .network import Network, TorchScores


class Ensemble(nn.Module):
    def __init__(self, members: Iterable[Network]) -> None:
        super().__init__()
        self.members: Any = nn.ModuleList(members)
        self.reads_tags = bool(self.members[0].reads_tags)
        self.state_width = self.members[0].state_width

    def score(
        self,
        features: Any,
        lengths: np.ndarray,
        tags: np.ndarray | None,
        *,
        fenceposts: bool,
        keep_states: bool = False,
    ) -> "PooledScores":
        """As a Backend."""
        return PooledScores(
            [m.score(features, lengths, tags, fenceposts=fenceposts) for m in self.members],
            lengths + 1,
        )


@dataclass
class PooledScores:
    """The mean of the members' scores, which is the geometric mean of their probabilities."""

    members: list[TorchScores]
    lengths: np.ndarray

    def arcs(self) -> np.ndarray:
        return _mean(member.arcs() for member in self.members)

    def refine(self, logits: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        return logits  # The parser refuses second order in an ensemble.

    def labels(self, pairs: np.ndarray) -> np.ndarray:
        return _mean(member.labels(pairs) for member in self.members)

    def tags(self) -> list[np.ndarray]:
        return list(map(_mean, zip(*(member.tags() for member in self.members), strict=True)))

    def word_states(self) -> np.ndarray:
        """The first member's, since the members' channels have nothing in common."""
        return self.members[0].word_states()

    def attention(self) -> np.ndarray:
        return _mean(member.attention() for member in self.members)


def _mean(arrays: Iterable[np.ndarray]) -> np.ndarray:
    return np.mean(list(arrays), axis=0)
