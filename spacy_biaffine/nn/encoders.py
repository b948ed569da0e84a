"""Encoders that put words in context.

Each maps inputs `[batch, position, input_width]` and lengths `[batch]` to
`[batch, position, output_width]`. Padding never affects a word's output.
"""

import math

import torch
from torch import Tensor, nn
from torch.func import functional_call

from .dropout import VariationalDropout


def presence_mask(lengths: Tensor, size: int) -> Tensor:
    return torch.arange(size, device=lengths.device) < lengths[:, None]


def reverse_sentences(inputs: Tensor, lengths: Tensor) -> Tensor:
    """Reverse each sentence of `[batch, position, width]`, and leave its padding at the end."""
    batch, size, width = inputs.shape
    positions = torch.arange(size, device=inputs.device)
    order = torch.where(presence_mask(lengths, size), lengths[:, None] - 1 - positions, positions)
    order = order + size * torch.arange(batch, device=inputs.device)[:, None]
    return inputs.reshape(-1, width).index_select(0, order.flatten()).view(batch, size, width)


class Projection(nn.Module):
    """A linear map from a `share` of the input's channels, which are drawn once."""

    channels: Tensor

    def __init__(self, input_width: int, width: int, share: float, dropout: float) -> None:
        super().__init__()
        count = math.ceil(share * input_width)
        self.register_buffer("channels", torch.randperm(input_width)[:count].sort().values.int())
        self.linear = nn.Linear(count, width)
        self.dropout = dropout

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.gather(2, self.channels.long().expand(*inputs.shape[:2], -1))
        if self.training and self.dropout:
            # On a CPU, torch's own dropout takes three times as long.
            inputs = inputs * torch.rand_like(inputs).ge_(self.dropout).div_(1 - self.dropout)
        return self.linear(inputs)


class BiLSTM(nn.Module):
    """A stacked BiLSTM with variational dropout between its layers and on its recurrence."""

    input_range: Tensor

    def __init__(
        self, input_width: int, *, width: int, depth: int, dropout: float, recurrent_dropout: float
    ) -> None:
        super().__init__()
        self.output_width = 2 * width
        self.dropout = VariationalDropout(dropout)
        self.recurrent_dropout = recurrent_dropout
        # Padded one-way LSTMs use a fused CPU kernel, which packed sequences do not.
        widths = [input_width] + [2 * width] * (depth - 1)
        self.forwards = nn.ModuleList(_lstm(size, width) for size in widths)
        self.backwards = nn.ModuleList(_lstm(size, width) for size in widths)
        # The recent peak of each input in training, from which int8 inference takes its scales.
        self.register_buffer("input_range", torch.ones(input_width))

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        if self.training:
            peak = inputs.detach().abs().amax(dim=(0, 1)).nan_to_num(0, 0, 0)
            self.input_range = torch.maximum(0.99 * self.input_range, peak).clamp(min=0.01)
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            ahead = self._run(forwards, inputs)
            behind = self._run(backwards, reverse_sentences(inputs, lengths))
            inputs = self.dropout(torch.cat([ahead, reverse_sentences(behind, lengths)], dim=2))
        return inputs

    def _run(self, lstm: nn.Module, inputs: Tensor) -> Tensor:
        device = inputs.device.type
        if device != "cpu" and torch.is_autocast_enabled(device):
            # cuDNN's LSTM would be cast to float16, whose gradients vanish without loss scaling.
            with torch.autocast(device, enabled=False):
                return self._run(lstm, inputs.float())
        if not self.training or not self.recurrent_dropout:
            return lstm(inputs)[0]
        # Dropping a column of the recurrent weights drops that hidden unit at every step.
        weight = lstm.get_parameter("weight_hh_l0")
        mask = nn.functional.dropout(weight.new_ones(weight.shape[1]), self.recurrent_dropout)
        return functional_call(lstm, {"weight_hh_l0": weight * mask}, (inputs,))[0]


def _lstm(input_width: int, width: int) -> nn.LSTM:
    lstm = nn.LSTM(input_width, width, batch_first=True)
    for name, parameter in lstm.named_parameters():
        if name.startswith("weight"):
            for gate in parameter.data.chunk(4):
                nn.init.xavier_uniform_(gate)
        else:
            nn.init.zeros_(parameter)
    return lstm


class SelfAttention(nn.Module):
    """Pre-norm Transformer layers, with sinusoidal positions and a bias toward near words.

    The bias lets a small treebank teach word order, and holds for longer sentences than it has.
    """

    def __init__(
        self, input_width: int, *, width: int, depth: int, heads: int, dropout: float
    ) -> None:
        super().__init__()
        if width % (2 * heads):
            raise ValueError(
                f"The width ({width}) must be a multiple of twice the heads ({heads})."
            )
        self.output_width = width
        self.projection = nn.Linear(input_width, width)
        self.layers = nn.ModuleList(_AttentionLayer(width, heads, dropout) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.dropout = VariationalDropout(dropout)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        size, width = inputs.shape[1], self.output_width
        positions = torch.arange(size, device=inputs.device)
        steps = torch.arange(0, width, 2, device=inputs.device)
        angles = positions[:, None] * torch.exp(steps * -math.log(10_000) / width)
        states = self.projection(inputs) + torch.cat([angles.sin(), angles.cos()], dim=1)
        offsets = positions - positions[:, None]  # [query, key]
        padding = ~presence_mask(lengths, size)[:, None, None, :]
        for layer in self.layers:
            states = layer(states, offsets, padding)
        return self.dropout(self.norm(states))


class _AttentionLayer(nn.Module):
    _REACH = 16

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attention_input = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.attention_output = nn.Sequential(nn.Linear(width, width), VariationalDropout(dropout))
        self.feedforward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, width),
            VariationalDropout(dropout),
        )
        # Heads start out looking left and right in turn, each pair further than the last.
        head = torch.arange(heads)[:, None]
        offsets = torch.arange(-self._REACH, self._REACH + 1)
        self.offset_bias = nn.Parameter(
            -(offsets - (2 * (head % 2) - 1)).abs() * 2.0 / 3 ** (head // 2)
        )

    def forward(self, states: Tensor, offsets: Tensor, padding: Tensor) -> Tensor:
        # Each [batch, head, position, head_width].
        query, key, value = (
            self.attention_input(states).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        bias = self.offset_bias[:, offsets.clamp(-self._REACH, self._REACH) + self._REACH]
        bias = bias[None].masked_fill(padding, -math.inf).to(query.dtype)
        attended = nn.functional.scaled_dot_product_attention(query, key, value, attn_mask=bias)
        states = states + self.attention_output(attended.transpose(1, 2).flatten(2))
        return states + self.feedforward(states)
