"""Cross-entropy over each word's heads, and over the labels of the gold arcs."""

import math

import torch
from torch import Tensor

from ...nn.network import TorchScores, cross_entropy


def tree_loss(scores: TorchScores, gold: Tensor) -> Tensor:
    network, encoded = scores.network, scores.encoded
    itself = torch.eye(encoded.mask.shape[1], dtype=torch.bool, device=gold.device)
    arcs = network.score_arcs(encoded).masked_fill(~encoded.mask[:, None] | itself, -math.inf)
    heads = cross_entropy(arcs[gold[:, 0], gold[:, 1]], gold[:, 2], network.smoothing)
    return heads + network.label_loss(encoded, gold)
