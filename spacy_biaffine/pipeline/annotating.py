"""Run a pipeline over a stream of passages and sentences, in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..formats.conllu import FORM, Sentence
from ..formats.docs import Tree, doc_sentences, fill_sentence
from ..formats.inputs import Passage

Item = Passage | Sentence

_BATCH_CHARACTERS = 50_000
# spaCy keeps every new word until its memory zone ends.
_BATCHES_PER_ZONE = 100


def annotate(
    nlp: Language, items: Iterable[Item], *, keep_tags: bool = False
) -> Iterator[Sentence]:
    """Parse the items in order. A given Sentence is filled in and keeps its words."""
    batches = _batch(items)
    for first in batches:
        with nlp.memory_zone():
            for batch in chain([first], islice(batches, _BATCHES_PER_ZONE - 1)):
                yield from _annotate_batch(nlp, batch, keep_tags)


def _batch(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += (
            len(item.text)
            if isinstance(item, Passage)
            else sum(len(r[FORM]) + 1 for r in item.rows)
        )
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _annotate_batch(nlp: Language, batch: list[Item], keep_tags: bool) -> list[Sentence]:
    docs = nlp.pipe([_make_doc(nlp, item, keep_tags) for item in batch], batch_size=len(batch))
    sentences = []
    for item, doc in zip(batch, docs, strict=True):
        if isinstance(item, Sentence):
            fill_sentence(item, doc, keep_tags=keep_tags)
            sentences.append(item)
        else:
            sentences += doc_sentences(doc)
    return sentences


def _make_doc(nlp: Language, item: Item, keep_tags: bool) -> Doc:
    if isinstance(item, Sentence):
        return Tree.from_sentence(item, with_heads=False).to_doc(nlp.vocab, tags=keep_tags)
    if len(item.text) > nlp.max_length:
        raise InputError(
            f"{item.place}: a sentence of {len(item.text):,} characters is over the limit of "
            f"{nlp.max_length:,}. Use --input-format text for running text."
        )
    if item.kind == "tokens":
        words = item.text.split()
        return Tree(words, [True] * len(words)).to_doc(nlp.vocab)
    doc = nlp.make_doc(item.text)
    if item.kind == "lines":
        doc.from_array(["SENT_START"], np.where(np.arange(len(doc)), -1, 1).astype(np.uint64))
    return doc
