"""The commands that choose and prepare what a workflow trains on."""

from pathlib import Path
from typing import Annotated

import typer

from ..io.writing import check_outputs
from ..packaging.downloads import fetch_if_public
from ..render.outputs import write_treebanks
from ..training.gold.plan import GOLD_CHOICES, Plan
from .commands import add_command, say
from .options import choice, output_option

Choice = Annotated[str, choice(GOLD_CHOICES, "--gold", help="auto adds open gold to VTB alone")]
Folder = Annotated[Path, typer.Option(help="Where the open treebanks are kept")]


def add_commands(app: typer.Typer) -> None:
    add_command(app, "fetch-gold", fetch_gold)
    add_command(app, "convert-gold", convert_gold)


def fetch_gold(
    train: Path, dev: Path, test: Path, gold: Choice = "auto", folder: Folder = Path("assets")
) -> None:
    """Say what a run will train on, and download and verify what is public of it."""
    plan = Plan(train, dev, test, folder, gold)
    say(*plan.describe())
    for path in plan.files:
        if fetch_if_public(path, folder):
            say(f"Verified {path}")


def convert_gold(
    train: Path,
    dev: Path,
    test: Path,
    output: Annotated[Path, output_option("A folder")],
    gold: Choice = "auto",
    folder: Folder = Path("assets"),
) -> None:
    """Check the treebanks, and write train, dev, test and all that is held out as CoNLL-U."""
    plan = Plan(train, dev, test, folder, gold)
    paths = [output / f"{name}.conllu" for name in ("train", "dev", "test", "held-out")]
    check_outputs(paths, inputs=plan.files, make_folders=True)
    found = plan.read()
    for part in found.parts:
        left_out = f", without {part.left_out:,} that are repeats or no trees" * bool(part.left_out)
        say(f"From {part.source}: {len(part.sentences):,} sentences{left_out}")
    outputs = list(zip(paths, (found.train, found.dev, found.test, found.held_out), strict=True))
    write_treebanks(outputs)
    for path, sentences in outputs:
        words = sum(len(sentence.words) for sentence in sentences)
        say(f"{path}: {len(sentences):,} sentences, {words:,} words")
