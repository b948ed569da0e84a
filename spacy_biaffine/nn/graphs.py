"""Labelled graphs: any number of heads for each word. An edge from ROOT marks a top."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..decoding.graphs import connect
from .network import UNKNOWN, Choice, Network, Structure
from .scorers import Encoded

# Few pairs are edges. AOI's gates need this too: near zero they would mean a chance of one half.
_PRIOR = -4.0


def _score_edges(network: Network, encoded: Encoded) -> tuple[Tensor, Tensor]:
    """Logits [batch, dependent, head], and which pairs may be edges."""
    positions = torch.arange(encoded.mask.shape[1], device=encoded.mask.device)
    allowed = encoded.mask[:, None] & (encoded.mask & (positions > 0))[:, :, None]
    allowed &= positions != positions[:, None]
    logits = network.score_arcs(encoded) + _PRIOR
    if network.second_order is not None:
        logits = network.second_order(encoded.states, logits, allowed)
    return logits, allowed


@dataclass
class Graphs(Structure):
    # Whether every word must be reachable from a top, as in enhanced UD.
    connected: bool = False

    def loss(self, network: Network, encoded: Encoded, gold: Tensor) -> Tensor:
        """A gold pair with an unknown head leaves its word out of the loss."""
        logits, counted = _score_edges(network, encoded)
        unknown, edges = gold[gold[:, 2] == UNKNOWN], gold[gold[:, 2] != UNKNOWN]
        counted = counted.clone()
        counted[unknown[:, 0], unknown[:, 1]] = False
        target = torch.zeros_like(logits)
        target[tuple(edges[:, :3].T)] = 1
        losses = nn.functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
        return (losses * counted).sum() + network.label_loss(encoded, edges)

    def decode(self, network: Network, encoded: Encoded, fixed: Tensor) -> Choice:
        logits, allowed = _score_edges(network, encoded)
        chosen = (logits > 0) & allowed
        if self.connected:
            arrays = (x.cpu().numpy() for x in (chosen, logits, encoded.mask.sum(dim=1)))
            chosen = torch.from_numpy(connect(*arrays)).to(logits.device)
        return Choice(network.label(encoded, chosen.nonzero()))
