"""Fit the tree parser's probabilities to held-out sentences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language

from ...annotations.docs import Tree
from ...annotations.sentence import UNKNOWN, Sentence
from ...errors import InputError
from ...pipeline.inspection import missing_tags
from ...progress import tracked
from ...tasks.trees.calibration import logit
from ...tasks.trees.task import TreeTask

_SENTENCES_PER_BATCH = 64


def fit_logistic(chances: np.ndarray, is_right: np.ndarray) -> list[float]:
    """A slope and an intercept on the logit. A weak prior keeps them sane on little data."""
    inputs = np.column_stack([logit(chances), np.ones(len(chances))])
    prior, weights = np.array([1.0, 0.0]), np.zeros(2)
    for _ in range(50):
        fitted = (1 + np.tanh(inputs @ weights / 2)) / 2
        gradient = inputs.T @ (fitted - is_right) + weights - prior
        weights -= np.linalg.solve(
            (inputs.T * fitted * (1 - fitted)) @ inputs + np.eye(2), gradient
        )
    return weights.round(4).tolist()


def calibrate_parser(nlp: Language, sentences: Sequence[Sentence]) -> None:
    names = [name for name in nlp.pipe_names if nlp.pipe_factories[name] == TreeTask.factory]
    if not names:
        raise InputError("Only a biaffine_parser has probabilities to calibrate.")
    parser: Any = nlp.get_pipe(names[0])
    parser.cfg.pop("calibration", None)
    later, needs_tags = nlp.pipe_names[nlp.pipe_names.index(names[0]) :], bool(missing_tags(nlp))
    heads, labels = [], []
    starts = range(0, len(sentences), _SENTENCES_PER_BATCH)
    for start in tracked("Calibrating", starts, unit="batches"):
        trees = list(map(Tree.from_sentence, sentences[start : start + _SENTENCES_PER_BATCH]))
        docs = nlp.pipe((tree.to_doc(nlp.vocab, tags=needs_tags) for tree in trees), disable=later)
        for tree, (arcs, _) in zip(trees, parser.predict(docs), strict=True):
            for word, (offset, label) in enumerate(arcs.columns.tolist()):
                if tree.heads[word] is None:
                    continue
                is_right = (word + offset) % 2**64 == tree.heads[word]
                heads.append((arcs.probabilities[word, 0], is_right))
                if is_right and offset and tree.labels[word] != UNKNOWN:
                    is_same = nlp.vocab.strings[label] == tree.labels[word]
                    labels.append((arcs.probabilities[word, 1], is_same))
    if not heads:
        raise InputError(f"{sentences[0].source}: no gold heads to calibrate on.")
    tables = (np.array(rows, float).reshape(-1, 2).T for rows in (heads, labels))
    parser.cfg["calibration"] = [fit_logistic(*table) for table in tables]
