"""Clauses from a parse against clauses from the gold trees of the same words."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ..annotations.clauses import Clause, find_clauses
from ..annotations.sentence import Sentence
from ..render.tables import Table
from ..tasks.scoring import Counts, count
from ..tasks.trees.task import TreeTask
from .pairs import compare


def _core(clause: Clause) -> tuple[Any, ...]:
    return tuple(p and p.head for p in (clause.predicate, clause.subject, clause.object))


_LEVELS: dict[str, Callable[[Clause], Any]] = {
    "Predicate": lambda clause: clause.predicate.head,
    "And the heads of its subject and object": _core,
    "And negated, question and passive": lambda c: (_core(c), c.negated, c.question, c.passive),
}


def score_clauses(gold: Sequence[Sentence], system: Sequence[Sentence]) -> Table:
    compare(gold, system, TreeTask())  # It refuses other words.
    pairs = [(find_clauses(g), find_clauses(s)) for g, s in zip(gold, system, strict=True)]
    rows = []
    for name, key in _LEVELS.items():
        both = (
            (Counter(map(key, expected)), Counter(map(key, found))) for expected, found in pairs
        )
        counts = sum(map(count, both), Counts())
        precision, recall = (100 * counts.correct / (n or 1) for n in (counts.system, counts.gold))
        rows.append([name, counts.gold, precision, recall, counts.f1])
    return Table("Clauses", ["Right in", "Gold", "Precision", "Recall", "F1"], rows, [["F1"]])
