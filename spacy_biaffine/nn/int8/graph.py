"""Build ONNX graphs, and share their work among threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

# Weights of 8 bits overflow the AVX2 multiply on CPUs without VNNI. Small models lose little
# with 7 and then agree on every CPU; a transformer takes 8 where it can.
WEIGHT_LIMIT = 63
WIDE_WEIGHT_LIMIT = 127 if getattr(torch.cpu, "_is_vnni_supported", bool)() else WEIGHT_LIMIT
# Below this many multiplications, starting a thread costs more than it saves.
_WORK_PER_THREAD = 100_000_000
MICROSOFT = "com.microsoft"


def quantize_columns(
    weight: np.ndarray, limit: int = WEIGHT_LIMIT
) -> tuple[np.ndarray, np.ndarray]:
    """Integers [..., input, output] and their scales [..., output]."""
    scale = np.maximum(np.abs(weight).max(axis=-2), 1e-12) / limit
    return np.rint(weight / scale[..., None, :]).astype(np.int8), scale.astype(np.float32)


class Graph:
    """Builds an ONNX graph with one output."""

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

    def integer_product(
        self, rows: str, weight: np.ndarray, *, step: float, limit: int = WEIGHT_LIMIT
    ) -> str:
        """`rows` times weight [input, output], with the rows rounded to at most 127 `step`s."""
        row_scale, zero = np.array(step, "f"), np.array(128, np.uint8)
        integers, scales = quantize_columns(weight, limit)
        rows = self.add("QuantizeLinear", rows, row_scale, zero)
        return self.add(
            "MatMulIntegerToFloat", rows, integers, row_scale, scales, zero, domain=MICROSOFT
        )

    def compile(self, inputs: dict[str, int], output: str) -> onnxruntime.InferenceSession:
        graph = helper.make_graph(
            self._nodes,
            "int8",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        options = onnxruntime.SessionOptions()
        # A session with a thread pool of its own does not survive a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )


def map_parts(function: Callable[[slice], Any], rows: int, *, work: int, parts: int) -> list[Any]:
    """Split `rows` into at least `parts`, for as many of torch's threads as there is `work` for."""
    threads = min(torch.get_num_threads(), work // _WORK_PER_THREAD, rows)
    parts = max(1, threads, min(parts, rows))
    slices = [slice(rows * part // parts, rows * (part + 1) // parts) for part in range(parts)]
    if threads <= 1:
        return list(map(function, slices))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, slices))


def run(
    session: onnxruntime.InferenceSession, work: int, *, parts: int = 1, **inputs: np.ndarray
) -> Tensor:
    """Run a graph whose inputs and output can be split along their first axis."""

    def run_part(rows: slice) -> np.ndarray:
        return session.run(None, {name: array[rows] for name, array in inputs.items()})[0]

    outputs = map_parts(run_part, len(next(iter(inputs.values()))), work=work, parts=parts)
    return torch.from_numpy(outputs[0] if len(outputs) == 1 else np.concatenate(outputs))
