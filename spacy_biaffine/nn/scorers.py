"""Scorers of (dependent, head) pairs: BiAF and AOI.

Both take encoder states `[batch, position, width]` and a mask `[batch, position]` of the positions
that are present, and give `outputs` scores for a pair: one for an arc, or one for each label.

- `scorer(states, mask)` scores all pairs: `[batch, output, dependent, head]`.
- `scorer(states, mask, heads)` scores each position with one head: `[batch, dependent, output]`.

Every weight that depends on `outputs` is ordered by output along its first axis, so that a larger
scorer can take over a smaller one's weights.
"""

import math

import torch
from torch import Tensor, nn

from .dropout import VariationalDropout

_LEAK = 0.1
_ROWS_PER_STEP = 64


def _select(vectors: Tensor, heads: Tensor) -> Tensor:
    """For each position of `[batch, position, ...]`, its head's entry."""
    offsets = heads.shape[1] * torch.arange(len(heads), device=heads.device)[:, None]
    return vectors.flatten(0, 1).index_select(0, (heads + offsets).flatten()).view_as(vectors)


class RoleMLPs(nn.Module):
    """The dependent MLP and the head MLP, computed in one product."""

    def __init__(self, input_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.linear = nn.Linear(input_width, 2 * width)
        self.dropout = VariationalDropout(dropout)

    def forward(self, states: Tensor) -> tuple[Tensor, ...]:
        return self.dropout(nn.functional.leaky_relu(self.linear(states), _LEAK)).chunk(2, dim=2)


class BiAF(nn.Module):
    """Deep biaffine attention: `score(d, h) = hᵀ W d + uᵀ h + vᵀ d + b = [h; 1]ᵀ (U d + c)`."""

    def __init__(self, input_width: int, outputs: int, *, width: int, dropout: float) -> None:
        super().__init__()
        self.outputs = outputs
        self.roles = RoleMLPs(input_width, width, dropout)
        self.affine = nn.Linear(width, outputs * (width + 1))
        nn.init.zeros_(self.affine.weight)
        nn.init.zeros_(self.affine.bias)

    def forward(self, states: Tensor, mask: Tensor, heads: Tensor | None = None) -> Tensor:
        dependent, head = self.roles(states)
        head = nn.functional.pad(head, (0, 1), value=1.0)
        if heads is None:
            return self._transform(dependent).transpose(1, 2) @ head.mT[:, None]
        # Every label's transform of every word is large, so prediction keeps it within the cache.
        size = heads.numel() if self.training or heads.is_cuda else _ROWS_PER_STEP
        parts = (rows.flatten(0, 1).split(size) for rows in (dependent, _select(head, heads)))
        scores = [h[:, None] @ self._transform(d).mT for d, h in zip(*parts, strict=True)]
        return torch.cat(scores).view(*heads.shape, -1)

    def _transform(self, dependent: Tensor) -> Tensor:
        """[..., width] -> [..., output, width + 1]"""
        return self.affine(dependent).unflatten(-1, (self.outputs, -1))


class GatheringAttention(nn.Module):
    """How much of a candidate each word is, for each output.

    Each attention head compares its slice of a word's vector with that slice's mean over the
    sentence and takes a softmax over the words. A word's gate is its maximum over the heads.
    """

    def __init__(self, outputs: int, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        part = width // heads

        def weights(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(outputs, heads, *shape) / math.sqrt(2 * part))

        # A linear energy would add the same mean term to every word, which the softmax cancels.
        hidden = min(part, 32)
        self.word_weight = weights(part, hidden)
        self.mean_weight = weights(part, hidden)
        self.bias = nn.Parameter(torch.zeros(outputs, heads, hidden))
        self.energy_weight = weights(hidden)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """[batch, position, output, width] -> [batch, position, output]"""
        parts = vectors.unflatten(3, (self.heads, -1))
        share = (mask / mask.sum(dim=1, keepdim=True)).to(parts.dtype)
        mean = torch.einsum("bn,bnohp->bohp", share, parts)
        hidden = torch.einsum("bnohp,ohpk->bnohk", parts, self.word_weight)
        hidden = (
            hidden + (torch.einsum("bohp,ohpk->bohk", mean, self.mean_weight) + self.bias)[:, None]
        )
        energy = (torch.tanh(hidden) * self.energy_weight).sum(dim=4)
        return energy.masked_fill(~mask[:, :, None, None], -math.inf).softmax(dim=1).amax(dim=3)


class AOI(nn.Module):
    """Accumulative operation-based induction: `score(d, h) = (d · h) gate(d) gate(h) factor`.

    The paper's factor is the sentence length n. With `balanced` it is n² / sqrt(width), which
    keeps the scores of long sentences as sharp as those of short ones.
    """

    def __init__(
        self,
        input_width: int,
        outputs: int,
        *,
        width: int,
        dropout: float,
        attention_heads: int,
        balanced: bool,
    ) -> None:
        super().__init__()
        if attention_heads < 1 or width % attention_heads:
            raise ValueError(f"{attention_heads} attention heads do not divide the width {width}.")
        self.shape = (outputs, width)
        self.balanced = balanced
        self.roles = RoleMLPs(input_width, width, dropout)
        self.dependent_specific = nn.Linear(width, outputs * width)
        self.head_specific = nn.Linear(width, outputs * width)
        self.dependent_attention = GatheringAttention(outputs, width, attention_heads)
        self.head_attention = GatheringAttention(outputs, width, attention_heads)

    def forward(self, states: Tensor, mask: Tensor, heads: Tensor | None = None) -> Tensor:
        dependent, head = self.roles(states)
        # [batch, position, output, width]. They stay linear so that a product can be negative.
        dependent = self.dependent_specific(dependent).unflatten(2, self.shape)
        head = self.head_specific(head).unflatten(2, self.shape)
        length = mask.sum(dim=1)[:, None, None]
        factor = length**2 / math.sqrt(self.shape[1]) if self.balanced else length
        dependent_gate = self.dependent_attention(dependent, mask) * factor
        head_gate = self.head_attention(head, mask)
        if heads is not None:
            products = (dependent * _select(head, heads)).sum(dim=3)
            return products * dependent_gate * _select(head_gate, heads)
        products = torch.einsum("bdow,bhow->bodh", dependent, head)
        return products * dependent_gate.mT[..., None] * head_gate.mT[:, :, None]
