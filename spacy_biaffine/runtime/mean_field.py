"""The second-order refinement of `nn/second_order.py`, in numpy."""

import numpy as np

from .weights import Weights, leaky_relu


class ArraySecondOrder:
    def __init__(
        self, weights: Weights, input_width: int, *, width: int, steps: int, dropout: float
    ) -> None:
        self.steps, self.width = steps, width
        self.hidden = weights.linear("hidden.0", input_width, width)
        self.factors = weights.linear("factors", width, 7 * width)

    def __call__(self, states: np.ndarray, scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        def turned(array: np.ndarray) -> np.ndarray:
            return array.swapaxes(1, 2)

        factors = self.factors(leaky_relu(self.hidden(states))) / self.width ** (1 / 6)
        a, e, g, b, c, f, i = np.split(factors, 7, axis=2)
        same_edge = (b * b) @ turned(a) + e @ turned(c * c)
        reverse_edge = g @ turned(f * i) + (f * i) @ turned(g)
        logits = scores
        for _ in range(self.steps):
            q = (1 + np.tanh(logits / 2)) / 2 * allowed
            dependents = np.concatenate([b, e * (q @ c), g * (turned(q) @ i), i], axis=2)
            heads = np.concatenate([a * (turned(q) @ b), c, f, g * (q @ f)], axis=2)
            logits = scores + dependents @ turned(heads) - q * same_edge - turned(q) * reverse_edge
        return logits
