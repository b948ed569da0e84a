"""Binary cross-entropy over all pairs, and cross-entropy over the labels of the gold edges."""

import torch
from torch import Tensor, nn

from ...nn.network import TorchScores
from ...runtime.backend import NO_GOLD
from .decoding import EDGE_PRIOR, allowed_edges


def graph_loss(scores: TorchScores, gold: Tensor) -> Tensor:
    """A gold pair with an unknown head leaves its word out of the loss."""
    network, encoded = scores.network, scores.encoded
    allowed = scores.tensor(allowed_edges(scores.lengths, encoded.mask.shape[1]))
    logits = network.score_arcs(encoded) + EDGE_PRIOR
    if network.second_order is not None:
        logits = network.second_order(encoded.states, logits, allowed)
    unknown, edges = gold[gold[:, 2] == NO_GOLD], gold[gold[:, 2] != NO_GOLD]
    counted = allowed.clone()
    counted[unknown[:, 0], unknown[:, 1]] = False
    target = torch.zeros_like(logits)
    target[tuple(edges[:, :3].T)] = 1
    losses = nn.functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    return (losses * counted).sum() + network.label_loss(encoded, edges)
