"""Parse Vietnamese Wikipedia into shards: how processes scale, then the whole text."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from compare import ONE_THREAD
from public_data import asset

from spacy_biaffine.packaging.assets import read_articles

SCALING_SHARE = 10


def megabytes(process: psutil.Process) -> float:
    """Resident in the process and its workers. A shared page counts for each that has it."""
    with suppress(psutil.Error):
        return sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]) / 1e6
    return 0


def measure(name: str, texts: Path, processes: int) -> None:
    with tempfile.TemporaryDirectory() as output:
        command = ["spacy_biaffine", "parse", texts, "-o", output, "--n-process", str(processes)]
        start = time.perf_counter()
        process = psutil.Popen(
            [sys.executable, "-m", *command], stderr=subprocess.PIPE, env=os.environ | ONE_THREAD
        )
        samples = []
        while process.poll() is None:
            samples.append(megabytes(process))
            time.sleep(0.2)
        seconds = time.perf_counter() - start
    summary = process.stderr.read().decode()
    if process.returncode:
        sys.exit(summary)
    words = int(re.findall(r"([\d,]+) words", summary)[0].replace(",", ""))
    peaks = max(samples[: len(samples) // 4]), max(samples)
    cells = (f"{value:,.0f}" for value in (processes, words, seconds, words / seconds, *peaks))
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2, help="of the scaling runs")
    parser.add_argument("--without-whole", action="store_true")
    arguments = parser.parse_args()
    archive = asset("viwiki")
    print("| Articles | Processes | Words | Seconds | Words/s | Peak MB, first quarter | Peak MB |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for index, (_, article) in enumerate(read_articles(archive)):
            path = Path(folder, str(index % SCALING_SHARE), f"{index}.txt")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(article)
        for processes in [1, 2] * arguments.repeats:
            measure(f"One in {SCALING_SHARE}", Path(folder, "0"), processes)
        if not arguments.without_whole:
            measure("All", Path(folder), 2)


if __name__ == "__main__":
    main()
