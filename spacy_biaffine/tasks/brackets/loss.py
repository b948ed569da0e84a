"""The tree CRF's loss over brackets, and cross-entropy over the labels of the gold spans."""

import torch
from torch import Tensor

from ...nn.network import TorchScores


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


def bracket_loss(scores: TorchScores, gold: Tensor) -> Tensor:
    """`gold` holds a whole binary tree for each sentence that it names."""
    network, encoded = scores.network, scores.encoded
    spans = network.score_arcs(encoded)
    totals = log_partition(spans, encoded.mask.sum(dim=1) - 1)[gold[:, 0].unique()]
    return totals.sum() - spans[tuple(gold[:, :3].T)].sum() + network.label_loss(encoded, gold)
