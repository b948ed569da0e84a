"""The BiLSTM in int8."""

from collections.abc import Sequence

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor, nn

from ..encoders import BiLSTM
from .graph import MICROSOFT, Graph, map_parts, quantize_columns

_SENTINELS = np.array([-1, 1], np.float32)
# Parts of a sorted batch have less padding than the whole, and their gates stay in the CPU's cache.
_POSITIONS_PER_CALL = 500


class Int8BiLSTM(nn.Module):
    """ONNX Runtime's quantised LSTM, made independent of the batch.

    That operator takes its scales from the extremes of the whole batch. Here all values lie in
    [-1, 1], and two sentinel units that are always -1 and +1 fix the extremes.
    """

    def __init__(self, lstm: BiLSTM) -> None:
        super().__init__()
        self.size = sum(parameter.numel() for parameter in lstm.parameters())
        self.width = lstm.output_width // 2
        self.input_range = lstm.input_range.numpy()
        graph = Graph()
        states = "inputs"  # [position, batch, width]
        for depth, pair in enumerate(zip(lstm.forwards, lstm.backwards, strict=True)):
            if depth:
                states = graph.add("Transpose", states, perm=[0, 2, 1, 3])
                states = graph.add("Reshape", states, np.array([0, 0, -1]))
            # [position, direction, batch, unit]
            states = self._add_layer(graph, states, pair, is_first=depth == 0)
        kinds = {"inputs": TensorProto.FLOAT, "lengths": TensorProto.INT32}
        self.session = graph.compile({**kinds, "start": TensorProto.FLOAT}, states)

    def _add_layer(
        self, graph: Graph, states: str, pair: Sequence[nn.Module], is_first: bool
    ) -> str:
        width = self.width

        def gates(name: str) -> np.ndarray:
            """[direction, input, gate, unit], with ONNX's gate order and the sentinel units."""
            stacked = np.stack([lstm.get_parameter(name).detach().numpy() for lstm in pair])
            ordered = stacked.reshape(2, 4, width, -1)[:, [0, 3, 1, 2]].transpose(0, 3, 1, 2)
            return np.pad(ordered, [(0, 0), (0, 0), (0, 0), (0, 2)])

        inputs = gates("weight_ih_l0")
        if is_first:
            inputs = inputs * self.input_range[:, None, None]
        # No unit listens to a sentinel.
        ends = [inputs.shape[1]] * 2 if is_first else [width, width, 2 * width, 2 * width]
        inputs = np.insert(inputs, ends, 0, axis=1)
        recurrent = np.insert(gates("weight_hh_l0"), [width, width], 0, axis=1)
        bias = (gates("bias_ih_l0") + gates("bias_hh_l0"))[:, 0]
        bias[:, :3, width:] = 30  # Open gates hold the sentinels' cells where they started.
        bias = np.pad(bias.reshape(2, -1), [(0, 0), (0, 4 * (width + 2))])
        input_weight, input_scale = quantize_columns(inputs.reshape(2, -1, 4 * (width + 2)))
        weight, scale = quantize_columns(recurrent.reshape(2, -1, 4 * (width + 2)))
        zeros = np.zeros_like(scale, np.int8)
        cell = graph.add("Mul", "start", np.array(30, np.float32))
        return graph.add(
            "DynamicQuantizeLSTM",
            *(states, input_weight, weight, bias, "lengths", "start", cell, ""),
            *(input_scale, zeros, scale, zeros),
            domain=MICROSOFT,
            direction="bidirectional",
            hidden_size=width + 2,
        )

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        batch, size, _ = inputs.shape
        values, counts = inputs.numpy(), lengths.numpy().astype(np.int32)
        outputs = np.zeros((batch, size, 2, self.width), np.float32)

        def encode(rows: slice) -> None:
            longest = counts[rows].max()
            states = self._encode(values[rows, :longest].transpose(1, 0, 2), counts[rows])
            outputs[rows, :longest] = states[..., : self.width].transpose(2, 0, 1, 3)

        area = batch * size
        map_parts(encode, batch, work=area * self.size, parts=1 + area // _POSITIONS_PER_CALL)
        return torch.from_numpy(outputs.reshape(batch, size, -1))

    def _encode(self, values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[position, batch, width] -> [position, direction, batch, unit]"""
        inputs = np.empty((*values.shape[:2], values.shape[2] + 2), np.float32)
        np.divide(values, self.input_range, out=inputs[..., :-2])
        start = np.zeros((2, len(lengths), self.width + 2), np.float32)
        inputs[..., -2:] = start[..., -2:] = _SENTINELS
        inputs.clip(-1, 1, out=inputs)
        return self.session.run(None, {"inputs": inputs, "lengths": lengths, "start": start})[0]
