"""Choose each sentence's tree and its labels."""

from collections.abc import Sequence

import numpy as np

from ...runtime.backend import NO_GOLD, Scores, present, softmax
from ...runtime.onnx_graph import softmax_rows
from ..layout import Choice
from ..spanning_tree import best_trees, possible_heads
from .validity import PUNCT, Labelling, relations_of, uncross_punctuation

# In a fixed pair's head column: any head but ROOT.
NOT_ROOT = -2


def choose_trees(
    scores: Scores,
    fixed: np.ndarray,
    joint_heads: int = 0,
    labels: Sequence[str] = (),
    tag_chances: np.ndarray | None = None,
) -> Choice:
    """The best trees that keep the `fixed` pairs, which some tree must be able to.

    Each word's best `joint_heads` heads are weighed together with the relations of their `labels`.
    With the chances [word, tag] of the universal tags, the trees and tags keep UD's rules.
    """
    arcs = scores.arcs()
    mask = present(scores.lengths, arcs.shape[1])
    if len(fixed):
        arcs = _constrain(scores, arcs, fixed)
    head_scores = possible_heads(arcs, mask)
    if joint_heads:
        relations = np.array([label.partition(":")[0] for label in labels])
        # [label, label]: a product with it gives the chance of each label's relation.
        pooling = (relations[:, None] == relations).astype(np.float32)
        heads = best_trees(
            head_scores + _label_terms(scores, head_scores, joint_heads, pooling), mask
        )
    else:
        heads = best_trees(head_scores, mask)
    # [word]: its place among all positions.
    size = mask.shape[1]
    mask[:, 0] = False
    places = mask.ravel().nonzero()[0]
    chosen = np.empty((len(places), 4), np.int64)
    chosen[:, 0], chosen[:, 1] = np.divmod(places, size)
    fixed_words = (
        places.searchsorted(fixed[:, 0] * size + fixed[:, 1]) if len(fixed) else fixed[:, 0]
    )
    if tag_chances is not None:
        is_mark = tag_chances.argmax(axis=1) == PUNCT
        is_mark[fixed_words] = False
        uncross_punctuation(heads, head_scores, chosen[:, :2].compress(is_mark, axis=0))
    pairs = chosen[:, :3]
    pairs[:, 2] = heads.take(places)
    label_chances, tags = softmax_rows(scores.labels(pairs)), None
    if tag_chances is not None:
        tags = _keep_rules(pairs, label_chances, tag_chances, labels, fixed_words, fixed[:, 3])
    elif joint_heads:
        label_chances *= pooling[(label_chances @ pooling).argmax(axis=1)]
    chosen[:, 3] = label_chances.argmax(axis=1)
    # Fixed arcs make scores that float32 is too coarse for.
    normalise = softmax if len(fixed) else softmax_rows
    head_chances = normalise(head_scores.reshape(-1, size).take(places, axis=0))
    rows, chances = np.arange(len(places)), np.empty((len(places), 2))
    chances[:, 0], chances[:, 1] = (
        head_chances[rows, pairs[:, 2]],
        label_chances[rows, chosen[:, 3]],
    )
    return Choice(chosen, chances, tags)


def _keep_rules(
    pairs: np.ndarray,
    label_chances: np.ndarray,
    tag_chances: np.ndarray,
    labels: Sequence[str],
    fixed_words: np.ndarray,
    fixed_labels: np.ndarray,
) -> np.ndarray:
    """Zero the chances of the labels outside each word's relation, and return the tags."""
    table = relations_of(tuple(labels))
    assert table is not None
    heads = np.arange(len(pairs)) + (pairs[:, 2] - pairs[:, 1]) * (pairs[:, 2] > 0)
    fixed = np.full(len(pairs), NO_GOLD)
    if len(fixed_words):
        fixed[fixed_words] = np.where(fixed_labels < 0, NO_GOLD, table[fixed_labels].argmax(axis=1))
    label_chances += 1e-30  # Where the rules leave only unlikely labels, those must not be zero.
    relations, tags = Labelling(heads, label_chances.dot(table), tag_chances, fixed).choose()
    label_chances *= table.T.take(relations, axis=0)
    return tags


def _label_terms(
    scores: Scores, head_scores: np.ndarray, count: int, pooling: np.ndarray
) -> np.ndarray:
    """[batch, dependent, head]: the log chance of a candidate arc's likeliest relation."""
    heads = np.argsort(-head_scores, axis=2)[:, :, :count]
    pairs = np.column_stack([*np.indices(heads.shape)[:2].reshape(2, -1), heads.ravel()])
    pooled = softmax(scores.labels(pairs)) @ pooling
    # The root's label is certain.
    terms = np.log(pooled.max(axis=1)).reshape(heads.shape) * (heads != 0)
    # Any other head counts as the worst of these, and so stays behind them.
    table = terms.min(axis=2, keepdims=True).repeat(head_scores.shape[2], axis=2)
    np.put_along_axis(table, heads, terms, axis=2)
    return table


def _constrain(scores: Scores, arcs: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    arcs = arcs.astype(np.float64)
    positions = np.arange(arcs.shape[1])
    # A label without a head speaks for the heads that it suits.
    headless = fixed[(fixed[:, 2] < 0) & (fixed[:, 3] != NO_GOLD)]
    if len(headless):
        words = headless[:, :2].repeat(len(positions), axis=0)
        pairs = np.column_stack([words, np.tile(positions, len(headless))])
        chances = softmax(scores.labels(pairs).astype(np.float64))
        wanted = chances[np.arange(len(pairs)), headless[:, 3].repeat(len(positions))]
        arcs[headless[:, 0], headless[:, 1]] += np.log(wanted + 1e-300).reshape(len(headless), -1)
    heads = fixed[:, 2, None]
    is_banned = np.where(heads == NOT_ROOT, positions == 0, positions != heads)
    # More than any choice of other arcs could win back.
    arcs[fixed[:, 0], fixed[:, 1]] -= (100 + len(positions) * np.ptp(arcs)) * is_banned
    return arcs
