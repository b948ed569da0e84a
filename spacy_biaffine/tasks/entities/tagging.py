"""The head's outputs, and the best valid sequence of them.

Output 0 is a word outside all entities. Then each label has four, so that a new label only adds
outputs: an entity's first word, an inner one, its last, and its only one.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ...annotations.entities import Entity
from ...runtime.backend import NO_GOLD

PARTS = "BILU"
FIRST, INNER, LAST, ONLY = range(len(PARTS))
# A word whose score for being outside leads by this much is outside, whatever its neighbours are.
SURE_LEAD = 6.0


def output_count(label_count: int) -> int:
    return 1 + len(PARTS) * label_count


def output_of(label: int, part: int) -> int:
    return 1 + len(PARTS) * label + part


def outputs_of(entities: Iterable[Entity], length: int, labels: Sequence[str]) -> np.ndarray:
    """[word]. The words of an entity whose label is not among `labels` get NO_GOLD."""
    outputs = np.zeros(length, np.int64)
    for start, end, label in entities:
        if label not in labels:
            outputs[start:end] = NO_GOLD
        else:
            parts = [ONLY] if end == start + 1 else [FIRST, *[INNER] * (end - start - 2), LAST]
            outputs[start:end] = [output_of(labels.index(label), part) for part in parts]
    return outputs


def entities_in(outputs: np.ndarray, labels: Sequence[str]) -> list[Entity]:
    """Of a valid sequence."""
    entities, start = [], 0
    for word in outputs.nonzero()[0].tolist():
        label, part = divmod(int(outputs[word]) - 1, len(PARTS))
        start = word if part in (FIRST, ONLY) else start
        if part in (LAST, ONLY):
            entities.append(Entity(start, word + 1, labels[label]))
    return entities


def decode(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """[word, output] -> [word], for sentences that lie end to end.

    The search runs only where the best outputs do not fit together, between two sure words.
    """
    best = scores.argmax(axis=1)
    if not np.count_nonzero(best):
        return best
    # For the gap before each word, and the one after the last: the label that is open there,
    # counted from 1, as the words on its left and on its right see it.
    labels, parts = np.divmod(best + len(PARTS) - 1, len(PARTS))
    left, right = np.zeros((2, len(best) + 1), np.int64)
    left[1:], right[:-1] = labels * (parts <= INNER), labels * ((parts == INNER) | (parts == LAST))
    is_edge = np.zeros(len(best) + 1, bool)
    is_edge[0] = is_edge[lengths.cumsum()] = True
    is_faulty = (left != right) | (is_edge & (left > 0))
    if not np.count_nonzero(is_faulty):
        return best

    def is_unsure(word: int) -> bool:
        return bool(scores[word, 0] - scores[word, 1:].max() < SURE_LEAD)

    end = 0
    gaps = is_faulty.nonzero()[0]
    for word in np.column_stack([gaps - 1, gaps]).ravel().tolist():
        if end <= word < len(best) and best[word]:
            start, end = word, word + 1
            while not is_edge[start] and is_unsure(start - 1):
                start -= 1
            while not is_edge[end] and is_unsure(end):
                end += 1
            best[start:end] = _search(scores[start:end].tolist())
    return best


def _search(scores: list[list[float]]) -> list[int]:
    """Viterbi. After a word, either no entity is open or one of some label is."""
    firsts = range(1, len(scores[0]), len(PARTS))
    # A path is its score, its last output and the path before that.
    closed: tuple = (0.0, 0, None)
    opened: list[tuple] = [(-np.inf, 0, None)] * len(firsts)
    for row in scores:
        before, closed = closed, (closed[0] + row[0], 0, closed)
        for label, first in enumerate(firsts):
            begun, (begins, continues, ends, is_alone) = opened[label], row[first : first + 4]
            if before[0] + is_alone > closed[0]:
                closed = before[0] + is_alone, first + ONLY, before
            if begun[0] + ends > closed[0]:
                closed = begun[0] + ends, first + LAST, begun
            if begun[0] + continues > before[0] + begins:
                opened[label] = begun[0] + continues, first + INNER, begun
            else:
                opened[label] = before[0] + begins, first + FIRST, before
    outputs = []
    for _ in scores:
        _, output, closed = closed
        outputs.append(output)
    return outputs[::-1]
