"""The BiLSTM in ONNX Runtime."""

from collections.abc import Sequence

import numpy as np

from .onnx_graph import MICROSOFT, Graph, quantize_columns
from .weights import Weights

_SENTINELS = np.array([-1, 1], np.float32)


class ArrayBiLSTM:
    """In int8 it is ONNX Runtime's quantised LSTM, made independent of the batch.

    That operator takes its scales from the extremes of the whole batch. Here all values lie in
    [-1, 1], and two sentinel units that are always -1 and +1 fix the extremes.
    """

    output_step = None

    def __init__(
        self, weights: Weights, input_width: int, *, int8: bool, width: int, depth: int, **_: float
    ) -> None:
        self.int8 = int8
        self.width, self.output_width = width, 2 * width
        self.input_range = weights.take("input_range", input_width)

        def gates(layer: int, name: str, *inputs: int) -> np.ndarray:
            """[direction, input, gate, unit], with ONNX's order of the gates."""
            sides = (f"{side}.{layer}.{name}_l0" for side in ("forwards", "backwards"))
            stacked = np.stack([weights.take(side, 4 * width, *inputs) for side in sides])
            return stacked.reshape(2, 4, width, -1)[:, [0, 3, 1, 2]].transpose(0, 3, 1, 2)

        self.layers = [
            (
                gates(layer, "weight_ih", 2 * width if layer else input_width),
                gates(layer, "weight_hh", width),
                gates(layer, "bias_ih") + gates(layer, "bias_hh"),
            )
            for layer in range(depth)
        ]

    def encode(self, graph: Graph, inputs: str) -> str:
        """[position, batch, width] -> [batch, position, width]"""
        if self.int8:
            inputs = self.add_bounds(graph, graph.add("Div", inputs, self.input_range))
        states = graph.add("Transpose", self.add_layers(graph, inputs), perm=[2, 0, 1, 3])
        if self.int8:
            states = graph.add("Slice", states, *np.array([[0], [self.width], [3]]))
        return graph.add("Reshape", states, np.array([0, 0, -1]))

    def add_bounds(self, graph: Graph, inputs: str) -> str:
        """For int8, on inputs that were divided by their range: clip, and append the sentinels."""
        inputs = graph.add("Clip", inputs, *(np.array(end) for end in _SENTINELS))
        # The mask has the shape that is needed.
        blank = graph.add("Mul", graph.input("mask", np.float32), np.array(0, np.float32))
        return graph.add("Concat", inputs, graph.add("Add", blank, _SENTINELS), axis=2)

    def add_layers(self, graph: Graph, states: str) -> str:
        """[position, batch, width] -> [position, direction, batch, unit], with sentinels last."""
        batch, start = graph.add("Shape", graph.input("lengths", np.int32)), ""
        if self.int8:
            shape = graph.add("Concat", np.array([2]), batch, np.array([1]), axis=0)
            start = graph.add("Expand", np.pad(_SENTINELS, (self.width, 0)), shape)
        for depth, layer in enumerate(self.layers):
            if depth:
                states = graph.add("Transpose", states, perm=[0, 2, 1, 3])
                states = graph.add("Reshape", states, np.array([0, 0, -1]))
            # [position, direction, batch, unit]
            if self.int8:
                states = self._add_int8_layer(graph, states, layer, start, is_first=depth == 0)
            else:
                states = self._add_float_layer(graph, states, layer)
        return states

    def _add_float_layer(self, graph: Graph, states: str, layer: Sequence[np.ndarray]) -> str:
        inputs, recurrent, bias = (a.reshape(2, -1, 4 * self.width).swapaxes(1, 2) for a in layer)
        bias = np.pad(bias[:, :, 0], [(0, 0), (0, 4 * self.width)])
        options = {"direction": "bidirectional", "hidden_size": self.width}
        return graph.add("LSTM", states, inputs, recurrent, bias, "lengths", **options)

    def _add_int8_layer(
        self, graph: Graph, states: str, layer: Sequence[np.ndarray], start: str, is_first: bool
    ) -> str:
        width = self.width
        inputs, recurrent, bias = (np.pad(a, [(0, 0), (0, 0), (0, 0), (0, 2)]) for a in layer)
        if is_first:
            inputs = inputs * self.input_range[:, None, None]
        # No unit listens to a sentinel.
        ends = [inputs.shape[1]] * 2 if is_first else [width, width, 2 * width, 2 * width]
        inputs = np.insert(inputs, ends, 0, axis=1)
        recurrent = np.insert(recurrent, [width, width], 0, axis=1)
        bias = bias[:, 0]
        bias[:, :3, width:] = 30  # Open gates hold the sentinels' cells where they started.
        bias = np.pad(bias.reshape(2, -1), [(0, 0), (0, 4 * (width + 2))])
        input_weight, input_scale = quantize_columns(inputs.reshape(2, -1, 4 * (width + 2)))
        weight, scale = quantize_columns(recurrent.reshape(2, -1, 4 * (width + 2)))
        zeros = np.zeros_like(scale, np.int8)
        cell = graph.add("Mul", start, np.array(30, np.float32))
        return graph.add(
            "DynamicQuantizeLSTM",
            *(states, input_weight, weight, bias, "lengths", start, cell, ""),
            *(input_scale, zeros, scale, zeros),
            domain=MICROSOFT,
            direction="bidirectional",
            hidden_size=width + 2,
        )
