"""The network that every parser shares: ROOT, an encoder, two scorers and optional tag outputs.

Trees, graphs and brackets all score pairs of positions, choose some, and label the chosen.
Pairs are rows of (sentence, dependent, head, label), and position 0 is ROOT.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn

from .dropout import VariationalDropout
from .encoders import presence_mask
from .scorers import Encoded
from .second_order import SecondOrder

# From the input width to a module with an `output_width`.
EncoderFactory = Callable[[int], nn.Module]
# From the input width and the number of outputs to a module.
ScorerFactory = Callable[[int, int], nn.Module]

UNKNOWN = -1


class Structure(Protocol):
    """Which pairs are allowed, their loss, and how to choose among them."""

    def positions(self, encoded: Encoded) -> Encoded:
        """What the scorers see at each position."""
        return encoded

    def loss(self, network: "Network", encoded: Encoded, gold: Tensor) -> Tensor: ...

    def decode(self, network: "Network", encoded: Encoded, fixed: Tensor) -> "Choice": ...


@dataclass
class Choice:
    pairs: Tensor
    # [pair, 2]: the probability of the pair, and of its label given the pair. Trees have these.
    probabilities: Tensor | None = None


def cross_entropy(scores: Tensor, gold: Tensor) -> Tensor:
    """Summed over the rows whose gold class is known."""
    return nn.functional.cross_entropy(scores.float(), gold, ignore_index=UNKNOWN, reduction="sum")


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
    ) -> None:
        super().__init__()
        self.root = nn.Parameter(0.1 * torch.randn(input_width))
        self.dropout = VariationalDropout(dropout)
        self.context = encoder(input_width)
        width = self.context.output_width
        assert isinstance(width, int)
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
        labelled = gold[gold[:, 3] != UNKNOWN]
        return cross_entropy(self.score_labels(encoded, labelled), labelled[:, 3])

    def label(self, encoded: Encoded, pairs: Tensor) -> Tensor:
        """Add the best label to each row of (sentence, dependent, head)."""
        return torch.cat([pairs, self.score_labels(encoded, pairs).argmax(1, keepdim=True)], dim=1)

    def score_tags(self, encoded: Encoded) -> list[Tensor]:
        """For each kind of tag, [word, tag] without ROOT and padding."""
        words = encoded.states[:, 1:][encoded.mask[:, 1:]] if self.taggers else None
        return [tagger(words) for tagger in self.taggers]
