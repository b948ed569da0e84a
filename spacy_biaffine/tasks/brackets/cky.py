"""Binary bracketings: CKY, and the way between them and any other bracketing.

A span runs between two fenceposts, and fencepost k lies after the k-th word.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np


def decode_spans(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The best binary tree of each sentence, by CKY.

    scores: [batch, end, start]. lengths: [batch], in words. Returns rows of (sentence, end, start).
    """
    best = np.diagonal(scores, -1, 1, 2).astype(np.float64)
    # [batch, start, split]: the best left and right part of each span of the next width.
    left, right = best[:, :-1, None], best[:, 1:, None]
    splits = {}
    for width in range(2, scores.shape[1]):
        totals = left + right
        splits[width] = totals.argmax(axis=2)
        best = totals.max(axis=2) + np.diagonal(scores, -width, 1, 2)
        left = np.concatenate([left[:, :-1], best[:, :-1, None]], axis=2)
        right = np.concatenate([best[:, 1:, None], right[:, 1:]], axis=2)
    spans = []
    for sentence, length in enumerate(lengths.tolist()):
        pending = [(0, length)]
        while pending:
            start, end = pending.pop()
            spans.append((sentence, end, start))
            if end - start > 1:
                middle = start + 1 + int(splits[end - start][sentence, start])
                pending += [(middle, end), (start, middle)]
    return np.array(spans, np.int64)


def binarize(spans: Iterable[tuple[int, int]], length: int) -> Iterator[tuple[int, int]]:
    """A binary tree over `length` words that holds `spans` and otherwise branches left.

    A span that crosses an earlier or wider one is left out.
    """
    ends: list[list[int]] = [[start + 1] for start in range(length)]
    for start, end in spans:
        ends[start].append(end)
    pending = [(0, length)]
    while pending:
        start, end = pending.pop()
        if end - start == 1:
            yield start, end
            continue
        posts = [start]
        while posts[-1] < end:
            limit = end - (posts[-1] == start)
            posts.append(max(post for post in ends[posts[-1]] if post <= limit))
        yield from ((start, post) for post in posts[2:])
        pending += pairwise(posts)
