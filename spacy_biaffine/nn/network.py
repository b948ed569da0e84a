"""The network that every parser shares: ROOT, an encoder, two scorers and optional tag outputs.

Trees, graphs and brackets all score pairs of positions, choose some, and label the chosen.
Pairs are rows of (sentence, dependent, head, label), and position 0 is ROOT.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..runtime.backend import NO_GOLD
from .dropout import VariationalDropout
from .encoders import Projection, presence_mask
from .scorers import AOI, Encoded
from .second_order import SecondOrder

# From the input width to a module with an `output_width`.
EncoderFactory = Callable[[int], nn.Module]
# From the input width and the number of outputs to a module.
ScorerFactory = Callable[[int, int], nn.Module]


def cross_entropy(scores: Tensor, gold: Tensor, smoothing: float = 0.0) -> Tensor:
    """Summed over the rows whose gold class is known.

    A share `smoothing` of the target is spread over the classes whose scores are finite.
    """
    logs = scores.float().log_softmax(dim=1)
    loss = nn.functional.nll_loss(logs, gold, ignore_index=NO_GOLD, reduction="sum")
    if not smoothing:
        return loss
    logs = logs[gold != NO_GOLD]
    possible = logs.isfinite()
    spread = logs.masked_fill(~possible, 0).sum(dim=1) / possible.sum(dim=1)
    return (1 - smoothing) * loss - smoothing * spread.sum()


class Network(nn.Module):
    def __init__(
        self,
        *,
        encoder: EncoderFactory,
        arc_scorer: ScorerFactory,
        label_scorer: ScorerFactory,
        second_order: Callable[[int], SecondOrder] | None,
        dropout: float,
        input_width: int,
        label_count: int,
        tag_counts: Sequence[int],
        projection: int = 0,
        feature_share: float = 1.0,
        smoothing: float = 0.0,
    ) -> None:
        super().__init__()
        self.smoothing = smoothing
        self.projection = (
            Projection(input_width, projection, feature_share, dropout) if projection else None
        )
        input_width = projection or input_width
        self.root = nn.Parameter(0.1 * torch.randn(input_width))
        self.dropout = VariationalDropout(dropout)
        self.context = encoder(input_width)
        width = self.context.output_width
        assert isinstance(width, int)
        self.state_width = width
        self.arc_scorer = arc_scorer(width, 1)
        self.label_scorer = label_scorer(width, label_count)
        self.second_order = second_order(width) if second_order else None
        self.taggers = nn.ModuleList(nn.Linear(width, count) for count in tag_counts)

    @property
    def reads_tags(self) -> bool:
        scorers = self.arc_scorer, self.label_scorer
        return any(getattr(scorer, "tag_scales", None) is not None for scorer in scorers)

    def forward(self, features: Tensor, lengths: Tensor, tags: Tensor | None = None) -> Encoded:
        """Put ROOT before the words, and encode. `tags` are for scorers that scale by them."""
        if self.projection is not None:
            features = self.projection(features)
        inputs = torch.cat([self.root.expand(len(features), 1, -1), features], dim=1)
        return Encoded(
            self.context(self.dropout(inputs), lengths + 1),
            presence_mask(lengths + 1, inputs.shape[1]),
            None if tags is None else nn.functional.pad(tags, (1, 0)),
        )

    def score_arcs(self, encoded: Encoded) -> Tensor:
        """[batch, dependent, head]"""
        return self.arc_scorer(encoded)[:, 0].float()

    def score_labels(self, encoded: Encoded, pairs: Tensor) -> Tensor:
        """[pair, label]"""
        return self.label_scorer(encoded, pairs[:, :3]).float()

    def label_loss(self, encoded: Encoded, gold: Tensor) -> Tensor:
        labelled = gold[gold[:, 3] != NO_GOLD]
        return cross_entropy(self.score_labels(encoded, labelled), labelled[:, 3], self.smoothing)

    def score_tags(self, encoded: Encoded) -> list[Tensor]:
        """For each kind of tag, [word, tag] without ROOT and padding."""
        words = encoded.states[:, 1:][encoded.mask[:, 1:]] if self.taggers else None
        return [tagger(words) for tagger in self.taggers]

    def score(
        self,
        features: Any,
        lengths: np.ndarray,
        tags: np.ndarray | None,
        *,
        fenceposts: bool,
        keep_states: bool = False,
    ) -> "TorchScores":
        """As a Backend."""
        tensor = partial(torch.as_tensor, device=self.root.device)
        words = self(tensor(features), tensor(lengths), None if tags is None else tensor(tags))
        return TorchScores(self, words, to_fenceposts(words) if fenceposts else words, lengths + 1)


def to_fenceposts(encoded: Encoded) -> Encoded:
    """Join the forward state before each fencepost to the backward state after it."""
    forward, backward = (encoded.states * encoded.mask[:, :, None]).chunk(2, dim=2)
    after = nn.functional.pad(backward[:, 1:], (0, 0, 0, 1))
    return encoded._replace(states=torch.cat([forward, after], dim=2))


def _array(scores: Tensor) -> np.ndarray:
    return scores.float().cpu().numpy()


@dataclass
class TorchScores:
    network: Network
    # What the taggers see, and what the scorers see.
    words: Encoded
    encoded: Encoded
    lengths: np.ndarray

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.encoded.states.device)

    def arcs(self) -> np.ndarray:
        return _array(self.network.score_arcs(self.encoded))

    def refine(self, logits: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        if (second_order := self.network.second_order) is None:
            return logits
        return _array(second_order(self.encoded.states, self.tensor(logits), self.tensor(allowed)))

    def labels(self, pairs: np.ndarray) -> np.ndarray:
        return _array(self.network.score_labels(self.encoded, self.tensor(pairs)))

    def tags(self) -> list[np.ndarray]:
        return list(map(_array, self.network.score_tags(self.words)))

    def word_states(self) -> np.ndarray:
        return _array(self.words.states[:, 1:].detach())

    def tag_loss(self, gold: np.ndarray) -> Any:
        """gold: [word, kind of tag]"""
        loss = partial(cross_entropy, smoothing=self.network.smoothing)
        return sum(map(loss, self.network.score_tags(self.words), self.tensor(gold).T))

    def attention(self) -> np.ndarray:
        """[batch, position, 2]: AOI's attention on each position as a head and as a dependent."""
        scorer = self.network.arc_scorer
        if not isinstance(scorer, AOI) or not scorer.has_gates:
            raise InputError("Only an AOI arc scorer with attention heads has attention to show.")
        return _array(torch.cat(scorer.gates(self.encoded)[::-1], dim=2))
