"""Run a pipeline over a stream of passages and sentences, in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.docs import Tree, fill_sentence, set_entity_tags, split_sentences
from ..annotations.items import Item, Parsed, Passage
from ..annotations.sentence import DEPREL, HEAD, UNKNOWN, Sentence, check_tree
from ..errors import InputError
from ..io.batches import batch_items
from ..tasks.registry import TASKS

# spaCy keeps every new word until its memory zone ends.
_BATCHES_PER_ZONE = 100
# Progress shows between batches, and a transformer needs a few seconds for this many characters.
_SHOWN_BATCH = 10_000


@dataclass
class Annotator:
    """Parses batch after batch. A batch's Docs are valid until the next batch, or `close`."""

    nlp: Language
    keep_tags: bool = False
    keep_arcs: bool = False
    probabilities: bool = False

    def __post_init__(self) -> None:
        self._zone = ExitStack()
        self._batches = 0

    def close(self) -> None:
        self._zone.close()

    def __call__(self, batch: list[Item]) -> list[Parsed]:
        """A given Sentence is filled in and keeps its words and its entity tags."""
        if self._batches % _BATCHES_PER_ZONE == 0:
            self._zone.close()
            self._zone.enter_context(self.nlp.memory_zone())
        self._batches += 1
        nlp, inputs, size = self.nlp, list(map(self._input, batch)), len(batch) or 1
        docs = list(nlp.pipe(inputs, batch_size=size, disable=nlp.pipe_names))
        for item, doc in zip(batch, docs, strict=True):
            if isinstance(item, Passage) and item.kind == "lines":
                starts = np.where(np.arange(len(doc)), -1, 1).astype(np.uint64)
                doc.from_array(["SENT_START"], starts)
        return list(map(self._finish, batch, list(nlp.pipe(docs, batch_size=size))))

    def _input(self, item: Item) -> Doc | str:
        nlp = self.nlp
        restore = getattr(nlp.tokenizer, "restore", lambda doc: doc)
        if isinstance(item, Sentence):
            tree = Tree.from_sentence(item, with_heads=False)
            doc = restore(tree.to_doc(nlp.vocab, tags=self.keep_tags))
            set_entity_tags(doc, tree.entities, block_outside=True)
            if self.keep_arcs:
                _fix_arcs(doc, check_tree(item))
            return doc
        if len(item.text) > nlp.max_length:
            kind = "record" if item.fields is not None else "sentence"
            raise InputError(
                f"{item.place}: a {kind} of {len(item.text):,} characters is over the limit of "
                f"{nlp.max_length:,}. Use --input-format text for running text."
            )
        if item.kind == "tokens":
            words = item.given_words
            return restore(Tree(words, [True] * len(words)).to_doc(nlp.vocab))
        return item.text

    def _finish(self, item: Item, doc: Doc) -> Parsed:
        if isinstance(item, Passage):
            return Parsed(doc, list(doc_sentences(doc, probabilities=self.probabilities)), item)
        writers = []
        for task in TASKS.values():
            source, write = doc, task.sentence_writer(doc, probabilities=self.probabilities)
            if write and task.reads_empty_nodes and len(item.nodes) > len(doc):
                tree = Tree.from_sentence(item, with_heads=False, empty_nodes=True)
                source = self.nlp(tree.to_doc(self.nlp.vocab, tags=self.keep_tags))
                write = task.sentence_writer(source, probabilities=self.probabilities)
            if write:
                writers.append((write, range(len(source))))
        fill_sentence(item, doc, keep_tags=self.keep_tags)
        for write, tokens in writers:
            write(item, tokens)
        return Parsed(doc, [item], None)


def doc_sentences(doc: Doc, *, probabilities: bool = False) -> Iterator[Sentence]:
    """A parsed Doc's sentences, with every task's annotation and without whitespace tokens."""
    writers = [task.sentence_writer(doc, probabilities=probabilities) for task in TASKS.values()]
    for sentence, tokens in split_sentences(doc):
        for write in filter(None, writers):
            write(sentence, tokens)
        yield sentence


def _fix_arcs(doc: Doc, sentence: Sentence) -> None:
    for token, row in zip(doc, sentence.words, strict=True):
        if row[HEAD] != UNKNOWN:
            token._.fixed_head = int(row[HEAD]) - 1 if int(row[HEAD]) else token.i
        if row[DEPREL] != UNKNOWN:
            token._.fixed_dep = row[DEPREL]


def annotate(nlp: Language, items: Iterable[Item], **options: bool) -> Iterator[Sentence]:
    """The sentences of the items, parsed, in order. The options are the Annotator's."""
    annotator = Annotator(nlp, **options)
    try:
        for batch in batch_items(items, _SHOWN_BATCH):
            for parsed in annotator(batch):
                yield from parsed.sentences
    finally:
        annotator.close()
