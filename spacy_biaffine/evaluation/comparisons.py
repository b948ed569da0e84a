"""Where systems differ, and whether the difference is more than chance."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ..formats.conllu import Sentence
from .conll18 import Counts
from .pairs import Comparison, compare, count
from .tables import Table

# For each way to group sentences: the title, and the width and the number of the bands.
_BANDS = {"length": ("Words", 10, 6), "heads": ("Heads", 3, 8)}
GROUPINGS = (*_BANDS, "label")


def score_name(task: str) -> str:
    return "LAS" if task == "trees" else "LF"


def _by_band(gold: Sequence[Sentence], compared: list[Comparison], by: str) -> dict[str, Counts]:
    _, width, bands = _BANDS[by]
    totals = [Counts() for _ in range(bands)]
    for sentence, comparison in zip(gold, compared, strict=True):
        size = len(sentence.words if by == "length" else {h for h, _, _ in comparison[0]} - {"0"})
        totals[min(max(size - 1, 0) // width, bands - 1)] += count(comparison)
    names = [f"{band * width + 1}-{(band + 1) * width}" for band in range(bands - 1)]
    names = [f"≤{width}", *names[1:], f"{(bands - 1) * width + 1}+"]
    return {name: total for name, total in zip(names, totals, strict=True) if total.gold}


def _by_label(compared: list[Comparison]) -> dict[str, Counts]:
    totals: dict[str, Counts] = defaultdict(Counts)
    for gold, system in compared:
        for name, pairs in (("correct", gold & system), ("gold", gold), ("system", system)):
            for label, number in Counter(label for _, _, label in pairs.elements()).items():
                totals[label] += Counts(**{name: number})
    return dict(sorted(totals.items(), key=lambda item: (-item[1].gold, item[0])))


def breakdown(
    gold: Sequence[Sentence], systems: dict[str, list[Sentence]], task: str, by: str, *, top: int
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
    title, columns = f"{score_name(task)} by {by}", [_BANDS[by][0], "Gold", *systems]
    return Table(title, columns, rows, [list(systems)], "lines")


def sentence_counts(gold: Sequence[Sentence], system: Sequence[Sentence], task: str) -> np.ndarray:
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
