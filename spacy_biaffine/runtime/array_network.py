"""The parser's network over arrays: the Backend of small pipelines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from onnx import TensorProto

from .backend import present
from .onnx_graph import Graph, run_graph
from .weights import Weights


class ArrayNetwork:
    """The factories take what those of `nn.network.Network` take, after their weights."""

    def __init__(
        self,
        weights: Weights,
        *,
        int8: bool,
        encoder: Callable,
        arc_scorer: Callable,
        label_scorer: Callable,
        second_order: Callable | None,
        input_width: int,
        label_count: int,
        tag_counts: Sequence[int],
    ) -> None:
        self.root = weights.take("root", input_width)
        self.context = encoder(weights / "context", input_width, int8=int8)
        width = self.context.output_width
        rounding = {"int8": int8, "input_step": self.context.output_step}
        self.arc_scorer = arc_scorer(weights / "arc_scorer", width, 1, **rounding)
        self.label_scorer = label_scorer(weights / "label_scorer", width, label_count, **rounding)
        self.second_order = second_order(weights / "second_order", width) if second_order else None
        self.taggers = [
            weights.linear(f"taggers.{kind}", width, count) for kind, count in enumerate(tag_counts)
        ]
        self.reads_tags = self.arc_scorer.reads_tags or self.label_scorer.reads_tags

    @cached_property
    def tagging(self) -> Any:
        """All kinds of tag in one product."""
        graph, step = Graph(), self.context.output_step
        weight, bias = map(np.concatenate, zip(*self.taggers, strict=True))
        scores = graph.affine(graph.round("words", step) if step else "words", weight, bias)
        return graph.compile({"words": TensorProto.FLOAT}, scores)

    def score(
        self, features: np.ndarray, lengths: np.ndarray, tags: Any, *, fenceposts: bool
    ) -> "ArrayScores":
        inputs = np.empty((len(features), features.shape[1] + 1, len(self.root)), np.float32)
        inputs[:, 0], inputs[:, 1:] = self.root, features
        words = states = self.context(inputs, lengths + 1)
        mask = present(lengths + 1, inputs.shape[1])
        if fenceposts:
            forward, backward = np.split(words * mask[:, :, None], 2, axis=2)
            after = np.pad(backward[:, 1:], [(0, 0), (0, 1), (0, 0)])
            states = np.concatenate([forward, after], axis=2)
        tags = None if tags is None else np.pad(tags, [(0, 0), (1, 0)])
        return ArrayScores(self, words, states, mask, tags, lengths + 1)


@dataclass
class ArrayScores:
    network: ArrayNetwork
    # [batch, position, width]: what the taggers see, and what the scorers see.
    words: np.ndarray
    states: np.ndarray
    mask: np.ndarray
    given_tags: np.ndarray | None
    lengths: np.ndarray

    def arcs(self) -> np.ndarray:
        return self.network.arc_scorer.all_pairs(self.states, self.mask, self.given_tags)

    def refine(self, logits: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        second_order = self.network.second_order
        return second_order(self.states, logits, allowed) if second_order else logits

    def labels(self, pairs: np.ndarray) -> np.ndarray:
        scorer = self.network.label_scorer
        return scorer.chosen_pairs(self.states, self.mask, self.given_tags, pairs)

    def tags(self) -> list[np.ndarray]:
        if not (taggers := self.network.taggers):
            return []
        scores = run_graph(self.network.tagging, 0, words=self.words)[:, 1:][self.mask[:, 1:]]
        ends = accumulate((len(tagger.bias) for tagger in taggers), initial=0)
        return [scores[:, start:end] for start, end in pairwise(ends)]
