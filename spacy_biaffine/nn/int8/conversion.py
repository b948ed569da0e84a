"""Swap a module's slow parts for their ONNX Runtime counterparts."""

import copy
from contextlib import ExitStack

import numpy as np
import torch
from torch import Tensor, nn

from ..encoders import BiLSTM
from ..scorers import BiAF
from .biaffine import Int8BiAF
from .linear import Int8Linear
from .lstm import Int8BiLSTM

# With fewer weights, scaling the rows costs more than the integer product saves.
_SMALLEST_QUANTIZED_LINEAR = 512 * 512


def quantize(module: nn.Module) -> nn.Module:
    """An inference copy with int8 BiLSTMs, BiAFs and large linear layers. It shares the rest.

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
    if isinstance(module, BiLSTM):
        return Int8BiLSTM(module)
    if isinstance(module, BiAF) and module.tag_scales is None:
        return Int8BiAF(module)
    if isinstance(module, nn.Linear) and module.weight.numel() >= _SMALLEST_QUANTIZED_LINEAR:
        return Int8Linear(module, samples.get(module))
    clone = copy.copy(module)
    clone._modules = {
        name: None if child is None else _convert(child, samples)
        for name, child in module._modules.items()
    }
    return clone
