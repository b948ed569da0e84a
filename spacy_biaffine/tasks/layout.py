"""What the parser's model takes and gives: sentences that lie end to end, and their pairs.

Words are numbered through all sentences. Pairs are rows of (word, position, label), where the
position counts from 1 within the word's sentence, and 0 is ROOT.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ..runtime.backend import Scores

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab


def no_pairs() -> np.ndarray:
    return np.zeros((0, 3), np.int64)


@dataclass
class Sentences:
    # The component's saved `cfg`.
    settings: dict[str, Any]
    docs: list["Doc"]
    # [token]: whether it starts a sentence.
    starts: np.ndarray
    # [word]: its index among the tokens of all the Docs.
    tokens: np.ndarray
    # In words. An overlong sentence has several entries, one for each part.
    lengths: np.ndarray
    # The gold pairs in training, and the fixed ones in prediction.
    pairs: np.ndarray = field(default_factory=no_pairs)
    # [word, kind of tag], where there is gold.
    tags: np.ndarray | None = None
    # The attributes that the network predicts, in the order of its outputs.
    tag_kinds: Sequence[str] = ()
    # Whether the entity head runs, and its outputs [word] where there is gold.
    has_entities: bool = False
    entities: np.ndarray | None = None

    @cached_property
    def given_tags(self) -> np.ndarray:
        """[word]: the ID of the universal tag that it already has, or 0."""
        return np.concatenate([doc.to_array("POS") for doc in self.docs])[self.tokens]

    @cached_property
    def first_words(self) -> np.ndarray:
        """For each word, the first word of its sentence."""
        return (self.lengths.cumsum() - self.lengths).repeat(self.lengths)


@dataclass
class Parse:
    # In the order of their words.
    pairs: np.ndarray
    # [word, 2], for trees: the probability of its head, and of its label given that head.
    probabilities: np.ndarray
    # [word, kind of tag]
    tags: np.ndarray
    # [word]: the entity head's outputs, if it ran.
    entities: np.ndarray | None = None


@dataclass
class Choice:
    """What a task chose in one batch."""

    # Rows of (sentence, dependent, head, label).
    pairs: np.ndarray
    # [pair, 2]: the probability of the pair, and of its label given the pair. Trees have these.
    probabilities: np.ndarray | None = None
    # [word]: the universal tags, if the task chose them with the labels.
    tags: np.ndarray | None = None


@dataclass
class Batch:
    """Encoded sentences, for a task to decode."""

    scores: Any
    # The batch's words, row after row, and the first of each row.
    words: np.ndarray
    first_words: np.ndarray
    # The Sentences' pairs, as rows of (sentence, dependent, head, label).
    pairs: np.ndarray
    # What the entity head reads, if it runs.
    head_inputs: Any = None

    @cached_property
    def tag_scores(self) -> list[np.ndarray]:
        """For each kind of tag, [word, tag]."""
        return self.scores.tags()


def with_best_labels(scores: Scores, pairs: np.ndarray) -> Choice:
    return Choice(np.column_stack([pairs, scores.labels(pairs).argmax(axis=1)]))


class ByDoc(list):
    """Each Doc's part of an array. Whoever wants the whole need not join them again."""

    whole: Any


def split_by_doc(rows: Any, docs: Sequence["Doc"]) -> list[Any]:
    ends = accumulate(map(len, docs), initial=0)
    parts = ByDoc([rows] if len(docs) == 1 else [rows[start:end] for start, end in pairwise(ends)])
    parts.whole = rows
    return parts


def join_docs(xp: Any, parts: Sequence[Any]) -> Any:
    if isinstance(parts, ByDoc):
        return parts.whole
    parts = [rows for rows in parts if len(rows)]  # A listener gives an empty Doc no width.
    return parts[0] if len(parts) == 1 else xp.concatenate(parts)


def string_ids(vocab: "Vocab", names: Sequence[str], numbers: np.ndarray) -> np.ndarray:
    """The IDs of the names that are so numbered. A memory zone may have dropped their strings."""
    ids = [0] * len(names)
    for number in np.bincount(numbers).nonzero()[0].tolist():
        ids[number] = vocab.strings.add(names[number])
    return np.array(ids, np.uint64).take(numbers)


def split_rows(rows: np.ndarray, docs: list["Doc"]) -> Iterable[tuple[int, list[list[int]]]]:
    """Each Doc's first token, and those rows whose sorted first column is one of its tokens."""
    offsets = np.cumsum([0, *map(len, docs)])
    parts = np.split(rows, np.searchsorted(rows[:, 0], offsets[1:-1]))
    return zip(offsets.tolist(), (part.tolist() for part in parts), strict=False)
