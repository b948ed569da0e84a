"""Make a feature, `list[Doc] -> list[Floats2d]`, of a module with weights."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ..tasks.layout import join_docs, split_by_doc
from .shim import WeightsShim

Feature = Model[list[Doc], list[Floats2d]]
# One call of the module: the tokens that its rows belong to, and its arguments.
Call = tuple[np.ndarray, tuple[Any, ...]]
Prepare = Callable[[Model, list[Doc]], Iterable[Call]]


def module_feature(
    name: str,
    shim: WeightsShim,
    prepare: Prepare,
    init: Callable[..., Any] | None = None,
    width: int | None = None,
) -> Feature:
    """Tokens that no call covers, such as whitespace, get zeros."""
    # Settings live in `prepare` and not in `attrs`, where saved values would override the config.
    return Model(name, partial(call_module, prepare), init=init, shims=[shim], dims={"nO": width})


def shim_of(model: Model) -> WeightsShim:
    shim = model.shims[0]
    assert isinstance(shim, WeightsShim)
    return shim


def call_module(
    prepare: Prepare, model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Any], Callable]:
    shim, size = shim_of(model), sum(map(len, docs))
    if size and not is_train and (runtime := shim.runtime):
        # Features with an array form cover all tokens, in order.
        parts = [runtime(*arguments) for _, arguments in prepare(model, docs)]
        return split_by_doc(join_docs(np, parts), docs), lambda d_outputs: []
    output = model.ops.alloc2f(size, model.get_dim("nO"))
    if not size and not is_train:
        return split_by_doc(output, docs), lambda d_outputs: []
    device = shim.device
    import torch

    differentiable = []
    with shim.running(is_train) as module:
        for tokens, arguments in prepare(model, docs) if len(output) else ():
            rows = module(*(torch.as_tensor(value, device=device) for value in arguments)).float()
            output[model.ops.asarray(tokens)] = torch2xp(rows.detach())
            if rows.requires_grad:
                differentiable.append((tokens, rows))

    def backprop(d_outputs: list[Floats2d]) -> list[Doc]:
        d_output = xp2torch(model.ops.xp.concatenate(d_outputs), device=device)
        if differentiable:
            gradients = [d_output[tokens] for tokens, _ in differentiable]
            torch.autograd.backward([rows for _, rows in differentiable], gradients)
        return []

    return split_by_doc(output, docs), backprop
