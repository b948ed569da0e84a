"""Second-order refinement of a graph's edges by mean-field inference (Wang et al. 2019)."""

import math

import torch
from torch import Tensor, nn

from .dropout import VariationalDropout


class SecondOrder(nn.Module):
    """Each edge h → d hears from the edges beside it, in proportion to their probability q:

        sibling       h → k    Σ a_h b_d b_k
        co-parent     k → d    Σ c_h c_k e_d
        grandchild    d → k    Σ f_h g_d i_k
        grandparent   k → h    Σ f_k g_h i_d

    The sums run over the width. Summing over k first avoids the [n, n, n] scores of the
    original, so memory grows with n² like that of the first-order scores.
    """

    def __init__(self, input_width: int, *, width: int, steps: int, dropout: float) -> None:
        super().__init__()
        self.steps = steps
        self.hidden = nn.Sequential(
            nn.Linear(input_width, width), nn.LeakyReLU(0.1), VariationalDropout(dropout)
        )
        self.factors = nn.Linear(width, 7 * width)
        # One factor of each product starts at zero, so training starts from the first order.
        for parameter in self.factors.parameters():
            nn.init.zeros_(parameter[: 3 * width])

    def split_factors(self, states: Tensor) -> tuple[Tensor, ...]:
        """a, e, g, b, c, f and i, each [batch, position, width]."""
        factors = self.factors(self.hidden(states)).float()
        return (factors / math.pow(factors.shape[2] // 7, 1 / 6)).chunk(7, dim=2)

    def forward(self, states: Tensor, scores: Tensor, allowed: Tensor) -> Tensor:
        """Refine the logits [batch, dependent, head] of the `allowed` edges."""
        a, e, g, b, c, f, i = self.split_factors(states)
        with torch.autocast(states.device.type, enabled=False):
            # What the sums below count for k = d and k = h, where there is no third word.
            same_edge = (b * b) @ a.mT + e @ (c * c).mT
            reverse_edge = g @ (f * i).mT + (f * i) @ g.mT
            logits = scores
            for _ in range(self.steps):
                q = logits.sigmoid() * allowed
                dependents = torch.cat([b, e * (q @ c), g * (q.mT @ i), i], dim=2)
                heads = torch.cat([a * (q.mT @ b), c, f, g * (q @ f)], dim=2)
                logits = scores + dependents @ heads.mT - q * same_edge - q.mT * reverse_edge
        return logits
