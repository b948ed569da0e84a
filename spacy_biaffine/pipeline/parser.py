"""The one component behind the tree, graph and constituency parsers."""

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

from ..annotations.docs import ENTITY_COLUMNS
from ..annotations.extensions import register_extensions
from ..errors import InputError
from ..layers.entity_head import build_head
from ..layers.module_feature import shim_of
from ..layers.parser_model import arc_attention, encoding, resize_outputs
from ..layers.words import cut_long_sentences, sentence_layout, sentence_lengths
from ..runtime.backend import NO_GOLD
from ..serialization import FORMAT_VERSION, check_format_version
from ..tasks.alignment import Gold, aligned_values, matching_tokens
from ..tasks.entities.docs import ENTITY_KEY, entity_columns, gold_outputs
from ..tasks.layout import Batch, Parse, Sentences, no_pairs, split_by_doc, string_ids
from ..tasks.protocol import Task
from .saved_vectors import key_vectors_by, vectors_checksum

_WHITESPACE_TAGS = {"POS": "SPACE", "TAG": "_SP"}
_WORDS_PER_PREDICTION = 20_000
_WORDS_PER_ENCODING = 2500
_SAMPLE_SIZE = 100

# The task's annotation of one Doc, and its tags [token, kind of tag], then any ENTITY_COLUMNS.
Prediction = tuple[Any, np.ndarray]


