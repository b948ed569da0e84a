"""How time and memory grow with the input. Each case runs in a fresh process on one thread."""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import ONE_THREAD
from measure import peak_megabytes, timed
from public_data import asset

import spacy_biaffine
from spacy_biaffine.cli.main import run
from spacy_biaffine.packaging.assets import read_articles


def measure(way: str, path: str, model: str | None) -> None:
    if way == "command":
        seconds, status = timed(
            run, ["parse", path, "-o", os.devnull, *(["--model", model] if model else [])]
        )
        assert status == 0
    else:
        nlp, text = spacy_biaffine.load(model), Path(path).read_text(encoding="utf-8")
        nlp("Xin chào các bạn.")
        seconds, doc = timed(nlp, text)
        assert doc.text == text
    print(json.dumps([seconds, peak_megabytes()]))


def cases(largest: int) -> list[tuple[str, str, str]]:
    articles = (article.decode() for _, article in read_articles(asset("viwiki")))
    texts = (line for article in articles for line in article.splitlines())
    lines = itertools.islice((text for text in texts if len(text) > 200), 30_000)
    prose = "\n\n".join(lines)
    run_on = " ".join(re.findall(r"[^\W\d]+", prose[:2_000_000].lower()))

    def first(text: str, size: int) -> str:
        return text.encode()[:size].decode(errors="ignore")

    sizes = {"100 kB": 10**5, "1 MB": 10**6, "10 MB": 10**7}
    sizes = {name: size for name, size in sizes.items() if size <= largest}
    kinds = {"prose": prose, "no punctuation": run_on}
    return [
        *(
            (f"{name}, {kind}", "nlp(text)", first(text, size))
            for kind, text in kinds.items()
            for name, size in list(sizes.items())[:2]
        ),
        ("A token of 100,000 characters", "nlp(text)", f"Xem {'ệa' * 50_000} nhé."),
        *(
            (f"{name}, prose", "command", first(prose, size))
            for name, size in list(sizes.items())[-1:]
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--largest", type=int, default=10**7, help="in bytes")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        return measure(*arguments.measure, arguments.model)
    print("| Input | Through | Seconds | Peak MB |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.txt")
        for name, way, text in cases(arguments.largest):
            path.write_text(text, encoding="utf-8")
            command = [sys.executable, *sys.argv, "--measure", way, path]
            seconds, memory = json.loads(
                subprocess.check_output(command, env=os.environ | ONE_THREAD)
            )
            print(f"| {name} | {way} | {seconds:.2f} | {memory:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
