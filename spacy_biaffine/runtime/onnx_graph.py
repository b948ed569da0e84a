"""Build and run ONNX graphs."""

import importlib
import os
import threading
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from .threads import map_parts

# Weights of 8 bits overflow the AVX2 multiply on CPUs without VNNI. Small models lose little
# with 7, and then agree on every CPU.
WEIGHT_LIMIT = 63
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_starting = threading.Lock()
MICROSOFT = "com.microsoft"


@cache
def _start_onnxruntime() -> Any:
    """Without telemetry, unless the user set the variable. It is read once, at the start."""
    with _starting:
        if _NO_TELEMETRY in os.environ:
            return importlib.import_module("onnxruntime")
        os.environ[_NO_TELEMETRY] = "1"
        try:
            onnxruntime = importlib.import_module("onnxruntime")
            # For Windows' own tracing, and for a runtime that another library started.
            onnxruntime.disable_telemetry_events()
        finally:
            del os.environ[_NO_TELEMETRY]
        return onnxruntime


def quantize_columns(
    weight: np.ndarray, limit: int = WEIGHT_LIMIT
) -> tuple[np.ndarray, np.ndarray]:
    """Integers [..., input, output] and their scales [..., output]."""
    scale = np.maximum(np.abs(weight).max(axis=-2), 1e-12) / limit
    return np.rint(weight / scale[..., None, :]).astype(np.int8), scale.astype(np.float32)


class Rounded(NamedTuple):
    """A tensor of bytes, which stand for `(byte - zero) * scale`."""

    name: str
    scale: np.ndarray
    zero: np.ndarray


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

    def round(self, rows: str, step: float) -> Rounded:
        """To at most 127 `step`s on either side of zero."""
        scale, zero = np.array(step, "f"), np.array(128, np.uint8)
        return Rounded(self.add("QuantizeLinear", rows, scale, zero), scale, zero)

    def affine(
        self,
        rows: str | Rounded,
        weight: np.ndarray,
        bias: np.ndarray | None = None,
        limit: int = WEIGHT_LIMIT,
    ) -> str:
        """weight: [output, input]. The product is in integers if the rows are."""
        if isinstance(rows, str):
            product = self.add("MatMul", rows, weight.T)
            return product if bias is None else self.add("Add", product, bias)
        integers, scales = quantize_columns(weight.T, limit)
        inputs = rows.name, integers, rows.scale, scales, rows.zero, ""
        return self.add(
            "MatMulIntegerToFloat", *inputs, "" if bias is None else bias, domain=MICROSOFT
        )

    def compile(self, inputs: Mapping[str, int], output: str) -> Any:
        onnxruntime = _start_onnxruntime()
        graph = helper.make_graph(
            self._nodes,
            "graph",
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


def run_graph(session: Any, work: int, *, parts: int = 1, **inputs: np.ndarray) -> np.ndarray:
    """Run a graph whose inputs and output can be split along their first axis."""

    def run_part(rows: slice) -> np.ndarray:
        return session.run(None, {name: array[rows] for name, array in inputs.items()})[0]

    outputs = map_parts(run_part, len(next(iter(inputs.values()))), work=work, parts=parts)
    return outputs[0] if len(outputs) == 1 else np.concatenate(outputs)


@cache
def _softmax() -> Any:
    graph = Graph()
    return graph.compile({"scores": TensorProto.FLOAT}, graph.add("Softmax", "scores"))


def softmax_rows(scores: np.ndarray) -> np.ndarray:
    """In float32. numpy is several times slower along a short axis."""
    return _softmax().run(None, {"scores": scores.astype(np.float32, copy=False)})[0]
