"""Start a narrow network from the weights of a wide one with the same layers.

The stack's norm has no gains, so it commutes with a rotation of the states. They can therefore be
projected on their principal directions (Ashkboos et al., 2024, SliceGPT). Of each layer's hidden
units, those that move the states most are kept.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from spacy_biaffine.nn.encoders import BiLSTM, presence_mask
from spacy_biaffine.nn.network import Network


def _observe(network: Network, run: Callable[[], object]) -> tuple[Tensor, list[Tensor]]:
    """What the layers read of the states [row, width], and each layer's units [word, unit]."""
    stack: Any = network.context
    reads: list[Tensor] = []
    units: list[list[Tensor]] = [[] for _ in stack.mixers]

    def note(layer: int | None, module: nn.Module, inputs: Any, outputs: Tensor) -> None:
        mask = presence_mask(inputs[1], outputs.shape[1])
        if layer is None:
            reads.append(outputs[mask])
        else:
            reads.append(inputs[0][mask])
            units[layer].append(outputs[mask])

    watched = [(None, stack), *enumerate(stack.mixers)]
    hooks = [module.register_forward_hook(partial(note, layer)) for layer, module in watched]
    try:
        run()
    finally:
        for hook in hooks:
            hook.remove()
    return torch.cat(reads), list(map(torch.cat, units))


def _copy(layer: Any, weight: Tensor, bias: Tensor) -> None:
    layer.weight.copy_(weight)
    layer.bias.copy_(bias)


def _narrow_lstm(wide: BiLSTM, narrow: BiLSTM, reading: Tensor, effects: Tensor) -> Tensor:
    """Returns the units kept."""
    kept, size = [], wide.output_width // 2
    for side, name in enumerate(("forwards", "backwards")):
        source, target = (getattr(lstm, name)[0] for lstm in (wide, narrow))
        units = effects.view(2, -1)[side].topk(narrow.output_width // 2).indices
        gates = (units + size * torch.arange(4)[:, None]).flatten()
        target.weight_ih_l0.copy_(source.weight_ih_l0[gates] @ reading)
        target.weight_hh_l0.copy_(source.weight_hh_l0[gates][:, units])
        target.bias_ih_l0.copy_(source.bias_ih_l0[gates])
        target.bias_hh_l0.copy_(source.bias_hh_l0[gates])
        kept.append(units + side * size)
    narrow.input_range.fill_(wide.input_range.max())
    return torch.cat(kept)


def _start_labels(biaf: Any, diagonal: Any, reading: Tensor) -> None:
    """The diagonal scorer takes over the role units and the linear terms. The rest is learned."""
    roles, new_roles = biaf.roles.linear, diagonal.roles.linear
    width, outputs = len(roles.bias) // 2, biaf.outputs
    new_roles.weight.unflatten(0, (2, -1))[:, :width] = (roles.weight @ reading).unflatten(
        0, (2, -1)
    )
    new_roles.bias.view(2, -1)[:, :width] = roles.bias.view(2, -1)
    terms, bias = diagonal.affine.weight.view(outputs, 3, -1), biaf.affine.bias.view(outputs, -1)
    terms[:, 1, :width] = biaf.affine.weight.view(outputs, -1, width)[:, -1]
    terms[:, 2, :width] = bias[:, :-1]
    diagonal.affine.bias.copy_(bias[:, -1])


@torch.no_grad()
def narrow_network(wide: Network, narrow: Network, run: Callable[[], object]) -> Tensor:
    """Both have a stack of convolutions and BiLSTMs. `run` passes a sample through `wide`.

    Returns the projection [wide, narrow] that the features must now go through.
    """
    reads, units = _observe(wide, run)
    width = len(narrow.root)
    energies, directions = torch.linalg.eigh(reads.T @ reads)
    # Turned at random, so that no state is large enough to be clipped.
    writing = directions[:, -width:] @ torch.linalg.qr(torch.randn(width, width)).Q
    reading = writing * math.sqrt(energies[-width:].mean() / energies.mean())

    narrow.root.copy_(wide.root @ writing)
    source: Any = wide.context
    target: Any = narrow.context
    for layer, values in enumerate(units):
        mixer, new_mixer, output = source.mixers[layer], target.mixers[layer], source.outputs[layer]
        weight = writing.T @ output.weight
        effects = values.std(dim=0) * weight.norm(dim=0)
        if isinstance(mixer, BiLSTM):
            kept = _narrow_lstm(mixer, new_mixer, reading, effects)
        else:
            kept = effects.topk(new_mixer.output_width).indices
            filters = mixer.filters.weight[kept].unflatten(1, (3, -1)) @ reading
            _copy(new_mixer.filters, filters.flatten(1), mixer.filters.bias[kept])
        # The units that stay take over what they can predict of the others.
        inputs = nn.functional.pad(values[:, kept], (0, 1), value=1.0)
        ridge = 1e-3 * len(inputs) * torch.eye(inputs.shape[1])
        fit = torch.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ values @ weight.T)
        _copy(target.outputs[layer], fit[:-1].T, fit[-1] + output.bias @ writing)

    for name, weights in narrow.named_parameters():
        if name.startswith(("arc_scorer", "taggers")):
            learned = wide.get_parameter(name)
            reads_states = name.endswith("weight") and ("roles" in name or "taggers" in name)
            weights.copy_(learned @ reading if reads_states else learned)
    _start_labels(wide.label_scorer, narrow.label_scorer, reading)
    return writing
