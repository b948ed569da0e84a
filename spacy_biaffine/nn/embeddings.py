"""Modules that embed one word at a time."""

import torch
from torch import Tensor, nn


class HashEmbedding(nn.Module):
    """The sum of a value's rows. Two values seldom share all of theirs."""

    def __init__(self, *, rows: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = dropout
        self.table = nn.Embedding(rows, width)
        # Rows that training never reaches stay close to zero.
        nn.init.normal_(self.table.weight, std=0.05)

    def forward(self, rows: Tensor) -> Tensor:
        """[word, hash] -> [word, width], or [word, hash, value] -> [word, value * width]"""
        sums = self.table(rows).sum(dim=1)
        if self.training and self.dropout:
            sums = sums * nn.functional.dropout(torch.ones_like(sums[..., :1]), self.dropout)
        return sums.flatten(1)


class CharacterCNN(nn.Module):
    """A convolution over a word's characters, max-pooled. Character 0 is padding."""

    def __init__(self, *, characters: int, character_width: int, width: int, window: int) -> None:
        super().__init__()
        self.window = window
        self.table = nn.Embedding(characters, character_width, padding_idx=0)
        self.filters = nn.Linear(window * character_width, width)

    def forward(self, characters: Tensor) -> Tensor:
        """[word, character] -> [word, width]"""
        padded = nn.functional.pad(characters, (self.window // 2, (self.window - 1) // 2))
        present = characters > 0
        # Only the windows around real characters are computed: [window, width].
        windows = self.table(padded.unfold(1, self.window, 1)[present]).flatten(1)
        maps = torch.relu(self.filters(windows))
        spread = maps.new_zeros(*characters.shape, maps.shape[1])
        spread[present] = maps
        return spread.amax(dim=1)


class ScalarMix(nn.Module):
    """`γ Σ softmax(s)_j h_j`: learned layer weights and a learned scale."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.layer_weights = nn.Parameter(torch.zeros(layers))
        self.scale = nn.Parameter(torch.ones(1))

    def forward(self, layers: Tensor) -> Tensor:
        """[layer, word, width] -> [word, width]"""
        weights = self.scale * self.layer_weights.softmax(dim=0)
        return (weights[:, None, None] * layers).sum(dim=0)
