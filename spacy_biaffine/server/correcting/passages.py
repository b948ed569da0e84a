"""Parse the input once, and keep what is needed to offer its sentences."""

import hashlib
import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.docs import split_sentences
from ...annotations.entities import read_tags
from ...annotations.extensions import get_probabilities
from ...annotations.items import Item, Parsed, Rejected
from ...annotations.sentence import Sentence
from ...errors import InputError
from ...io.batches import batch_items
from ...pipeline.annotating import Annotator
from ...tasks.trees.constraints import ROOT_LABEL, read_constraints
from ..documents import readings_of
from .drafts import MOST_WORDS, DraftWord
from .saved import KEY_LENGTH

# As for `parse --least-certain`: shorter sentences teach little, so they come last.
_SHORTEST_USEFUL = 4
# Whether the characters from a start to an end are still to be corrected.
IsOpen = Callable[[int, int], bool]


@dataclass(slots=True)
class ParsedPassage:
    """A record, a paragraph or an annotated file's sentence."""

    # A checksum of the text, so it stays the same when the input grows or the model changes.
    key: str
    text: str
    place: str
    # [word, 2]: its start and its end.
    spans: np.ndarray
    # Each sentence's first word, and then the number of words.
    bounds: list[int] = field(default_factory=lambda: [0])
    # By word: its reading, and what the input fixes, as a DraftWord's fields.
    given: dict[int, dict[str, Any]] = field(default_factory=dict)

    def _words(self, indices: Iterable[int]) -> Iterator[DraftWord]:
        for index in indices:
            start, end = self.spans[index].tolist()
            yield DraftWord(start=start, end=end).model_copy(update=self.given.get(index))

    def _open_run(self, indices: Iterable[int], is_open: IsOpen) -> list[DraftWord]:
        words = takewhile(lambda word: is_open(word.start, word.end), self._words(indices))
        run = sorted(words, key=lambda word: word.start)
        for word in run[:1]:
            word.starts_sentence = True
        return run

    def first_open(self, sentence: int, is_open: IsOpen) -> int | None:
        """A saved sentence may have taken some of this one's words, or all."""
        indices = range(*self.bounds[sentence : sentence + 2])
        return next((index for index in indices if is_open(*self.spans[index].tolist())), None)

    def words_from(self, first: int, is_open: IsOpen) -> list[DraftWord]:
        """To the end of that word's sentence."""
        end = self.bounds[min(bisect_right(self.bounds, first), len(self.bounds) - 1)]
        return self._open_run(range(first, min(end, first + MOST_WORDS)), is_open)

    def words_after(self, position: int, is_open: IsOpen) -> list[DraftWord]:
        return self.words_from(int(self.spans[:, 0].searchsorted(position)), is_open)

    def words_before(self, position: int, is_open: IsOpen) -> list[DraftWord]:
        end = int(self.spans[:, 1].searchsorted(position, side="right"))
        first = self.bounds[max(bisect_left(self.bounds, end) - 1, 0)]
        return self._open_run(reversed(range(first, end)), is_open)


class Candidate(NamedTuple):
    passage: ParsedPassage
    sentence: int
    text: str
    is_short: bool
    # The mean probability of its arcs.
    confidence: float

    @property
    def name(self) -> str:
        return f"{self.passage.key}-{self.passage.spans[self.passage.bounds[self.sentence], 0]}"


def rank_sentences(
    nlp: Language, items: Iterable[Item | Rejected], *, keep_tags: bool, keep_arcs: bool
) -> list[Candidate]:
    """The distinct sentences of the input, the least certain first."""
    by_text: dict[str, Candidate] = {}
    with closing(Annotator(nlp, keep_tags=keep_tags, keep_arcs=keep_arcs)) as annotator:
        for batch in batch_items(_checked(item, keep_arcs) for item in items):
            # Read first, since parsing fills in the rest.
            given = [read_tags(item) if isinstance(item, Sentence) else [] for item in batch]
            for parsed, entities in zip(annotator(batch), given, strict=True):
                for candidate in _candidates(parsed, entities, keep_tags and not parsed.passage):
                    by_text.setdefault(candidate.text, candidate)
    return sorted(by_text.values(), key=lambda found: (found.is_short, found.confidence))


def _checked(item: Item | Rejected, keep_arcs: bool) -> Item:
    if isinstance(item, Rejected):
        raise InputError(item.reason)
    if keep_arcs and not isinstance(item, Sentence):
        raise InputError(f"{item.place}: --keep-arcs needs CoNLL-U, and this is text.")
    return item


def _candidates(parsed: Parsed, entities: list[str], keep_tags: bool) -> Iterator[Candidate]:
    doc, sentences = parsed.doc, list(split_sentences(parsed.doc))
    if not sentences:
        return
    text, first = doc.text, parsed.sentences[0]
    place = parsed.passage.place if parsed.passage else f"{first.source}:{first.first_line}"
    words = [token for _, tokens in sentences for token in tokens]
    spans = doc.to_array(["IDX", "LENGTH"]).cumsum(axis=1)[words].astype(np.int32)
    key = hashlib.sha256(text.rstrip().encode()).hexdigest()[:KEY_LENGTH]
    passage = ParsedPassage(key, text, place, spans, given=_given(doc, words, entities, keep_tags))
    chances = get_probabilities(doc)
    for number, (sentence, tokens) in enumerate(sentences):
        passage.bounds.append(passage.bounds[-1] + len(tokens))
        confidence = statistics.fmean(chances[token] or 0 for token in tokens)
        is_short = len(tokens) < _SHORTEST_USEFUL
        yield Candidate(passage, number, sentence.text(), is_short, confidence)


def _given(
    doc: Doc, words: list[int], entities: list[str], keep_tags: bool
) -> dict[int, dict[str, Any]]:
    readings, constraints, given = readings_of(doc), read_constraints(doc), {}
    for number, token in enumerate(words):
        fields: dict[str, Any] = {"reading": readings[token]}
        if entities:
            fields["entity"] = entities[token] or None
        if keep_tags:
            fields |= {"pos": doc[token].pos_ or None, "tag": doc[token].tag_ or None}
        if arc := constraints.get(token):
            fields["head"] = doc[arc.head].idx if arc.head in words else None
            fields["dep"] = None if arc.label == ROOT_LABEL else arc.label
        if any(value is not None for value in fields.values()):
            given[number] = fields
    return given
