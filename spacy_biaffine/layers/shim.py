"""A layer's weights, lent to torch for training and to the runtime for prediction."""

import copy
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Literal, get_args

from thinc.api import Optimizer, Shim, get_current_ops, get_torch_default_device, torch2xp, xp2torch

from ..errors import InputError, require_torch
from ..runtime.weights import MISFIT, Weights
from ..serialization import Arrays, pack_weights, unpack_weights

Precision = Literal["float32", "mixed", "int8"]


class WeightsShim(Shim):
    """Loaded weights stay arrays until something needs the torch module.

    `build` makes the module from the saved dimensions. `build_runtime`, if the layer has an array
    form, makes that from the Weights, whether to use int8, and the dimensions.
    """

    def __init__(
        self,
        build: Callable[..., Any],
        build_runtime: Callable[..., Any] | None = None,
        *,
        precision: Precision = "float32",
        mixed_training: bool = False,
    ) -> None:
        super().__init__(None)
        self.set_precision(precision)
        self.mixed_training = mixed_training
        self._build, self._build_runtime = build, build_runtime
        self._arrays: Arrays | None = None
        self._lock = threading.RLock()

    def _forget(self) -> None:
        """Drop what was derived from the weights."""
        self._runtime: Any = None
        self._quantized: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_runtime": None, "_quantized": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=threading.RLock())

    def copy(self) -> "WeightsShim":
        clone = copy.deepcopy(self)
        # An optimizer keeps its moments by this number.
        clone.id = Shim(None).id
        return clone

    def set_precision(self, precision: Precision) -> None:
        if precision not in get_args(Precision):
            raise InputError(f"The precision must be float32, mixed or int8, not {precision!r}.")
        self.precision = precision
        self._forget()

    @property
    def is_built(self) -> bool:
        return self._model is not None or self._arrays is not None

    @property
    def module(self) -> Any:
        """The torch module."""
        if self._model is None:
            with self._lock:
                self._build_module()
        return self._model

    def _build_module(self) -> None:
        if not self.is_built:
            raise InputError("The model has no weights yet. Call nlp.initialize(), or load some.")
        if self._arrays is None:
            return
        require_torch()
        import torch

        # Building draws random weights, which must not move the user's own random numbers.
        with torch.random.fork_rng(devices=[]):
            module = self._build(**self.cfg)
        try:
            module.load_state_dict({n: torch.from_numpy(a) for n, a in self._arrays.items()})
        except RuntimeError:
            raise InputError(MISFIT) from None
        self.adopt(module, **self.cfg)

    def _parameters(self) -> Iterable[tuple[str, Any]]:
        return () if self._model is None else self._model.named_parameters()

    def arrays(self) -> Arrays:
        """The weights by name. On a CPU they share their memory with the module's."""
        if (arrays := self._arrays) is not None:
            return arrays
        return {name: value.cpu().numpy() for name, value in self.module.state_dict().items()}

    @property
    def device(self) -> Any:
        return next(self.module.parameters()).device

    def build(self, **dimensions: Any) -> None:
        """Start from random weights."""
        from ..nn.running import limit_kernel_caches

        limit_kernel_caches()
        self.adopt(self._build(**dimensions), **dimensions)

    def adopt(self, module: Any, **dimensions: Any) -> None:
        """Hold a module that `dimensions` can build again."""
        self.cfg = dimensions
        self._model = module.to(get_torch_default_device()).eval()
        self._arrays = None
        self._forget()

    @property
    def has_array_form(self) -> bool:
        return self._build_runtime is not None and self.precision != "mixed"

    @property
    def runtime(self) -> Any:
        """What predicts from arrays, or None where torch must."""
        if self._build_runtime is None or self.precision == "mixed":
            return None
        # In float32, a module that is being trained is quicker than a new runtime after each step.
        if self._model is not None and (self.precision != "int8" or self.device.type != "cpu"):
            return None
        if (runtime := self._runtime) is None:
            weights = Weights(self.arrays())
            runtime = self._build_runtime(weights, self.precision == "int8", **self.cfg)
            weights.check_all_taken()
            self._runtime = runtime
        return runtime

    @contextmanager
    def running(self, is_train: bool) -> Iterator[Any]:
        """The torch module to call, set up for training or for prediction."""
        from ..nn.running import limit_kernel_caches, one_thread_in_workers, torch_mode

        if is_train:
            limit_kernel_caches()
        with nullcontext() if is_train else one_thread_in_workers():
            module, device = self.module, self.device
            if module.training != is_train:
                module.train(is_train)
            if not is_train and self.precision == "int8" and device.type == "cpu":
                module = self._int8_copy()
            is_mixed = self.mixed_training if is_train else self.precision == "mixed"
            with torch_mode(device, gradients=is_train, is_mixed=is_mixed):
                yield module

    def _int8_copy(self) -> Any:
        from ..nn.int8 import quantize

        # Quantising watches a sample pass through the module, and must see no other thread's.
        with self._lock:
            if self._quantized is None:
                self._quantized = quantize(self.module)
            return self._quantized

    def finish_update(self, optimizer: Optimizer) -> None:
        for name, parameter in self._parameters():
            gradient, parameter.grad = parameter.grad, None
            # One overflow would otherwise turn the weights into NaN for good.
            if gradient is not None and gradient.sum().isfinite():
                # Only now: a frozen encoder would be quantised anew at every step.
                self._forget()
                arrays: Any = torch2xp(parameter.data), torch2xp(gradient)
                weights, _ = optimizer((self.id, name), *arrays)
                # Adopting the array would wrap the old storage once more at every step. Those
                # small wrappers fragment the heap by gigabytes.
                updated = xp2torch(weights, device=parameter.device)
                if updated.data_ptr() != parameter.data_ptr():
                    parameter.data.copy_(updated)

    @contextmanager
    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        parameters = self._parameters()
        swapped = [(name, p, p.data) for name, p in parameters if (self.id, name) in params]
        for name, parameter, _ in swapped:
            parameter.data = xp2torch(params[self.id, name], device=parameter.device)
        self._forget()
        try:
            yield
        finally:
            for _, parameter, original in swapped:
                parameter.data = original
            self._forget()

    def to_device(self, device_type: str, device_id: int) -> None:
        if device_type != "cpu" and self.is_built:
            import torch

            self.module.to(f"cuda:{device_id}" if torch.cuda.is_available() else "mps")
        elif self._model is not None:
            self._model.cpu()

    def to_bytes(self) -> bytes:
        return pack_weights(self.cfg, self.arrays()) if self.is_built else pack_weights(None, {})

    def from_bytes(self, data: bytes) -> "WeightsShim":
        dimensions, arrays = unpack_weights(data)
        if dimensions is not None:
            self.hold(dimensions, arrays)
        return self

    def hold(self, dimensions: dict[str, Any], arrays: Arrays) -> None:
        self.cfg, self._arrays, self._model = dimensions, arrays, None
        self._forget()
        # Either way of building checks the weights against the config.
        if get_current_ops().device_type != "cpu" or self.runtime is None:
            self._build_module()
