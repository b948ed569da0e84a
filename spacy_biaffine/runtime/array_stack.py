"""The encoder of `nn/residual_stack.py` as part of an ONNX graph.

Its states are [1, position, batch, width]: to a convolution, a batch is one image.
"""

from functools import partial
from typing import Any

import numpy as np

from .backend import BOUND, EPSILON, HEAD_WIDTH, REACH, offset_columns, parse_layers
from .lstm import ArrayBiLSTM
from .onnx_graph import MICROSOFT, Graph, Rounded, quantize_columns
from .weights import Affine, Weights

_STEP = BOUND / 127
_FIRST = np.array([0])


def normalised(graph: Graph, states: str, gains: np.ndarray) -> str:
    return graph.add("SimplifiedLayerNormalization", states, gains, epsilon=EPSILON)


def _bounded(graph: Graph, values: str) -> str:
    return graph.add("Clip", values, np.array(-BOUND, "f"), np.array(BOUND, "f"))


def clipped(graph: Graph, values: str, int8: bool) -> str | Rounded:
    return graph.round(values, _STEP) if int8 else _bounded(graph, values)


class _Convolution:
    def __init__(self, weights: Weights, width: int, distance: int, int8: bool) -> None:
        self.distance, self.int8, self.output_width = distance, int8, width
        self.filters = weights.linear("filters", 3 * width, width)

    def add_to(self, graph: Graph, states: str, output: Affine) -> str:
        options: Any = {"pads": [self.distance, 0] * 2, "dilations": [self.distance, 1]}
        weight, bias = self.filters
        inputs = normalised(graph, states, np.ones(self.output_width, np.float32))
        inputs = graph.add("Mul", inputs, graph.input("mask", np.float32))
        rows = clipped(graph, inputs, self.int8)
        if isinstance(rows, str):
            image = graph.add("Transpose", rows, perm=[0, 3, 1, 2])
            hidden = graph.add("Conv", image, _as_kernel(weight), bias, **options)
            hidden = graph.add("Clip", hidden, np.array(0, "f"), np.array(BOUND, "f"))
            return graph.affine(graph.add("Transpose", hidden, perm=[0, 2, 3, 1]), *output)
        integers, scales = quantize_columns(weight.T)
        # Rounding to these bytes also clips, as the activation does.
        byte = np.array(BOUND / 255, "f"), np.array(0, np.uint8)
        hidden = graph.add(
            "QLinearConv",
            *(*rows, _as_kernel(integers.T), scales, np.zeros(len(scales), np.int8), *byte),
            np.rint(bias / (scales * _STEP)).clip(-1e9, 1e9).astype(np.int32),
            domain=MICROSOFT,
            channels_last=1,
            **options,
        )
        return graph.affine(Rounded(hidden, *byte), *output)


def _as_kernel(weight: np.ndarray) -> np.ndarray:
    """[output, neighbour * input] -> [output, input, neighbour, 1]"""
    return weight.reshape(len(weight), 3, 1, -1).transpose(0, 3, 1, 2)


class _Attention:
    def __init__(self, weights: Weights, width: int, heads: int, int8: bool) -> None:
        self.heads, self.int8, self.output_width = heads, int8, heads * HEAD_WIDTH
        self.roles = weights.linear("roles", width, 3 * self.output_width)
        self.offset_bias = weights.take("offset_bias", heads, 2 * REACH + 1)

    def add_to(self, graph: Graph, states: str, output: Affine) -> str:
        inputs = normalised(graph, states, np.ones(len(output.bias), np.float32))
        rows = clipped(graph, _swapped(graph, graph.add("Squeeze", inputs, _FIRST)), self.int8)
        parts = zip(*(np.split(array, 3) for array in self.roles), strict=True)
        offsets = graph.input_by_size("offsets", partial(offset_columns, marks_root=False))
        attended = graph.add(
            "MultiHeadAttention",
            *(graph.affine(rows, *part) for part in parts),
            *("", graph.input("lengths", np.int32)),
            graph.add("Gather", self.offset_bias[None], offsets, axis=2),
            domain=MICROSOFT,
            num_heads=self.heads,
        )
        return graph.affine(clipped(graph, _swapped(graph, attended), self.int8), *output)


def _swapped(graph: Graph, rows: str) -> str:
    """Between [position, batch, width] and [batch, position, width]."""
    return graph.add("Transpose", rows, perm=[1, 0, 2])


class _Recurrence:
    def __init__(self, weights: Weights, width: int, units: int, int8: bool) -> None:
        self.output_width = 2 * units
        self.lstm = ArrayBiLSTM(weights, width, int8=int8, width=units, depth=1)
        # The norm's gains divide by it, and one clip then serves both.
        self.lstm.input_range = np.minimum(self.lstm.input_range, BOUND)

    def add_to(self, graph: Graph, states: str, output: Affine) -> str:
        lstm, rows = self.lstm, graph.add("Squeeze", states, _FIRST)
        if not lstm.int8:
            inputs = _bounded(graph, normalised(graph, rows, np.ones_like(lstm.input_range)))
            return graph.affine(_side_by_side(graph, lstm.add_layers(graph, inputs)), *output)
        inputs = lstm.add_bounds(graph, normalised(graph, rows, 1 / lstm.input_range))
        hidden = graph.round(lstm.add_layers(graph, inputs), 1 / 127)
        sentinels = np.repeat([lstm.width, self.output_width], 2)
        weight = np.insert(output.weight, sentinels, 0, axis=1)
        hidden = hidden._replace(name=_side_by_side(graph, hidden.name))
        return graph.affine(hidden, weight, output.bias)


def _side_by_side(graph: Graph, states: str) -> str:
    """[position, direction, batch, unit] -> [position, batch, direction * unit]"""
    states = graph.add("Transpose", states, perm=[0, 2, 1, 3])
    return graph.add("Reshape", states, np.array([0, 0, -1]))


_MIXERS: dict[str, Any] = dict(convolution=_Convolution, attention=_Attention, lstm=_Recurrence)


class ArrayResidualStack:
    def __init__(
        self, weights: Weights, input_width: int, *, int8: bool, layers: list[str], dropout: float
    ) -> None:
        self.output_width = width = input_width
        self.output_step = _STEP if int8 else None
        self.layers = []
        for number, (kind, size) in enumerate(parse_layers(layers)):
            mixer = _MIXERS[kind](weights / f"mixers.{number}", width, size, int8)
            self.layers += [(mixer, weights.linear(f"outputs.{number}", mixer.output_width, width))]

    def encode(self, graph: Graph, inputs: str) -> str:
        """[position, batch, width] -> [batch, position, width]"""
        states = graph.add("Unsqueeze", inputs, _FIRST)
        for mixer, output in self.layers:
            states = graph.add("Add", states, mixer.add_to(graph, states, output))
        rows = _swapped(graph, graph.add("Squeeze", states, _FIRST))
        return _bounded(graph, normalised(graph, rows, np.ones(self.output_width, np.float32)))
