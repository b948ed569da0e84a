"""What layers read from Docs: normalised words, and the sentences that hold them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import IS_SPACE, NORM, ORTH, SENT_START
from spacy.tokens import Doc

from ..caching import Cache
from ..text.normalize import normalize_word, recase
from ..text.sentence_boundaries import find_cuts

# By a mix of ORTH and NORM, which are hashes of text and so the same in every vocabulary.
_forms: Cache[int, str] = Cache(100_000)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def word_keys(docs: Sequence[Doc]) -> tuple[np.ndarray, np.ndarray]:
    """A number that settles each token's form, and [token, 2]: the spellings that it is made of."""
    # Other languages have norms for other ends, such as English "n't".
    spellings = attribute_array(docs, [ORTH, NORM if docs[0].vocab.lang == "vi" else ORTH])
    return spellings[:, 0] * _MIXER + spellings[:, 1], spellings


def meant_spelling(text: str, norm: str) -> str:
    """The text, unless its norm says that another word was meant."""
    form = normalize_word(text)
    if norm in (text, form.lower()) or not any(map(str.isalpha, form)):
        return text
    meant = normalize_word(norm)
    return text if meant in ("", form.lower()) else recase(meant, form)


def word_forms(docs: Sequence[Doc], lowercase: bool = False) -> list[str]:
    """The normalised and restored form of every token in `docs`."""
    strings, (numbers, spellings) = docs[0].vocab.strings, word_keys(docs)
    keys = numbers.tolist()

    def read_new(new: list[int]) -> Iterator[str]:
        places = dict(zip(keys, range(len(keys)), strict=True))
        for text, norm in spellings[[places[key] for key in new]].tolist():
            yield normalize_word(meant_spelling(strings[text], strings[norm]))

    words = _forms.look_up(keys, read_new)
    return [word.lower() for word in words] if lowercase else words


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
