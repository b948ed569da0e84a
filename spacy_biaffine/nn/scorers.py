"""Scorers of (dependent, head) pairs: BiAF, its diagonal form, and AOI.

All give `outputs` scores for a pair: one for an arc, or one for each label.

- `scorer(encoded)` scores all pairs: `[batch, output, dependent, head]`.
- `scorer(encoded, pairs)` scores rows of (sentence, dependent, head): `[pair, output]`.

Every weight that depends on `outputs` is ordered by output along its first axis, so that a larger
scorer can take over a smaller one's weights.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..runtime.backend import LEAK, REACH, TAG_ROWS, offset_columns
from .dropout import VariationalDropout

_ROWS_PER_STEP = 64


class Encoded(NamedTuple):
    # [batch, position, width]
    states: Tensor
    # [batch, position]: which positions are present.
    mask: Tensor
    # [batch, position], for scorers that scale by the part of speech.
    tags: Tensor | None = None


def _select(dependent: Tensor, head: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
    """Each pair's entries of two tensors [batch, position, ...]."""
    offsets = pairs[:, 0] * dependent.shape[1]
    return (
        dependent.flatten(0, 1).index_select(0, offsets + pairs[:, 1]),
        head.flatten(0, 1).index_select(0, offsets + pairs[:, 2]),
    )


def _gate(scores: Tensor, dependent: Tensor, head: Tensor, pairs: Tensor | None) -> Tensor:
    """Scale each pair's scores by its two words' gates [batch, position, output]."""
    if pairs is None:
        return scores * dependent.mT[..., None] * head.mT[:, :, None]
    dependent, head = _select(dependent, head, pairs)
    return scores * dependent * head


