"""Maximum spanning trees with exactly one root and crossing arcs allowed.

Scores are indexed `[dependent, head]`, and position 0 is ROOT.
"""

import numpy as np


def possible_heads(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The scores, with -inf where the head is padding or the word itself."""
    possible = np.where(mask[:, None], scores, -np.inf)
    possible.reshape(len(mask), -1)[:, :: mask.shape[1] + 1] = -np.inf
    return possible


def best_trees(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The best tree of each sentence, as heads [batch, position] with 0 for ROOT and padding.

    scores: from `possible_heads`. mask: [batch, position], false for padding.
    """
    batch, size = mask.shape
    heads = scores.argmax(axis=2) * mask
    heads[:, 0] = 0
    # Most often the best heads already form a tree. Jumping to ancestors shows which do.
    roots = np.arange(0, batch * size, size)[:, None]
    ancestors = heads + roots
    for _ in range(size.bit_length()):
        ancestors = ancestors.take(ancestors)
    # ROOT and one word have the head 0.
    is_wrong = (ancestors != roots).any(axis=1) | (((heads == 0) & mask).sum(axis=1) != 2)
    for index in is_wrong.nonzero()[0].tolist():
        length = np.count_nonzero(mask[index])
        heads[index, :length] = decode_tree(scores[index, :length, :length])
    return heads


def decode_tree(scores: np.ndarray) -> list[int]:
    """The best single-root tree for finite scores [position, position]."""
    scores = scores.astype(np.float64)
    scores.flat[:: len(scores) + 1] = 0
    if not np.isfinite(scores.sum()):
        scores = np.nan_to_num(scores, posinf=1e9, neginf=-1e9)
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
    matrix.flat[:: size + 1] = -np.inf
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
