"""The `evaluate` command."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evaluation.conll18 import percentages, score_sentences, total
from ..evaluation.pairs import PUNCTUATION_TAGS, TASKS, compare, guess_task, pair_scores
from ..formats.conllu import Sentence
from ..formats.files import STANDARD_STREAM, list_files, open_output
from ..formats.treebanks import read_treebank
from .options import (
    add_command,
    add_encoding_option,
    add_model_options,
    load_model,
    warn_of_missing_tags,
)

Treebanks = dict[str, list[Sentence]]


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "evaluate", evaluate)
    parser.add_argument(
        "gold", nargs="+", metavar="GOLD", help="annotated files, or folders of them"
    )
    parser.add_argument("--task", choices=TASKS, help="default: what the files and the model have")
    parser.add_argument(
        "--system", nargs="+", metavar="FILE", help="parses, one for each gold file"
    )
    add_model_options(parser)
    protocol = parser.add_mutually_exclusive_group()
    for flag, explanation in {
        "--raw": "give the model the text, ten sentences to a paragraph, and not the words",
        "--typed": "like --raw, with punctuation attached as people type it",
        "--both": "score on the words and on raw text, and average the two as VLSP 2020 did",
        "--by-length": "add scores by sentence length",
    }.items():
        protocol.add_argument(flag, action="store_true", help=explanation)
    parser.add_argument("--respell", choices=["lowercase", "no-diacritics"], help="change the text")
    parser.add_argument("--keep-tags", action="store_true", help="give the model the gold tags")
    parser.add_argument(
        "--ignore-tags",
        nargs="*",
        default=PUNCTUATION_TAGS,
        metavar="TAG",
        help="words that brackets are scored without (default: evalb's punctuation)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--output", "-o", metavar="PATH", help="also write the JSON here")
    add_encoding_option(parser)


def _read_all(paths: list[str], encoding: str | None) -> Treebanks:
    files = [str(file) for path in paths for file in list_files(path) or [Path(path)]]
    if len(set(files)) < len(files):
        raise InputError(f"{max(files, key=files.count)} is given twice.")
    return {file: read_treebank(file, encoding) for file in files}


def _report(
    gold: Treebanks, systems: list[list[Sentence]], by_length: bool = False
) -> dict[str, Any]:
    scores = dict(zip(gold, map(score_sentences, gold.values(), systems), strict=True))
    report = {
        "files": {name: percentages(counts) for name, counts in scores.items()},
        "total": percentages(total(scores.values())),
    }
    if by_length:
        from ..evaluation.protocols import score_by_length

        if total(scores.values())["Sentences"].f1 < 100:
            raise InputError("--by-length needs the same sentences in the gold and system files.")
        bands = score_by_length(sum(gold.values(), []), sum(systems, []))
        report["lengths"] = {band: percentages(counts) for band, counts in bands.items()}
    return report


def _report_pairs(
    arguments: Namespace, gold: Treebanks, systems: list[list[Sentence]], task: str
) -> dict[str, Any]:
    compared = {
        name: compare(sentences, system, task, ignored_tags=arguments.ignore_tags)
        for (name, sentences), system in zip(gold.items(), systems, strict=True)
    }
    return {
        "files": {name: pair_scores(comparisons, task) for name, comparisons in compared.items()},
        "total": pair_scores(sum(compared.values(), []), task),
    }


def _choose_task(arguments: Namespace, gold: Treebanks, predicted: list[str] | None) -> str:
    """`predicted` holds the model's tasks, if there is a model."""
    task = arguments.task or guess_task(sum(gold.values(), []))
    if predicted == ["graphs"] and task == "trees" and not arguments.task:
        task = "graphs"
    if task == "trees" and not predicted:
        return task
    if predicted is not None and task not in predicted:
        raise InputError(f"The pipeline does not predict {task}.")
    for option in ("raw", "typed", "both", "by_length") if task != "trees" else ():
        if getattr(arguments, option):
            flag = "--" + option.replace("_", "-")
            raise InputError(f"{flag} is for trees. For {task} by length, use analyze scores.")
    return task


