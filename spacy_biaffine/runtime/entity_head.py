"""The head of `nn/entity_head.py` as an ONNX graph."""

import numpy as np

from .array_stack import ArrayResidualStack, clipped, normalised
from .backend import SPELLING_WIDTH, present
from .onnx_graph import Graph, Session
from .threads import map_parts
from .weights import Weights

_POSITIONS_PER_CALL = 1500


class ArrayEntityHead:
    def __init__(
        self,
        weights: Weights,
        int8: bool,
        *,
        state_width: int,
        feature_width: int,
        output_count: int,
        width: int,
        layers: list[str],
        rows: int,
    ) -> None:
        self.int8 = int8
        self.table = weights.take("table.weight", rows, SPELLING_WIDTH)
        self.from_states = weights.linear("from_states", state_width, width)
        self.from_features = weights.linear("from_features", feature_width, width)
        self.from_spelling = weights.linear("from_spelling", SPELLING_WIDTH, width)
        self.context = ArrayResidualStack(
            weights / "context", width, int8=int8, layers=layers, dropout=0
        )
        self.output = weights.linear("output", width, output_count)
        self._size = sum(array.size for array in weights.arrays.values()) - self.table.size
        self._session: Session | None = None

    def _compile(self) -> Session:
        graph = Graph()
        inputs = graph.input("spelling", np.float32)
        gains = np.ones(self.from_features.weight.shape[1], np.float32)
        features = normalised(graph, graph.input("features", np.float32), gains)
        states = graph.input("states", np.float32)
        for values, linear in ((states, self.from_states), (features, self.from_features)):
            product = graph.affine(clipped(graph, values, self.int8), *linear)
            inputs = graph.add("Add", inputs, product)
        hidden = self.context.encode(graph, graph.add("Transpose", inputs, perm=[1, 0, 2]))
        return graph.compile(scores=graph.affine(hidden, *self.output))

    def embed(self, hashes: np.ndarray) -> np.ndarray:
        """[word, hash] -> [word, width], which a caller needs once for each distinct word."""
        rows = self.table.take(hashes.T % len(self.table), axis=0)
        return self.from_spelling(np.add.reduce(rows))

    def __call__(
        self, states: np.ndarray, features: np.ndarray, spelling: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray:
        """Three of [batch, word, any] -> [word, output], without padding."""
        session = self._session = self._session or self._compile()
        mask, counts = present(lengths, spelling.shape[1]), lengths.tolist()

        def run(rows: slice) -> np.ndarray:
            size = max(counts[rows])
            scores = session.run(
                size,
                states=states[rows, :size],
                features=features[rows, :size],
                spelling=spelling[rows, :size],
                lengths=lengths[rows].astype(np.int32),
                mask=mask[rows, :size].T[:, :, None].astype(np.float32, order="C"),
            )["scores"]
            return scores[mask[rows, :size]]

        calls = 1 + mask.size // _POSITIONS_PER_CALL
        parts = map_parts(run, len(mask), work=mask.size * self._size, parts=calls)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
