"""How well the arcs' probabilities hold, and what dropping doubtful arcs buys."""

from collections.abc import Sequence

import numpy as np

from ..annotations.items import PROBABILITY
from ..annotations.sentence import HEAD, UNKNOWN, Sentence, misc_value
from ..errors import InputError
from ..render.tables import Table
from ..tasks.trees.task import TreeTask
from .pairs import compare

_BINS = 10
_THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)


def _bins(chances: np.ndarray) -> np.ndarray:
    return np.minimum((chances * _BINS).astype(int), _BINS - 1)


def calibration_error(chances: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between probability and accuracy, over ten bins of equal width."""
    return float(np.abs(np.bincount(_bins(chances), chances - is_right)).sum() / len(chances))


def _read_chance(sentence: Sentence, row: list[str]) -> float:
    try:
        if 0 <= (chance := float(misc_value(row, PROBABILITY) or "")) <= 1:
            return chance
    except ValueError:
        pass
    raise InputError(
        f"{sentence.place(row)}: no {PROBABILITY} from 0 to 1. Parse with --probabilities."
    )


def reliability(gold: Sequence[Sentence], system: Sequence[Sentence]) -> list[Table]:
    exact, main = (compare(gold, system, TreeTask(), subtypes=flag) for flag in (True, False))
    values = []
    for expected, found, *comparisons in zip(gold, system, exact, main, strict=True):
        right = [{word for _, word, _ in want & got} for want, got in comparisons]
        values += [
            (_read_chance(found, row), row[0] in right[0], row[0] in right[1])
            for row, gold_row in zip(found.words, expected.words, strict=True)
            if gold_row[HEAD] != UNKNOWN
        ]
    chances, is_exact, is_right = np.array(values).T
    errors = [
        [name, calibration_error(chances, outcome)]
        for name, outcome in (("With subtypes", is_exact), ("Without subtypes", is_right))
    ]
    bands = [
        [
            f"{band / _BINS:.1f}-{(band + 1) / _BINS:.1f}",
            int(inside.sum()),
            chances[inside].mean(),
            is_exact[inside].mean(),
        ]
        for band in range(_BINS)
        if (inside := _bins(chances) == band).any()
    ]
    kept = [
        [str(threshold), 100 * inside.mean(), 100 * is_right[inside].mean()]
        for threshold in _THRESHOLDS
        if (inside := chances >= threshold).any()
    ]
    columns = ["Probability", "Arcs", "Predicted", "Right"]
    return [
        Table("Expected calibration error", ["Labels", "ECE"], errors, digits=3),
        Table("Reliability", columns, bands, [columns[2:]], "lines"),
        Table("Arcs kept", ["Threshold", "Coverage", "LAS"], kept, [["Coverage", "LAS"]], "lines"),
    ]
