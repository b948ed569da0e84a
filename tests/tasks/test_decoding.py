import itertools

import numpy as np
import pytest
from ufal.chu_liu_edmonds import chu_liu_edmonds

from spacy_biaffine.tasks.spanning_tree import best_trees, decode_tree, possible_heads


def decode_trees(scores, lengths):
    mask = np.arange(scores.shape[1]) < lengths[:, None]
    return best_trees(possible_heads(scores, mask), mask)


def is_tree(heads):
    ancestors = list(heads)
    for _ in heads:
        ancestors = [heads[node] for node in ancestors]
    return not any(ancestors) and list(heads[1:]).count(0) == 1


def score(scores, heads):
    return sum(scores[word, heads[word]] for word in range(1, len(heads)))


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6])
def test_equals_enumeration_also_with_ties(size):
    candidates = ((0, *heads) for heads in itertools.product(range(size), repeat=size - 1))
    trees = np.array(list(filter(is_tree, candidates)))
    generator = np.random.default_rng(size)
    for trial in range(200):
        scores = generator.normal(size=(size, size))
        scores[:, 0] += trial % 3
        scores = scores.round() if trial % 2 else scores
        heads = decode_tree(scores)
        best = scores[np.arange(1, size), trees[:, 1:]].sum(axis=1).max()
        assert is_tree(heads) and score(scores, heads) == pytest.approx(best)


def test_a_padded_batch_equals_an_outside_decoder():
    generator = np.random.default_rng(0)
    lengths = generator.integers(2, 41, size=60)
    batch = generator.normal(size=(60, 40, 40)).astype("f")
    for scores, length, heads in zip(batch, lengths, decode_trees(batch, lengths), strict=True):
        # That decoder allows several roots, so try each word as the only one.
        best = -np.inf
        for root in range(1, length):
            allowed = scores[:length, :length].astype("d")
            allowed[np.arange(length) != root, 0] = np.nan
            best = max(best, chu_liu_edmonds(allowed)[1])
        assert is_tree(heads[:length]) and not heads[length:].any()
        assert score(scores, heads[:length]) == pytest.approx(best, abs=1e-4)


def test_arcs_may_cross():
    wanted = [0, 3, 4, 0, 3]
    assert decode_trees(np.eye(5)[wanted][None], np.array([5]))[0].tolist() == wanted


def test_scores_that_are_not_numbers_still_give_a_tree():
    assert is_tree(decode_trees(np.full((1, 5, 5), np.nan), np.array([5]))[0])
