"""Where systems differ, and whether the difference is more than chance."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ..annotations.sentence import Sentence
from ..render.tables import Table
from ..tasks.protocol import Task
from ..tasks.scoring import Comparison, Counts, count
from ..tasks.trees.conll18 import Tally, score_sentences
from .pairs import compare

# For each way to group sentences: the title, and the limits of the bands.
_BANDS = {"length": ("Words", range(10, 60, 10)), "heads": ("Heads", range(3, 24, 3))}
GROUPINGS = (*_BANDS, "label")


def group_by_size(sizes: Iterable[int], limits: Sequence[int]) -> dict[str, list[int]]:
    """The indices in each band that has any. A band ends at its limit, and the last is open."""
    names = [f"{low + 1}-{high}" for low, high in pairwise([0, *limits])] + [f"{limits[-1] + 1}+"]
    bands: dict[str, list[int]] = {name: [] for name in names}
    for index, size in enumerate(sizes):
        bands[names[bisect_left(limits, size)]].append(index)
    return {name: indices for name, indices in bands.items() if indices}


def _by_band(gold: Sequence[Sentence], compared: list[Comparison], by: str) -> dict[str, Counts]:
    limits = _BANDS[by][1]
    sizes = (
        len(sentence.words if by == "length" else {head for head, _, _ in expected} - {"0"})
        for sentence, (expected, _) in zip(gold, compared, strict=True)
    )
    return {
        re.sub("^1-", "≤", name): sum((count(compared[index]) for index in indices), Counts())
        for name, indices in group_by_size(sizes, limits).items()
    }


def score_by_length(gold: Sequence[Sentence], system: Sequence[Sentence]) -> dict[str, Tally]:
    """CoNLL 2018 scores by the number of words, for two lists of the same sentences."""
    bands = group_by_size((len(sentence.words) for sentence in gold), (10, 25, 40))
    return {
        name: score_sentences([gold[i] for i in indices], [system[i] for i in indices])
        for name, indices in bands.items()
    }


def _by_label(compared: list[Comparison]) -> dict[str, Counts]:
    totals: dict[str, Counts] = defaultdict(Counts)
    for gold, system in compared:
        for name, pairs in (("correct", gold & system), ("gold", gold), ("system", system)):
            for label, number in Counter(label for _, _, label in pairs.elements()).items():
                totals[label] += Counts(**{name: number})
    return dict(sorted(totals.items(), key=lambda item: (-item[1].gold, item[0])))


def breakdown(
    gold: Sequence[Sentence], systems: dict[str, list[Sentence]], task: Task, by: str, *, top: int
) -> Table:
    compared = [compare(gold, system, task) for system in systems.values()]
    groups = [_by_label(c) if by == "label" else _by_band(gold, c, by) for c in compared]
    rows = [
        [name, counts.gold, *(group.get(name, Counts()).f1 for group in groups)]
        for name, counts in groups[0].items()
        if counts.gold
    ]
    if by == "label":
        return Table("F1 by label", ["Label", "Gold", *systems], rows[:top], [list(systems)])
    title, columns = f"{task.scoring.score_name} by {by}", [_BANDS[by][0], "Gold", *systems]
    return Table(title, columns, rows, [list(systems)], "lines")


def sentence_counts(gold: Sequence[Sentence], system: Sequence[Sentence], task: Task) -> np.ndarray:
    """[sentence, 2]: the numerator and the denominator of the labelled F1."""
    counts = map(count, compare(gold, system, task))
    return np.array([(2 * c.correct, c.gold + c.system) for c in counts])


def f1(totals: np.ndarray) -> np.ndarray:
    return 100 * totals[..., 0] / np.maximum(totals[..., 1], 1)


def paired_test(first: np.ndarray, second: np.ndarray, *, trials: int, seed: int) -> float:
    """The two-sided p of a permutation test that swaps the two systems' sentences at random."""
    generator = np.random.default_rng(seed)
    totals, change = (first.sum(axis=0), second.sum(axis=0)), (second - first).astype(float)
    observed = abs(f1(totals[0]) - f1(totals[1]))
    as_large = 0
    for done in range(0, trials, 200):
        moved = (generator.random((min(200, trials - done), len(change))) < 0.5) @ change
        as_large += int(
            (abs(f1(totals[0] + moved) - f1(totals[1] - moved)) >= observed - 1e-9).sum()
        )
    return (as_large + 1) / (trials + 1)
