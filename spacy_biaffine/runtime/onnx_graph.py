"""Build and run ONNX graphs."""

import importlib
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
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


@dataclass
class Session:
    """A compiled graph."""

    runtime: Any
    # The inputs that the caller gives, and those that follow from the number of positions.
    given: list[str]
    by_size: dict[str, Callable[[int], np.ndarray]]
    # The caller's names for them, and the graph's.
    outputs: list[str]
    values: list[str]

    def run(self, size: int = 0, **arrays: np.ndarray) -> dict[str, np.ndarray]:
        """Arrays that the graph does not read are ignored."""
        inputs = {name: arrays[name] for name in self.given}
        for name, make in self.by_size.items():
            inputs[name] = make(size)
        return dict(zip(self.outputs, self.runtime.run(self.values, inputs), strict=True))

    def run_rows(self, work: int, *, parts: int = 1, **arrays: np.ndarray) -> np.ndarray:
        """For a graph whose inputs and one output can be split along their first axis."""

        def run_part(rows: slice) -> np.ndarray:
            return self.runtime.run(self.values, {n: a[rows] for n, a in arrays.items()})[0]

        outputs = map_parts(run_part, len(arrays[self.given[0]]), work=work, parts=parts)
        return outputs[0] if len(outputs) == 1 else np.concatenate(outputs)


class Graph:
    """Builds an ONNX graph whose outputs are float32."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: dict[str, np.dtype] = {}
        self._by_size: dict[str, Callable[[int], np.ndarray]] = {}

    def input(self, name: str, kind: type) -> str:
        self._inputs[name] = np.dtype(kind)
        return name

    def input_by_size(self, name: str, make: Callable[[int], np.ndarray]) -> str:
        """An input that depends on the number of positions alone."""
        self._by_size[name] = make
        return self.input(name, make(1).dtype.type)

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

    def compile(self, **outputs: str) -> Session:
        onnxruntime, describe = _start_onnxruntime(), helper.make_tensor_value_info
        values = list(dict.fromkeys(outputs.values()))
        graph = helper.make_graph(
            self._nodes,
            "graph",
            [
                describe(n, helper.np_dtype_to_tensor_dtype(k), None)
                for n, k in self._inputs.items()
            ],
            [describe(value, TensorProto.FLOAT, None) for value in values],
            self._constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        options = onnxruntime.SessionOptions()
        # A session with a thread pool of its own does not survive a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.log_severity_level = 3
        runtime = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
        given = [name for name in self._inputs if name not in self._by_size]
        return Session(runtime, given, self._by_size, list(outputs), list(outputs.values()))


@cache
def _softmax() -> Any:
    graph = Graph()
    return graph.compile(chances=graph.add("Softmax", graph.input("scores", np.float32))).runtime


def softmax_rows(scores: np.ndarray) -> np.ndarray:
    """In float32. numpy is several times slower along a short axis."""
    return _softmax().run(None, {"scores": scores.astype(np.float32, copy=False)})[0]


@cache
def widest_weight() -> int:
    """127 where the processor multiplies full bytes exactly, as ARM and every kind of VNNI do.

    A transformer needs the eighth bit. This tries the largest product, and trusts no list of flags.
    """
    rows, graph = np.full((4, 64), 127, np.float32), Graph()
    rounded = graph.round(graph.input("rows", np.float32), 1)
    session = graph.compile(product=graph.affine(rounded, np.ones((16, 64), "f"), limit=127))
    return 127 if np.allclose(session.run_rows(0, rows=rows), 127 * 64, rtol=1e-4) else WEIGHT_LIMIT
