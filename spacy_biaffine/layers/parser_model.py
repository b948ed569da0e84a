"""The parser's Thinc model, and the encoder and scorer blocks that configure it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from ..errors import InputError
from ..nn.encoders import BiLSTM, SelfAttention
from ..nn.graphs import Graphs
from ..nn.network import EncoderFactory, Network, ScorerFactory, cross_entropy
from ..nn.scorers import AOI, BiAF
from ..nn.second_order import SecondOrder
from .sentences import Parse, Sentences, encode_batches
from .shim import ModuleShim, Precision
from .torch_feature import shim_of
from .words import split_by_doc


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


def biaf(width: int = 128, dropout: float = 0.33, scale_by_tags: bool = False) -> ScorerFactory:
    return partial(BiAF, width=width, dropout=dropout, scale_by_tags=scale_by_tags)


def aoi(
    width: int = 128,
    dropout: float = 0.33,
    attention_heads: int = 2,
    balanced: bool = True,
    bias: bool = True,
) -> ScorerFactory:
    return partial(
        AOI,
        width=width,
        dropout=dropout,
        attention_heads=attention_heads,
        balanced=balanced,
        bias=bias,
    )


def parser_model(
    features: Model,
    encoder: Callable,
    arc_scorer: Callable,
    label_scorer: Callable,
    dropout: float = 0.33,
    precision: Precision = "float32",
    max_batch_words: int = 1024,
    second_order_steps: int = 0,
    second_order_width: int = 64,
) -> Model:
    """Maps Sentences to a Parse. In training it gives the summed loss instead."""
    second_order = partial(
        SecondOrder, width=second_order_width, steps=second_order_steps, dropout=dropout
    )
    build = partial(
        Network,
        encoder=encoder,
        arc_scorer=arc_scorer,
        label_scorer=label_scorer,
        second_order=second_order if second_order_steps > 0 else None,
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


def _join_features(model: Model, docs: list[Doc], is_train: bool) -> tuple[torch.Tensor, Callable]:
    rows, backprop = model.layers[0](docs, is_train)
    rows = [block for block in rows if len(block)]  # A listener gives an empty Doc no width.
    joined = rows[0] if len(rows) == 1 else model.ops.xp.concatenate(rows)
    return xp2torch(joined, device=shim_of(model).device).requires_grad_(is_train), backprop


def _forward(
    max_batch_words: int, model: Model, sentences: Sentences, is_train: bool
) -> tuple[Any, Callable]:
    features, backprop_features = _join_features(model, sentences.docs, is_train)
    with shim_of(model).running(is_train) as network:
        if network.second_order is not None and not isinstance(sentences.structure, Graphs):
            raise InputError("second_order_steps is for biaffine_graph_parser alone.")
        if not is_train:
            return _predict(network, features, sentences, max_batch_words), lambda _: []
        loss = _loss(network, features, sentences, max_batch_words)

    def backprop(d_loss: float) -> list[Doc]:
        (loss * d_loss).backward()
        assert features.grad is not None
        d_features = torch2xp(features.grad.nan_to_num(0, 0, 0))
        return backprop_features(split_by_doc(d_features, sentences.docs))

    return loss.item(), backprop


def _loss(
    network: Network, features: torch.Tensor, sentences: Sentences, max_words: int
) -> torch.Tensor:
    assert sentences.tags is not None
    losses = []
    for batch in encode_batches(network, features, sentences, max_words):
        losses.append(sentences.structure.loss(network, batch.encoded, batch.pairs))
        tags = torch.as_tensor(sentences.tags[batch.words], device=features.device)
        losses += map(cross_entropy, network.score_tags(batch.encoded), tags.T)
    return torch.stack(losses).sum()


def _predict(
    network: Network, features: torch.Tensor, sentences: Sentences, max_words: int
) -> Parse:
    tags = np.empty((len(sentences.tokens), len(network.taggers)), np.int64)
    chances = np.zeros((len(sentences.tokens), 2))
    pairs = []
    for batch in encode_batches(network, features, sentences, max_words):
        choice = sentences.structure.decode(network, batch.encoded, batch.pairs)
        chosen = choice.pairs.cpu().numpy()
        chosen[:, 1] += batch.first_words[chosen[:, 0]] - 1
        pairs.append(chosen[:, 1:])
        if choice.probabilities is not None:
            chances[chosen[:, 1]] = choice.probabilities.cpu().numpy()
        for column, scores in enumerate(network.score_tags(batch.encoded)):
            tags[batch.words, column] = scores.argmax(dim=1).cpu().numpy()
    joined = np.concatenate(pairs)
    return Parse(joined[joined[:, 0].argsort(kind="stable")], chances, tags)


def arc_attention(model: Model, sentences: Sentences) -> np.ndarray:
    """[word, 2]: AOI's attention on each word as a head and as a dependent."""
    scorer = shim_of(model).module.arc_scorer
    if not isinstance(scorer, AOI) or not scorer.has_gates:
        raise InputError("Only an AOI arc scorer with attention heads has attention to show.")
    features, _ = _join_features(model, sentences.docs, is_train=False)
    attention = np.zeros((len(sentences.tokens), 2))
    with shim_of(model).running(is_train=False) as network:
        for batch in encode_batches(network, features, sentences, max_words=1):
            encoded = sentences.structure.positions(batch.encoded)
            dependent, head = network.arc_scorer.gates(encoded)
            attention[batch.words] = torch.cat([head, dependent], 2)[0, 1:].float().cpu().numpy()
    return attention
