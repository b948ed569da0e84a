"""Compare our pipelines with an older one, spaCy's own and UDPipe 1: accuracy, speed and size.

The peers are trained first if they are missing. Accuracy is kept for as long as a model's files
and our code are unchanged. Every run is a fresh process on one thread. The systems take turns on
parts of the text, so that a machine whose speed drifts treats them alike.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE
from typing import Any

import spacy
from environments import RELEASE, release_python
from peers import train_spacy, train_udpipe

import spacy_biaffine
from spacy_biaffine.annotations.sentence import Sentence
from spacy_biaffine.evaluation.protocols import paragraphs, parse_gold_words, parse_text, respell
from spacy_biaffine.io.conllu import parse_conllu
from spacy_biaffine.io.reading import file_checksum
from spacy_biaffine.io.saved_tokenizer import BUNDLED
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.packaging.assets import ASSETS
from spacy_biaffine.packaging.downloads import fetch
from spacy_biaffine.tasks.trees.conll18 import percentages, score_sentences
from spacy_biaffine.text.normalize import strip_diacritics

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
LATENCY_SENTENCES = 100
TURNS = 4
# Short reviews, one to a line.
REVIEWS = [
    Path(__file__).parent.parent / f"assets/written/prose/{n}.txt" for n in ("food", "stays")
]


@dataclass
class System:
    name: str
    # "spacy", "udpipe", or for ours "default" or a precision.
    kind: str
    model: Path
    # Slow systems get less of the text.
    paragraphs: int | None = None
    # Another environment's, where the model is its bundled pipeline.
    python: Path | None = None
    respell: Callable[[str], str] = str
    runs: list[dict[str, Any]] = field(default_factory=list)
    las: dict[str, float] = field(default_factory=dict)

    @property
    def files(self) -> list[Path]:
        return sorted(path for path in [self.model, *self.model.rglob("*")] if path.is_file())

    def values(self, key: str) -> list[float]:
        return [run[key] for run in self.runs]


def parse_test_set(system: System, gold: list[Sentence]) -> dict[str, list[Sentence]]:
    if system.kind != "udpipe":
        precision = system.kind if system.kind in ("int8", "float32") else None
        nlp = spacy_biaffine.load(system.model, precision=precision)
        return {
            "words": parse_gold_words(nlp, gold, keep_tags=False),
            "raw": parse_text(nlp, gold, typed=False),
        }
    from ufal import udpipe

    model = udpipe.Model.load(str(system.model))

    def parse(reader: str, text: str) -> list[Sentence]:
        output = udpipe.Pipeline(model, reader, "", "", "conllu").process(text)
        return list(parse_conllu(output.split("\n"), "UDPipe"))

    words_only = (Sentence([[*row[:2], *"________"] for row in s.words]) for s in gold)
    return {
        "words": parse("conllu", "".join(map(str, words_only))),
        "raw": parse("tokenize", "\n\n".join(paragraphs(gold, typed=False))),
    }


def score(system: System, gold: list[Sentence], folder: Path) -> None:
    path = folder / f"{system.name}.json"
    code = sorted(Path(spacy_biaffine.__file__).parent.rglob("*.py"))
    checksums = list(map(file_checksum, system.files + code))
    if not path.exists() or json.loads(path.read_text())["files"] != checksums:
        gold = gold if system.respell is str else respell(gold, "no-diacritics")
        parses = parse_test_set(system, gold)
        scores = {key: percentages(score_sentences(gold, parse)) for key, parse in parses.items()}
        path.write_text(json.dumps({"files": checksums, **scores}))
    system.las = {key: json.loads(path.read_text())[key]["LAS"] for key in ("words", "raw")}


def ask(process: subprocess.Popen[str], job: dict[str, list[str]] | None = None) -> Any:
    assert process.stdin and process.stdout
    if job:
        print(json.dumps(job), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline() or sys.exit(f"{process.args!r} failed."))


def time_once(
    systems: list[System], sentences: list[str], texts: list[str], words: list[int]
) -> None:
    script = Path(__file__).with_name("measure.py")
    options: Any = {"stdin": PIPE, "stdout": PIPE, "text": True, "env": os.environ | ONE_THREAD}
    reviews = [line for path in REVIEWS for line in path.read_text("utf-8").splitlines()]
    with ExitStack() as stack:
        processes = []
        for system in systems:
            command = [system.python or sys.executable, script, system.kind, system.model]
            processes.append(stack.enter_context(subprocess.Popen(command, **options)))
            times = {"stages": Counter(), "latencies": [], "reviews": 0.0}
            system.runs.append({"load": ask(processes[-1]), **times})
        jobs = ("paragraphs", texts), ("sentences", sentences), ("reviews", reviews)
        for turn in range(TURNS):
            for system, process in zip(systems, processes, strict=True):
                part = slice(turn, system.paragraphs, TURNS)
                answer = ask(
                    process, {name: list(map(system.respell, job[part])) for name, job in jobs}
                )
                run = system.runs[-1]
                run["stages"].update(answer["stages"])
                run["latencies"] += answer["latencies"]
                run["reviews"] += answer["reviews"]
                run["memory"] = answer["memory"]
    for system in systems:
        run = system.runs[-1]
        run["speed"] = sum(words[: system.paragraphs]) / run["stages"].total()
        run["review speed"] = len(reviews[: system.paragraphs]) / run["reviews"]
        run["latency"] = statistics.median(run["latencies"])


def spread(values: list[float], scale: float = 1, digits: int = 0) -> str:
    median, low, high = (
        f"{scale * value:,.{digits}f}"
        for value in (statistics.median(values), min(values), max(values))
    )
    return f"{median} ({low}–{high})"


def report(systems: list[System]) -> None:
    timings = "Words/s | Short reviews/s | One sentence, ms | Load, s"
    print(f"| System | LAS, gold words | LAS, raw | {timings} | Peak MB | Size, MB |")
    print("| --- " * 9 + "|")
    for system in systems:
        cells = [
            system.name,
            *(f"{las:.1f}" for las in system.las.values()),
            spread(system.values("speed")),
            spread(system.values("review speed")),
            spread(system.values("latency"), 1000, 1),
            spread(system.values("load"), digits=1),
            f"{max(system.values('memory')):,.0f}",
            f"{sum(path.stat().st_size for path in system.files) / 1e6:.1f}",
        ]
        print(f"| {' | '.join(cells)} |")
    print("\n| System | Share of the time |\n| --- | --- |")
    for system in systems:
        totals = {
            name: sum(run["stages"][name] for run in system.runs)
            for name in system.runs[0]["stages"]
        }
        shares = (
            f"{name} {seconds / sum(totals.values()):.0%}" for name, seconds in totals.items()
        )
        print(f"| {system.name} | {', '.join(shares)} |")


def plot(systems: list[System], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for index, system in enumerate(systems):
        speeds, las = system.values("speed"), system.las["raw"]
        speed = statistics.median(speeds)
        colour = "tab:gray" if system.kind in ("spacy", "udpipe") else "tab:blue"
        axes.errorbar(
            speed, las, xerr=[[speed - min(speeds)], [max(speeds) - speed]], fmt="o", c=colour
        )
        offset = (0, -15 if index else 8)
        axes.annotate(system.name, (speed, las), offset, textcoords="offset points", ha="center")
    axes.set(
        xscale="log", xlabel="Words per second on one thread", ylabel="LAS on raw VTB test text"
    )
    axes.margins(0.18)
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transformer", type=Path, help="also measure this pipeline")
    parser.add_argument("--udpipe", action="store_true", help="also train and measure UDPipe 1")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path("training/peers"))
    parser.add_argument("--plot", type=Path, default=Path("docs/accuracy-and-speed.png"))
    arguments = parser.parse_args()
    train, dev, test, news = (
        fetch(a, Path("assets")) for a in ASSETS if a.path.startswith(("vtb/", "raw/news"))
    )
    folder = arguments.folder
    python = release_python(folder / "release")
    (released,) = (folder / "release").rglob("site-packages/spacy_biaffine/bundled")
    systems = [
        System("Bundled", "default", BUNDLED),
        System("Bundled, no diacritics", "default", BUNDLED, respell=strip_diacritics),
        System(f"Commit {RELEASE}", "default", released, python=python),
        System("spaCy", "spacy", train_spacy(train, dev, folder / "spacy")),
    ]
    pairs = [(systems[0], other) for other in systems[1:]]
    if arguments.udpipe:
        model = train_udpipe(train, dev, folder / "udpipe")
        systems.append(System("UDPipe 1", "udpipe", model, 60))
    if arguments.transformer:
        systems += [
            System(f"Transformer, {p}", p, arguments.transformer, 20) for p in ("float32", "int8")
        ]
    gold = read_treebank(test)
    for system in systems:
        score(system, gold, folder)
    lines = news.read_text(encoding="utf-8").splitlines()
    texts = [" ".join(lines[i : i + 10]) for i in range(LATENCY_SENTENCES, len(lines), 10)]
    # Every system is credited with the same words: those of plain pyvi.
    words = list(map(len, spacy.blank("vi").pipe(texts)))
    for _ in range(arguments.repeats):
        time_once(systems, lines[:LATENCY_SENTENCES], texts, words)
    report(systems)
    if arguments.transformer:
        pairs.append((systems[-1], systems[-2]))
    for ours, other in pairs:
        print(f"\n{ours.name} against {other.name}, run by run:")
        for key in ("speed", "review speed", "latency", "load"):
            ratios = [a / b for a, b in zip(ours.values(key), other.values(key), strict=True)]
            print(f"  {key}: {spread(ratios, digits=2)} times")
    plot(systems, arguments.plot)


if __name__ == "__main__":
    main()
