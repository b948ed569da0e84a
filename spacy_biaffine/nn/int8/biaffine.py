"""The BiAF scorer as ONNX graphs: arcs in float32, and labels in int8."""

from functools import cached_property

import numpy as np
from onnx import TensorProto
from onnxruntime import InferenceSession
from torch import Tensor, nn

from ..scorers import LEAK, BiAF, Encoded
from .graph import MICROSOFT, Graph, run

# The outer products of one call stay in the CPU's cache, at four bytes each.
_PRODUCTS_PER_CALL = 200_000


class Int8BiAF(nn.Module):
    """Scores as `scorer` does. All pairs with several outputs are left to it."""

    def __init__(self, scorer: BiAF) -> None:
        super().__init__()
        self.scorer = scorer
        self.width = scorer.affine.in_features
        self.size = sum(parameter.numel() for parameter in scorer.parameters())

    # Arcs need only the first graph, and labels only the second.
    @cached_property
    def all_pairs(self) -> InferenceSession:
        return _all_pairs(self.scorer)

    @cached_property
    def chosen_pairs(self) -> InferenceSession:
        return _chosen_pairs(self.scorer)

    def forward(self, encoded: Encoded, pairs: Tensor | None = None) -> Tensor:
        states = encoded.states.numpy()
        if pairs is None and self.scorer.outputs == 1:
            return run(self.all_pairs, states.shape[0] * states.shape[1] * self.size, states=states)
        if pairs is None or not len(pairs):
            return self.scorer(encoded, pairs)
        sentence, dependent, head = pairs.numpy().T
        return run(
            self.chosen_pairs,
            len(sentence) * self.size,
            parts=1 + len(sentence) * self.width**2 // _PRODUCTS_PER_CALL,
            dependent=states[sentence, dependent],
            head=states[sentence, head],
        )


def _affine(graph: Graph, rows: str, weight: np.ndarray, bias: np.ndarray) -> str:
    return graph.add("Add", graph.add("MatMul", rows, weight.T), bias)


def _role(graph: Graph, scorer: BiAF, states: str, is_head: bool) -> str:
    weight, bias = (p.detach().chunk(2)[is_head].numpy() for p in scorer.roles.linear.parameters())
    return graph.add("LeakyRelu", _affine(graph, states, weight, bias), alpha=LEAK)


def _all_pairs(scorer: BiAF) -> InferenceSession:
    """[batch, position, width] -> [batch, 1, dependent, head]"""
    graph = Graph()
    dependent, head = (_role(graph, scorer, "states", is_head) for is_head in (False, True))
    weight, bias = (parameter.detach().numpy() for parameter in scorer.affine.parameters())
    transformed = _affine(graph, dependent, weight[:-1], bias[:-1])
    scores = graph.add("FusedMatMul", transformed, head, transB=1, domain=MICROSOFT)
    scores = graph.add("Add", scores, _affine(graph, dependent, weight[-1:], bias[-1:]))
    scores = graph.add("Unsqueeze", scores, np.array([1]))
    return graph.compile({"states": TensorProto.FLOAT}, scores)


def _chosen_pairs(scorer: BiAF) -> InferenceSession:
    """Each pair's two states -> [pair, output].

    `hᵀ W d` is the outer product of h and d times the flattened W, so one integer product serves
    all outputs. Each pair has its own scale, and the linear terms stay in float32.
    """
    graph = Graph()
    width = scorer.affine.in_features
    weight = scorer.affine.weight.detach().numpy().reshape(scorer.outputs, width + 1, width)
    bias = scorer.affine.bias.detach().numpy().reshape(scorer.outputs, width + 1)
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
    scores = graph.integer_product(outer, outer_weight, step=1 / 127)
    scores = graph.add("Add", graph.add("Mul", scores, graph.add("Mul", *peaks)), linear)
    return graph.compile(dict.fromkeys(["head", "dependent"], TensorProto.FLOAT), scores)
