"""An encoder that int8 products run quickly: convolutions, with recurrence or attention between.

Each layer adds to the states. It reads a normalised and clipped copy of them, and its hidden
units are clipped too, so that int8 inference needs no scale that depends on the batch.
"""

import math

import torch
from torch import Tensor, nn

from ..runtime.backend import BOUND, EPSILON, HEAD_WIDTH, REACH, parse_layers
from .dropout import VariationalDropout
from .encoders import BiLSTM, presence_mask


def bounded_norm(states: Tensor) -> Tensor:
    normalised = nn.functional.rms_norm(states, states.shape[-1:], eps=EPSILON)
    return nn.functional.hardtanh(normalised, -BOUND, BOUND)


class _Convolution(nn.Module):
    """Sees the words `distance` away on both sides."""

    def __init__(self, width: int, distance: int) -> None:
        super().__init__()
        self.distance, self.output_width = distance, width
        self.filters = nn.Linear(3 * width, width)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        size, distance = inputs.shape[1], self.distance
        inputs = inputs * presence_mask(lengths, size)[:, :, None]
        padded = nn.functional.pad(inputs, (0, 0, distance, distance))
        windows = torch.cat([padded[:, :size], inputs, padded[:, -size:]], dim=2)
        return nn.functional.hardtanh(self.filters(windows), 0, BOUND)


class _Attention(nn.Module):
    """Each head has a learned bias for each offset."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.output_width = heads, heads * HEAD_WIDTH
        self.roles = nn.Linear(width, 3 * self.output_width)
        offsets, sides = torch.arange(-REACH, REACH + 1), torch.arange(heads)[:, None] % 2 * 2 - 1
        # Heads start out looking left and right in turn.
        self.offset_bias = nn.Parameter(-offsets.abs() / 8 - 3.0 * (offsets * sides <= 0))

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        size = inputs.shape[1]
        # Each [batch, head, position, head width].
        query, key, value = (
            self.roles(inputs).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        positions = torch.arange(size, device=inputs.device)
        bias = self.offset_bias[:, (positions - positions[:, None]).clamp(-REACH, REACH) + REACH]
        scores = query @ key.mT / math.sqrt(HEAD_WIDTH) + bias
        scores = scores.masked_fill(~presence_mask(lengths, size)[:, None, None], -math.inf)
        attended = (scores.softmax(dim=3).to(value.dtype) @ value).transpose(1, 2).flatten(2)
        return nn.functional.hardtanh(attended, -BOUND, BOUND)


def _mixer(kind: str, size: int, width: int) -> "_Convolution | _Attention | BiLSTM":
    if kind == "lstm":
        return BiLSTM(width, width=size, depth=1, dropout=0, recurrent_dropout=0)
    return _Convolution(width, size) if kind == "convolution" else _Attention(width, size)


class ResidualStack(nn.Module):
    def __init__(self, input_width: int, *, layers: list[str], dropout: float) -> None:
        super().__init__()
        self.output_width = input_width
        mixers = [_mixer(kind, size, input_width) for kind, size in parse_layers(layers)]
        self.mixers = nn.ModuleList(mixers)
        self.outputs = nn.ModuleList(nn.Linear(m.output_width, input_width) for m in mixers)
        self.dropout = VariationalDropout(dropout)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        device = states.device.type
        if torch.is_autocast_enabled(device):
            states = states.to(torch.get_autocast_dtype(device))
        for mixer, output in zip(self.mixers, self.outputs, strict=True):
            states = states + output(self.dropout(mixer(bounded_norm(states), lengths)))
        return self.dropout(bounded_norm(states))
