"""`spacy-biaffine serve` under load: speed against `nlp.pipe`, latency, and memory.

The server has one core. The clients, and `nlp.pipe` in its turn, have another. Each text is one
line of newstest2019. Linux only, for the cores.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import psutil
from compare import ONE_THREAD, spread
from measure import timed
from public_data import asset

import spacy_biaffine

# Clients at once, and texts in each request.
LOADS = [(1, 1), (8, 1), (64, 1), (4, 100)]
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
LONG_BYTES = 950_000


def post(texts: list[str]) -> bytes:
    fields = {"text": texts[0]} if len(texts) == 1 else {"texts": texts}
    body = json.dumps(fields, ensure_ascii=False).encode()
    head = f"POST /parse HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


async def client(port: int, requests: Iterator[bytes], pause: float = 0) -> list[float]:
    """The seconds of each request, on one connection. An HTTP library would be the bottleneck."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    latencies = []
    for request in requests:
        start = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head
        await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        latencies.append(time.perf_counter() - start)
        await asyncio.sleep(pause)
    writer.close()
    return latencies


def load(port: int, requests: Iterable[bytes], clients: int) -> list[float]:
    async def run(shared: Iterator[bytes]) -> list[list[float]]:
        return await asyncio.gather(*(client(port, shared) for _ in range(clients)))

    return list(itertools.chain(*asyncio.run(run(iter(requests)))))


@contextmanager
def server(core: int) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "spacy_biaffine", "serve", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: os.sched_setaffinity(0, [core])
    ) as process:
        try:
            port = int(re.findall(rb":(\d+) ", process.stdout.readline())[0])
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def report_speed(port: int, lines: list[str], repeats: int) -> None:
    nlp = spacy_biaffine.load()
    # A first pass fills the caches of both sides.
    words = sum(map(len, nlp.pipe(lines)))
    load(port, (post([line]) for line in lines), 8)
    plain, runs = [], {shape: [] for shape in LOADS}
    for _ in range(repeats):
        plain.append(timed(lambda: sum(map(len, nlp.pipe(lines))))[0])
        for clients, size in LOADS:
            requests = [post(lines[at : at + size]) for at in range(0, len(lines), size)]
            runs[clients, size].append(timed(load, port, requests, clients))
    speed = spread([words / seconds for seconds in plain])
    print(f"{len(lines):,} texts, {words:,} words. `nlp.pipe`: {speed} words/s.\n")
    print("| Clients | Texts each | Requests/s | Words/s | Times `nlp.pipe` | Median ms | 99% ms |")
    print("| --- " * 7 + "|")
    for (clients, size), timings in runs.items():
        seconds = np.array([whole for whole, _ in timings])
        median, high = np.percentile([latencies for _, latencies in timings], [50, 99]) * 1000
        count = len(timings[0][1])
        cells = [clients, size, f"{count / np.median(seconds):,.0f}", spread(list(words / seconds))]
        cells += [spread(list(plain / seconds), 1, 2), f"{median:,.1f}", f"{high:,.1f}"]
        print("|", " | ".join(map(str, cells)), "|")


async def report_stalls(port: int, lines: list[str]) -> None:
    text = " ".join(lines * 4).encode()[:LONG_BYTES].decode(errors="ignore")
    long = asyncio.create_task(client(port, iter([post([text])])))

    def meanwhile(requests: Iterable[bytes]) -> Iterator[bytes]:
        return itertools.takewhile(lambda _: not long.done(), itertools.cycle(requests))

    others = {"/health": [HEALTH], "a short /parse": [post([line]) for line in lines]}
    found = await asyncio.gather(*(client(port, meanwhile(r), 0.1) for r in others.values()))
    print(f"\nOne text of {LONG_BYTES:,} bytes takes {long.result()[0]:.1f} s. Meanwhile:")
    for name, latencies in zip(others, found, strict=True):
        print(f"{name}: {spread(latencies, 1000)} ms")


def report_memory(port: int, process: psutil.Process, count: int) -> None:
    chance = random.Random(0)

    def request() -> bytes:
        new = ("".join(chance.choices("bcdfgjklqwxz", k=9)) for _ in range(3))
        return post(["Tôi mua {} và {} ở {}.".format(*new)])

    print("\n| Requests, of three new words each | Resident MB |\n| --- | --- |")
    for done in range(0, count + 1, step := count // 10):
        load(port, (request() for _ in range(step if done else 1)), 64)
        print(f"| {done:,} | {process.memory_info().rss / 1e6:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--requests", type=int, default=100_000, help="For the memory; 0 skips it")
    arguments = parser.parse_args()
    if not ONE_THREAD.items() <= os.environ.items():
        # BLAS has counted its threads already. On one core they would slow `nlp.pipe` fourfold.
        os.execve(sys.executable, sys.orig_argv, os.environ | ONE_THREAD)
    lines = asset("news").read_text(encoding="utf-8").splitlines()
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    with server(cores[-1]) as (port, _):
        report_speed(port, lines, arguments.repeats)
        asyncio.run(report_stalls(port, lines))
    if arguments.requests:
        with server(cores[-1]) as (port, process):
            report_memory(port, process, arguments.requests)


if __name__ == "__main__":
    main()
