"""The parser's Thinc model: features in, through a backend, to a task's loss or its choice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from ..errors import InputError
from ..runtime.array_network import ArrayNetwork
from ..runtime.backend import NO_GOLD, TAG_ROWS, Backend, present
from ..runtime.weights import Weights
from ..tasks.entities.tagging import decode
from ..tasks.layout import Batch, Parse, Sentences, join_docs, split_by_doc
from ..tasks.protocol import Task
from .blocks import Block
from .combining import gather
from .entity_head import EntityShim, HeadInputs, head_loss, head_of, head_scorer
from .module_feature import shim_of
from .shim import Precision, WeightsShim
from .words import Spellings, attribute_array, padded_batches

PARSER_LAYER = "biaffine_parser"
_NO_PAIRS = np.zeros((0, 4), np.int64)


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
    tok2vec: Model | None = None,
    projection: int = 0,
    feature_share: float = 1.0,
    members: int = 1,
    smoothing: float = 0.0,
    entity_width: int = 64,
    entity_layers: Sequence[str] = ("convolution 1", "convolution 2", "convolution 1"),
    entity_rows: int = 24_000,
) -> Model:
    """Maps a Task and Sentences to a Parse. Sentences with gold tags give the summed loss instead.

    `tok2vec` takes the place of `features`, for code that expects spaCy's name for them.
    """
    if projection < 0 or members < 1 or not 0 <= smoothing < 1:
        raise InputError(
            "projection must be at least 0, members at least 1, and smoothing from 0 to below 1, "
            f"not {projection}, {members} and {smoothing}."
        )
    if not 0 < feature_share <= 1 or (feature_share < 1 and not projection):
        raise InputError("feature_share is above 0 and at most 1. Below 1 it needs a projection.")
    if members > 1 and second_order_steps > 0:
        raise InputError("With second_order_steps, members must be 1.")
    features = features if tok2vec is None else tok2vec
    blocks: dict[str, Any] = dict(encoder=encoder, arc_scorer=arc_scorer, label_scorer=label_scorer)
    has_array_form = all(getattr(block, "array_class", None) for block in blocks.values())
    has_array_form = has_array_form and members == 1 and not projection
    settings = {"width": second_order_width, "steps": second_order_steps, "dropout": dropout}
    second_order = Block("second_order:SecondOrder", "mean_field:ArraySecondOrder", settings)
    blocks["second_order"] = second_order if second_order_steps > 0 else None
    options = dict(
        dropout=dropout, projection=projection, feature_share=feature_share, smoothing=smoothing
    )
    shim = WeightsShim(
        partial(_build_in_torch, blocks | options, members),
        partial(_build_from_arrays, blocks) if has_array_form else None,
        precision=precision,
        mixed_training=True,
    )
    return Model(
        PARSER_LAYER,
        partial(_forward, max_batch_words, second_order_steps > 0),
        init=_init,
        layers=[features],
        shims=[shim, EntityShim(entity_width, entity_layers, entity_rows, precision)],
        # spaCy looks here for a listener to replace, and for weights to pretrain.
        refs={"tok2vec": features},
    )


def _build_in_torch(settings: dict[str, Any], members: int, **dimensions: Any) -> Any:
    from ..nn.ensemble import Ensemble
    from ..nn.network import Network

    networks = [Network(**settings, **dimensions) for _ in range(members)]
    return Ensemble(networks) if members > 1 else networks[0]


def _build_from_arrays(
    blocks: dict[str, Any], weights: Weights, int8: bool, **dimensions: Any
) -> Backend:
    factories = {name: block and block.from_arrays for name, block in blocks.items()}
    return ArrayNetwork(weights, int8=int8, **factories, **dimensions)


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


def _join_features(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    rows, backprop = model.layers[0](docs, is_train)
    return join_docs(model.ops.xp, rows), backprop


def _forward(
    max_words: int,
    is_second_order: bool,
    model: Model,
    work: tuple[Task, Sentences],
    is_train: bool,
) -> tuple[Parse | float, Callable]:
    task, sentences = work
    if is_second_order and not task.has_second_order:
        raise InputError("second_order_steps is for biaffine_graph_parser alone.")
    if sentences.tags is not None:
        return _loss(model, task, sentences, max_words, is_train)
    spellings = Spellings(sentences.docs)
    with encoding(model, task, sentences, max_words, spellings) as batches:
        score_entities = head_scorer(head_of(model), spellings) if sentences.has_entities else None
        return _predict(task, sentences, batches, score_entities), lambda _: []


@contextmanager
def encoding(
    model: Model, task: Task, sentences: Sentences, area: int, spellings: Spellings | None = None
) -> Iterator[Iterable[Batch]]:
    """The sentences as prediction encodes them."""
    shim, docs = shim_of(model), sentences.docs
    if runtime := shim.runtime:
        gathered = gather(model.layers[0], spellings or Spellings(docs))
        rows = gathered or _join_features(model, docs, is_train=False)[0]
        yield _batches(runtime, rows, task, sentences, area)
        return
    rows, _ = _join_features(model, docs, is_train=False)
    with shim.running(is_train=False) as network:
        yield _batches(network, xp2torch(rows, device=shim.device), task, sentences, area)


def _loss(
    model: Model, task: Task, sentences: Sentences, area: int, is_train: bool
) -> tuple[float, Callable]:
    shim, tags = shim_of(model), sentences.tags
    assert tags is not None
    # Given entities alone, the parser gets no gradient: weight decay would wear it down.
    has_syntax = not sentences.has_entities or len(sentences.pairs) or (tags != NO_GOLD).any()
    learns_syntax = bool(is_train and has_syntax)
    rows, backprop_features = _join_features(model, sentences.docs, is_train)
    loss: Any = 0.0
    with shim.running(learns_syntax) as network:
        features = xp2torch(rows, device=shim.device).requires_grad_(learns_syntax)
        batches = list(_batches(network, features, task, sentences, area))
        for batch in batches if has_syntax else ():
            # Each member has a loss of its own, so that they err differently.
            for scores in getattr(batch.scores, "members", [batch.scores]):
                loss = loss + task.loss(scores, scores.tensor(batch.pairs))
                loss = loss + scores.tag_loss(tags[batch.words])
    if sentences.entities is not None:
        spellings = Spellings(sentences.docs)
        loss = loss + head_loss(head_of(model), spellings, batches, sentences.entities, is_train)

    def backprop(d_loss: float) -> list[Doc]:
        (loss * d_loss).backward()
        if features.grad is None:
            return []
        d_features = torch2xp(features.grad.nan_to_num(0, 0, 0))
        return backprop_features(split_by_doc(d_features, sentences.docs))

    return loss.item(), backprop


def _tag_rows(docs: list[Doc]) -> np.ndarray:
    universal, own = attribute_array(docs, ["POS", "TAG"]).T
    tags: np.ndarray = universal + own * (universal == 0)
    return (tags % TAG_ROWS + 1).astype(np.int64)


def _batches(
    backend: Backend, features: Any, task: Task, sentences: Sentences, area: int
) -> Iterator[Batch]:
    """Encode the sentences in batches of similar lengths. features: [token, width]."""
    tags = _tag_rows(sentences.docs) if backend.reads_tags else None
    options = {"fenceposts": task.scores_fenceposts, "keep_states": sentences.has_entities}
    for words, lengths in padded_batches(sentences.lengths, area):
        tokens, first_words = sentences.tokens.take(words), words[:, 0]
        rows, given_tags = features[tokens], None if tags is None else tags[tokens]
        batch = Batch(
            backend.score(rows, lengths, given_tags, **options),
            words[present(lengths, words.shape[1])],
            first_words,
            _pairs_in(sentences, first_words) if len(sentences.pairs) else _NO_PAIRS,
        )
        if sentences.has_entities:
            rows = rows if isinstance(rows, np.ndarray) else rows.detach().cpu().numpy()
            batch.head_inputs = HeadInputs(batch.scores.word_states(), rows, tokens, lengths)
        yield batch


def _pairs_in(sentences: Sentences, first_words: np.ndarray) -> np.ndarray:
    """Those of the sentences that start so, as rows of (sentence, dependent, head, label)."""
    pairs = sentences.pairs
    starts = sentences.first_words[pairs[:, 0]]
    inside, rows = np.nonzero(starts[:, None] == first_words)
    return np.column_stack([rows, pairs[inside, 0] - starts[inside] + 1, pairs[inside, 1:]])


def _predict(
    task: Task, sentences: Sentences, batches: Iterable[Batch], score_entities: Callable | None
) -> Parse:
    tags = np.empty((len(sentences.tokens), len(sentences.tag_kinds)), np.int64)
    chances = np.zeros((len(sentences.tokens), 2))
    entities = np.empty(len(sentences.tokens), np.int64) if sentences.has_entities else None
    pairs = []
    for batch in batches:
        choice = task.decode(batch, sentences)
        chosen = choice.pairs
        chosen[:, 1] += batch.first_words.take(chosen[:, 0]) - 1
        pairs.append(chosen[:, 1:])
        if choice.probabilities is not None:
            chances[chosen[:, 1]] = choice.probabilities
        for column, scores in enumerate(batch.tag_scores):
            best = choice.tags if sentences.tag_kinds[column] == "POS" else None
            tags[:, column][batch.words] = scores.argmax(axis=1) if best is None else best
        if score_entities and entities is not None:
            found = score_entities(batch.head_inputs)
            entities[batch.words] = decode(found, batch.head_inputs.lengths)
    joined = np.concatenate(pairs)
    return Parse(joined.take(joined[:, 0].argsort(kind="stable"), axis=0), chances, tags, entities)


def arc_attention(model: Model, task: Task, sentences: Sentences) -> np.ndarray:
    """[word, 2]: AOI's attention on each word as a head and as a dependent."""
    shim, attention = shim_of(model), np.zeros((len(sentences.tokens), 2))
    rows, _ = _join_features(model, sentences.docs, is_train=False)
    with shim.running(is_train=False) as network:
        for batch in _batches(network, xp2torch(rows, device=shim.device), task, sentences, area=1):
            attention[batch.words] = batch.scores.attention()[0, 1:]
    return attention