def _score_files(arguments: Namespace, gold: Treebanks) -> dict[str, Any]:
    for option in ("model", "raw", "typed", "both", "respell", "keep_tags"):
        if getattr(arguments, option):
            flag = "--" + option.replace("_", "-")
            raise InputError(f"{flag} is for running a model, so it cannot go with --system.")
    files = [file for path in arguments.system for file in list_files(path)]
    if len(files) != len(gold):
        raise InputError(f"There are {len(gold)} gold files but {len(files)} system files.")
    systems = [read_treebank(file, arguments.encoding) for file in files]
    if (task := _choose_task(arguments, gold, None)) != "trees":
        return _report_pairs(arguments, gold, systems, task)
    return _report(gold, systems, arguments.by_length)


def _score_model(arguments: Namespace, gold: Treebanks) -> dict[str, Any]:
    from ..evaluation.protocols import parse_gold_words, parse_text, respell
    from ..pipeline.inspection import missing_tags, tasks_of

    from_text = arguments.raw or arguments.typed
    if from_text and arguments.keep_tags:
        raise InputError("Raw text has no tags, so --keep-tags cannot go with --raw or --typed.")
    nlp = load_model(arguments)
    task = _choose_task(arguments, gold, tasks_of(nlp))
    if not arguments.keep_tags:
        warn_of_missing_tags(missing_tags(nlp))
    if arguments.respell:
        gold = {name: respell(sentences, arguments.respell) for name, sentences in gold.items()}
    reports = {}
    if from_text or arguments.both:
        parses = [parse_text(nlp, sentences, typed=arguments.typed) for sentences in gold.values()]
        reports["raw"] = _report(gold, parses)
    if not from_text:
        parses = [parse_gold_words(nlp, s, keep_tags=arguments.keep_tags) for s in gold.values()]
        if task != "trees":
            return _report_pairs(arguments, gold, parses, task)
        reports["conllu"] = _report(gold, parses, arguments.by_length)
    if not arguments.both:
        return reports.popitem()[1]
    average = {m: sum(r["total"][m] for r in reports.values()) / 2 for m in ("UAS", "LAS")}
    average["Average"] = sum(average.values()) / 2
    return {**reports, "average": {name: round(value, 2) for name, value in average.items()}}


def _format_table(report: dict[str, Any], title: str = "File") -> str:
    lengths = {f"{band} words": scores for band, scores in report.get("lengths", {}).items()}
    rows = [*report["files"].items(), ("Total", report["total"]), *lengths.items()]
    width = max(len(title), *(len(name) for name, _ in rows))
    metrics = report["total"]
    lines = [title.ljust(width) + "".join(f"{metric:>11}" for metric in metrics)]
    lines += [name.ljust(width) + "".join(f"{row[m]:11.2f}" for m in metrics) for name, row in rows]
    return "\n".join(lines)


def evaluate(arguments: Namespace) -> None:
    """Score a pipeline, or its output: trees, graphs or brackets."""
    gold = _read_all(arguments.gold, arguments.encoding)
    report = _score_files(arguments, gold) if arguments.system else _score_model(arguments, gold)
    text = json.dumps(report, indent=2)
    if arguments.output:
        with open_output(arguments.output) as file:
            print(text, file=file)
    if not arguments.json and arguments.both:
        average = "  ".join(f"{name} {value:.2f}" for name, value in report["average"].items())
        tables = (
            _format_table(report["raw"], "Raw text"),
            _format_table(report["conllu"], "CoNLL-U"),
        )
        text = "\n\n".join([*tables, f"Mean of both: {average}"])
    elif not arguments.json:
        text = _format_table(report)
    with open_output(STANDARD_STREAM) as output:
        print(text, file=output)
