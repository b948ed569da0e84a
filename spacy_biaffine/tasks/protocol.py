"""All that the rest of the package may ask of a task."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..annotations.sentence import Sentence
from .alignment import Gold, given_sentence_starts
from .layout import Batch, Choice, Parse, Sentences, no_pairs
from .scoring import Scoring

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.training import Example

# Adds a Doc's annotation to one of its sentences, given the tokens of that sentence's rows.
SentenceWriter = Callable[[Sentence, Sequence[int]], None]
# The component's saved `cfg`.
Settings = dict[str, Any]


class Task(Protocol):
    name: str
    factory: str
    # Names the task's labels in `label_data`.
    key: str
    # Labels that the task gives without asking the network.
    unscored_labels: tuple[str, ...] = ()
    # The network's one output when training shows no label.
    fallback_label: str
    # The formats that hold nothing else, and the one that it is written in unasked.
    own_formats: tuple[str, ...] = ()
    default_format: str = "conllu"
    # Why a treebank cannot train it, if a treebank without its annotation cannot.
    missing_gold: str | None = None
    reads_empty_nodes: bool = False
    keeps_fixed_arcs: bool = False
    scores_fenceposts: bool = False
    has_second_order: bool = False
    scoring: Scoring

    def is_predicted_by(self, meta: Any) -> bool:
        """`meta` is a component's FactoryMeta."""
        return meta.factory == self.factory

    # From a treebank to the loss.

    def read_gold(self, sentence: Sentence, *, function_tags: bool) -> Any:
        """The sentence's annotation, as `set_gold` takes it, or None."""

    def set_gold(self, doc: "Doc", gold: Any) -> None:
        """Put what `read_gold` gave on a Doc that already has its words, tags and heads."""

    def gold_labels(self, gold: Any) -> Iterable[str]:
        """The labels in what `read_gold` gave."""

    def labels_of(self, doc: "Doc") -> Iterable[str]: ...

    def initialize(self, docs: Iterable["Doc"], settings: Settings) -> None:
        """Learn settings from a sample of gold Docs."""
        return

    def sentence_starts(self, example: "Example", matches: np.ndarray) -> np.ndarray:
        return given_sentence_starts(example)

    def gold_pairs(self, gold: Gold) -> Iterable[tuple[int, int, str]]:
        """Rows of (token, position, label)."""

    def loss(self, scores: Any, gold: Any) -> Any:
        """Of TorchScores, and a tensor of (sentence, dependent, head, label) rows."""

    # From scores to a Doc.

    def fixed_pairs(self, sentences: Sentences, labels: list[str]) -> np.ndarray:
        """The pairs that the user wants kept."""
        return no_pairs()

    def decode(self, batch: Batch, sentences: Sentences) -> Choice: ...

    def annotations(self, sentences: Sentences, parse: Parse, labels: list[str]) -> list[Any]:
        """For each Doc, what `write` takes."""

    def write(self, doc: "Doc", annotation: Any) -> None: ...

    # From a Doc to a file.

    def sentence_writer(self, doc: "Doc", *, probabilities: bool) -> SentenceWriter | None:
        """None if the Doc has nothing for it beyond tags and heads."""

    def add_to_json(self, doc: "Doc", document: dict[str, Any]) -> None: ...
