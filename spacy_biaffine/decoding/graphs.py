"""Make graphs connected. Arrays are `[batch, dependent, head]`, and position 0 is ROOT."""

import numpy as np

from .spanning_tree import best_arborescence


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
