"""The `biaffine_parser` component."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..errors import InputError
from ..layers.parser_model import Sentences, resize_outputs
from ..layers.shim import FORMAT_VERSION, check_format_version
from ..layers.torch_feature import shim_of
from ..layers.words import attribute_array, sentence_layout, sentence_lengths, split_by_doc
from ..nn.tree_parser import UNKNOWN
from .gold import aligned_heads, aligned_values, matching_tokens, sentence_starts
from .trees import assemble_trees, cut_long_sentences

ROOT_LABEL = "ROOT"
# For arcs that the network does not label: whitespace, and the parts of an overlong sentence.
FALLBACK_LABEL = "dep"
_WHITESPACE_TAGS = {"POS": "SPACE", "TAG": "_SP"}
_WORDS_PER_PREDICTION = 20_000


class BiaffineParser(TrainablePipe):
    """Gives each sentence its best single-root tree, and optionally tags its words too."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        tags: Sequence[str],
        max_length: int,
        scorer: Callable | None,
    ) -> None:
        if not set(tags) <= set(_WHITESPACE_TAGS):
            raise InputError(f"{name}: tags may hold POS and TAG, not {list(tags)}.")
        if max_length < 1:
            raise InputError(f"{name}: max_length must be at least 1.")
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.max_length = max_length
        # The network's outputs after the head, in order.
        self._attributes = ["DEP", *tags]
        self.cfg: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "labels": {attribute: [] for attribute in self._attributes},
        }

    @property
    def labels(self) -> tuple[str, ...]:
        return (ROOT_LABEL, *self.cfg["labels"]["DEP"])

    @property
    def label_data(self) -> dict[str, list[str]]:
        return self.cfg["labels"]

    @property
    def is_resizable(self) -> bool:
        return True

    def add_label(self, label: str) -> int:
        """Add a dependency label, also to a trained parser. Returns 1 if it is new."""
        if not isinstance(label, str):
            raise InputError(f"A label is a string, not {label!r}.")
        added = self._add_labels("DEP", [label])
        if added and shim_of(self.model).is_built:
            resize_outputs(self.model, self._output_counts())
        return added

    def _add_labels(self, attribute: str, labels: Iterable[str]) -> int:
        known = self.cfg["labels"][attribute]
        reserved = {"", "_", *((ROOT_LABEL, "root") if attribute == "DEP" else ())}
        new = sorted(set(labels) - set(known) - reserved)
        known += new
        return len(new)

    def _output_counts(self) -> list[int]:
        return [len(ids) for ids in self._label_ids()]

    def _label_ids(self) -> list[np.ndarray]:
        """For each attribute, its outputs' string IDs. An empty column keeps one output."""
        add, labels = self.vocab.strings.add, self.cfg["labels"]
        return [
            np.array([add(label) for label in labels[attribute] or [empty]], np.uint64)
            for attribute, empty in zip(self._attributes, [FALLBACK_LABEL, "", ""], strict=False)
        ]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Mapping[str, list[str]] | None = None,
    ) -> None:
        """`labels` has the form of `label_data`. Without it, labels come from the examples."""
        validate_get_examples(get_examples, "BiaffineParser.initialize")
        if labels is None:
            seen: list[set[int]] = [set() for _ in self._attributes]
            for example in get_examples():
                values = example.reference.to_array(self._attributes).reshape(-1, len(seen))
                for keys, column in zip(seen, values.T, strict=True):
                    keys.update(column.tolist())
            names = [[self.vocab.strings[key] for key in keys] for keys in seen]
            labels = dict(zip(self._attributes, names, strict=True))
        for attribute in self._attributes:
            self._add_labels(attribute, labels.get(attribute, ()))
        docs = list(islice((eg.predicted for eg in get_examples() if len(eg.predicted)), 10))
        self.model.initialize(X=docs or [Doc(self.vocab, words=["x"])], Y=self._output_counts())

    def predict(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        """For each Doc, [token, column]: the head's offset, the label's ID and each tag's ID."""
        docs = list(docs)
        parsed: list[np.ndarray] = []
        group: list[Doc] = []
        size = 0
        for doc in filter(len, docs):
            group.append(doc)
            size += len(doc)
            if size >= _WORDS_PER_PREDICTION:
                parsed += self._predict(group)
                group, size = [], 0
        results = iter(parsed + (self._predict(group) if group else []))
        nothing = np.zeros((0, 1 + len(self._attributes)), np.uint64)
        return [next(results) if len(doc) else nothing for doc in docs]

    def _predict(self, docs: list[Doc]) -> list[np.ndarray]:
        starts, is_word = sentence_layout(docs)
        tokens = np.flatnonzero(is_word)
        lengths = cut_long_sentences(
            docs, tokens, sentence_lengths(starts, is_word), self.max_length
        )
        columns = np.zeros((len(starts), 1 + len(self._attributes)), np.uint64)
        local_heads = np.zeros(0, np.int64)
        if len(tokens):
            predicted = self.model.predict(Sentences(docs, tokens, lengths))
            local_heads = predicted[:, 0]
            for column, ids in enumerate(self._label_ids(), start=1):
                columns[tokens, column] = ids[predicted[:, column]]
        heads, is_labelled = assemble_trees(starts, tokens, lengths, local_heads)
        offsets = heads - np.arange(len(heads))
        columns[:, 0] = offsets.astype(np.uint64)
        add = self.vocab.strings.add
        columns[~is_labelled, 1] = add(FALLBACK_LABEL)
        columns[offsets == 0, 1] = add(ROOT_LABEL)
        for column, attribute in enumerate(self._attributes[1:], start=2):
            columns[~is_word, column] = add(_WHITESPACE_TAGS[attribute])
        return split_by_doc(columns, docs)

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[np.ndarray]) -> None:
        """Write heads and labels, and the tags of tokens that have none yet."""
        tags = self._attributes[1:]
        for doc, columns in zip(docs, predictions, strict=True):
            if not len(doc):
                continue
            if tags and (given := doc.to_array(tags).reshape(len(doc), -1)).any():
                columns = np.hstack([columns[:, :2], np.where(given, given, columns[:, 2:])])
            doc.from_array(["HEAD", *self._attributes], columns)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """`drop` reaches Thinc features only. The network's dropout is set in its config."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "BiaffineParser.update")
        sentences = self._gold_sentences(examples) if any(map(len, examples)) else None
        if sentences is None or not len(sentences.tokens):
            return losses
        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update(sentences)
        # Summed over words like the losses of spaCy's taggers, which may share an encoder.
        backprop(1.0)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def _gold_sentences(self, examples: list[Example]) -> Sentences:
        docs = [example.predicted for example in examples]
        doc_heads, doc_starts, doc_values = [], [], []
        offset = 0
        for example in filter(len, examples):
            matches = matching_tokens(example)
            heads = aligned_heads(example, matches)
            doc_starts.append(sentence_starts(example, heads))
            doc_values.append(aligned_values(example, matches, self._attributes))
            doc_heads.append(np.where(heads == UNKNOWN, UNKNOWN, heads + offset))
            offset += len(heads)
        starts, is_word = np.concatenate(doc_starts), attribute_array(docs, "IS_SPACE") == 0
        tokens, lengths = np.flatnonzero(is_word), sentence_lengths(starts, is_word)
        positions = np.zeros(len(starts), np.int64)
        positions[tokens] = (
            1 + np.arange(len(tokens)) - (np.cumsum(lengths) - lengths).repeat(lengths)
        )
        heads, sentence = np.concatenate(doc_heads)[tokens], np.cumsum(starts)
        is_usable = (heads != UNKNOWN) & is_word[heads] & (sentence[heads] == sentence[tokens])
        columns = [np.where(is_usable, positions[heads] * (heads != tokens), UNKNOWN)]
        for values, ids in zip(
            np.concatenate(doc_values)[tokens].T, self._label_ids(), strict=True
        ):
            equal = values[:, None] == ids
            columns.append(np.where(equal.any(axis=1), equal.argmax(axis=1), UNKNOWN))
        columns[1][columns[0] <= 0] = UNKNOWN
        return Sentences(docs, tokens, lengths, np.stack(columns, axis=1))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "BiaffineParser":
        with self._loading():
            return super().from_bytes(bytes_data, exclude=exclude)

    def from_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> "BiaffineParser":
        with self._loading():
            return super().from_disk(path, exclude=exclude)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, OSError) as error:
            check_format_version(self.cfg["format_version"])
            raise InputError(
                f"The component {self.name!r} is damaged, or does not match its config: {error}"
            ) from None
        check_format_version(self.cfg["format_version"])