class RoleMLPs(nn.Module):
    """The dependent MLP and the head MLP, computed in one product."""

    def __init__(self, input_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.linear = nn.Linear(input_width, 2 * width)
        self.dropout = VariationalDropout(dropout)

    def forward(self, states: Tensor) -> tuple[Tensor, ...]:
        return self.dropout(nn.functional.leaky_relu(self.linear(states), LEAK)).chunk(2, dim=2)


class BiAF(nn.Module):
    """Deep biaffine attention: `score(d, h) = hᵀ W d + uᵀ h + vᵀ d + b = [h; 1]ᵀ (U d + c)`.

    `scale_by_tags` multiplies that by a learned weight for each word's part of speech.
    `offsets` adds `r(h - d)ᵀ d`, with a learned vector for each offset, and one for ROOT.
    """

    def __init__(
        self,
        input_width: int,
        outputs: int,
        *,
        width: int,
        dropout: float,
        scale_by_tags: bool,
        offsets: bool = False,
    ) -> None:
        super().__init__()
        self.outputs = outputs
        self.roles = RoleMLPs(input_width, width, dropout)
        self.affine = nn.Linear(width, outputs * (width + 1))
        nn.init.zeros_(self.affine.weight)
        nn.init.zeros_(self.affine.bias)
        scales = torch.ones(outputs, 2, TAG_ROWS + 1)
        self.tag_scales = nn.Parameter(scales) if scale_by_tags else None
        if offsets and outputs > 1:
            raise InputError("BiAF's offsets are for the arc scorer alone.")
        self.offsets = nn.Linear(width, 2 * REACH + 2) if offsets else None

    def forward(self, encoded: Encoded, pairs: Tensor | None = None) -> Tensor:
        dependent, head = self.roles(encoded.states)
        head = nn.functional.pad(head, (0, 1), value=1.0)
        if pairs is None:
            scores = self._transform(dependent).transpose(1, 2) @ head.mT[:, None]
            if self.offsets is not None:
                columns = torch.as_tensor(offset_columns(head.shape[1]), device=head.device)
                terms = self.offsets(dependent).gather(2, columns.expand(len(head), -1, -1))
                scores = scores + terms[:, None]
        elif head.shape[2] < self.outputs:
            scores = self._score_products(*_select(dependent, head, pairs))
        else:
            # Every label's transform of every pair is large, so prediction keeps it in the cache.
            size = max(1, len(pairs)) if self.training or pairs.is_cuda else _ROWS_PER_STEP
            parts = (rows.split(size) for rows in _select(dependent, head, pairs))
            products = [h[:, None] @ self._transform(d).mT for d, h in zip(*parts, strict=True)]
            scores = torch.cat(products)[:, 0]
        if self.tag_scales is None:
            return scores
        dependent, head = self.tag_scales[:, :, encoded.tags].permute(1, 2, 3, 0)
        return _gate(scores, dependent, head, pairs)

    def _score_products(self, dependent: Tensor, head: Tensor) -> Tensor:
        """Through each pair's outer product, which is smaller than its transforms if narrow."""
        products = (head[:, :, None] * dependent[:, None]).flatten(1)
        weight, bias = (array.view(self.outputs, -1) for array in self.affine.parameters())
        return products @ weight.T + head @ bias.T

    def _transform(self, dependent: Tensor) -> Tensor:
        """[..., width] -> [..., output, width + 1]"""
        return self.affine(dependent).unflatten(-1, (self.outputs, -1))


class DiagonalBiAF(nn.Module):
    """BiAF with a diagonal W: `score(d, h) = wᵀ (d ⊙ h) + vᵀ d + uᵀ h + b`.

    With many labels it takes a small part of BiAF's products.
    """

    def __init__(self, input_width: int, outputs: int, *, width: int, dropout: float) -> None:
        super().__init__()
        self.roles = RoleMLPs(input_width, width, dropout)
        self.affine = nn.Linear(3 * width, outputs)
        nn.init.zeros_(self.affine.weight)
        nn.init.zeros_(self.affine.bias)

    def forward(self, encoded: Encoded, pairs: Tensor | None = None) -> Tensor:
        dependent, head = self.roles(encoded.states)
        if pairs is None:
            dependent, head = torch.broadcast_tensors(dependent[:, :, None], head[:, None])
        else:
            dependent, head = _select(dependent, head, pairs)
        scores: Tensor = self.affine(torch.cat([dependent * head, dependent, head], dim=-1))
        return scores.permute(0, 3, 1, 2) if pairs is None else scores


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
        # Attention starts uniform, so that AOI starts as a plain dot product.
        self.energy_weight = nn.Parameter(torch.zeros(outputs, heads, hidden))

    def forward(self, vectors: Tensor, mean: Tensor, mask: Tensor) -> Tensor:
        """[batch, position, output, width] and its mean -> [batch, position, output]"""
        batch, size, outputs, _ = vectors.shape
        # With outputs and heads first, each step is one batched product.
        parts = vectors.reshape(batch * size, outputs * self.heads, -1).transpose(0, 1)
        mean = mean.reshape(batch, len(parts), -1).transpose(0, 1)
        context = mean @ self.mean_weight.flatten(0, 1) + self.bias.flatten(0, 1)[:, None]
        hidden = (parts @ self.word_weight.flatten(0, 1)).unflatten(1, (batch, size))
        hidden = (hidden + context[:, :, None]).tanh_().flatten(1, 2)
        energy = self.energy_weight.flatten(0, 1)[:, None] @ hidden.mT / hidden.shape[2]
        energy = energy.view(outputs, self.heads, batch, size).masked_fill(~mask, -math.inf)
        return energy.softmax(dim=3).amax(dim=1).permute(1, 2, 0)


class AOI(nn.Module):
    """Accumulative operation-based induction: `score(d, h) = (d · h) gate(d) gate(h) factor`.

    The paper's factor is the sentence length n. With `balanced` it is n², which keeps the scores
    of long sentences as sharp as those of short ones. With no attention heads there are no gates
    and no n. `bias` adds a learned term outside the gates.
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
        bias: bool,
    ) -> None:
        super().__init__()
        if attention_heads < 0 or width % max(1, attention_heads):
            raise ValueError(f"{attention_heads} attention heads do not divide the width {width}.")
        self.shape = (outputs, width)
        self.balanced = balanced
        self.has_gates = attention_heads > 0
        self.roles = RoleMLPs(input_width, width, dropout)
        self.dependent_specific = nn.Linear(width, outputs * width)
        self.head_specific = nn.Linear(width, outputs * width)
        if self.has_gates:
            self.dependent_attention = GatheringAttention(outputs, width, attention_heads)
            self.head_attention = GatheringAttention(outputs, width, attention_heads)
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None

    def _specific(self, dependent: Tensor, head: Tensor) -> tuple[Tensor, ...]:
        """[batch, position, output, width]. They stay linear so that a product can be negative."""
        return (
            self.dependent_specific(dependent).unflatten(2, self.shape),
            self.head_specific(head).unflatten(2, self.shape),
        )

    def gates(self, encoded: Encoded) -> tuple[Tensor, Tensor]:
        """The attention on each word as a dependent and as a head: [batch, position, output]."""
        roles = self.roles(encoded.states)
        return self._gates(roles, self._specific(*roles), encoded.mask)

    def _gates(
        self, roles: tuple[Tensor, ...], specific: tuple[Tensor, ...], mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        # The specific MLPs are linear, so the mean can be taken before them, where it is small.
        share = (mask / mask.sum(dim=1, keepdim=True))[:, None]
        means = self._specific(*(share.to(role.dtype) @ role for role in roles))
        return (
            self.dependent_attention(specific[0], means[0], mask),
            self.head_attention(specific[1], means[1], mask),
        )

    def forward(self, encoded: Encoded, pairs: Tensor | None = None) -> Tensor:
        roles = self.roles(encoded.states)
        dependent, head = specific = self._specific(*roles)
        if pairs is None:
            scores = torch.einsum("bdow,bhow->bodh", dependent, head)
        else:
            scores = torch.mul(*_select(dependent, head, pairs)).sum(dim=2)
        if self.has_gates:
            dependent_gate, head_gate = self._gates(roles, specific, encoded.mask)
            length = encoded.mask.sum(dim=1)[:, None, None]
            factor = length**2 if self.balanced else length
            scores = _gate(scores, dependent_gate * factor, head_gate, pairs)
        if self.bias is None:
            return scores
        return scores + (self.bias[:, None, None] if pairs is None else self.bias)
