"""How edges and labels depend on the part of speech: Tables 1 to 4 of the AOI paper."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..annotations.sentence import ID, UNKNOWN, Sentence, tag_of
from ..errors import InputError
from ..render.tables import Table
from ..tasks.protocol import Task
from ..tasks.scoring import Pair
from .pairs import compare

_ROLES = ("Head", "Dependent")
# Added to every count, so that an outcome that a system never gives has a finite distance.
_SMOOTHING = 0.5


@dataclass
class _Profile:
    """The words of one part of speech, in one role."""

    words: int = 0
    with_edge: int = 0
    labels: Counter[str] = field(default_factory=Counter)


def _profiles(
    gold: Sequence[Sentence], pairs: Iterable[Iterable[Pair]], task: Task, role: int, xpos: bool
) -> dict[str, _Profile]:
    """By gold tag, those with the most edges first."""
    profiles: dict[str, _Profile] = defaultdict(_Profile)
    for sentence, sentence_pairs in zip(gold, pairs, strict=True):
        labels = defaultdict(list)
        for pair in sentence_pairs:
            # A tree's root is a dependent like any other word, but a top is no edge of a graph.
            if pair[0] != "0" or task.scoring.counts_root:
                labels[pair[role]].append(pair[2])
        for row in task.scoring.rows(sentence):
            profile = profiles[tag_of(row, own=xpos)]
            profile.words += 1
            profile.with_edge += row[ID] in labels
            profile.labels.update(labels.get(row[ID], ()))
    if set(profiles) == {UNKNOWN}:
        raise InputError(f"{gold[0].source}: the words have no parts of speech.")
    return dict(sorted(profiles.items(), key=lambda item: (-item[1].labels.total(), item[0])))


def imbalance(gold: Sequence[Sentence], task: Task, *, top: int, xpos: bool) -> list[Table]:
    pairs = [list(expected.elements()) for expected, _ in compare(gold, gold, task, subtypes=True)]
    tables = []
    for role, title in enumerate(_ROLES):
        profiles = _profiles(gold, pairs, task, role, xpos)
        labels = sum((profile.labels for profile in profiles.values()), Counter[str]())
        rows: list[list[object]] = []
        for tag, profile in list(profiles.items())[:top]:
            if edges := profile.labels.total():
                entropy = sum(n / edges * math.log2(edges / n) for n in profile.labels.values())
                ((label, most),) = profile.labels.most_common(1)
                shares = 100 * most / edges, 100 * edges / labels.total()
                rows.append([tag, profile.with_edge / profile.words, entropy, label, *shares])
        chance = sum(p.with_edge for p in profiles.values()) / sum(
            p.words for p in profiles.values()
        )
        classes = len(labels) or 1
        rows.append(["Uniform", chance, math.log2(classes), None, 100 / classes, None])
        columns = ["POS", "Edge probability", "Label entropy", "Commonest", "Its %", "% of edges"]
        tables.append(Table(title, columns, rows, [columns[1:2], columns[2:3]]))
    return tables


def divergence(gold: Sequence[int], system: Sequence[int]) -> float:
    """KL(gold ‖ system) in bits, from counts."""
    p, q = (
        [(n + _SMOOTHING) / (sum(counts) + _SMOOTHING * len(counts)) for n in counts]
        for counts in (gold, system)
    )
    return max(0.0, sum(a * math.log2(a / b) for a, b in zip(p, q, strict=True)))


def distance(
    gold: Sequence[Sentence],
    systems: dict[str, list[Sentence]],
    task: Task,
    *,
    top: int,
    xpos: bool,
) -> list[Table]:
    compared = [compare(gold, system, task, subtypes=True) for system in systems.values()]
    tables = []
    for role, title in enumerate(_ROLES):
        expected = _profiles(gold, (g.elements() for g, _ in compared[0]), task, role, xpos)
        found = [_profiles(gold, (s.elements() for _, s in c), task, role, xpos) for c in compared]
        rows = []
        for tag, want in list(expected.items())[:top]:
            row: list[object] = [tag]
            for profiles in found:
                both = want, profiles[tag]
                labels = sorted(want.labels | profiles[tag].labels)
                row.append(divergence(*([p.with_edge, p.words - p.with_edge] for p in both)))
                row.append(divergence(*([p.labels[label] for label in labels] for p in both)))
            rows.append(row)
        columns = [f"{name} KL {kind}" for name in systems for kind in ("edges", "labels")]
        tables.append(
            Table(title, ["POS", *columns], rows, [columns[::2], columns[1::2]], digits=5)
        )
    return tables
