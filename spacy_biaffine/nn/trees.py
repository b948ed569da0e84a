"""Dependency trees: one head for each word, and one root."""

import math

import numpy as np
import torch
from torch import Tensor

from ..decoding.spanning_tree import decode_trees
from .network import UNKNOWN, Choice, Network, Structure, cross_entropy
from .scorers import Encoded

# In a fixed pair's head column: any head but ROOT.
NOT_ROOT = -2


def _allowed_heads(mask: Tensor) -> Tensor:
    return mask[:, None] & ~torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)


class Trees(Structure):
    def loss(self, network: Network, encoded: Encoded, gold: Tensor) -> Tensor:
        arcs = network.score_arcs(encoded).masked_fill(~_allowed_heads(encoded.mask), -math.inf)
        heads = cross_entropy(arcs[gold[:, 0], gold[:, 1]], gold[:, 2])
        return heads + network.label_loss(encoded, gold)

    def decode(self, network: Network, encoded: Encoded, fixed: Tensor) -> Choice:
        """The best tree that keeps the `fixed` pairs, which some tree must be able to."""
        arcs = network.score_arcs(encoded)
        allowed = _allowed_heads(encoded.mask)
        if len(fixed):
            arcs = _constrain(network, encoded, arcs, fixed)
        lengths = encoded.mask.sum(dim=1).cpu().numpy()
        heads = torch.from_numpy(decode_trees(arcs.cpu().numpy(), lengths)).to(arcs.device)
        sentence, word = encoded.mask[:, 1:].nonzero().T
        word = word + 1
        pairs = torch.stack([sentence, word, heads[sentence, word]], dim=1)
        head_chances = arcs.masked_fill(~allowed, -math.inf).softmax(dim=2)
        label_chance, labels = network.score_labels(encoded, pairs).softmax(dim=1).max(dim=1)
        chances = torch.stack([head_chances[tuple(pairs.T)], label_chance], dim=1)
        return Choice(torch.cat([pairs, labels[:, None]], dim=1), chances)


def _constrain(network: Network, encoded: Encoded, arcs: Tensor, fixed: Tensor) -> Tensor:
    arcs = arcs.double()
    positions = torch.arange(arcs.shape[1], device=arcs.device)
    # A label without a head speaks for the heads that it suits.
    for sentence, word, _, label in fixed[(fixed[:, 2] < 0) & (fixed[:, 3] != UNKNOWN)].tolist():
        alone = Encoded._make(None if x is None else x[sentence : sentence + 1] for x in encoded)
        pairs = torch.stack([positions * 0, positions * 0 + word, positions], dim=1)
        arcs[sentence, word] += network.score_labels(alone, pairs).log_softmax(dim=1)[:, label]
    heads = fixed[:, 2, None]
    is_banned = torch.where(heads == NOT_ROOT, positions == 0, positions != heads)
    # More than any choice of other arcs could win back.
    penalty = 100 + len(positions) * float(np.ptp(arcs.cpu().numpy()))
    arcs[fixed[:, 0], fixed[:, 1]] -= penalty * is_banned
    return arcs
