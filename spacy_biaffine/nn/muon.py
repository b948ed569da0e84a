"""Muon (Jordan et al., 2024): each step is the momentum with its singular values evened out.

torch has it only from 2.9, and always in bfloat16, which most CPUs emulate.
"""

import torch
from torch import Tensor

from .running import product_type

_MOMENTUM = 0.9
# The paper's Newton-Schulz polynomial.
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315


def orthogonalise(matrices: Tensor) -> Tensor:
    """[..., row, column], with every singular value brought near 1."""
    if matrices.shape[-2] < matrices.shape[-1]:
        return orthogonalise(matrices.mT).mT
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-9)
    for _ in range(5):
        gram = matrices.mT @ matrices
        matrices = _LINEAR * matrices + matrices @ (_CUBIC * gram + _QUINTIC * gram @ gram)
    return matrices


class Muon:
    def __init__(self, matrices: Tensor, weight_decay: float) -> None:
        self.matrices, self.weight_decay = matrices, weight_decay
        self.momentum = torch.zeros_like(matrices)

    def step(self, rate: float) -> None:
        gradient = self.matrices.grad
        assert gradient is not None
        self.momentum.mul_(_MOMENTUM).add_(gradient)
        ahead = gradient + _MOMENTUM * self.momentum
        update = orthogonalise(ahead.to(product_type(ahead.device)))
        self.matrices.data.mul_(1 - rate * self.weight_decay).sub_(update, alpha=rate)
