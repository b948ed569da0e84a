"""Features made of other features: concatenation, projection and caches."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from spacy.attrs import NORM, ORTH, SENT_START
from spacy.tokens import Doc
from thinc.api import Linear, Model, Shim

from ..caching import Cache
from ..errors import InputError
from ..tasks.layout import join_docs, split_by_doc
from ..text.markup import is_tag
from ..text.spelling.chat import is_emoji
from .module_feature import Feature
from .words import Spellings, Word, WordList

FROZEN_LAYER = "frozen"
_EMOJI = "🙂", "🙂", False
_Result = tuple[list[Any], Callable]


def _initialize_layers(model: Model, X: Any = None, Y: Any = None) -> None:
    for layer in model.layers:
        layer.initialize(X=X)


def concatenate(
    features: dict[str, Any], without: list[str] | None = None, dropout: float = 0.0
) -> Feature:
    """Join named features, except those in `without`. `dropout` drops whole features of a word."""
    if unknown := set(without or ()) - set(features):
        raise InputError(
            f"Cannot leave out {sorted(unknown)}: the features are {sorted(features)}."
        )
    # Sorted, because saving a config may reorder its blocks.
    layers = [features[name] for name in sorted(features) if name not in (without or ())]
    if not layers:
        raise InputError("The parser needs at least one feature.")
    return Model("features", partial(_concatenate, dropout), init=_initialize_layers, layers=layers)


def _concatenate(dropout: float, model: Model, docs: list[Doc], is_train: bool) -> _Result:
    xp = model.ops.xp
    outputs, backprops = zip(*(layer(docs, is_train) for layer in model.layers), strict=True)
    blocks = [join_docs(xp, output) for output in outputs]
    widths = [block.shape[1] for block in blocks]
    joined = xp.concatenate(blocks, axis=1)
    mask: Any = 1.0
    if is_train and dropout:
        kept = model.ops.get_dropout_mask((len(joined), len(blocks)), dropout)
        mask = xp.repeat(kept, widths, axis=1)
        joined *= mask

    def backprop(d_outputs: list[Any]) -> list[Doc]:
        d_blocks = xp.split(xp.concatenate(d_outputs) * mask, np.cumsum(widths)[:-1], axis=1)
        for callback, d_block in zip(backprops, d_blocks, strict=True):
            callback(split_by_doc(xp.ascontiguousarray(d_block), docs))
        return []

    return split_by_doc(joined, docs), backprop


def projected(feature: Model, width: int) -> Feature:
    """A feature through a learned linear layer."""
    layers = [feature, Linear(nO=width)]
    return Model(
        "projected", _project, init=_initialize_projected, layers=layers, dims={"nO": width}
    )


def _initialize_projected(model: Model, X: Any = None, Y: Any = None) -> None:
    feature, linear = model.layers
    linear.initialize(X=feature.initialize(X=X).predict(X[:1])[0])


def _project(model: Model, docs: list[Doc], is_train: bool) -> _Result:
    xp, (feature, linear) = model.ops.xp, model.layers
    outputs, backprop_feature = feature(docs, is_train)
    if not is_train:
        # Thinc's own product is slow to start, and most calls are for a few new words.
        rows = join_docs(xp, outputs).dot(linear.get_param("W").T) + linear.get_param("b")
        return split_by_doc(rows, docs), lambda d_outputs: []
    rows, backprop_rows = linear(join_docs(xp, outputs), is_train)

    def backprop(d_outputs: list[Any]) -> list[Doc]:
        return backprop_feature(split_by_doc(backprop_rows(xp.concatenate(d_outputs)), docs))

    return split_by_doc(rows, docs), backprop


class CacheShim(Shim):
    """Remembered outputs. As a shim it hears of every change to the weights, and is not saved."""

    def __init__(self, size: int, weights_change: bool) -> None:
        super().__init__(None)
        self.weights_change = weights_change
        self.entries: Cache[Any, Any] = Cache(size)

    def finish_update(self, optimizer: Any) -> None:
        if self.weights_change:
            self.entries.clear()

    @contextmanager
    def use_params(self, params: Any) -> Iterator[None]:
        self.finish_update(None)
        try:
            yield
        finally:
            self.finish_update(None)

    def to_device(self, device_type: str, device_id: int) -> None:
        self.entries.clear()

    def to_bytes(self) -> bytes:
        return b""

    def from_bytes(self, data: bytes) -> "CacheShim":
        self.entries.clear()
        return self


class _WordCache(CacheShim):
    def __init__(self, size: int, merge_emoji: bool) -> None:
        super().__init__(size, weights_change=True)
        self.merge_emoji = merge_emoji


def _cache_of(model: Model) -> CacheShim:
    cache = model.shims[0]
    assert isinstance(cache, CacheShim)
    return cache


def _initialize_cached(model: Model, X: Any = None, Y: Any = None) -> None:
    _cache_of(model).entries.clear()
    _initialize_layers(model, X)


def cached_by_word(feature: Model, max_words: int = 50_000, merge_emoji: bool = False) -> Feature:
    """Compute a feature once for each distinct word. It must depend on the word's form alone.

    With `merge_emoji` it sees one emoji for all, so that a rare one is parsed like a common one.
    """
    shims: list[Shim] = [_WordCache(max_words, merge_emoji)]
    return Model("cached_by_word", _by_word, init=_initialize_cached, layers=[feature], shims=shims)


@dataclass
class Gathered:
    """A row of the table for each token, which is copied only when it is asked for."""

    table: Any
    places: Any

    def __getitem__(self, tokens: Any) -> Any:
        return self.table.take(self.places[tokens], axis=0)


def gather(model: Model, spellings: Spellings) -> Gathered | None:
    """The predictions of a feature that is cached by word."""
    return _look_up(model, spellings, False)[0] if model.name == "cached_by_word" else None


def _by_word(model: Model, docs: list[Doc], is_train: bool) -> _Result:
    rows, backprop = _look_up(model, Spellings(docs), is_train)
    return split_by_doc(rows[:], docs), backprop


def _merged(word: Word) -> Word:
    """A tag that scraping left is no word either."""
    return _EMOJI if is_emoji(word[0]) or is_tag(word[0]) else word


def _look_up(model: Model, spellings: Spellings, is_train: bool) -> tuple[Gathered, Callable]:
    ops, feature, cache = model.ops, model.layers[0], model.shims[0]
    assert isinstance(cache, _WordCache)
    tokens, numbers = spellings.distinct
    places = ops.asarray(numbers)

    def word_list(chosen: Iterable[int]) -> list[Doc]:
        words = list(map(spellings.distinct_words.__getitem__, chosen))
        if cache.merge_emoji:
            words = list(map(_merged, words))
        return [WordList(spellings.vocab, words)]

    if is_train:
        (table,), backprop_table = feature.begin_update(word_list(range(len(tokens))))
    else:
        keys = spellings.keys.take(tokens).tolist()
        rows = cache.entries.look_up_at(keys, lambda new: feature.predict(word_list(new))[0])
        table = ops.xp.array(rows)

    def backprop(d_outputs: list[Any]) -> list[Doc]:
        d_table = ops.alloc2f(*table.shape)
        ops.scatter_add(d_table, ops.asarray1i(places), ops.xp.concatenate(d_outputs))
        return backprop_table([d_table])

    return Gathered(table, places), backprop


def frozen(feature: Model, max_docs: int = 10_000) -> Feature:
    """Never train a feature, and remember its output for each Doc from one epoch to the next."""
    shims: list[Shim] = [CacheShim(max_docs, weights_change=False)]
    return Model(FROZEN_LAYER, _frozen, init=_initialize_cached, layers=[feature], shims=shims)


def _frozen(model: Model, docs: list[Doc], is_train: bool) -> _Result:
    feature = model.layers[0]
    if not is_train and not _cache_of(model).entries:
        # Only training fills the cache, so a pipeline in use does not grow.
        return feature.predict(docs), lambda d_outputs: []
    keys = [doc.to_array([ORTH, NORM, SENT_START]).tobytes() for doc in docs]
    by_key = dict(zip(keys, docs, strict=True))
    cache = _cache_of(model).entries
    outputs = cache.look_up(keys, lambda new: feature.predict([by_key[key] for key in new]))
    return outputs, lambda d_outputs: []
