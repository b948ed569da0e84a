"""The scores of several files, as `evaluate` reports them."""

from collections.abc import Sequence
from typing import Any

from ..annotations.sentence import Sentence
from ..errors import InputError
from ..render.tables import Table
from ..tasks.protocol import Task
from ..tasks.scoring import Counts, pair_scores
from ..tasks.trees.conll18 import percentages, score_sentences, total
from .comparisons import score_by_length
from .entities import count_entities, entity_scores, labels_in
from .pairs import compare

Treebanks = dict[str, list[Sentence]]
Report = dict[str, Any]


def report_trees(gold: Treebanks, systems: list[list[Sentence]], by_length: bool = False) -> Report:
    scores = dict(zip(gold, map(score_sentences, gold.values(), systems), strict=True))
    report = {
        "files": {name: percentages(counts) for name, counts in scores.items()},
        "total": percentages(total(scores.values())),
    }
    if by_length:
        if total(scores.values())["Sentences"].f1 < 100:
            raise InputError("--by-length needs the same sentences in the gold and system files.")
        bands = score_by_length(sum(gold.values(), []), sum(systems, []))
        report["lengths"] = {band: percentages(counts) for band, counts in bands.items()}
    return report


def report_pairs(
    gold: Treebanks, systems: list[list[Sentence]], task: Task, ignored_tags: Sequence[str]
) -> Report:
    compared = {
        name: compare(sentences, system, task, ignored_tags=ignored_tags)
        for (name, sentences), system in zip(gold.items(), systems, strict=True)
    }
    return {
        "files": {name: pair_scores(found, task.scoring) for name, found in compared.items()},
        "total": pair_scores(sum(compared.values(), []), task.scoring),
    }


def report_entities(gold: Treebanks, systems: list[list[Sentence]]) -> Report:
    """Only the labels that the gold uses count."""
    labels = labels_in(sum(gold.values(), []))
    pairs = zip(gold.items(), systems, strict=True)
    counts = {
        name: count_entities(sentences, system, labels) for (name, sentences), system in pairs
    }
    by_label = {
        label: sum((c[label] for c in counts.values()), Counts()) for label in sorted(labels)
    }
    return {
        "files": {name: entity_scores(sum(c.values(), Counts())) for name, c in counts.items()},
        "total": entity_scores(sum(by_label.values(), Counts())),
        "labels": {label: entity_scores(found) for label, found in by_label.items()},
    }


def report_both(raw: Report, words: Report) -> Report:
    """With their mean, as VLSP 2020 took it."""
    measures = ["UAS", "LAS"] if "LAS" in raw["total"] else ["F1"]
    average = {m: (raw["total"][m] + words["total"][m]) / 2 for m in measures}
    if len(measures) > 1:
        average["Average"] = sum(average.values()) / len(measures)
    return {"raw": raw, "conllu": words, "average": {k: round(v, 2) for k, v in average.items()}}


def format_report(report: Report, title: str = "File") -> str:
    if "average" in report:
        average = "  ".join(f"{name} {value:.2f}" for name, value in report["average"].items())
        tables = (
            format_report(report["raw"], "Raw text"),
            format_report(report["conllu"], "CoNLL-U"),
        )
        return "\n\n".join([*tables, f"Mean of both: {average}"])
    lengths = {f"{band} words": scores for band, scores in report.get("lengths", {}).items()}
    rows = [*report["files"].items(), ("Total", report["total"]), *lengths.items()]
    rows += report.get("labels", {}).items()
    table = Table("", [title, *report["total"]], [[name, *row.values()] for name, row in rows])
    entities = [format_report(report["entities"], "Entities")] if "entities" in report else []
    return "\n\n".join([str(table), *entities])
