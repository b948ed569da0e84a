"""The `analyze` commands."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ..annotations.sentence import Sentence
from ..errors import InputError
from ..evaluation import comparisons, distributions
from ..evaluation.clause_scores import score_clauses
from ..evaluation.reliability import reliability
from ..io.treebanks import read_treebank
from ..render.tables import Table, draw_tables
from ..tasks.protocol import Task
from ..tasks.registry import TASKS, guess_task
from .commands import add_command, new_app, say
from .options import (
    AsJson,
    Encoding,
    GpuId,
    ModelName,
    PrecisionName,
    TaskName,
    choice,
    flag,
    model_choice,
    positive,
)

GoldFile = Annotated[str, typer.Argument(metavar="GOLD", help="A file or a folder")]
SystemFile = Annotated[str, typer.Argument(help="A parse of it")]
SystemFiles = Annotated[list[str], typer.Argument(help="Parses of it")]
Plot = Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="A .png, .svg or .pdf")]
Top = Annotated[int, positive("How many rows")]
OwnTags = Annotated[bool, flag("--xpos", "The treebank's own tags")]


def add_commands(app: typer.Typer) -> None:
    group = new_app(help="Print tables and draw plots about a treebank, or about parses of it.")
    app.add_typer(group, name="analyze")
    analyses = imbalance, distance, scores, significance, calibration, clauses, attention
    for analysis in analyses:
        add_command(group, analysis.__name__, analysis)


def _show(tables: list[Table], plot: Path | None, as_json: bool) -> None:
    if plot:
        draw_tables(tables, plot)
    records = {table.title: table.records() for table in tables}
    say(json.dumps(records) if as_json else "\n\n".join(map(str, tables)))


def _read(
    gold: str, paths: list[str], encoding: str | None, task: str | None = None
) -> tuple[list[Sentence], dict[str, list[Sentence]], Task]:
    sentences = read_treebank(gold, encoding)
    numbered = [f"{number}: {path}" for number, path in enumerate(paths, start=1)]
    choices = [Path(path).stem for path in paths], paths, numbered
    names = next(names for names in choices if len(set(names)) == len(paths))
    systems = {name: read_treebank(path, encoding) for name, path in zip(names, paths, strict=True)}
    return sentences, systems, TASKS[task] if task else guess_task(sentences)


def imbalance(
    gold: GoldFile,
    top: Top = 6,
    xpos: OwnTags = False,
    task: TaskName = None,
    encoding: Encoding = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """How much a word's part of speech says about its edges and their labels."""
    sentences, _, chosen = _read(gold, [], encoding, task)
    _show(distributions.imbalance(sentences, chosen, top=top, xpos=xpos), plot, as_json)


def distance(
    gold: GoldFile,
    systems: SystemFiles,
    top: Top = 6,
    xpos: OwnTags = False,
    task: TaskName = None,
    encoding: Encoding = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """The KL distance from the gold edges and labels to the predicted, by part of speech."""
    data = _read(gold, systems, encoding, task)
    _show(distributions.distance(*data, top=top, xpos=xpos), plot, as_json)


def scores(
    gold: GoldFile,
    systems: SystemFiles,
    by: Annotated[
        list[str] | None, choice(comparisons.GROUPINGS, "--by", help="Default: all")
    ] = None,
    top: Top = 40,
    task: TaskName = None,
    encoding: Encoding = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Scores by sentence length, by the number of heads in a sentence, and by label."""
    data = _read(gold, systems, encoding, task)
    groupings = [name for name in by or () if name] or comparisons.GROUPINGS
    _show([comparisons.breakdown(*data, name, top=top) for name in groupings], plot, as_json)


def significance(
    gold: GoldFile,
    first: SystemFile,
    second: SystemFile,
    trials: Annotated[int, positive()] = 10_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    task: TaskName = None,
    encoding: Encoding = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """A paired permutation test of the difference between two systems."""
    sentences, systems, chosen = _read(gold, [first, second], encoding, task)
    counts = [comparisons.sentence_counts(sentences, system, chosen) for system in systems.values()]
    values = [float(comparisons.f1(table.sum(axis=0))) for table in counts]
    chance = comparisons.paired_test(*counts, trials=trials, seed=seed)
    name, test = chosen.scoring.score_name, [[trials, values[1] - values[0], chance]]
    tables = [
        Table(
            "Scores", ["System", name], list(map(list, zip(systems, values, strict=True))), [[name]]
        ),
        Table("Paired permutation test", ["Trials", "Difference", "p"], test, digits=4),
    ]
    _show(tables, plot, as_json)


def calibration(
    gold: GoldFile,
    system: SystemFile,
    encoding: Encoding = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Check the arcs' probabilities, and show LAS against coverage."""
    _show(
        reliability(read_treebank(gold, encoding), read_treebank(system, encoding)), plot, as_json
    )


def clauses(
    gold: GoldFile,
    system: SystemFile,
    encoding: Encoding = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Score the clauses of a parse against those of the gold trees."""
    table = score_clauses(read_treebank(gold, encoding), read_treebank(system, encoding))
    _show([table], plot, as_json)


def attention(
    text: Annotated[str, typer.Argument(help="A sentence, or with --sentence a treebank")],
    sentence: Annotated[int | None, positive("Take this one, with its tags")] = None,
    model: ModelName = None,
    precision: PrecisionName = None,
    gpu_id: GpuId = -1,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """An AOI parser's attention on each word, as a head and as a dependent."""
    from ..annotations.docs import Tree

    nlp = model_choice(model, precision, gpu_id).load()
    parsers: list[Any] = [pipe for _, pipe in nlp.pipeline if hasattr(pipe, "attention")]
    if not parsers:
        raise InputError("The pipeline has no biaffine parser.")
    source: Any = text
    if sentence:
        sentences = read_treebank(text)
        if sentence > len(sentences):
            raise InputError(f"{text} has only {len(sentences)} sentences.")
        tree = Tree.from_sentence(sentences[sentence - 1], with_heads=False)
        source = tree.to_doc(nlp.vocab, tags=True)
    doc = nlp(source)
    values = parsers[0].attention(doc)
    rows = [[t.text, values["head"][t.i], values["dependent"][t.i]] for t in doc if not t.is_space]
    if not rows:
        raise InputError("The text has no words.")
    columns = ["Word", "Head", "Dependent"]
    _show([Table("Attention", columns, rows, [columns[1:]], "shades", digits=3)], plot, as_json)
