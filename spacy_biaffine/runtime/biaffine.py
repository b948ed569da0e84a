"""The BiAF scorers as parts of ONNX graphs.

The network's graph computes `add_all_pairs` or `add_roles`. `all_pairs` or `chosen_pairs` then
makes scores of that.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .backend import LEAK, REACH, TAG_ROWS, offset_columns
from .onnx_graph import MICROSOFT, Graph, Rounded, Session
from .weights import Affine, Weights

# The products of one call stay in the CPU's cache, at four bytes each.
_PRODUCTS_PER_CALL = 200_000
_OFFSETS = 2 * REACH + 2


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
        offsets: bool,
    ) -> None:
        self.outputs, self.width = outputs, width
        self.offsets = weights.linear("offsets", width, _OFFSETS) if offsets else None
        self.roles = weights.linear("roles.linear", input_width, 2 * width)
        self.affine = weights.linear("affine", width, outputs * (width + 1))
        self.reads_tags = scale_by_tags
        self.int8 = int8 and not scale_by_tags
        if scale_by_tags:
            self.tag_scales = weights.take("tag_scales", outputs, 2, TAG_ROWS + 1)

    def add_all_pairs(self, graph: Graph, states: str | Rounded) -> str:
        """[batch, position, width] -> [batch, dependent, head], for a scorer with one output."""
        dependent, head = _add_each_role(graph, states, self.roles)
        weight, bias = self.affine
        transformed = graph.affine(dependent, weight[:-1], bias[:-1])
        scores = graph.add("FusedMatMul", transformed, head, transB=1, domain=MICROSOFT)
        if not self.offsets:
            return graph.add("Add", scores, graph.affine(dependent, weight[-1:], bias[-1:]))
        # The dependent's own term is the same at every offset.
        offset_weight, offset_bias = self.offsets
        terms = graph.affine(dependent, offset_weight + weight[-1], offset_bias + bias[-1])
        places = graph.input_by_size("offset_places", _offset_places)
        # Gather is slow for single numbers, so it takes each term of all sentences at once.
        terms = graph.add("Gather", graph.add("Transpose", graph.add("Flatten", terms)), places)
        return graph.add("Add", scores, graph.add("Transpose", terms, perm=[2, 0, 1]))

    def all_pairs(self, scores: np.ndarray, mask: np.ndarray, tags: Any) -> np.ndarray:
        if not self.reads_tags:
            return scores
        dependent, head = self.tag_scales[0][:, tags]
        return scores * (dependent[:, :, None] * head[:, None])

    def add_roles(self, graph: Graph, states: str | Rounded) -> str:
        return add_role(graph, states, self.roles)

    @cached_property
    def _chosen_pairs(self) -> Session:
        return _chosen_pairs(self)

    def chosen_pairs(
        self, roles: np.ndarray, mask: np.ndarray, tags: Any, pairs: np.ndarray
    ) -> np.ndarray:
        """[pair, output]"""
        scores = _score_pairs(self._chosen_pairs, roles, pairs, self.width**2, self.outputs)
        if self.reads_tags:
            sentence, dependent, head = pairs.T
            scores *= self.tag_scales[:, 0, tags[sentence, dependent]].T
            scores *= self.tag_scales[:, 1, tags[sentence, head]].T
        return scores


class ArrayDiagonalBiAF:
    reads_tags = False

    def __init__(
        self, weights: Weights, input_width: int, outputs: int, *, width: int, **_: float
    ) -> None:
        self.roles = weights.linear("roles.linear", input_width, 2 * width)
        self.affine = weights.linear("affine", 3 * width, outputs)

    def add_all_pairs(self, graph: Graph, states: str | Rounded) -> str:
        dependent, head = _add_each_role(graph, states, self.roles)
        products, own, heads = np.split(self.affine.weight, 3, axis=1)
        transformed = graph.add("Add", graph.add("Mul", dependent, products), heads)
        scores = graph.add("FusedMatMul", transformed, head, transB=1, domain=MICROSOFT)
        return graph.add("Add", scores, graph.affine(dependent, own, self.affine.bias))

    def all_pairs(self, scores: np.ndarray, mask: np.ndarray, tags: Any) -> np.ndarray:
        return scores

    def add_roles(self, graph: Graph, states: str | Rounded) -> str:
        return add_role(graph, states, self.roles)

    @cached_property
    def _chosen_pairs(self) -> Session:
        graph = Graph()
        roles = [graph.input(name, np.float32) for name in ("dependent", "head")]
        terms = graph.add("Concat", graph.add("Mul", *roles), *roles, axis=1)
        return graph.compile(scores=graph.affine(terms, *self.affine))

    def chosen_pairs(
        self, roles: np.ndarray, mask: np.ndarray, tags: Any, pairs: np.ndarray
    ) -> np.ndarray:
        outputs, products = self.affine.weight.shape
        return _score_pairs(self._chosen_pairs, roles, pairs, products, outputs)


def add_role(graph: Graph, states: str | Rounded, layer: Affine) -> str:
    return graph.add("LeakyRelu", graph.affine(states, *layer), alpha=LEAK)


def _add_each_role(graph: Graph, states: str | Rounded, roles: Affine) -> list[str]:
    halves = (np.split(array, 2) for array in roles)
    return [add_role(graph, states, layer) for layer in map(Affine, *halves)]


@lru_cache(maxsize=64)
def _offset_places(size: int) -> np.ndarray:
    """[dependent, head]: each pair's place among a sentence's terms [dependent, offset]."""
    return (offset_columns(size) + _OFFSETS * np.arange(size)[:, None]).astype(np.int32)


def _score_pairs(
    session: Session, roles: np.ndarray, pairs: np.ndarray, products: int, outputs: int
) -> np.ndarray:
    """roles: [batch, position, 2 * width]. `products` counts those of one pair and output."""
    if not len(pairs):
        return np.zeros((0, outputs), np.float32)
    _, size, width = roles.shape
    # [role, pair]: rows of `halves`.
    rows = np.array([[2 * size, 2, 0], [2 * size, 0, 2]]).dot(pairs.T)
    halves = roles.reshape(-1, width // 2)
    return session.run_rows(
        len(pairs) * products * outputs,
        parts=1 + len(pairs) * products // _PRODUCTS_PER_CALL,
        dependent=halves.take(rows[0], axis=0),
        head=halves[1:].take(rows[1], axis=0),
    )


def _chosen_pairs(scorer: ArrayBiAF) -> Session:
    """Each pair's two roles -> [pair, output].

    `hᵀ W d` is the outer product of h and d times the flattened W, so one product serves
    all outputs. Each pair has its own scale, and the linear terms stay in float32.
    """
    graph = Graph()
    width = scorer.width
    weight = scorer.affine.weight.reshape(scorer.outputs, width + 1, width)
    bias = scorer.affine.bias.reshape(scorer.outputs, width + 1)
    roles = [graph.input(name, np.float32) for name in ("head", "dependent")]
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
    return graph.compile(scores=scores)
