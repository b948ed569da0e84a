"""Maximum spanning trees with exactly one root and crossing arcs allowed.

Scores are indexed `[dependent, head]`, and position 0 is ROOT.
"""

import numpy as np


def decode_trees(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The best tree of each sentence.

    scores: [batch, position, position]. lengths: [batch], counting ROOT.
    Returns heads [batch, position], with 0 for ROOT and for padding.
    """
    positions = np.arange(scores.shape[1])
    present = positions < lengths[:, None]
    allowed = present[:, None, :] & (positions[:, None] != positions)
    is_word = present & (positions > 0)
    heads = np.where(allowed, scores, -np.inf).argmax(axis=2) * is_word
    # Most often the best heads already form a tree. Jumping to ancestors shows which do.
    ancestors = heads
    rows = np.arange(len(heads))[:, None]
    for _ in range(len(positions).bit_length()):
        ancestors = ancestors[rows, ancestors]
    is_tree = ~ancestors.any(axis=1) & (((heads == 0) & is_word).sum(axis=1) == 1)
    for index in np.flatnonzero(~is_tree):
        length = lengths[index]
        heads[index, :length] = decode_tree(scores[index, :length, :length])
    return heads


def decode_tree(scores: np.ndarray) -> list[int]:
    """The best single-root tree for finite scores [position, position]."""
    scores = np.nan_to_num(scores, posinf=1e9, neginf=-1e9).astype(np.float64)
    heads = best_arborescence(scores)
    if heads[1:].count(0) > 1:
        # Every tree pays this for each root, and no choice of other arcs wins it back.
        scores[:, 0] -= 1 + len(scores) * np.ptp(scores)
        heads = best_arborescence(scores)
    return heads


def best_arborescence(scores: np.ndarray) -> list[int]:
    """Chu-Liu-Edmonds. A contracted cycle becomes a new node; heads stay original positions."""
    size = len(scores)
    matrix = scores.copy()
    np.fill_diagonal(matrix, -np.inf)
    best_heads: list[int] = matrix.argmax(axis=1).tolist()
    # For each node: what every head gains over its best one, and the words inside it.
    gains = list(matrix - matrix.max(axis=1, keepdims=True)) if size > 1 else []
    members = [[word] for word in range(size)]
    outermost = list(range(size))
    cycles: list[list[int]] = []
    reaches_root = {0}
    for word in range(1, size):
        path: list[int] = []
        node = outermost[word]
        while node not in reaches_root:
            if node not in path:
                path.append(node)
                node = outermost[best_heads[node]]
                continue
            cycle = path[path.index(node) :]
            del path[-len(cycle) :]
            node = len(gains)
            inside = [member for part in cycle for member in members[part]]
            entering = np.maximum(gains[cycle[0]], gains[cycle[1]])
            for part in cycle[2:]:
                np.maximum(entering, gains[part], out=entering)
            entering[inside] = -np.inf
            head = int(entering.argmax())
            gains.append(entering - entering[head])
            best_heads.append(head)
            members.append(inside)
            cycles.append(cycle)
            for member in inside:
                outermost[member] = node
        reaches_root.update(path)
    # Open the cycles from the outside in: the part that gains most takes the entering arc.
    for node in range(len(gains) - 1, size - 1, -1):
        head = best_heads[node]
        best_heads[max((gains[part][head], part) for part in cycles[node - size])[1]] = head
    return [0, *best_heads[1:size]]
