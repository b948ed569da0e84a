"""Dependency trees: one head for each word, and one root."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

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


@dataclass
class Trees(Structure):
    # How many of each word's best heads are weighed together with their labels.
    joint_heads: int = 0
    # For each label, its relation without the subtype.
    relations: Sequence[str] = ()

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
        head_scores = arcs.masked_fill(~allowed, -math.inf)
        if self.joint_heads:
            arcs = arcs + self._label_terms(network, encoded, head_scores)
        lengths = encoded.mask.sum(dim=1).cpu().numpy()
        heads = torch.from_numpy(decode_trees(arcs.cpu().numpy(), lengths)).to(arcs.device)
        sentence, word = encoded.mask[:, 1:].nonzero().T
        word = word + 1
        pairs = torch.stack([sentence, word, heads[sentence, word]], dim=1)
        label_chances = network.score_labels(encoded, pairs).softmax(dim=1)
        if self.joint_heads:
            pooled = self._pool(label_chances)
            label_chances = label_chances * (pooled >= pooled.amax(dim=1, keepdim=True))
        label_chance, labels = label_chances.max(dim=1)
        chances = torch.stack([head_scores.softmax(dim=2)[tuple(pairs.T)], label_chance], dim=1)
        return Choice(torch.cat([pairs, labels[:, None]], dim=1), chances)

    def _pool(self, chances: Tensor) -> Tensor:
        """[pair, label]: the chance of each label's relation, whatever the subtype."""
        numbers = np.unique(self.relations, return_inverse=True)[1]
        groups = torch.as_tensor(numbers, device=chances.device)
        return torch.zeros_like(chances).index_add(1, groups, chances)[:, groups]

    def _label_terms(self, network: Network, encoded: Encoded, head_scores: Tensor) -> Tensor:
        """[batch, dependent, head]: the log chance of a candidate arc's likeliest relation."""
        heads = head_scores.topk(min(self.joint_heads, head_scores.shape[2]), dim=2).indices
        words = torch.ones_like(heads).nonzero()[:, :2]
        pairs = torch.cat([words, heads.reshape(-1, 1)], dim=1)
        pooled = self._pool(network.score_labels(encoded, pairs).softmax(dim=1))
        # The root's label is certain.
        terms = pooled.amax(dim=1).log().view_as(heads) * (heads != 0)
        # Any other head counts as the worst of these, and so stays behind them.
        return terms.amin(dim=2, keepdim=True).expand_as(head_scores).scatter(2, heads, terms)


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
