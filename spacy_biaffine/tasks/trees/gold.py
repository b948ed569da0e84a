"""Where the sentences of gold trees start."""

from typing import TYPE_CHECKING

import numpy as np

from ...runtime.backend import NO_GOLD

if TYPE_CHECKING:
    from spacy.training import Example


def starts_of_gold_trees(example: "Example", heads: np.ndarray) -> np.ndarray:
    starts = example.predicted.to_array("SENT_START") == 1
    starts[0] = True
    # spaCy starts a sentence at every token without a head. A real start has no arc over it,
    # and has a root on both sides.
    tokens = np.arange(len(heads))
    known = heads != NO_GOLD
    spans = np.zeros(len(heads) + 1, np.int64)
    np.add.at(spans, np.minimum(tokens, heads)[known] + 1, 1)
    np.add.at(spans, np.maximum(tokens, heads)[known] + 1, -1)
    marked = np.array([bool(start) for start in example.get_aligned_sent_starts()])
    candidates = np.flatnonzero(marked & (np.cumsum(spans)[:-1] == 0))
    roots = np.flatnonzero(heads == tokens)
    for previous, root in zip(roots, roots[1:], strict=False):
        between = candidates[slice(*np.searchsorted(candidates, [previous, root], side="right"))]
        starts[between[-1] if len(between) else root] = True
    return starts
