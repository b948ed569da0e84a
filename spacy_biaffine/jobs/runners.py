"""The places where batches can run. Each keeps their order and holds only a few at a time."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from . import worker

_BATCHES_PER_WORKER = 4
_CONNECT_SECONDS = 30


@dataclass
class Runner:
    # Like an Executor's.
    submit: Callable[..., Any]
    # How many batches may wait while the oldest is unfinished.
    window: Callable[[], int]

    def map(
        self, function: Callable[..., Any], calls: Iterable[tuple[Any, tuple[Any, ...]]]
    ) -> Iterator[tuple[Any, Any]]:
        """For each (key, arguments), the key and the function's result."""
        pending: deque[tuple[Any, Any]] = deque()
        for key, arguments in calls:
            pending.append((key, self.submit(function, *arguments)))
            while len(pending) > self.window():
                yield pending[0][0], pending.popleft()[1].result()
        while pending:
            yield pending[0][0], pending.popleft()[1].result()


def _run_now(function: Callable[..., Any], *arguments: Any) -> Future:
    future: Future = Future()
    future.set_result(function(*arguments))
    return future


@contextmanager
def in_this_process() -> Iterator[Runner]:
    try:
        yield Runner(_run_now, lambda: 0)
    finally:
        worker.unload()


def _start_worker() -> None:
    """Leave Ctrl-C to the main process, and do not outlive it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def in_processes(count: int) -> Iterator[Runner]:
    # Forking starts all workers at once, but is safe only before torch has started threads.
    can_fork = sys.platform == "linux" and "torch" not in sys.modules
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, context, initializer=_start_worker)
    try:
        yield Runner(pool.submit, lambda: _BATCHES_PER_WORKER * count)
    except BrokenProcessPool:
        raise InputError("A worker process died, perhaps for lack of memory.") from None
    finally:
        # Idle workers hold nothing, and busy ones only what nobody waits for any more.
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        pool.shutdown(cancel_futures=True)


@contextmanager
def on_dask(address: str) -> Iterator[Runner]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None

    lost = InputError(f"Lost the Dask scheduler at {address}. Start it, and run this again.")

    def ask(question: Callable[[], Any]) -> Any:
        try:
            return question()
        except Exception:  # A closing client fails in many ways.
            raise lost from None

    def submit(function: Callable[..., Any], *arguments: Any) -> Any:
        # Dask would search the lists and tuples of plain arguments for tasks.
        return ask(lambda: client.submit(_Call(function, arguments), pure=False))

    def window() -> int:
        return _BATCHES_PER_WORKER * max(1, len(ask(client.nthreads)))

    try:
        if not ask(client.nthreads):
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        yield Runner(submit, window)
    except KilledWorker:
        raise InputError("One batch killed several workers, perhaps for lack of memory.") from None
    except (CancelledError, CommClosedError):
        raise lost from None
    finally:
        with suppress(Exception):
            client.close(timeout=5)


@dataclass
class _Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __repr__(self) -> str:
        return self.function.__name__

    def __call__(self) -> Any:
        return self.function(*self.arguments)
