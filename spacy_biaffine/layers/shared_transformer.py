"""Offer the transformer feature to spacy-transformers' component and its listeners."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy_transformers.data_classes import FullTransformerBatch, TransformerData, WordpieceBatch
from thinc.api import Model
from thinc.types import Ragged
from transformers.utils.generic import ModelOutput

from .shim import Precision
from .transformer import transformer_feature


def shared_transformer(
    name: str,
    depth: int = 0,
    tuned_layers: int = 8,
    mixed_layers: int = 4,
    precision: Precision = "float32",
    lowercase: bool = False,
    cached_windows: int = 0,
) -> Model:
    """The model of a `transformer` component. `doc._.trf_data` holds one vector for each token."""
    feature = transformer_feature(
        name, depth, tuned_layers, mixed_layers, precision, lowercase, cached_windows
    )
    return Model("shared_transformer", _forward, init=_init, layers=[feature], dims={"nO": None})


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_dim("nO", model.layers[0].initialize(X=X).get_dim("nO"))


class _WordBatch(FullTransformerBatch):
    """A batch that is already split by Doc, in both directions."""

    def unsplit_by_doc(self, arrays: Any) -> Any:
        return [tensors[0][0] for tensors in arrays]


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[_WordBatch, Callable]:
    outputs, backprop = model.layers[0](docs, is_train)
    batch = _WordBatch.empty(0)
    batch.cached_doc_data = [_as_transformer_data(rows) for rows in outputs]
    assert isinstance(batch, _WordBatch)
    return batch, backprop


def _as_transformer_data(rows: Any) -> TransformerData:
    if not len(rows):
        return TransformerData.empty()
    align: Any = np.arange(len(rows), dtype="i"), np.ones(len(rows), dtype="i")
    return TransformerData(
        WordpieceBatch.empty(), ModelOutput(last_hidden_state=rows[None]), Ragged(*align)
    )
