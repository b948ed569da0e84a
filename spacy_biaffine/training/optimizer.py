"""AdamW with a separate rate for the transformer, run by torch's fused kernel."""

import re
from typing import Any

import numpy as np
from thinc.api import Optimizer, torch2xp, xp2torch

from ..errors import InputError, require_torch

# Our transformer layer's weights, and those of spacy-transformers' own.
_TRANSFORMER_WEIGHT = re.compile(r"(transformer|embeddings|encoder\.layer|pooler)\.")
# A resumed run has new moments, whose first steps are too large.
_STEPS_TO_REWARM = 20


def _shared(array: Any) -> Any:
    """A tensor on the array's own memory. Thinc would copy a numpy array to Apple's GPU."""
    import torch

    return torch.from_numpy(array) if isinstance(array, np.ndarray) else xp2torch(array)


class TwoRateAdam(Optimizer):
    def __init__(
        self,
        learn_rate: float,
        transformer_learn_rate: float,
        *,
        steps: int,
        first_step: int,
        warmup_steps: int,
        decay: tuple[float, int],
        betas: tuple[float, float],
        weight_decay: float,
        grad_clip: float,
        average_decay: float,
    ) -> None:
        super().__init__(learn_rate, L2=weight_decay, grad_clip=grad_clip, use_averages=False)
        self.averages = {} if average_decay else None
        self.transformer_learn_rate = transformer_learn_rate
        self.betas = betas
        self.average_decay = average_decay
        self.warmup_steps = warmup_steps
        self.decay_rate, self.decay_steps = decay
        self.first_step = self.step = first_step
        self.last_step = first_step + steps if steps else None
        self._optimizers: dict[tuple[int, str], Any] = {}

    @property
    def rate_factor(self) -> float:
        """A linear rise over the warm-up, then a linear fall to the last step, if there is one."""
        factor = min(1.0, (self.step + 1) / (self.warmup_steps + 1))
        if self.last_step is not None:
            left = max(0, self.last_step + 1 - self.step)
            factor = min(factor, left / max(1, self.last_step + 1 - self.warmup_steps))
        if self.first_step:
            factor *= min(1.0, (self.step - self.first_step + 1) / _STEPS_TO_REWARM)
        return factor * self.decay_rate ** (self.step / self.decay_steps)

    def step_schedules(self) -> None:
        self.step += 1

    def __call__(
        self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        if not gradient.size:
            return weights, gradient
        import torch

        parameter = _shared(weights)
        optimizer = self._optimizers.get(key)
        if optimizer is None or optimizer.param_groups[0]["params"][0].shape != parameter.shape:
            optimizer = self._optimizers[key] = torch.optim.AdamW(
                [parameter], betas=self.betas, weight_decay=self.L2, fused=True
            )
            if self.averages is not None:
                self.averages[key] = torch2xp(parameter.clone())  # type: ignore[assignment]
        group = optimizer.param_groups[0]
        rate = self.transformer_learn_rate if _TRANSFORMER_WEIGHT.match(key[1]) else self.learn_rate
        group["lr"] = rate * lr_scale * self.rate_factor
        held = group["params"][0]
        held.data, held.grad = parameter, _shared(gradient).contiguous()
        if self.grad_clip and (norm := float(torch.linalg.vector_norm(held.grad))) > self.grad_clip:
            held.grad *= self.grad_clip / norm
        optimizer.step()
        held.grad = None
        gradient.fill(0)
        if self.averages is not None:
            updates = self.step - self.first_step
            decay = min(self.average_decay, (1 + updates) / (10 + updates))
            _shared(self.averages[key]).lerp_(parameter, 1 - decay)
        return weights, gradient


def adam(
    learn_rate: float = 0.002,
    transformer_learn_rate: float = 5e-5,
    steps: int | str = 0,
    first_step: int = 0,
    warmup_steps: int = 0,
    beta1: float = 0.9,
    beta2: float = 0.99,
    weight_decay: float = 0.01,
    grad_clip: float = 5.0,
    average_decay: float = 0.0,
    decay_rate: float = 1.0,
    decay_steps: int = 5000,
    unscheduled_learn_rate: float = 0.001,
) -> Optimizer:
    """With `steps` the rates fall to zero over that many. `average_decay` averages the weights.

    The rates are also multiplied by `decay_rate`, smoothly, every `decay_steps`.
    `nlp.initialize` and `nlp.resume_training` leave a variable in `steps` unresolved, and
    `nlp.update` advances no schedule. There the rate is constant, at most `unscheduled_learn_rate`.
    """
    require_torch()
    if isinstance(steps, str):
        if not steps.startswith("${"):
            raise InputError(f"The optimizer's steps must be a number, not {steps!r}.")
        steps, warmup_steps, learn_rate = 0, 0, min(learn_rate, unscheduled_learn_rate)
    return TwoRateAdam(
        learn_rate,
        transformer_learn_rate,
        steps=steps,
        first_step=first_step,
        warmup_steps=warmup_steps,
        decay=(decay_rate, decay_steps),
        betas=(beta1, beta2),
        weight_decay=weight_decay,
        grad_clip=grad_clip,
        average_decay=average_decay,
    )
