"""The parser's network: ROOT, an encoder, two scorers, optional tag outputs, and their loss."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from ..decoding.spanning_tree import decode_trees
from .dropout import VariationalDropout
from .encoders import presence_mask

# From the input width to a module with an `output_width`.
EncoderFactory = Callable[[int], nn.Module]
# From the input width and the number of outputs to a module.
ScorerFactory = Callable[[int, int], nn.Module]

UNKNOWN = -1


class TreeParser(nn.Module):
    """Annotations are `[batch, word, column]`: the head (ROOT is 0), the label, then each tag."""

    def __init__(
        self,
        *,
        encoder: EncoderFactory,
        arc_scorer: ScorerFactory,
        label_scorer: ScorerFactory,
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
        self.taggers = nn.ModuleList(nn.Linear(width, count) for count in tag_counts)

    def _encode(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        inputs = torch.cat([self.root.expand(len(features), 1, -1), features], dim=1)
        states = self.context(self.dropout(inputs), lengths + 1)
        return states, presence_mask(lengths + 1, inputs.shape[1])

    def loss(self, features: Tensor, lengths: Tensor, gold: Tensor) -> Tensor:
        """Summed cross-entropy of heads, of labels on gold arcs, and of tags, where known."""
        states, mask = self._encode(features, lengths)
        gold = nn.functional.pad(gold, (0, 0, 1, 0), value=UNKNOWN)
        gold = gold.masked_fill(~mask[:, :, None], UNKNOWN)
        itself = torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
        arcs = self.arc_scorer(states, mask)[:, 0].masked_fill(itself | ~mask[:, None], -math.inf)
        labels = self.label_scorer(states, mask, gold[:, :, 0].clamp(min=0))
        columns = [arcs, labels, *(tagger(states) for tagger in self.taggers)]
        losses = [
            nn.functional.cross_entropy(
                scores.flatten(0, 1).float(),
                target.flatten(),
                ignore_index=UNKNOWN,
                reduction="sum",
            )
            for scores, target in zip(columns, gold.unbind(2), strict=True)
        ]
        return torch.stack(losses).sum()

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        states, mask = self._encode(features, lengths)
        arcs = self.arc_scorer(states, mask)[:, 0].float().cpu().numpy()
        heads = torch.from_numpy(decode_trees(arcs, lengths.cpu().numpy() + 1)).to(states.device)
        scores = [self.label_scorer(states, mask, heads), *(tag(states) for tag in self.taggers)]
        return torch.stack([heads, *(score.argmax(dim=2) for score in scores)], dim=2)[:, 1:]
