"""The `analyze` commands."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evaluation import comparisons, distributions
from ..evaluation.pairs import TASKS, guess_task
from ..evaluation.reliability import reliability
from ..evaluation.tables import Table, draw_tables
from ..formats.conllu import Sentence
from ..formats.files import STANDARD_STREAM, open_output
from ..formats.treebanks import read_treebank
from .options import add_command, add_encoding_option, add_model_options, load_model, positive

Analysis = Callable[[Namespace], list[Table]]


def add_commands(commands: Any) -> None:
    about = "Print tables and draw plots about a treebank, or about parses of it."
    group = commands.add_parser("analyze", help=about, description=about)
    analyses = group.add_subparsers(title="analyses", metavar="ANALYSIS", required=True)

    def add(analysis: Analysis, systems: int | str | None, tasks: bool = True) -> ArgumentParser:
        parser = add_command(analyses, analysis.__name__, wraps(analysis)(partial(_show, analysis)))
        parser.add_argument("--plot", type=Path, metavar="FILE", help="a .png, .svg or .pdf")
        parser.add_argument("--json", action="store_true", help="print JSON")
        if systems is not None:
            parser.add_argument("gold", metavar="GOLD", help="a file or a folder")
            add_encoding_option(parser)
        if systems:
            parser.add_argument("systems", nargs=systems, metavar="SYSTEM", help="parses of it")
        if tasks:
            parser.add_argument("--task", choices=TASKS, help="default: what the gold file holds")
        return parser

    for parser in (add(imbalance, 0), add(distance, "+")):
        parser.add_argument("--top", type=positive, default=6, help="how many tags (default: 6)")
        parser.add_argument("--xpos", action="store_true", help="the treebank's own tags")
    parser = add(scores, "+")
    parser.add_argument("--by", nargs="+", choices=comparisons.GROUPINGS, help="default: all")
    parser.add_argument("--top", type=positive, default=40, help="how many labels (default: 40)")
    parser = add(significance, 2)
    parser.add_argument("--trials", type=positive, default=10_000)
    parser.add_argument("--seed", type=positive, default=0)
    add(calibration, 1, tasks=False)
    parser = add(attention, None, tasks=False)
    parser.add_argument("text", metavar="TEXT", help="a sentence, or with --sentence a treebank")
    parser.add_argument("--sentence", type=positive, metavar="NUMBER", help="take it with its tags")
    add_model_options(parser)


def _show(analysis: Analysis, arguments: Namespace) -> None:
    tables = analysis(arguments)
    if arguments.plot:
        draw_tables(tables, arguments.plot)
    with open_output(STANDARD_STREAM) as output:
        if arguments.json:
            print(json.dumps({table.title: table.records() for table in tables}), file=output)
        else:
            print(*tables, sep="\n\n", file=output)


def _read(arguments: Namespace) -> tuple[list[Sentence], dict[str, list[Sentence]], str]:
    gold = read_treebank(arguments.gold, arguments.encoding)
    paths = getattr(arguments, "systems", [])
    names = [Path(path).stem for path in paths]
    if len(set(names)) < len(names):
        names = (
            paths
            if len(set(paths)) == len(paths)
            else [f"{n}: {p}" for n, p in enumerate(paths, 1)]
        )
    systems = {n: read_treebank(p, arguments.encoding) for n, p in zip(names, paths, strict=True)}
    return gold, systems, getattr(arguments, "task", None) or guess_task(gold)


def imbalance(arguments: Namespace) -> list[Table]:
    """How much a word's part of speech says about its edges and their labels."""
    gold, _, task = _read(arguments)
    return distributions.imbalance(gold, task, top=arguments.top, xpos=arguments.xpos)


def distance(arguments: Namespace) -> list[Table]:
    """The KL distance from the gold edges and labels to the predicted, by part of speech."""
    return distributions.distance(*_read(arguments), top=arguments.top, xpos=arguments.xpos)


def scores(arguments: Namespace) -> list[Table]:
    """Scores by sentence length, by the number of heads in a sentence, and by label."""
    data = _read(arguments)
    groupings = arguments.by or comparisons.GROUPINGS
    return [comparisons.breakdown(*data, by, top=arguments.top) for by in groupings]


def significance(arguments: Namespace) -> list[Table]:
    """A paired permutation test of the difference between two systems."""
    gold, systems, task = _read(arguments)
    counts = [comparisons.sentence_counts(gold, system, task) for system in systems.values()]
    first, second = (float(comparisons.f1(table.sum(axis=0))) for table in counts)
    chance = comparisons.paired_test(*counts, trials=arguments.trials, seed=arguments.seed)
    name = comparisons.score_name(task)
    rows = [list(row) for row in zip(systems, (first, second), strict=True)]
    test = [[arguments.trials, second - first, chance]]
    return [
        Table("Scores", ["System", name], rows, [[name]]),
        Table("Paired permutation test", ["Trials", "Difference", "p"], test, digits=4),
    ]


def calibration(arguments: Namespace) -> list[Table]:
    """Check the arcs' probabilities, and show LAS against coverage."""
    gold, systems, _ = _read(arguments)
    return reliability(gold, *systems.values())


def attention(arguments: Namespace) -> list[Table]:
    """An AOI parser's attention on each word, as a head and as a dependent."""
    from ..formats.docs import Tree

    nlp = load_model(arguments)
    parsers: list[Any] = [pipe for _, pipe in nlp.pipeline if hasattr(pipe, "attention")]
    if not parsers:
        raise InputError("The pipeline has no biaffine parser.")
    source = arguments.text
    if arguments.sentence:
        sentences = read_treebank(arguments.text)
        if arguments.sentence > len(sentences):
            raise InputError(f"{arguments.text} has only {len(sentences)} sentences.")
        tree = Tree.from_sentence(sentences[arguments.sentence - 1], with_heads=False)
        source = tree.to_doc(nlp.vocab, tags=True)
    doc = nlp(source)
    values = parsers[0].attention(doc)
    rows = [[t.text, values["head"][t.i], values["dependent"][t.i]] for t in doc if not t.is_space]
    if not rows:
        raise InputError("The text has no words.")
    columns = ["Word", "Head", "Dependent"]
    return [Table("Attention", columns, rows, [columns[1:]], "shades", digits=3)]
