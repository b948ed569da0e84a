"""What layers read from Docs: normalised words, and the sentences that hold them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.attrs import IS_SPACE, NORM, ORTH, SENT_START
from spacy.lang import lex_attrs
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..caching import Cache
from ..text.normalize import normalize_word, recase
from ..text.sentences.boundaries import find_cuts

# How a word was meant to be spelled, that normalised, and whether it was typed otherwise.
Word = tuple[str, str, bool]
# By a mix of ORTH and NORM, which are hashes of text and so the same in every vocabulary.
_words: Cache[int, Word] = Cache(20_000)
_forms: Cache[int, str] = Cache(100_000)
_MIXER = np.array([0x9E3779B97F4A7C15, 1], np.uint64)
_FEW_TOKENS = 60
_SHAPES = str.maketrans(
    {
        letter: lex_attrs.word_shape(letter)
        for letter in map(chr, [*range(0x1B1), *range(0x1EA0, 0x1EFA)])
    }
)
_has_known_shape = re.compile("[\0-\u01b0\u1ea0-\u1ef9]{0,99}").fullmatch


def word_shape(word: str) -> str:
    """spaCy's, without a loop over the letters of most words."""
    return (
        _cut_runs(word.translate(_SHAPES)) if _has_known_shape(word) else lex_attrs.word_shape(word)
    )


@lru_cache(maxsize=2000)
def _cut_runs(shape: str) -> str:
    return re.sub(r"(?s)((.)\2{3})\2+", r"\1", shape)


class Spellings:
    """The tokens of some Docs, each as a number that settles its form."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.vocab = docs[0].vocab
        # Other languages have norms for other ends, such as English "n't".
        self._parts = attribute_array(docs, [ORTH, NORM if self.vocab.lang == "vi" else ORTH])
        self.keys: np.ndarray = self._parts.dot(_MIXER)

    @cached_property
    def distinct(self) -> tuple[list[int], np.ndarray]:
        """A token of each distinct word, and for every token its word's place among those.

        A few tokens all count as distinct, since sorting them would cost more than it saves.
        """
        if len(self.keys) <= _FEW_TOKENS:
            return list(range(len(self.keys))), np.arange(len(self.keys))
        order = self.keys.argsort()
        ordered, is_first = self.keys.take(order), np.ones(len(order), bool)
        is_first[1:] = ordered[1:] != ordered[:-1]
        places = np.empty(len(order), np.int64)
        places[order] = is_first.cumsum() - 1
        return order[is_first].tolist(), places

    @cached_property
    def distinct_words(self) -> list[Word]:
        return self.words(self.distinct[0])

    def _read(self, tokens: list[int]) -> Iterator[Word]:
        strings = self.vocab.strings
        for text, norm in self._parts.take(tokens, axis=0).tolist():
            typed = strings[text]
            meant = typed if text == norm else meant_spelling(typed, strings[norm])
            yield meant, normalize_word(meant), meant != typed

    def words(self, tokens: list[int]) -> list[Word]:
        return _words.look_up_at(
            self.keys.take(tokens).tolist(), lambda new: self._read([tokens[i] for i in new])
        )

    def forms(self) -> list[str]:
        """For every token."""
        return _forms.look_up_at(self.keys.tolist(), lambda new: [w[1] for w in self.words(new)])


def meant_spelling(text: str, norm: str) -> str:
    """The text, unless its norm says that another word was meant."""
    if norm in (text, text.lower()):
        return text
    form = normalize_word(text)
    if norm == form.lower() or not any(map(str.isalpha, form)):
        return text
    meant = normalize_word(norm)
    return text if meant in ("", form.lower()) else recase(meant, form)


class WordList(Doc):
    """Words out of context, whose forms are found once for all features."""

    def __init__(self, vocab: Vocab, words: list[Word]) -> None:
        meant, forms, _ = zip(*words, strict=True)
        super().__init__(vocab, words=meant)
        self.words, self.forms = words, list(forms)


def word_forms(docs: Sequence[Doc], lowercase: bool = False) -> list[str]:
    """The normalised and restored form of every token in `docs`."""
    if len(docs) == 1 and isinstance(words := docs[0], WordList):
        forms = words.forms
    else:
        forms = Spellings(docs).forms()
    return list(map(str.lower, forms)) if lowercase else forms


def words_read(docs: Sequence[Doc]) -> list[Word]:
    """For every token in `docs`."""
    if len(docs) == 1 and isinstance(words := docs[0], WordList):
        return words.words
    return Spellings(docs).words(list(range(sum(map(len, docs)))))


def attribute_array(docs: Sequence[Doc], attributes: Any) -> np.ndarray:
    arrays = [doc.to_array(attributes) for doc in docs]
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def first_tokens(docs: Sequence[Doc]) -> list[int]:
    """Among all their tokens, the first of each Doc that has any."""
    return list(accumulate(filter(None, map(len, docs)), initial=0))[:-1]


def sentence_layout(docs: Sequence[Doc]) -> tuple[np.ndarray, np.ndarray]:
    """For each token of `docs`: whether it starts a sentence, and whether it is a word."""
    table = attribute_array(docs, [SENT_START, IS_SPACE])
    starts = table[:, 0] == 1
    starts[first_tokens(docs)] = True
    return starts, table[:, 1] == 0


def sentence_lengths(starts: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """The number of words in each sentence that has any."""
    lengths = np.bincount(starts.cumsum()[is_word])
    return lengths[lengths > 0]


def batch_by_area(lengths: Sequence[int], max_area: int) -> Iterator[list[int]]:
    """Indices of similar lengths, in batches whose padded size is at most `max_area`."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > max_area:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded_batches(lengths: np.ndarray, max_area: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batch sentences that lie end to end.

    Yields word indices [batch, position] and lengths [batch]. Padding repeats the last word.
    """
    ends = lengths.cumsum()
    for batch in batch_by_area(lengths.tolist(), max_area):
        sizes, last = lengths.take(batch), ends.take(batch)[:, None] - 1
        yield np.minimum(last - sizes[:, None] + np.arange(1, sizes[-1] + 1), last), sizes


def cut_long_sentences(
    docs: list[Doc], tokens: np.ndarray, lengths: np.ndarray, max_length: int
) -> np.ndarray:
    """`lengths`, with each that is over `max_length` replaced by those of its parts."""
    if len(tokens) <= max_length or lengths.max() <= max_length:
        return lengths
    forms = word_forms(docs)
    parts: list[int] = []
    for start, end in pairwise(np.cumsum([0, *lengths])):
        words = [forms[token] for token in tokens[start:end]]
        parts += np.diff([0, *find_cuts(words, max_length), len(words)]).tolist()
    return np.array(parts, np.int64)
