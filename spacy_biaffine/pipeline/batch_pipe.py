"""Work on a batch of short texts as on one: in the tokenizer, and in components without weights."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ..tasks.layout import split_by_doc


def tokenized(nlp: Any, items: Iterable[Any], batch_size: int, as_tuples: bool) -> Iterator[Any]:
    """The input of `nlp.pipe`, with Docs for its texts. What spaCy would refuse is left to it."""
    for batch in minibatch(items, batch_size):
        texts = [text for text, _ in batch] if as_tuples else batch
        places = [i for i, t in enumerate(texts) if type(t) is str and len(t) <= nlp.max_length]
        docs = nlp.tokenizer.pipe([texts[place] for place in places])
        for place, doc in zip(places, docs, strict=True):
            batch[place] = (doc, batch[place][1]) if as_tuples else doc
        yield from batch


class BatchPipe(Pipe):
    """Short Docs would each pay more for numpy's calls than for their own tokens."""

    name: str
    # The attribute that it sets.
    attribute: int

    def column(self, docs: list[Doc]) -> np.ndarray:
        """The attribute's value for every token. No Doc is empty."""
        raise NotImplementedError

    def write(self, doc: Doc, values: np.ndarray) -> None:
        doc.from_array([self.attribute], values)

    def _annotate(self, docs: list[Doc]) -> None:
        if docs := list(filter(len, docs)):
            for doc, values in zip(docs, split_by_doc(self.column(docs), docs), strict=True):
                self.write(doc, values)

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self._annotate(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs
