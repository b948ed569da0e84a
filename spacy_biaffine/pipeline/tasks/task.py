"""What the parser asks of a task, and what it tells it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ...layers.sentences import Parse, Sentences, no_pairs
from ...nn.network import Structure


@dataclass
class Gold:
    """An Example with its predicted tokens laid out. Each array has an entry for each token."""

    example: Example
    # The reference token that it equals, or UNKNOWN.
    matches: np.ndarray
    sentence: np.ndarray
    # Its place among its sentence's words, from 1. Whitespace has 0.
    position: np.ndarray


class Task(Protocol):
    """`settings` is the component's saved `cfg`."""

    # Names the task's labels in `label_data`.
    key: str
    # Labels that the task gives without asking the network.
    unscored_labels: tuple[str, ...]
    # The network's one output when training shows no label.
    fallback_label: str

    def structure(self, settings: dict[str, Any]) -> Structure: ...

    def labels_of(self, doc: Doc) -> Iterable[str]: ...

    def initialize(self, docs: Iterable[Doc], settings: dict[str, Any]) -> None:
        """Learn settings from a sample of gold Docs."""
        return

    def sentence_starts(self, example: Example, matches: np.ndarray) -> np.ndarray:
        """Whether each predicted token starts a sentence: as given, or else as in the gold."""
        if example.predicted.has_annotation("SENT_START"):
            starts = example.predicted.to_array("SENT_START") == 1
        else:
            starts = np.array([bool(start) for start in example.get_aligned_sent_starts()])
        starts[0] = True
        return starts

    def gold_pairs(self, gold: Gold) -> Iterable[tuple[int, int, str]]:
        """Rows of (token, position, label)."""
        ...

    def fixed_pairs(self, sentences: Sentences, labels: list[str]) -> np.ndarray:
        """The pairs that the user wants kept."""
        return no_pairs()

    def annotations(
        self, sentences: Sentences, parse: Parse, labels: list[str], settings: dict[str, Any]
    ) -> list[Any]:
        """For each Doc, what `write` takes."""
        ...

    def write(self, doc: Doc, annotation: Any) -> None: ...


def split_rows(rows: np.ndarray, docs: list[Doc]) -> Iterable[tuple[int, list[list[int]]]]:
    """Each Doc's first token, and those rows whose sorted first column is one of its tokens."""
    offsets = np.cumsum([0, *map(len, docs)])
    parts = np.split(rows, np.searchsorted(rows[:, 0], offsets[1:-1]))
    return zip(offsets.tolist(), (part.tolist() for part in parts), strict=False)
