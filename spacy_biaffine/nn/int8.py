"""An inference copy of a torch module, whose large linear layers have int8 weights and inputs."""

import copy
from contextlib import ExitStack

import numpy as np
import torch
from torch import Tensor, nn

from ..runtime.onnx_graph import WEIGHT_LIMIT, Graph, widest_weight

# With fewer weights, scaling the rows costs more than the integer product saves.
_SMALLEST_QUANTIZED_LINEAR = 512 * 512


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
        limit = WEIGHT_LIMIT if sample is None else widest_weight()
        graph = Graph()
        rows = graph.round(graph.input("rows", np.float32), 1)
        self.session = graph.compile(product=graph.affine(rows, weight.T, limit=limit))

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
        product = torch.from_numpy(self.session.run_rows(len(rows) * self.size, rows=values))
        torch.addcmul(self.bias, product, torch.from_numpy(scale), out=product)
        return product.view(*inputs.shape[:-1], -1)


def quantize(module: nn.Module) -> nn.Module:
    """The copy shares all other weights with `module`.

    If the module has `sample_inputs`, a run on them shows each linear layer its usual inputs.
    """
    samples: dict[nn.Module, np.ndarray] = {}

    def record(linear: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        samples[linear] = inputs[0].flatten(0, -2).numpy()

    if hasattr(module, "sample_inputs"):
        with ExitStack() as hooks, torch.no_grad():
            for child in module.modules():
                if isinstance(child, nn.Linear):
                    hooks.enter_context(child.register_forward_pre_hook(record))
            module(*getattr(module, "sample_inputs"))  # noqa: B009
    return _convert(module, samples)


def _convert(module: nn.Module, samples: dict[nn.Module, np.ndarray]) -> nn.Module:
    if isinstance(module, nn.Linear) and module.weight.numel() >= _SMALLEST_QUANTIZED_LINEAR:
        return Int8Linear(module, samples.get(module))
    clone = copy.copy(module)
    clone._modules = {
        name: None if child is None else _convert(child, samples)
        for name, child in module._modules.items()
    }
    return clone
