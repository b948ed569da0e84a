"""The BiAF scorer as ONNX graphs. Arcs are in float32: int8 saves little on layers that thin."""

from functools import cached_property
from typing import Any

import numpy as np
from onnx import TensorProto

from .backend import LEAK, TAG_ROWS
from .onnx_graph import MICROSOFT, Graph, run_graph
from .weights import Weights

# The outer products of one call stay in the CPU's cache, at four bytes each.
_PRODUCTS_PER_CALL = 200_000


class ArrayBiAF:
    def __init__(
        self,
        weights: Weights,
        input_width: int,
        outputs: int,
        *,
        int8: bool,
        width: int,
        dropout: float,
        scale_by_tags: bool,
    ) -> None:
        self.outputs, self.width = outputs, width
        self.roles = weights.linear("roles.linear", input_width, 2 * width)
        self.affine = weights.linear("affine", width, outputs * (width + 1))
        self.size = self.roles.weight.size + self.affine.weight.size
        self.reads_tags = scale_by_tags
        self.int8 = int8 and not scale_by_tags
        if scale_by_tags:
            self.tag_scales = weights.take("tag_scales", outputs, 2, TAG_ROWS + 1)

    # Arcs need only the first graph, and labels only the second.
    @cached_property
    def _all_pairs(self) -> Any:
        return _all_pairs(self)

    @cached_property
    def _chosen_pairs(self) -> Any:
        return _chosen_pairs(self)

    def all_pairs(self, states: np.ndarray, mask: np.ndarray, tags: Any) -> np.ndarray:
        """[batch, dependent, head], for a scorer with one output."""
        scores = run_graph(self._all_pairs, mask.size * self.size, states=states)
        if self.reads_tags:
            dependent, head = self.tag_scales[0][:, tags]
            scores *= dependent[:, :, None] * head[:, None]
        return scores

    def chosen_pairs(
        self, states: np.ndarray, mask: np.ndarray, tags: Any, pairs: np.ndarray
    ) -> np.ndarray:
        """[pair, output]"""
        if not len(pairs):
            return np.zeros((0, self.outputs), np.float32)
        sentence, dependent, head = pairs.T
        scores = run_graph(
            self._chosen_pairs,
            len(sentence) * self.size,
            parts=1 + len(sentence) * self.width**2 // _PRODUCTS_PER_CALL,
            dependent=states[sentence, dependent],
            head=states[sentence, head],
        )
        if self.reads_tags:
            scores *= self.tag_scales[:, 0, tags[sentence, dependent]].T
            scores *= self.tag_scales[:, 1, tags[sentence, head]].T
        return scores


def _affine(graph: Graph, rows: str, weight: np.ndarray, bias: np.ndarray) -> str:
    return graph.add("Add", graph.add("MatMul", rows, weight.T), bias)


def _role(graph: Graph, scorer: ArrayBiAF, states: str, is_head: bool) -> str:
    weight, bias = (np.split(array, 2)[is_head] for array in scorer.roles)
    return graph.add("LeakyRelu", _affine(graph, states, weight, bias), alpha=LEAK)


def _all_pairs(scorer: ArrayBiAF) -> Any:
    """[batch, position, width] -> [batch, dependent, head]"""
    graph = Graph()
    dependent, head = (_role(graph, scorer, "states", is_head) for is_head in (False, True))
    weight, bias = scorer.affine
    transformed = _affine(graph, dependent, weight[:-1], bias[:-1])
    scores = graph.add("FusedMatMul", transformed, head, transB=1, domain=MICROSOFT)
    scores = graph.add("Add", scores, _affine(graph, dependent, weight[-1:], bias[-1:]))
    return graph.compile({"states": TensorProto.FLOAT}, scores)


def _chosen_pairs(scorer: ArrayBiAF) -> Any:
    """Each pair's two states -> [pair, output].

    `hᵀ W d` is the outer product of h and d times the flattened W, so one product serves
    all outputs. Each pair has its own scale, and the linear terms stay in float32.
    """
    graph = Graph()
    width = scorer.width
    weight = scorer.affine.weight.reshape(scorer.outputs, width + 1, width)
    bias = scorer.affine.bias.reshape(scorer.outputs, width + 1)
    roles = [_role(graph, scorer, name, name == "head") for name in ("head", "dependent")]
    linear_weight = np.concatenate([bias[:, :-1], weight[:, -1]], axis=1)
    linear = _affine(graph, graph.add("Concat", *roles, axis=1), linear_weight, bias[:, -1])

    peaks, scaled = [], []
    for role, shape in zip(roles, ([0, -1, 1], [0, 1, -1]), strict=True):
        peak = graph.add("ReduceMax", graph.add("Abs", role), axes=[1])
        peaks.append(graph.add("Add", peak, np.array(1e-12, "f")))
        scaled.append(graph.add("Reshape", graph.add("Div", role, peaks[-1]), np.array(shape)))
    outer = graph.add("Flatten", graph.add("MatMul", *scaled))  # [pair, width²], in [-1, 1]
    outer_weight = weight[:, :-1].reshape(scorer.outputs, -1).T
    if scorer.int8:
        scores = graph.integer_product(outer, outer_weight, step=1 / 127)
    else:
        scores = graph.add("MatMul", outer, outer_weight)
    scores = graph.add("Add", graph.add("Mul", scores, graph.add("Mul", *peaks)), linear)
    return graph.compile(dict.fromkeys(["head", "dependent"], TensorProto.FLOAT), scores)
