"""What layers read from Docs: normalised words, and the sentences that hold them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IS_SPACE, NORM, ORTH, SENT_START
from spacy.lang import lex_attrs
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..caching import Cache
from ..text.normalize import normalize_word, recase
from ..text.sentence_boundaries import find_cuts

# By a mix of ORTH and NORM, which are hashes of text and so the same in every vocabulary.
_forms: Cache[int, str] = Cache(100_000)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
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


class Spellings(NamedTuple):
    """The distinct words of some Docs."""

    # For each: a number that settles its form, and [word, 2]: its ORTH and NORM.
    keys: np.ndarray
    parts: np.ndarray
    # [token]: the place of its word among them.
    places: np.ndarray

    @classmethod
    def of(cls, docs: Sequence[Doc]) -> "Spellings":
        keys, parts = _word_keys(docs)
        order = keys.argsort()
        ordered = keys[order]
        is_first = np.ones(len(keys), bool)
        is_first[1:] = ordered[1:] != ordered[:-1]
        places = np.empty(len(keys), np.int64)
        places[order] = is_first.cumsum() - 1
        return cls(ordered[is_first], parts[order[is_first]], places)

    def meant(self, vocab: Vocab, keys: list[int]) -> list[str]:
        """How some of the words were meant to be spelled."""
        strings, parts = (
            vocab.strings,
            self.parts[self.keys.searchsorted(np.array(keys, np.uint64))],
        )
        return [
            strings[text] if text == norm else meant_spelling(strings[text], strings[norm])
            for text, norm in parts.tolist()
        ]

    def forms(self, vocab: Vocab) -> list[str]:
        """Normalised and restored."""
        return _forms.look_up(
            self.keys.tolist(), lambda new: map(normalize_word, self.meant(vocab, new))
        )

    def by_token(self, values: list[Any]) -> list[Any]:
        return np.array(values, object)[self.places].tolist()


def _word_keys(docs: Sequence[Doc]) -> tuple[np.ndarray, np.ndarray]:
    # Other languages have norms for other ends, such as English "n't".
    parts = attribute_array(docs, [ORTH, NORM if docs[0].vocab.lang == "vi" else ORTH])
    return parts[:, 0] * _MIXER + parts[:, 1], parts


def meant_spelling(text: str, norm: str) -> str:
    """The text, unless its norm says that another word was meant."""
    form = normalize_word(text)
    if norm in (text, form.lower()) or not any(map(str.isalpha, form)):
        return text
    meant = normalize_word(norm)
    return text if meant in ("", form.lower()) else recase(meant, form)


class WordList(Doc):
    """Words out of context, whose forms are found once for all features."""

    def __init__(self, vocab: Vocab, words: list[str]) -> None:
        super().__init__(vocab, words=words)
        self.forms = list(map(normalize_word, words))
        self.lower_forms = list(map(str.lower, self.forms))


def word_forms(docs: Sequence[Doc], lowercase: bool = False) -> list[str]:
    """The normalised and restored form of every token in `docs`."""
    if len(docs) == 1 and isinstance(words := docs[0], WordList):
        return words.lower_forms if lowercase else words.forms
    spellings = Spellings.of(docs)
    forms = spellings.forms(docs[0].vocab)
    return spellings.by_token(list(map(str.lower, forms)) if lowercase else forms)


def attribute_array(docs: Sequence[Doc], attributes: Any) -> np.ndarray:
    arrays = [doc.to_array(attributes) for doc in docs]
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def sentence_layout(docs: Sequence[Doc]) -> tuple[np.ndarray, np.ndarray]:
    """For each token of `docs`: whether it starts a sentence, and whether it is a word."""
    table = attribute_array(docs, [SENT_START, IS_SPACE])
    starts = table[:, 0] == 1
    lengths = np.array([len(doc) for doc in docs])
    starts[(np.cumsum(lengths) - lengths)[lengths > 0]] = True
    return starts, table[:, 1] == 0


def sentence_lengths(starts: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """The number of words in each sentence that has any."""
    lengths = np.bincount(np.cumsum(starts)[is_word])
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
    offsets = np.cumsum(lengths) - lengths
    for batch in batch_by_area(lengths.tolist(), max_area):
        sizes = lengths[batch]
        yield offsets[batch, None] + np.minimum(np.arange(sizes[-1]), sizes[:, None] - 1), sizes


def cut_long_sentences(
    docs: list[Doc], tokens: np.ndarray, lengths: np.ndarray, max_length: int
) -> np.ndarray:
    """`lengths`, with each that is over `max_length` replaced by those of its parts."""
    if not len(lengths) or lengths.max() <= max_length:
        return lengths
    forms = word_forms(docs)
    parts: list[int] = []
    for start, end in pairwise(np.cumsum([0, *lengths])):
        words = [forms[token] for token in tokens[start:end]]
        parts += np.diff([0, *find_cuts(words, max_length), len(words)]).tolist()
    return np.array(parts, np.int64)
