"""Constituents, by the two-stage tree CRF of Zhang et al. (2020): brackets first, then labels.

A span is the pair of its end, as dependent, and its start, as head. ROOT stands for fencepost 0.
"""

import torch
from torch import Tensor, nn

from ..decoding.brackets import decode_spans
from .network import Choice, Network, Structure
from .scorers import Encoded


def log_partition(scores: Tensor, lengths: Tensor) -> Tensor:
    """The log of the summed weight of all binary trees. scores: [batch, end, start]."""
    inside = scores.diagonal(-1, 1, 2)
    from_start = [inside[:, 0]]
    # [batch, start, split]: the left and right part of each span of the next width.
    left, right = inside[:, :-1, None], inside[:, 1:, None]
    for width in range(2, scores.shape[1]):
        inside = (left + right).logsumexp(dim=2) + scores.diagonal(-width, 1, 2)
        from_start.append(inside[:, 0])
        left = torch.cat([left[:, :-1], inside[:, :-1, None]], dim=2)
        right = torch.cat([inside[:, 1:, None], right[:, 1:]], dim=2)
    return torch.stack(from_start, dim=1).gather(1, lengths[:, None] - 1)[:, 0]


class Brackets(Structure):
    def positions(self, encoded: Encoded) -> Encoded:
        """Join the forward state before each fencepost to the backward state after it."""
        forward, backward = (encoded.states * encoded.mask[:, :, None]).chunk(2, dim=2)
        after = nn.functional.pad(backward[:, 1:], (0, 0, 0, 1))
        return encoded._replace(states=torch.cat([forward, after], dim=2))

    def loss(self, network: Network, encoded: Encoded, gold: Tensor) -> Tensor:
        """`gold` holds a whole binary tree for each sentence that it names."""
        encoded = self.positions(encoded)
        scores = network.score_arcs(encoded)
        totals = log_partition(scores, encoded.mask.sum(dim=1) - 1)[gold[:, 0].unique()]
        return totals.sum() - scores[tuple(gold[:, :3].T)].sum() + network.label_loss(encoded, gold)

    def decode(self, network: Network, encoded: Encoded, fixed: Tensor) -> Choice:
        encoded = self.positions(encoded)
        scores = network.score_arcs(encoded)
        spans = decode_spans(scores.cpu().numpy(), encoded.mask.sum(dim=1).cpu().numpy() - 1)
        return Choice(network.label(encoded, torch.from_numpy(spans).to(scores.device)))
