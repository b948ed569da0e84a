"""The parser's network over arrays: the Backend of small pipelines.

One graph takes sentences from their features to the scores of their arcs and tags, and to the
roles that label an arc. A second labels the arcs that were chosen.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from .backend import present
from .onnx_graph import Graph, Session
from .threads import map_parts
from .weights import Weights

# Parts of a sorted batch have less padding than the whole, and stay in the CPU's cache.
_POSITIONS_PER_CALL = 1500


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
        self.arc_scorer = arc_scorer(weights / "arc_scorer", width, 1, int8=int8)
        self.label_scorer = label_scorer(weights / "label_scorer", width, label_count, int8=int8)
        self.second_order = second_order(weights / "second_order", width) if second_order else None
        self.taggers = [
            weights.linear(f"taggers.{kind}", width, count) for kind, count in enumerate(tag_counts)
        ]
        self.tag_columns = list(pairwise(accumulate(tag_counts, initial=0)))
        self.reads_tags = self.arc_scorer.reads_tags or self.label_scorer.reads_tags
        self._size = sum(array.size for array in weights.arrays.values())
        self._sessions: dict[tuple[bool, bool], Session] = {}

    def _compile(self, fenceposts: bool, keep_states: bool) -> Session:
        graph, step = Graph(), self.context.output_step
        # [position, batch, width] -> [batch, position, width]
        words = self.context.encode(graph, graph.input("inputs", np.float32))
        states = _add_fenceposts(graph, words, self.context.output_width) if fenceposts else words
        read = {name: graph.round(name, step) if step else name for name in (words, states)}
        outputs = {
            "arcs": self.arc_scorer.add_all_pairs(graph, read[states]),
            "roles": self.label_scorer.add_roles(graph, read[states]),
        }
        if self.taggers:
            weight, bias = map(np.concatenate, zip(*self.taggers, strict=True))
            outputs["tags"] = graph.affine(read[words], weight, bias)
        if self.second_order:
            outputs["states"] = states
        if keep_states:
            outputs["words"] = words
        return graph.compile(**outputs)

    def score(
        self,
        features: np.ndarray,
        lengths: np.ndarray,
        tags: Any,
        *,
        fenceposts: bool,
        keep_states: bool = False,
    ) -> "ArrayScores":
        if (kind := (fenceposts, keep_states)) not in self._sessions:
            self._sessions[kind] = self._compile(*kind)
        session, lengths = self._sessions[kind], lengths + 1
        mask, counts = present(lengths, features.shape[1] + 1), lengths.tolist()

        def run(rows: slice) -> dict[str, np.ndarray]:
            size, part = max(counts[rows]), lengths[rows].astype(np.int32)
            inputs = np.empty((size, len(part), len(self.root)), np.float32)
            inputs[0], inputs[1:] = self.root, features[rows, : size - 1].swapaxes(0, 1)
            is_present = mask[rows, :size].T[:, :, None].astype(np.float32, order="C")
            return session.run(size, inputs=inputs, lengths=part, mask=is_present)

        calls = 1 + mask.size // _POSITIONS_PER_CALL
        parts = map_parts(run, len(mask), work=mask.size * self._size, parts=calls)
        outputs = {name: _join([part[name] for part in parts]) for name in parts[0]}
        tags = None if tags is None else np.pad(tags, [(0, 0), (1, 0)])
        return ArrayScores(self, outputs, mask, tags, lengths)


def _add_fenceposts(graph: Graph, words: str, width: int) -> str:
    """Join the forward state before each fencepost to the backward state after it."""
    mask = graph.add("Transpose", graph.input("mask", np.float32), perm=[1, 0, 2])
    words, half = graph.add("Mul", words, mask), width // 2
    forward = graph.add("Slice", words, *np.array([[0], [half], [2]]))
    backward = graph.add("Pad", words, np.array([0, 0, 0, 0, 1, 0]))
    after = graph.add("Slice", backward, *np.array([[1, half], [2**31, width], [1, 2]]))
    return graph.add("Concat", forward, after, axis=2)


def _join(parts: list[np.ndarray]) -> np.ndarray:
    """Arrays [sentence, position, any], one after another and padded with zeros."""
    if len(parts) == 1:
        return parts[0]
    counts, sizes, widths = zip(*(part.shape for part in parts), strict=True)
    whole = np.zeros((sum(counts), max(sizes), max(widths)), np.float32)
    for part, end in zip(parts, accumulate(counts), strict=True):
        whole[end - len(part) : end, : part.shape[1], : part.shape[2]] = part
    return whole


@dataclass
class ArrayScores:
    network: ArrayNetwork
    # Of the graph, each [batch, position, any].
    outputs: dict[str, np.ndarray]
    mask: np.ndarray
    given_tags: np.ndarray | None
    lengths: np.ndarray

    def arcs(self) -> np.ndarray:
        return self.network.arc_scorer.all_pairs(self.outputs["arcs"], self.mask, self.given_tags)

    def refine(self, logits: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        second_order = self.network.second_order
        return second_order(self.outputs["states"], logits, allowed) if second_order else logits

    def labels(self, pairs: np.ndarray) -> np.ndarray:
        scorer = self.network.label_scorer
        return scorer.chosen_pairs(self.outputs["roles"], self.mask, self.given_tags, pairs)

    def tags(self) -> list[np.ndarray]:
        if not self.network.taggers:
            return []
        scores = self.outputs["tags"][:, 1:][self.mask[:, 1:]]
        return [scores[:, start:end] for start, end in self.network.tag_columns]

    def word_states(self) -> np.ndarray:
        return self.outputs["words"][:, 1:]
