"""The AOI scorer of `nn/scorers.py`, in float32 numpy after its role MLPs."""

from typing import Any

import numpy as np

from .backend import softmax
from .biaffine import add_role
from .onnx_graph import Graph, Rounded
from .weights import Weights


class _Attention:
    def __init__(self, weights: Weights, outputs: int, width: int, heads: int) -> None:
        part = width // heads
        hidden = min(part, 32)
        self.word_weight = weights.take("word_weight", outputs, heads, part, hidden)
        self.mean_weight = weights.take("mean_weight", outputs, heads, part, hidden)
        self.bias = weights.take("bias", outputs, heads, hidden)
        self.energy_weight = weights.take("energy_weight", outputs, heads, hidden) / hidden

    def __call__(self, vectors: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """[batch, position, output, width] -> [batch, position, output]"""
        outputs, heads, part, _ = self.word_weight.shape
        share = (mask / mask.sum(axis=1, keepdims=True)).astype(np.float32)
        mean = share[:, None] @ vectors.reshape(*mask.shape, -1)

        def project(rows: np.ndarray, weight: np.ndarray) -> np.ndarray:
            """-> [output, head, row, hidden]"""
            return rows.reshape(-1, outputs, heads, part).transpose(1, 2, 0, 3) @ weight

        hidden = project(vectors, self.word_weight).reshape(outputs, heads, *mask.shape, -1)
        hidden += (project(mean, self.mean_weight) + self.bias[:, :, None])[:, :, :, None]
        energy = np.tanh(hidden, out=hidden) @ self.energy_weight[:, :, None, :, None]
        return softmax(np.where(mask, energy[..., 0], -np.inf)).max(axis=1).transpose(1, 2, 0)


class ArrayAOI:
    reads_tags = False

    def __init__(
        self,
        weights: Weights,
        input_width: int,
        outputs: int,
        *,
        int8: bool,
        width: int,
        dropout: float,
        attention_heads: int,
        balanced: bool,
        bias: bool,
    ) -> None:
        self.shape = outputs, width
        self.power = 2 if balanced else 1
        self.roles = weights.linear("roles.linear", input_width, 2 * width)
        names = "dependent", "head"
        self.specific = [weights.linear(f"{n}_specific", width, outputs * width) for n in names]
        self.attention = [
            _Attention(weights / f"{name}_attention", outputs, width, attention_heads)
            for name in (names if attention_heads else ())
        ]
        self.bias = weights.take("bias", outputs) if bias else np.zeros(outputs, np.float32)

    def add_roles(self, graph: Graph, states: str | Rounded) -> str:
        return add_role(graph, states, self.roles)

    add_all_pairs = add_roles

    def _gated(self, roles: np.ndarray, mask: np.ndarray) -> list[np.ndarray]:
        """Dependents and heads [batch, position, output, width], whose products are the scores."""
        vectors = [
            specific(role).reshape(*mask.shape, *self.shape)
            for specific, role in zip(self.specific, np.split(roles, 2, axis=2), strict=True)
        ]
        factors = mask.sum(axis=1, dtype=np.float32)[:, None, None] ** self.power, 1
        for attention, role, factor in zip(self.attention, vectors, factors, strict=False):
            role *= (attention(role, mask) * factor)[..., None]
        return vectors

    def all_pairs(self, roles: np.ndarray, mask: np.ndarray, tags: Any) -> np.ndarray:
        dependent, head = (role[:, :, 0] for role in self._gated(roles, mask))
        return dependent @ head.swapaxes(1, 2) + self.bias

    def chosen_pairs(
        self, roles: np.ndarray, mask: np.ndarray, tags: Any, pairs: np.ndarray
    ) -> np.ndarray:
        dependents, heads = self._gated(roles, mask)
        sentence, dependent, head = pairs.T
        chosen = dependents[sentence, dependent], heads[sentence, head]
        return np.einsum("pow,pow->po", *chosen) + self.bias
