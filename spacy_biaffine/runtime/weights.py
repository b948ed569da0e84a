"""Saved weights, by the names that torch gave them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..serialization import Arrays
from .backend import LEAK

MISFIT = "The saved weights do not fit the model in the config."


@dataclass
class Weights:
    """Hands out arrays of the shapes that the config implies, and notes which were asked for."""

    arrays: Arrays
    prefix: str = ""
    taken: set[str] = field(default_factory=set)

    def __truediv__(self, name: str) -> "Weights":
        return Weights(self.arrays, f"{self.prefix}{name}.", self.taken)

    def take(self, name: str, *shape: int) -> np.ndarray:
        array = self.arrays.get(self.prefix + name)
        if array is None or array.shape != shape:
            raise InputError(MISFIT)
        self.taken.add(self.prefix + name)
        return array.astype(np.float32, copy=False)

    def linear(self, name: str, inputs: int, outputs: int) -> "Affine":
        return Affine(
            self.take(f"{name}.weight", outputs, inputs), self.take(f"{name}.bias", outputs)
        )

    def check_all_taken(self) -> None:
        if self.taken != self.arrays.keys():
            raise InputError(MISFIT)


class Affine(NamedTuple):
    # [output, input]
    weight: np.ndarray
    bias: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        product = rows.reshape(-1, rows.shape[-1]) @ self.weight.T
        product += self.bias
        return product.reshape(*rows.shape[:-1], len(self.bias))


def leaky_relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, LEAK * values)
