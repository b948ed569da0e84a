"""Count what `text/words/ngrams.py` describes."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from ...serialization import Arrays
from ...text.convolution import find_rows
from ...text.words import ngrams
from ...text.words.pyvi_weights import load_pyvi_weights

# By length: how often a run must occur to be kept, if it is no word and no name.
_LEAST_COUNTS = (3, 10, np.inf, np.inf)
_LEAST_AS_WORD, _LEAST_AS_NAME = 3, 2
_STEPS_PER_LOG = 20


def _frequent(keys: np.ndarray, least: float) -> np.ndarray:
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct[counts >= least]


def _keys_of(words: Iterable[str]) -> np.ndarray:
    runs = (word.lower().split() for word in words)
    return np.array([ngrams.run_key(*r) for r in runs if 1 < len(r) <= ngrams.LONGEST], np.uint32)


def count_ngrams(sentences: Sequence[list[str]], word_list: Iterable[str]) -> Arrays:
    """The sorted `keys` and their `facts`, from sentences of normalised words."""

    def encode(word: str) -> list[int]:
        return [
            ngrams.syllable_key(syllable.lower()) << 2 | (index == 0) << 1 | syllable[:1].isupper()
            for index, syllable in enumerate(word.split(" "))
        ]

    codes = {word: encode(word) for word in {"", *chain.from_iterable(sentences)}}
    words = chain(chain.from_iterable(("", *words) for words in sentences), [""] * ngrams.LONGEST)
    text = np.fromiter(chain.from_iterable(map(codes.__getitem__, words)), np.int64)
    syllables, starts, capitals = (text >> 2).astype(np.uint32), text & 2 > 0, text & 1 > 0
    size = len(text) - ngrams.LONGEST - 1
    # A sentence's first capital says nothing.
    is_inner, is_free = syllables[:size] != 0, ~capitals[:size]
    listed = {
        ngrams.IN_PYVI: _keys_of(load_pyvi_weights().lexicon),
        ngrams.IN_LIST: _keys_of(word_list),
    }
    runs, kept = [], [np.zeros(1, np.uint32), *listed.values()]
    keys = np.zeros(size, np.uint32)
    is_real, is_capitalised, is_joined = np.ones((3, size), bool)
    for length, least in enumerate(_LEAST_COUNTS, start=1):
        last, after = slice(length, size + length), slice(length + 1, size + length + 1)
        keys = ngrams.extend_keys(keys, syllables[last])
        is_real = is_real & (syllables[last] != 0)
        is_capitalised = is_capitalised & capitals[last]
        is_joined = is_joined & (~starts[last] | (length == 1))
        masks = {
            ngrams.COUNT: is_real,
            ngrams.STARTS_WORD: is_real & starts[1 : size + 1],
            ngrams.ENDS_WORD: is_real & starts[after],
            ngrams.IS_WORD: is_real & starts[1 : size + 1] & is_joined & starts[after],
            ngrams.CAPITALISED: is_capitalised & is_inner,
            ngrams.NAME_COUNT: is_capitalised & is_inner & is_free & ~capitals[after],
        }
        runs.append((keys, masks, is_real & is_inner))
        kept.append(_frequent(keys[is_real], least))
        kept.append(_frequent(keys[masks[ngrams.IS_WORD]], _LEAST_AS_WORD))
        kept.append(_frequent(keys[masks[ngrams.NAME_COUNT]], _LEAST_AS_NAME))
    table = np.unique(np.concatenate(kept))
    counts, inner = np.zeros((len(table), ngrams.COLUMNS)), np.zeros(len(table))
    for keys, masks, is_counted in runs:
        rows = find_rows(table, keys)
        inner += np.bincount(rows[is_counted], minlength=len(table))
        for column, mask in masks.items():
            counts[:, column] += np.bincount(rows[mask], minlength=len(table))
    facts = 255 * counts / (counts[:, [ngrams.COUNT]] + 1)
    facts[:, ngrams.CAPITALISED] = 255 * counts[:, ngrams.CAPITALISED] / (inner + 1)
    for column in (ngrams.COUNT, ngrams.NAME_COUNT):
        facts[:, column] = _STEPS_PER_LOG * np.log1p(counts[:, column])
    for column, found in listed.items():
        facts[find_rows(table, found), column] = ngrams.LISTED
    facts[0] = 0
    return {"keys": table, "facts": facts.round().clip(0, 255).astype(np.uint8)}
