"""The bridge to torch: versioned safetensors weights, numeric precision and threads."""

import multiprocessing
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, Literal, get_args

import safetensors.torch
import srsly
import torch
from thinc.api import Optimizer, Shim, get_torch_default_device, torch2xp, xp2torch

from ..errors import InputError

FORMAT_VERSION = 1
Precision = Literal["float32", "mixed", "int8"]

# oneDNN keeps kernels for 1,024 shapes, and nearly every batch has a new one. Training a
# transformer then fragments the heap by gigabytes. It reads these at its first use.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "64")


def check_format_version(version: object) -> None:
    if not isinstance(version, int):
        raise InputError("The pipeline is damaged: it has no format version. Get a new copy.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"The pipeline was saved in a newer format ({version}) than this spacy-biaffine "
            f"reads ({FORMAT_VERSION}). Upgrade spacy-biaffine."
        )


@cache
def _has_fast_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Without these instructions bfloat16 is emulated, and slower than float32.
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device_type == "cpu" and has_instructions()


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """bfloat16 products where the hardware has them, and float32 elsewhere."""
    return torch.autocast(device.type, torch.bfloat16, enabled and _has_fast_bfloat16(device.type))


class ModuleShim(Shim):
    """Holds a torch module that is built from saved dimensions, at initialisation or on loading."""

    def __init__(
        self,
        build: Callable[..., torch.nn.Module],
        *,
        precision: Precision = "float32",
        mixed_training: bool = False,
    ) -> None:
        super().__init__(None)
        self.set_precision(precision)
        self.mixed_training = mixed_training
        self._build = build
        self._quantized: torch.nn.Module | None = None
        self._parameter: torch.Tensor | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_quantized": None}

    def set_precision(self, precision: Precision) -> None:
        if precision not in get_args(Precision):
            raise InputError(f"The precision must be float32, mixed or int8, not {precision!r}.")
        self.precision = precision

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        if self._model is None:
            raise InputError("The model has no weights yet. Call nlp.initialize(), or load some.")
        return self._model

    @property
    def device(self) -> torch.device:
        # Walking the module at every call would show in the time of a single sentence.
        if self._parameter is None:
            self._parameter = next(self.module.parameters())
        return self._parameter.device

    def build(self, **dimensions: Any) -> None:
        self.adopt(self._build(**dimensions), **dimensions)

    def adopt(self, module: torch.nn.Module, **dimensions: Any) -> None:
        """Hold a module that `dimensions` can build again."""
        self.cfg = dimensions
        self._model = module.to(get_torch_default_device()).eval()
        self._quantized = self._parameter = None

    @contextmanager
    def running(self, is_train: bool) -> Iterator[Any]:
        """The module to call, set up for training or for prediction."""
        module, device = self.module, self.device
        if module.training != is_train:
            module.train(is_train)
        if not is_train and self.precision == "int8" and device.type == "cpu":
            if self._quantized is None:
                from ..nn.int8.conversion import quantize

                self._quantized = quantize(module)
            module = self._quantized
        is_mixed = self.mixed_training if is_train else self.precision == "mixed"
        if not is_train and multiprocessing.parent_process() and torch.get_num_threads() > 1:
            # Workers already fill the cores, and OpenMP's threads do not survive a fork.
            torch.set_num_threads(1)
        gradients = torch.enable_grad() if is_train else torch.inference_mode()
        # A caller's own autocast is switched off too.
        sets_precision = is_mixed or torch.is_autocast_enabled(device.type)
        with gradients, mixed_precision(device, is_mixed) if sets_precision else nullcontext():
            yield module

    def finish_update(self, optimizer: Optimizer) -> None:
        self._quantized = None
        for name, parameter in self.module.named_parameters():
            gradient, parameter.grad = parameter.grad, None
            # One overflow would otherwise turn the weights into NaN for good.
            if gradient is not None and gradient.sum().isfinite():
                arrays: Any = torch2xp(parameter.data), torch2xp(gradient)
                weights, _ = optimizer((self.id, name), *arrays)
                # Adopting the array would wrap the old storage once more at every step. Those
                # small wrappers fragment the heap by gigabytes.
                updated = xp2torch(weights, device=parameter.device)
                if updated.data_ptr() != parameter.data_ptr():
                    parameter.data.copy_(updated)

    @contextmanager
    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        parameters = self.module.named_parameters() if self.is_built else ()
        swapped = [(name, p, p.data) for name, p in parameters if (self.id, name) in params]
        for name, parameter, _ in swapped:
            parameter.data = xp2torch(params[self.id, name], device=parameter.device)
        self._quantized = None
        try:
            yield
        finally:
            for _, parameter, original in swapped:
                parameter.data = original
            self._quantized = None

    def to_device(self, device_type: str, device_id: int) -> None:
        self.module.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def to_bytes(self) -> bytes:
        state = self.module.state_dict() if self.is_built else {}
        weights = safetensors.torch.save({name: _compact(value) for name, value in state.items()})
        return srsly.msgpack_dumps(
            {
                "format_version": FORMAT_VERSION,
                "dimensions": self.cfg if self.is_built else None,
                "safetensors": weights,
                "crc32": zlib.crc32(weights),
            }
        )

    def from_bytes(self, data: bytes) -> "ModuleShim":
        saved: Any = srsly.msgpack_loads(data)
        check_format_version(saved.get("format_version"))
        if zlib.crc32(saved["safetensors"]) != saved["crc32"]:
            raise InputError("The pipeline is damaged: its weights fail their checksum.")
        if saved["dimensions"] is not None:
            self.build(**saved["dimensions"])
            try:
                self.module.load_state_dict(safetensors.torch.load(saved["safetensors"]))
            except RuntimeError:
                raise InputError("The saved weights do not fit the model in the config.") from None
        return self


def _compact(tensor: torch.Tensor) -> torch.Tensor:
    """Half the size where that loses nothing, as for weights that were published in float16."""
    tensor = tensor.detach().cpu().contiguous()
    if tensor.dtype == torch.float32 and torch.equal(tensor.half().float(), tensor):
        return tensor.half()
    return tensor
