"""Compare BiAF and AOI on trees, graphs and brackets, and print Markdown tables.

Both scorers get the same small network, the same steps and the same learning rate. Finished runs
are kept, so the script can be interrupted.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_biaffine.cli.commands import without_quotes
from spacy_biaffine.cli.main import run as run_command
from spacy_biaffine.evaluation.comparisons import f1, paired_test, sentence_counts
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.render.tables import Table
from spacy_biaffine.tasks import registry

CONFIG = Path(__file__).parent.parent / "configs" / "aoi.cfg"
MODEL = "components.parser.model"
FEATURES = f"{MODEL}.features.features"
DROPOUTS = [f"{MODEL}{part}.dropout" for part in ("", ".encoder", ".arc_scorer", ".label_scorer")]
Settings = dict[str, Any]

# Where every run departs from Table 9, to fit in minutes on one core.
REDUCED: Settings = {
    "options.without": ["bert", "glove", "lemmas"],
    f"{FEATURES}.word.width": 64,
    f"{FEATURES}.word.rows": 12_000,
    f"{FEATURES}.tags.width": 64,
    **dict.fromkeys(DROPOUTS, 0.2),
    f"{MODEL}.encoder.width": 128,
    f"{MODEL}.encoder.recurrent_dropout": 0.0,
    f"{MODEL}.arc_scorer.width": 128,
    f"{MODEL}.label_scorer.width": 32,
    "training.accumulate_gradient": 1,
    "training.batcher.words": 500,
    "training.optimizer.learn_rate": 0.006,
    "training.optimizer.warmup_steps": 30,
    # The last step is the model. Dev is scored whole afterwards.
    "corpora.dev.limit": 20,
}


def scorer(name: str, **settings: Any) -> Settings:
    block = {"@architectures": f"spacy_biaffine.{name}.v1", **settings}
    roles = ("arc_scorer", "label_scorer")
    return {f"{MODEL}.{role}.{key}": value for role in roles for key, value in block.items()}


SECOND_ORDER = {f"{MODEL}.second_order_steps": 3}
MODELS: dict[str, Settings] = {
    "BiAF": scorer("BiAF"),
    "AOI": scorer("AOI"),
    "BiAF2o": scorer("BiAF") | SECOND_ORDER,
    "AOI2o": scorer("AOI") | SECOND_ORDER,
    "BiAF scaled by POS": scorer("BiAF", scale_by_tags=True),
    "AOI, no gathering": scorer("AOI", attention_heads=0),
    "AOI, 1 head": scorer("AOI", attention_heads=1),
    "AOI, 4 heads": scorer("AOI", attention_heads=4),
    "AOI, factor n, no bias": scorer("AOI", balanced=False, bias=False),
}


@dataclass
class Task:
    settings: Settings
    steps: int
    # For each model, its number of seeds.
    seeds: dict[str, int]


TASKS = {
    "trees": Task(
        # VTB's dev has another XPOS set.
        {"options.parser": "biaffine_parser", f"{FEATURES}.tags.attribute": "POS"},
        600,
        {"BiAF": 3, "AOI": 3, **dict.fromkeys(list(MODELS)[4:], 1)},
    ),
    "graphs": Task(
        # Under five epochs leave little to overfit.
        {"options.parser": "biaffine_graph_parser", **dict.fromkeys(DROPOUTS, 0.1)},
        1800,
        {"BiAF": 2, "AOI": 2, "BiAF2o": 1, "AOI2o": 1},
    ),
    "brackets": Task(
        {"options.parser": "biaffine_constituency_parser"}, 1000, {"BiAF": 2, "AOI": 2}
    ),
}


def train_and_parse(task: str, model: str, seed: int, files: list[str], folder: Path) -> None:
    if (folder / "test.conllu").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    steps = ["training.max_steps", "training.eval_frequency", "training.optimizer.steps"]
    settings = REDUCED | TASKS[task].settings | MODELS[model]
    settings |= dict.fromkeys(steps, TASKS[task].steps)
    settings |= {"paths.train": files[0], "paths.dev": files[1], "system.seed": seed}
    overrides = [f"--{key}={json.dumps(value)}" for key, value in settings.items()]
    commands = [["spacy", "train", CONFIG, "--output", folder, *overrides]]
    for split, file in zip(("dev", "test"), files[1:], strict=True):
        options = ["--keep-tags", "--format", "conllu", "--model", folder / "model-last"]
        commands.append(
            ["spacy_biaffine", "parse", file, *options, "-o", folder / f"{split}.conllu"]
        )
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    with (folder / "log.txt").open("w") as log:
        for command in commands:
            arguments = [sys.executable, "-m", *map(str, command)]
            if subprocess.run(arguments, stdout=log, stderr=log, env=one_thread).returncode:
                sys.exit(f"A run failed. See {log.name}")


def folder_of(output: Path, task: str, model: str, seed: int) -> Path:
    return output / task / f"{model.lower().replace(',', '').replace(' ', '-')}-{seed}"


def report(task: str, files: list[str], output: Path) -> None:
    """p is against BiAF on test, with each sentence's counts summed over the seeds both have."""
    table = Table("", [task.title(), "Seeds", "Dev", "Test", "p"], [], digits=4)
    gold = {"dev": read_treebank(files[1]), "test": read_treebank(files[2])}
    baseline = None
    for model, seeds in TASKS[task].seeds.items():
        cells = [model, str(seeds)]
        for split, sentences in gold.items():
            paths = (folder_of(output, task, model, s) / f"{split}.conllu" for s in range(seeds))
            counts = [
                sentence_counts(sentences, read_treebank(path), registry.TASKS[task])
                for path in paths
            ]
            scores = [float(f1(found.sum(axis=0))) for found in counts]
            spread = f" ± {statistics.stdev(scores):.2f}" if seeds > 1 else ""
            cells.append(f"{statistics.mean(scores):.2f}{spread}")
        baseline = baseline or counts
        chance = paired_test(sum(baseline[:seeds]), sum(counts), trials=10_000, seed=0)
        table.rows.append([*cells, "" if counts is baseline else chance])
    print(f"\n{table.markdown()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for task in ("trees", "graphs"):
        parser.add_argument(f"--{task}", nargs=3, metavar=("TRAIN", "DEV", "TEST"))
    parser.add_argument(
        "--brackets", nargs=2, metavar=("TRAIN", "TEST"), help="dev is a tenth of train"
    )
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time, on one thread each")
    arguments = parser.parse_args(without_quotes(sys.argv[1:]))
    data = {task: files for task in TASKS if (files := getattr(arguments, task))}
    if arguments.brackets:
        parts = [str(arguments.output / f"{name}.ptb") for name in ("train", "dev")]
        if run_command(["convert", arguments.brackets[0], "--split", "9:1", "-o", *parts]):
            sys.exit(1)
        data["brackets"] = [*parts, arguments.brackets[1]]
    runs = [
        (task, model, seed, files, folder_of(arguments.output, task, model, seed))
        for task, files in data.items()
        for model, seeds in TASKS[task].seeds.items()
        for seed in range(seeds)
    ]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(lambda run: train_and_parse(*run), runs))
    for task, files in data.items():
        report(task, files, arguments.output)


if __name__ == "__main__":
    main()
