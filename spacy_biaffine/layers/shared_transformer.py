"""Offer the transformer feature to spacy-transformers' component and its listeners."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model, chain, reduce_mean

from .shim import Precision
from .transformer_feature import TRANSFORMER_LAYER, transformer_feature


def shared_transformer(
    name: str,
    depth: int | float = 0,
    tuned_layers: int = 8,
    mixed_layers: int | float = 4,
    precision: Precision = "float32",
    lowercase: bool = False,
    cached_windows: int = 0,
    replaces_listener: bool = False,
    bands: int = 0,
) -> Model:
    """The model of a `transformer` component. `doc._.trf_data` holds one vector for each token.

    `nlp.replace_listeners` sets `replaces_listener` in the copies that it makes.
    """
    feature = transformer_feature(
        name, depth, tuned_layers, mixed_layers, precision, lowercase, cached_windows, bands
    )
    attrs = {"replace_listener": _as_listener, "replace_listener_cfg": _as_listener_config}
    model: Model = Model(
        "shared_transformer", _forward, init=_init, layers=[feature], dims={"nO": None}, attrs=attrs
    )
    if not replaces_listener:
        return model
    from spacy_transformers.layers import trfs2arrays

    return chain(_as_listener(model), trfs2arrays(reduce_mean(), 1.0))


def _as_listener(model: Model) -> Model:
    from spacy_transformers.layers import split_trf_batch

    return chain(model, split_trf_batch())


def _as_listener_config(config: dict[str, Any], listener_config: object) -> dict[str, Any]:
    return {**config, "replaces_listener": True}


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize(X=X)
    encoder = next(layer for layer in model.walk() if layer.name == TRANSFORMER_LAYER)
    model.set_dim("nO", encoder.get_dim("nO"))


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    from .word_batch import WordBatch

    outputs, backprop = model.layers[0](docs, is_train)
    return WordBatch.of(outputs), backprop
