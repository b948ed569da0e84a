"""The parser's Thinc model, and the encoder and scorer blocks that configure it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from ..nn.encoders import BiLSTM, SelfAttention
from ..nn.scorers import AOI, BiAF
from ..nn.tree_parser import EncoderFactory, ScorerFactory, TreeParser
from .shim import ModuleShim, Precision
from .torch_feature import shim_of
from .words import padded_batches, split_by_doc


@dataclass
class Sentences:
    """Sentences that lie end to end."""

    docs: list[Doc]
    # [word]: its index among the tokens of all the Docs.
    tokens: np.ndarray
    lengths: np.ndarray
    # [word, column], as the network takes it. Training needs it.
    gold: np.ndarray | None = None


def bilstm(
    width: int = 200, depth: int = 2, dropout: float = 0.33, recurrent_dropout: float = 0.33
) -> EncoderFactory:
    return partial(
        BiLSTM, width=width, depth=depth, dropout=dropout, recurrent_dropout=recurrent_dropout
    )


def self_attention(
    width: int = 256, depth: int = 3, heads: int = 8, dropout: float = 0.2
) -> EncoderFactory:
    return partial(SelfAttention, width=width, depth=depth, heads=heads, dropout=dropout)


def biaf(width: int = 128, dropout: float = 0.33) -> ScorerFactory:
    return partial(BiAF, width=width, dropout=dropout)


def aoi(
    width: int = 128, dropout: float = 0.33, attention_heads: int = 2, balanced: bool = True
) -> ScorerFactory:
    return partial(
        AOI, width=width, dropout=dropout, attention_heads=attention_heads, balanced=balanced
    )


def parser_model(
    features: Model,
    encoder: Callable,
    arc_scorer: Callable,
    label_scorer: Callable,
    dropout: float = 0.33,
    precision: Precision = "float32",
    max_batch_words: int = 1024,
) -> Model:
    """Predicts annotations [word, column]. In training it gives the summed loss instead."""
    build = partial(
        TreeParser,
        encoder=encoder,
        arc_scorer=arc_scorer,
        label_scorer=label_scorer,
        dropout=dropout,
    )
    return Model(
        "biaffine_parser",
        partial(_forward, max_batch_words),
        init=_init,
        layers=[features],
        shims=[ModuleShim(build, precision=precision, mixed_training=True)],
        # spaCy looks here for a listener to replace, and for weights to pretrain.
        refs={"tok2vec": features},
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    """X holds sample Docs, and Y the number of labels and of each kind of tag."""
    features = model.layers[0].initialize(X=X)
    width = features.predict(X[:1])[0].shape[1]
    shim_of(model).build(input_width=width, label_count=Y[0], tag_counts=Y[1:])


def resize_outputs(model: Model, counts: list[int]) -> None:
    """Make room for more labels and tags, and keep what was learned for the others."""
    shim = shim_of(model)
    learned = shim.module.state_dict()
    shim.build(input_width=shim.cfg["input_width"], label_count=counts[0], tag_counts=counts[1:])
    for name, weights in shim.module.state_dict().items():
        weights[: len(learned[name])] = learned[name]


def _forward(
    max_batch_words: int, model: Model, sentences: Sentences, is_train: bool
) -> tuple[Any, Callable]:
    shim = shim_of(model)
    device = shim.device
    rows, backprop_features = model.layers[0](sentences.docs, is_train)
    rows = [block for block in rows if len(block)]  # A listener gives an empty Doc no width.
    joined = rows[0] if len(rows) == 1 else model.ops.xp.concatenate(rows)
    features = xp2torch(joined, device=device).requires_grad_(is_train)

    def gather(words: np.ndarray, lengths: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = torch.as_tensor(sentences.tokens[words].ravel(), device=device)
        padded = features.index_select(0, tokens).view(*words.shape, -1)
        return padded, torch.as_tensor(lengths, device=device)

    batches = padded_batches(sentences.lengths, max_batch_words)
    if not is_train:
        annotations = np.empty((len(sentences.tokens), 2 + len(shim.cfg["tag_counts"])), np.int64)
        with shim.running(is_train) as network:
            for words, lengths in batches:
                present = np.arange(words.shape[1]) < lengths[:, None]
                annotations[words[present]] = (
                    network(*gather(words, lengths)).cpu().numpy()[present]
                )
        return annotations, lambda _: []

    assert sentences.gold is not None
    with shim.running(is_train) as network:
        losses = [
            network.loss(
                *gather(words, lengths), torch.as_tensor(sentences.gold[words], device=device)
            )
            for words, lengths in batches
        ]
    loss = torch.stack(losses).sum()

    def backprop(d_loss: float) -> list[Doc]:
        (loss * d_loss).backward()
        assert features.grad is not None
        d_features = torch2xp(features.grad.nan_to_num(0, 0, 0))
        return backprop_features(split_by_doc(d_features, sentences.docs))

    return loss.item(), backprop
