"""Choose a graph's edges. Arrays are `[batch, dependent, head]`, and position 0 is ROOT."""

import numpy as np

from ...runtime.backend import Scores, present
from ..layout import Choice, with_best_labels
from ..spanning_tree import best_arborescence

# Few pairs are edges. AOI's gates need this too: near zero they would mean a chance of one half.
EDGE_PRIOR = -4.0


def allowed_edges(lengths: np.ndarray, size: int) -> np.ndarray:
    mask, positions = present(lengths, size), np.arange(size)
    return mask[:, None] & (mask & (positions > 0))[:, :, None] & (positions != positions[:, None])


def choose_edges(scores: Scores, *, connected: bool) -> Choice:
    """`connected` makes every word reachable from a top, as in enhanced UD."""
    arcs = scores.arcs()
    allowed = allowed_edges(scores.lengths, arcs.shape[1])
    logits = scores.refine(arcs + EDGE_PRIOR, allowed)
    chosen = (logits > 0) & allowed
    if connected:
        chosen = connect(chosen, logits, scores.lengths)
    return with_best_labels(scores, np.argwhere(chosen))


def connect(edges: np.ndarray, logits: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Add the likeliest edges that make every word reachable from ROOT."""
    edges = edges.copy()
    for index, length in enumerate(lengths.tolist()):
        graph = edges[index, :length, :length]
        reached = np.arange(length) == 0
        while (new := graph[:, reached].any(axis=1) & ~reached).any():
            reached |= new
        if not reached.all():
            # An edge that is already there costs nothing.
            costs = np.nan_to_num(logits[index, :length, :length]).astype(np.float64)
            heads = best_arborescence(np.where(graph, 0, np.minimum(costs, -1e-9)))
            graph[np.arange(1, length), heads[1:]] = True
    return edges
