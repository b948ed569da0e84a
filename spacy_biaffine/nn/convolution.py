"""The tokenizer's networks, for training. `text/` runs them over arrays."""

import torch
from torch import Tensor, nn

from .running import product_type


class Convolutions(nn.Module):
    """As `text.convolution.convolve`."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(depth, 3 * width, width) * (6 * width) ** -0.5)
        self.bias = nn.Parameter(torch.zeros(depth, width))

    def forward(self, states: Tensor, is_text: Tensor) -> Tensor:
        """states: [position, width]. Texts lie end to end, and do not see across a gap."""
        keep = is_text[:, None].to(states.dtype)
        kind = product_type(states.device) if self.training else states.dtype
        for weight, bias in zip(self.weight.to(kind), self.bias.to(kind), strict=True):
            states = states * keep
            padded = nn.functional.pad(states.to(kind), (0, 0, 1, 1))
            windows = torch.cat([padded[:-2], padded[1:-1], padded[2:]], dim=1)
            states = states + torch.addmm(bias, windows, weight).relu()
        return states


class RestoringNetwork(nn.Module):
    """As `text.spelling.network.score_readings`."""

    def __init__(self, *, forms: int, pairs: int, candidates: int) -> None:
        super().__init__()
        self.forms = nn.Parameter(0.1 * torch.randn(forms, 72))
        self.pairs = nn.Parameter(0.02 * torch.randn(pairs, 48))
        self.cases = nn.Parameter(0.1 * torch.randn(3, 8))
        self.layers = Convolutions(128, depth=4)
        self.output = nn.Parameter(torch.randn(128, 64) / 16)
        self.readings = nn.Parameter(0.05 * torch.randn(forms, 64))
        self.bias = nn.Parameter(torch.zeros(candidates))

    def encode(self, forms: Tensor, bare: Tensor, pairs: Tensor, cases: Tensor) -> Tensor:
        own = self.forms.index_select(0, forms) + self.forms.index_select(0, bare)
        # Whole rows are dropped, or the rare pairs would give away their sentences.
        kept = nn.functional.dropout(torch.ones(len(pairs), 1), 0.15, self.training)
        inputs = own, self.pairs.index_select(0, pairs) * kept, self.cases.index_select(0, cases)
        return self.layers(torch.cat(inputs, dim=1), forms != 0) @ self.output

    def score(self, outputs: Tensor, readings: Tensor, places: Tensor) -> Tensor:
        """One score for each row of `outputs`, its reading, and that candidate's place."""
        products = outputs * self.readings.index_select(0, readings)
        return products.sum(dim=1) + self.bias.index_select(0, places)


class BoundaryNetwork(nn.Module):
    """As `text.words.boundary_model.BoundaryModel.score`."""

    def __init__(self, inputs: int, width: int = 32) -> None:
        super().__init__()
        self.input = nn.Parameter(torch.randn(inputs, width) * inputs**-0.5)
        self.layers = Convolutions(width, depth=2)
        self.output = nn.Parameter(torch.randn(width) / width)

    def forward(self, features: Tensor, is_text: Tensor) -> Tensor:
        return self.layers((features @ self.input).relu(), is_text) @ self.output
