"""The encoder of `nn/residual_stack.py` as one ONNX graph.

Its tensors are [1, batch, position, width]: to a convolution, a batch is one image.
"""

from functools import cached_property
from typing import Any

import numpy as np
from onnx import TensorProto

from .backend import BOUND, EPSILON, HEAD_WIDTH, REACH, offset_columns, parse_layers, present
from .lstm import ArrayBiLSTM
from .onnx_graph import MICROSOFT, Graph, Rounded, quantize_columns
from .threads import map_parts
from .weights import Affine, Weights

_STEP = BOUND / 127
_FIRST = np.array([0])


def _clipped(graph: Graph, values: str, int8: bool) -> str | Rounded:
    if int8:
        return graph.round(values, _STEP)
    return graph.add("Clip", values, np.array(-BOUND, "f"), np.array(BOUND, "f"))


class _Convolution:
    def __init__(self, weights: Weights, width: int, distance: int, int8: bool) -> None:
        self.distance, self.int8, self.output_width = distance, int8, width
        self.filters = weights.linear("filters", 3 * width, width)

    def add_to(self, graph: Graph, inputs: str, output: Affine) -> str:
        options: Any = {"pads": [0, self.distance] * 2, "dilations": [1, self.distance]}
        weight, bias = self.filters
        inputs = graph.add("Mul", inputs, "mask")
        rows = _clipped(graph, inputs, self.int8)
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
    """[output, neighbour * input] -> [output, input, 1, neighbour]"""
    return weight.reshape(len(weight), 1, 3, -1).transpose(0, 3, 1, 2)


class _Attention:
    def __init__(self, weights: Weights, width: int, heads: int, int8: bool) -> None:
        self.heads, self.int8, self.output_width = heads, int8, heads * HEAD_WIDTH
        self.roles = weights.linear("roles", width, 3 * self.output_width)
        self.offset_bias = weights.take("offset_bias", heads, 2 * REACH + 1)

    def add_to(self, graph: Graph, inputs: str, output: Affine) -> str:
        rows = _clipped(graph, graph.add("Squeeze", inputs, _FIRST), self.int8)
        parts = zip(*(np.split(array, 3) for array in self.roles), strict=True)
        attended = graph.add(
            "MultiHeadAttention",
            *(graph.affine(rows, *part) for part in parts),
            *("", "lengths", graph.add("Gather", self.offset_bias[None], "offsets", axis=2)),
            domain=MICROSOFT,
            num_heads=self.heads,
        )
        return graph.affine(_clipped(graph, attended, self.int8), *output)


class _Recurrence:
    def __init__(self, weights: Weights, width: int, units: int, int8: bool) -> None:
        self.output_width = 2 * units
        self.lstm = ArrayBiLSTM(weights, width, int8=int8, width=units, depth=1)

    def add_to(self, graph: Graph, inputs: str, output: Affine) -> str:
        rows = _clipped(graph, graph.add("Squeeze", inputs, _FIRST), int8=False)
        assert isinstance(rows, str)
        states = graph.add("Reshape", self.lstm.add_to(graph, rows), np.array([0, 0, -1]))
        if not self.lstm.int8:
            return graph.affine(states, *output)
        sentinels = np.repeat([self.lstm.width, self.output_width], 2)
        weight = np.insert(output.weight, sentinels, 0, axis=1)
        return graph.affine(graph.round(states, 1 / 127), weight, output.bias)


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
        self.attends = any(isinstance(mixer, _Attention) for mixer, _ in self.layers)

    @cached_property
    def session(self) -> Any:
        graph, gains = Graph(), np.ones(self.output_width, np.float32)

        def normalised(states: str) -> str:
            return graph.add("SimplifiedLayerNormalization", states, gains, epsilon=EPSILON)

        states = "inputs"
        for mixer, output in self.layers:
            states = graph.add("Add", states, mixer.add_to(graph, normalised(states), output))
        clipped = _clipped(graph, normalised(states), int8=False)
        assert isinstance(clipped, str)
        kinds = dict(inputs=TensorProto.FLOAT, mask=TensorProto.FLOAT, lengths=TensorProto.INT32)
        return graph.compile(
            kinds | (dict(offsets=TensorProto.INT64) if self.attends else {}), clipped
        )

    def __call__(self, values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        batch, size, width = values.shape
        mask = present(lengths, size)[None, :, :, None].astype(np.float32)
        counts, shared = lengths.astype(np.int32), {}
        if self.attends:
            shared["offsets"] = offset_columns(size, marks_root=False)

        def encode(rows: slice) -> np.ndarray:
            inputs = {"inputs": values[None, rows], "mask": mask[:, rows], "lengths": counts[rows]}
            return self.session.run(None, inputs | shared)[0][0]

        work = values.size * 4 * width * len(self.layers)
        parts = map_parts(encode, batch, work=work, parts=1)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
