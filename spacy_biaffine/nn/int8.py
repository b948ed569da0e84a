"""Int8 inference on the CPU through ONNX Runtime.

No activation's scale depends on the rest of its batch, so a sentence parses the same alone and
with others.
"""

import copy
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from .encoders import BiLSTM

# Weights of 8 bits overflow the AVX2 multiply on CPUs without VNNI. Small models lose little
# with 7 and then agree on every CPU; a transformer takes 8 where it can.
_WEIGHT_LIMIT = 63
_WIDE_WEIGHT_LIMIT = 127 if getattr(torch.cpu, "_is_vnni_supported", bool)() else _WEIGHT_LIMIT
# With fewer weights, scaling the rows costs more than the integer product saves.
_SMALLEST_QUANTIZED_LINEAR = 512 * 512
# Below this many multiplications, starting a thread costs more than it saves.
_WORK_PER_THREAD = 100_000_000
_MICROSOFT = "com.microsoft"


def quantize(module: nn.Module) -> nn.Module:
    """An inference copy with int8 BiLSTMs and large linear layers. It shares the rest.

    If the module has `sample_inputs`, a run on them shows each linear layer its usual inputs.
    """
    samples: dict[nn.Module, np.ndarray] = {}

    def record(linear: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        samples[linear] = inputs[0].flatten(0, -2).numpy()

    if hasattr(module, "sample_inputs"):
        with ExitStack() as hooks, torch.no_grad():
            for child in module.modules():
                if isinstance(child, nn.Linear):
                    hooks.enter_context(child.register_forward_pre_hook(record))
            module(*getattr(module, "sample_inputs"))  # noqa: B009
    return _convert(module, samples)


def _convert(module: nn.Module, samples: dict[nn.Module, np.ndarray]) -> nn.Module:
    if isinstance(module, BiLSTM):
        return Int8BiLSTM(module)
    if isinstance(module, nn.Linear) and module.weight.numel() >= _SMALLEST_QUANTIZED_LINEAR:
        return Int8Linear(module, samples.get(module))
    clone = copy.copy(module)
    clone._modules = {
        name: None if child is None else _convert(child, samples)
        for name, child in module._modules.items()
    }
    return clone


def _quantize_columns(
    weight: np.ndarray, limit: int = _WEIGHT_LIMIT
) -> tuple[np.ndarray, np.ndarray]:
    """Integers [..., input, output] and their scales [..., output]."""
    scale = np.maximum(np.abs(weight).max(axis=-2), 1e-12) / limit
    return np.rint(weight / scale[..., None, :]).astype(np.int8), scale.astype(np.float32)


class _Graph:
    """Builds an ONNX graph whose inputs and output are split along their first axis."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
                value = self._constants[-1].name
            names.append(value)
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def compile(self, inputs: dict[str, int], output: str) -> onnxruntime.InferenceSession:
        graph = helper.make_graph(
            self._nodes,
            "int8",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        options = onnxruntime.SessionOptions()
        # A session with a thread pool of its own does not survive a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )


def _run(session: onnxruntime.InferenceSession, work: int, **inputs: np.ndarray) -> Tensor:
    """Run on as many threads as torch is set to use, if there is `work` enough for them."""
    rows = len(next(iter(inputs.values())))
    threads = min(torch.get_num_threads(), work // _WORK_PER_THREAD, rows)
    if threads <= 1:
        return torch.from_numpy(session.run(None, inputs)[0])

    def run_part(part: int) -> np.ndarray:
        start, end = rows * part // threads, rows * (part + 1) // threads
        return session.run(None, {name: array[start:end] for name, array in inputs.items()})[0]

    with ThreadPoolExecutor(threads) as pool:
        return torch.from_numpy(np.concatenate(list(pool.map(run_part, range(threads)))))


class Int8Linear(nn.Module):
    """Each row of the input has its own scale.

    A transformer has a few huge input channels, which would leave the others no precision. Given
    a `sample` of rows, channels are centred and evened out, and the weights make up for that.
    """

    def __init__(self, linear: nn.Linear, sample: np.ndarray | None = None) -> None:
        super().__init__()
        self.size = linear.weight.numel()
        weight = linear.weight.detach().numpy().T
        bias = (
            np.zeros(weight.shape[1], "f") if linear.bias is None else linear.bias.detach().numpy()
        )
        self.evening: tuple[Tensor, Tensor] | None = None
        if sample is not None:
            centre = np.median(sample, axis=0)
            spread = np.abs(sample - centre).max(axis=0)
            spread = np.sqrt(np.maximum(spread, np.median(spread)) + 1e-6)
            self.evening = torch.tensor(-centre / spread), torch.tensor(1 / spread)
            weight, bias = weight * spread[:, None], bias + centre @ weight
        self.bias = torch.tensor(bias)
        limit = _WEIGHT_LIMIT if sample is None else _WIDE_WEIGHT_LIMIT
        weight, weight_scale = _quantize_columns(weight, limit)
        one, zero = np.array(1, "f"), np.array(128, np.uint8)
        graph = _Graph()
        rows = graph.add("QuantizeLinear", "rows", one, zero)
        product = graph.add(
            "MatMulIntegerToFloat", rows, weight, one, weight_scale, zero, domain=_MICROSOFT
        )
        self.session = graph.compile({"rows": TensorProto.FLOAT}, product)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if not len(rows):
            return inputs.new_zeros(*inputs.shape[:-1], len(self.bias))
        # The scaling is done in place here. As graph nodes it took as long as the product.
        if self.evening is None:
            values = rows.numpy().copy()
        else:
            values = torch.addcmul(self.evening[0], rows, self.evening[1]).numpy()
        peak = np.maximum(values.max(axis=1), -values.min(axis=1))
        scale = np.maximum(peak, 1e-12)[:, None] / 127
        values *= 1 / scale
        product = _run(self.session, len(rows) * self.size, rows=values)
        torch.addcmul(self.bias, product, torch.from_numpy(scale), out=product)
        return product.view(*inputs.shape[:-1], -1)


class Int8BiLSTM(nn.Module):
    """ONNX Runtime's quantised LSTM, made independent of the batch.

    That operator takes its scales from the extremes of the whole batch. Here all values lie in
    [-1, 1], and two sentinel units that are always -1 and +1 fix the extremes.
    """

    def __init__(self, lstm: BiLSTM) -> None:
        super().__init__()
        self.size = sum(parameter.numel() for parameter in lstm.parameters())
        width = lstm.output_width // 2
        self.input_range = lstm.input_range.numpy()
        graph = _Graph()
        one = np.array(1, np.float32)
        states = graph.add("Clip", graph.add("Div", "inputs", self.input_range), -one, one)
        states = graph.add("Transpose", states, perm=[1, 0, 2])  # [position, batch, width]
        for value in (-one, one):
            states = graph.add("Pad", states, np.array([0, 0, 0, 0, 0, 1]), value)
        for depth, pair in enumerate(zip(lstm.forwards, lstm.backwards, strict=True)):
            states = self._add_layer(graph, states, pair, width, is_first=depth == 0)
            # [position, direction, batch, unit] -> [position, batch, direction, unit]
            is_last = depth == len(lstm.forwards) - 1
            states = graph.add("Transpose", states, perm=[2, 0, 1, 3] if is_last else [0, 2, 1, 3])
            if is_last:
                states = graph.add("Slice", states, *np.array([[0], [width], [3]]))
            states = graph.add("Reshape", states, np.array([0, 0, -1]))
        kinds = {"inputs": TensorProto.FLOAT, "lengths": TensorProto.INT32}
        self.session = graph.compile({**kinds, "start": TensorProto.FLOAT}, states)
        self.start = np.array([0] * width + [-1, 1], np.float32)

    def _add_layer(
        self, graph: _Graph, states: str, pair: Sequence[nn.Module], width: int, is_first: bool
    ) -> str:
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
        input_weight, input_scale = _quantize_columns(inputs.reshape(2, -1, 4 * (width + 2)))
        weight, scale = _quantize_columns(recurrent.reshape(2, -1, 4 * (width + 2)))
        zeros = np.zeros_like(scale, np.int8)
        hidden = graph.add("Transpose", "start", perm=[1, 0, 2])
        cell = graph.add("Mul", hidden, np.array(30, np.float32))
        return graph.add(
            "DynamicQuantizeLSTM",
            *(states, input_weight, weight, bias, "lengths", hidden, cell, ""),
            *(input_scale, zeros, scale, zeros),
            domain=_MICROSOFT,
            direction="bidirectional",
            hidden_size=width + 2,
        )

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        return _run(
            self.session,
            inputs.shape[0] * inputs.shape[1] * self.size,
            inputs=inputs.numpy(),
            lengths=lengths.numpy().astype(np.int32),
            start=np.tile(self.start, (len(inputs), 2, 1)),
        )