class BiaffineParser(TrainablePipe):
    """Gives each sentence the structure of its task, and optionally tags and entities too."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        task: Task,
        tags: Sequence[str],
        max_length: int,
        scorer: Callable | None,
        entities: bool = False,
    ) -> None:
        if not set(tags) <= set(_WHITESPACE_TAGS):
            raise InputError(f"{name}: tags may hold POS and TAG, not {list(tags)}.")
        if max_length < 1:
            raise InputError(f"{name}: max_length must be at least 1.")
        register_extensions()
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.max_length = max_length
        # Whether it finds entities, and learns them from gold that has some.
        self.entities = entities
        self._task = task
        self._tags = list(tags)
        self.cfg: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "labels": {key: [] for key in (task.key, *tags)},
        }

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self._task.unscored_labels[:1], *self.cfg["labels"][self._task.key])

    @property
    def entity_labels(self) -> tuple[str, ...]:
        """Those that it finds: none if entities are off, or if it never learned any."""
        return tuple(self.cfg["labels"].get(ENTITY_KEY, ())) if self.entities else ()

    @property
    def assigned_tags(self) -> list[str]:
        """The factory must declare both kinds, whichever of them this parser predicts."""
        return self._tags

    @property
    def label_data(self) -> dict[str, list[str]]:
        return self.cfg["labels"]

    @property
    def is_resizable(self) -> bool:
        return True

    def add_label(self, label: str) -> int:
        """Add a label, also to a trained parser. Returns 1 if it is new."""
        if not isinstance(label, str):
            raise InputError(f"A label is a string, not {label!r}.")
        return self.add_labels({self._task.key: [label]})

    def add_labels(self, labels: Mapping[str, Iterable[str]]) -> int:
        """Add labels and tags in the form of `label_data`. Returns how many are new."""
        added = 0
        for key in (self._task.key, *self._tags):
            known = self.cfg["labels"][key]
            reserved = {"", "_", *(self._task.unscored_labels if key == self._task.key else ())}
            new = sorted(set(labels.get(key, ())) - set(known) - reserved)
            known += new
            added += len(new)
        if added and shim_of(self.model).is_built:
            resize_outputs(self.model, list(map(len, self._outputs())))
        return added + self._add_entity_labels(labels.get(ENTITY_KEY, ()))

    def _add_entity_labels(self, labels: Iterable[str]) -> int:
        new = sorted(set(labels) - {"", *self.entity_labels}) if self.entities else []
        if new:
            self.cfg["labels"][ENTITY_KEY] = [*self.entity_labels, *new]
            if shim_of(self.model).is_built:
                build_head(self.model, len(self.entity_labels), keep=True)
        return len(new)

    def _outputs(self) -> list[list[str]]:
        """The names of the network's labels, then of each kind of tag. None is empty."""
        labels = self.cfg["labels"]
        tags = (labels[attribute] or [""] for attribute in self._tags)
        return [labels[self._task.key] or [self._task.fallback_label], *tags]

    def _tag_ids(self) -> list[np.ndarray]:
        add = self.vocab.strings.add
        return [np.array(list(map(add, names)), np.uint64) for names in self._outputs()[1:]]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Mapping[str, list[str]] | None = None,
    ) -> None:
        """`labels` has the form of `label_data`. Without it, labels come from the examples."""
        validate_get_examples(get_examples, "BiaffineParser.initialize")
        self.add_labels(self._find_labels(get_examples()) if labels is None else labels)
        sample = list(islice(filter(len, get_examples()), _SAMPLE_SIZE))
        self._task.initialize([example.reference for example in sample], self.cfg)
        docs = [example.predicted for example in sample[:10]] or [Doc(self.vocab, words=["x"])]
        self.model.initialize(X=docs, Y=list(map(len, self._outputs())))
        if known := self.cfg["labels"].get(ENTITY_KEY):
            build_head(self.model, len(known), keep=False)

    def _find_labels(self, examples: Iterable[Example]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {key: set() for key in (*self.cfg["labels"], ENTITY_KEY)}
        for doc in (example.reference for example in examples):
            found[self._task.key].update(self._task.labels_of(doc))
            found[ENTITY_KEY].update(entity.label_ for entity in doc.ents)
            for tag in self._tags:
                found[tag].update(doc.vocab.strings[key] for key in doc.to_array(tag).tolist())
        return found

    def predict(self, docs: Iterable[Doc]) -> list[Prediction | None]:
        """For each Doc, what `set_annotations` takes. An empty Doc gets None."""
        docs = list(docs)
        parsed: list[Prediction] = []
        group: list[Doc] = []
        size = 0
        for doc in filter(len, docs):
            group.append(doc)
            size += len(doc)
            if size >= _WORDS_PER_PREDICTION:
                parsed += self._predict(group)
                group, size = [], 0
        results = iter(parsed + (self._predict(group) if group else []))
        return [next(results) if len(doc) else None for doc in docs]

    def _lay_out(self, docs: list[Doc]) -> Sentences:
        starts, is_word = sentence_layout(docs)
        tokens = is_word.nonzero()[0]
        lengths = cut_long_sentences(
            docs, tokens, sentence_lengths(starts, is_word), self.max_length
        )
        return Sentences(self.cfg, docs, starts, tokens, lengths, tag_kinds=self._tags)

    def _predict(self, docs: list[Doc]) -> list[Prediction]:
        sentences, (labels, *tag_names) = self._lay_out(docs), self._outputs()
        sentences.pairs = self._task.fixed_pairs(sentences, labels)
        sentences.has_entities = bool(self.entity_labels)
        if len(sentences.tokens):
            parse = self.model.predict((self._task, sentences))
        else:
            parse = Parse(no_pairs(), np.zeros((0, 2)), np.zeros((0, len(self._tags)), np.int64))
        tags = np.zeros((len(sentences.starts), len(self._tags)), np.uint64)
        for column, names in enumerate(tag_names):
            tags[:, column] = self.vocab.strings.add(_WHITESPACE_TAGS[self._tags[column]])
            tags[:, column][sentences.tokens] = string_ids(self.vocab, names, parse.tags[:, column])
        if sentences.has_entities:
            outputs = np.zeros(0, np.int64) if parse.entities is None else parse.entities
            tags = np.concatenate([tags, entity_columns(sentences, outputs, self.entity_labels)], 1)
        annotations = self._task.annotations(sentences, parse, labels)
        return list(zip(annotations, split_by_doc(tags, docs), strict=True))

    def set_annotations(
        self, docs: Iterable[Doc], predictions: Iterable[Prediction | None]
    ) -> None:
        """Write the parse, the entities, and the tags of tokens that have none yet."""
        for doc, prediction in zip(docs, predictions, strict=True):
            if prediction is None:
                continue
            annotation, tags = prediction
            if columns := [*self._tags, *ENTITY_COLUMNS][: tags.shape[1]]:
                given = doc.to_array(columns).reshape(tags.shape)
                given[:, len(self._tags) :] = 0  # `predict` has kept the given entities.
                doc.from_array(columns, np.where(given, given, tags))
            self._task.write(doc, annotation)

    def encode(self, docs: list[Doc]) -> tuple[Sentences, list[Batch]]:
        """With what an entity head reads, for training one apart from the parser."""
        sentences = self._lay_out(docs)
        sentences.has_entities = True
        with encoding(self.model, self._task, sentences, _WORDS_PER_ENCODING) as batches:
            return sentences, list(batches)

    def attention(self, doc: Doc) -> dict[str, list[float]]:
        """An AOI arc scorer's attention on each token as a "head" and as a "dependent".

        The components before this one must have seen the Doc.
        """
        values = np.zeros((len(doc), 2))
        if len(doc) and len((sentences := self._lay_out([doc])).tokens):
            values[sentences.tokens] = arc_attention(self.model, self._task, sentences)
        return {"head": values[:, 0].tolist(), "dependent": values[:, 1].tolist()}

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
        if (sentences := self._gold_sentences(examples)) is None:
            return losses
        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update((self._task, sentences))
        # Summed over words like the losses of spaCy's taggers, which may share an encoder.
        backprop(1.0)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Any = None) -> tuple[float, float]:
        """The loss without dropout, and the gradient that the model's backward pass takes.

        The model gives its loss and not its scores, so that gradient is 1 and `scores` is unused.
        """
        examples = list(examples)
        validate_examples(examples, "BiaffineParser.get_loss")
        sentences = self._gold_sentences(examples)
        return 0.0 if sentences is None else self.model.predict((self._task, sentences)), 1.0

    def _gold_sentences(self, examples: list[Example]) -> Sentences | None:
        """None if the examples have no words."""
        if all(example.predicted.to_array("IS_SPACE").all() for example in examples):
            return None
        numbers = {label: number for number, label in enumerate(self._outputs()[0])}
        doc_starts, doc_words, doc_tags, pairs = [], [], [], []
        word_count = 0
        for example in filter(len, examples):
            matches = matching_tokens(example)
            starts = self._task.sentence_starts(example, matches)
            is_word = example.predicted.to_array("IS_SPACE") == 0
            sentence, counts = np.cumsum(starts) - 1, np.cumsum(is_word)
            position = (counts - (counts - is_word)[starts][sentence]) * is_word
            words = (word_count + counts - 1).tolist()
            gold = Gold(example, matches, sentence, position)
            pairs += [
                (words[token], other, numbers.get(label, NO_GOLD))
                for token, other, label in self._task.gold_pairs(gold)
                if is_word[token]
            ]
            doc_starts.append(starts)
            doc_words.append(is_word)
            doc_tags.append(aligned_values(example, matches, ["ORTH", *self._tags])[is_word, 1:])
            word_count += counts[-1]
        starts, is_word, values = map(np.concatenate, (doc_starts, doc_words, doc_tags))
        tags = np.zeros(values.shape, np.int64)
        for column, ids in enumerate(self._tag_ids()):
            equal = values[:, column, None] == ids
            tags[:, column] = np.where(equal.any(axis=1), equal.argmax(axis=1), NO_GOLD)
        entities = self._gold_entities(examples, is_word)
        return Sentences(
            self.cfg,
            [example.predicted for example in examples],
            starts,
            np.flatnonzero(is_word),
            sentence_lengths(starts, is_word),
            np.array(pairs, np.int64).reshape(-1, 3),
            tags,
            has_entities=entities is not None,
            entities=entities,
        )

    def _gold_entities(self, examples: list[Example], is_word: np.ndarray) -> np.ndarray | None:
        """The head's output for each word. None if there is nothing for it to learn."""
        if not (labels := self.entity_labels):
            return None
        outputs = np.concatenate([gold_outputs(example, labels) for example in examples])[is_word]
        return outputs if (outputs != NO_GOLD).any() else None

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._note_vectors()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> None:
        self._note_vectors()
        super().to_disk(path, exclude=exclude)

    def _note_vectors(self) -> None:
        """A parser that reads the vectors keeps what spaCy does not save about them."""
        if any(layer.name == "static_vectors" for layer in self.model.walk()):
            self.cfg.update(format_version=FORMAT_VERSION, vectors=vectors_checksum(self.vocab))
            self.cfg["vectors_attr"] = getattr(self.vocab.vectors, "attr", None)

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
        saved = self.cfg.get("vectors")
        # Whoever leaves out the vocabulary gives the vectors later.
        if saved and self.vocab.vectors.size and saved != vectors_checksum(self.vocab):
            raise InputError(
                f"The pipeline is damaged: vocab/vectors or vocab/key2row is not what "
                f"{self.name!r} was saved with. Get a new copy."
            )
        if self.vocab.vectors.size and (attribute := self.cfg.get("vectors_attr")):
            key_vectors_by(self.vocab, attribute)
