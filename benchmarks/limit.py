"""The bundled pipeline's time against two limits: its bare matrix products, and `nlp.pipe`.

Every timing is of a fresh process on one thread, on newstest2019, after loading and a first parse.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from compare import ONE_THREAD, spread
from measure import timed
from public_data import asset

import spacy_biaffine
from spacy_biaffine.cli.main import run
from spacy_biaffine.runtime.onnx_graph import Graph

WAYS = ("nlp.pipe", "parse", "products")
ROWS = 1000


def products(weights: dict[str, np.ndarray], words: int) -> float:
    """Each matrix of the network once for each word, in int8 and with no recurrence."""
    seconds = 0.0
    for weight in (array for array in weights.values() if array.ndim == 2):
        graph = Graph()
        product = graph.affine(
            graph.round(graph.input("rows", np.float32), 1), weight.astype(np.float32)
        )
        session = graph.compile(product=product).runtime
        inputs = {"rows": np.ones((ROWS, weight.shape[1]), np.float32)}
        seconds += min(timed(session.run, None, inputs)[0] for _ in range(5)) * words / ROWS
    return seconds


def measure(way: str) -> float:
    """Words a second."""
    news = asset("news")
    lines = news.read_text(encoding="utf-8").splitlines()
    texts = [" ".join(lines[start : start + 10]) for start in range(0, len(lines), 10)]
    nlp = spacy_biaffine.load()
    nlp("Xin chào các bạn.")
    if way == "parse":
        with tempfile.TemporaryDirectory() as folder:
            (source := Path(folder, "news.txt")).write_text("\n\n".join(texts), encoding="utf-8")
            run(["parse", os.devnull, "-o", f"{folder}/imports.conllu"])
            with patch("spacy_biaffine.jobs.worker.load", return_value=nlp):
                seconds, status = timed(run, ["parse", str(source), "-o", f"{folder}/news.conllu"])
            assert status == 0
    else:
        seconds, _ = timed(list, nlp.pipe(texts))
    words = sum(len(nlp.make_doc(text)) for text in texts)
    if way == "products":
        seconds = products(nlp.get_pipe("biaffine_parser").model.shims[0].arrays(), words)
    return words / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--measure", choices=WAYS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        return print(measure(arguments.measure))

    def speed(way: str) -> float:
        command = [sys.executable, __file__, "--measure", way]
        return float(subprocess.check_output(command, env=os.environ | ONE_THREAD))

    rounds = np.array([list(map(speed, WAYS)) for _ in range(arguments.repeats)])
    print("| Way | Words/s | Times `nlp.pipe`, run by run |\n| --- | --- | --- |")
    for way, speeds in zip(WAYS, rounds.T, strict=True):
        print(f"| {way} | {spread(list(speeds))} | {spread(list(speeds / rounds[:, 0]), 1, 2)} |")


if __name__ == "__main__":
    main()
