"""The BiAF scorer as ONNX graphs."""

from functools import cached_property
from typing import Any

import numpy as np
from onnx import TensorProto

from .backend import LEAK, REACH, TAG_ROWS, offset_columns
from .onnx_graph import MICROSOFT, Graph, Rounded, run_graph
from .weights import Affine, Weights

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
        input_step: float | None,
        width: int,
        dropout: float,
        scale_by_tags: bool,
        offsets: bool,
    ) -> None:
        """With an `input_step`, the states are rounded to its multiples for the role MLPs."""
        self.outputs, self.width, self.input_step = outputs, width, input_step
        self.offsets = weights.linear("offsets", width, 2 * REACH + 2) if offsets else None
        self.roles = weights.linear("roles.linear", input_width, 2 * width)
        self.affine = weights.linear("affine", width, outputs * (width + 1))
        self.size = self.roles.weight.size + self.affine.weight.size
        self.reads_tags = scale_by_tags
        self.int8 = int8 and not scale_by_tags
        if scale_by_tags:
            self.tag_scales = weights.take("tag_scales", outputs, 2, TAG_ROWS + 1)

    # Arcs need only the first graph, and labels only the others.
    @cached_property
    def _all_pairs(self) -> Any:
        return _all_pairs(self)

    @cached_property
    def _roles(self) -> Any:
        graph = Graph()
        roles = _role(graph, _states(graph, self), self.roles)
        return graph.compile({"states": TensorProto.FLOAT}, roles)

    @cached_property
    def _chosen_pairs(self) -> Any:
        return _chosen_pairs(self)

    def all_pairs(self, states: np.ndarray, mask: np.ndarray, tags: Any) -> np.ndarray:
        """[batch, dependent, head], for a scorer with one output."""
        inputs = {"states": states}
        if self.offsets:
            inputs["columns"] = offset_columns(mask.shape[1])[None].repeat(len(mask), axis=0)
        scores = run_graph(self._all_pairs, mask.size * self.size, parts=1, **inputs)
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
        roles = run_graph(self._roles, states.size * 2 * self.width, states=states)
        scores = run_graph(
            self._chosen_pairs,
            len(sentence) * self.size,
            parts=1 + len(sentence) * self.width**2 // _PRODUCTS_PER_CALL,
            dependent=roles[sentence, dependent, : self.width],
            head=roles[sentence, head, self.width :],
        )
        if self.reads_tags:
            scores *= self.tag_scales[:, 0, tags[sentence, dependent]].T
            scores *= self.tag_scales[:, 1, tags[sentence, head]].T
        return scores


def _states(graph: Graph, scorer: ArrayBiAF) -> str | Rounded:
    return graph.round("states", scorer.input_step) if scorer.input_step else "states"


def _role(graph: Graph, states: str | Rounded, layer: Affine) -> str:
    return graph.add("LeakyRelu", graph.affine(states, *layer), alpha=LEAK)


def _all_pairs(scorer: ArrayBiAF) -> Any:
    """[batch, position, width] -> [batch, dependent, head]"""
    graph, kinds = Graph(), {"states": TensorProto.FLOAT}
    states, halves = _states(graph, scorer), (np.split(array, 2) for array in scorer.roles)
    dependent, head = (_role(graph, states, layer) for layer in map(Affine, *halves))
    weight, bias = scorer.affine
    transformed = graph.affine(dependent, weight[:-1], bias[:-1])
    scores = graph.add("FusedMatMul", transformed, head, transB=1, domain=MICROSOFT)
    if scorer.offsets:
        # The dependent's own term is the same at every offset.
        offset_weight, offset_bias = scorer.offsets
        terms = graph.affine(dependent, offset_weight + weight[-1], offset_bias + bias[-1])
        terms = graph.add("GatherElements", terms, "columns", axis=2)
        kinds["columns"] = TensorProto.INT64
    else:
        terms = graph.affine(dependent, weight[-1:], bias[-1:])
    return graph.compile(kinds, graph.add("Add", scores, terms))


def _chosen_pairs(scorer: ArrayBiAF) -> Any:
    """Each pair's two roles -> [pair, output].

    `hᵀ W d` is the outer product of h and d times the flattened W, so one product serves
    all outputs. Each pair has its own scale, and the linear terms stay in float32.
    """
    graph = Graph()
    width = scorer.width
    weight = scorer.affine.weight.reshape(scorer.outputs, width + 1, width)
    bias = scorer.affine.bias.reshape(scorer.outputs, width + 1)
    roles = ["head", "dependent"]
    linear_weight = np.concatenate([bias[:, :-1], weight[:, -1]], axis=1)
    linear = graph.affine(graph.add("Concat", *roles, axis=1), linear_weight, bias[:, -1])

    peaks, scaled = [], []
    for role, shape in zip(roles, ([0, -1, 1], [0, 1, -1]), strict=True):
        peak = graph.add("ReduceMax", graph.add("Abs", role), axes=[1])
        peaks.append(graph.add("Add", peak, np.array(1e-12, "f")))
        scaled.append(graph.add("Reshape", graph.add("Div", role, peaks[-1]), np.array(shape)))
    outer = graph.add("Flatten", graph.add("MatMul", *scaled))  # [pair, width²], in [-1, 1]
    rows = graph.round(outer, 1 / 127) if scorer.int8 else outer
    scores = graph.affine(rows, weight[:, :-1].reshape(scorer.outputs, -1))
    scores = graph.add("Add", graph.add("Mul", scores, graph.add("Mul", *peaks)), linear)
    return graph.compile(dict.fromkeys(roles, TensorProto.FLOAT), scores)
