"""The precision and the threads that a torch module runs with."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache

import torch

from ..runtime.threads import is_worker


@cache
def _has_fast_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Without these instructions bfloat16 is emulated, and slower than float32.
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device_type == "cpu" and has_instructions()


def product_type(device: torch.device) -> torch.dtype:
    """The quickest for training's matrix products."""
    return torch.bfloat16 if _has_fast_bfloat16(device.type) else torch.float32


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """bfloat16 products where the hardware has them, and float32 elsewhere."""
    return torch.autocast(device.type, torch.bfloat16, enabled and _has_fast_bfloat16(device.type))


@contextmanager
def one_thread_in_workers() -> Iterator[None]:
    """OpenMP's threads do not survive a fork: a worker that waited for them would hang."""
    threads = torch.get_num_threads()
    if threads == 1 or not is_worker():
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def torch_mode(device: torch.device, *, gradients: bool, is_mixed: bool) -> Iterator[None]:
    # A caller's own autocast is switched off too.
    sets_precision = is_mixed or (device.type != "mps" and torch.is_autocast_enabled(device.type))
    with torch.enable_grad() if gradients else torch.inference_mode():
        with mixed_precision(device, is_mixed) if sets_precision else nullcontext():
            yield


def limit_kernel_caches() -> None:
    """For training only, and before oneDNN's first use, when it reads these.

    It keeps kernels for 1,024 shapes, and nearly every batch has a new one. Training a
    transformer then fragments the heap by gigabytes.
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")
