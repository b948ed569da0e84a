"""Dropout that keeps one mask for a whole sentence."""

from torch import Tensor, nn


class VariationalDropout(nn.Module):
    """Drop the same units at every position of `[batch, position, width]`."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return inputs
        ones = inputs.new_ones(inputs.shape[0], 1, inputs.shape[2])
        return inputs * nn.functional.dropout(ones, self.rate)
