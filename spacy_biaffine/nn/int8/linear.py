"""A linear layer with int8 weights and inputs."""

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor, nn

from .graph import WEIGHT_LIMIT, WIDE_WEIGHT_LIMIT, Graph, run


class Int8Linear(nn.Module):
    """Each row of the input has its own scale.

    A transformer has a few huge input channels, which would leave the others no precision. Given
    a `sample` of rows, channels are centred and evened out, and the weights make up for that.
    """

    def __init__(self, linear: nn.Linear, sample: np.ndarray | None = None) -> None:
        super().__init__()
        self.size = linear.weight.numel()
        weight = linear.weight.detach().numpy().T
        bias = (
            np.zeros(weight.shape[1], "f") if linear.bias is None else linear.bias.detach().numpy()
        )
        self.evening: tuple[Tensor, Tensor] | None = None
        if sample is not None:
            centre = np.median(sample, axis=0)
            spread = np.abs(sample - centre).max(axis=0)
            spread = np.sqrt(np.maximum(spread, np.median(spread)) + 1e-6)
            self.evening = torch.tensor(-centre / spread), torch.tensor(1 / spread)
            weight, bias = weight * spread[:, None], bias + centre @ weight
        self.bias = torch.tensor(bias)
        limit = WEIGHT_LIMIT if sample is None else WIDE_WEIGHT_LIMIT
        graph = Graph()
        product = graph.integer_product("rows", weight, step=1, limit=limit)
        self.session = graph.compile({"rows": TensorProto.FLOAT}, product)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if not len(rows):
            return inputs.new_zeros(*inputs.shape[:-1], len(self.bias))
        # The scaling is done in place here. As graph nodes it took as long as the product.
        if self.evening is None:
            values = rows.numpy().copy()
        else:
            values = torch.addcmul(self.evening[0], rows, self.evening[1]).numpy()
        peak = np.maximum(values.max(axis=1), -values.min(axis=1))
        scale = np.maximum(peak, 1e-12)[:, None] / 127
        values *= 1 / scale
        product = run(self.session, len(rows) * self.size, rows=values)
        torch.addcmul(self.bias, product, torch.from_numpy(scale), out=product)
        return product.view(*inputs.shape[:-1], -1)
