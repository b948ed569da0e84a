"""Share a batch's work among threads."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# Below this many multiplications, starting a thread costs more than it saves.
_WORK_PER_THREAD = 100_000_000


def is_worker() -> bool:
    """Workers already fill the cores, so each predicts on one thread."""
    return multiprocessing.parent_process() is not None


def usable_cores() -> int:
    """In a container, the machine may have many more."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count() -> int:
    """torch's number where it is loaded. Otherwise the number that it would choose."""
    if is_worker():
        return 1
    if torch := sys.modules.get("torch"):
        return min(torch.get_num_threads(), usable_cores())
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(wanted), usable_cores()) if wanted.isdecimal() else usable_cores()


def map_parts(function: Callable[[slice], Any], rows: int, *, work: int, parts: int) -> list[Any]:
    """Split `rows` into at least `parts`, for as many threads as there is `work` for."""
    threads = min(work // _WORK_PER_THREAD, rows)
    threads = min(threads, thread_count()) if threads > 1 else threads
    parts = max(1, threads, min(parts, rows))
    slices = [slice(rows * part // parts, rows * (part + 1) // parts) for part in range(parts)]
    if threads <= 1:
        return list(map(function, slices))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, slices))
