"""Train a small tree parser on lessons, whose rivals take a share of each target."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from lessons import Lesson
from spacy.language import Language
from spacy.tokens import Doc
from teacher_opinions import PARSER
from teacher_standoff import PARTS, Analysis
from torch import Tensor

from spacy_biaffine.layers.module_feature import shim_of
from spacy_biaffine.nn.muon import Muon
from spacy_biaffine.nn.network import cross_entropy
from spacy_biaffine.runtime.backend import NO_GOLD, present
from spacy_biaffine.tasks.layout import split_by_doc
from spacy_biaffine.training.optimizer import adam

_IMPOSSIBLE = -1e4
_TAG_WEIGHT = 0.5
_WARMUP_STEPS = 50
# Of the matrices between the features and the scorers, which Muon moves. Adam moves the rest.
_MATRIX_DECAY = 0.02


def _doc(nlp: Language, lessons: list[Lesson]) -> Doc:
    doc, start = Doc(nlp.vocab, words=[word for lesson in lessons for word in lesson.typed]), 0
    for lesson in lessons:
        for index, reading in lesson.readings.items():
            doc[start + index].norm_ = reading.lower()
        start += len(lesson.typed)
    return doc


def _numbers(values: Iterable[str], names: list[str]) -> Tensor:
    numbers = {name: number for number, name in enumerate(names)}
    return torch.tensor([numbers.get(value, NO_GOLD) for value in values])


def _weighted(logs: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """The summed cross-entropy of the rows whose target is known."""
    found = logs.gather(1, targets.clamp(min=0)[:, None])[:, 0]
    return -(found * weights * (targets != NO_GOLD)).sum()


def _tree_loss(network: Any, encoded: Any, gold: Any, labels: list[str]) -> Tensor:
    """`gold` is an Analysis of columns."""
    mask = encoded.mask
    sentence, word = mask[:, 1:].nonzero().T
    word = word + 1
    head, rival = (
        (word + offsets) * (offsets != 0)
        for offsets in map(torch.tensor, (gold.head, gold.other_head))
    )
    doubt, label_doubt = (
        torch.tensor(parts) / PARTS for parts in (gold.head_parts, gold.label_parts)
    )
    is_banned = ~mask[sentence] | (torch.arange(mask.shape[1]) == word[:, None])
    arcs = network.score_arcs(encoded)[sentence, word].masked_fill(is_banned, _IMPOSSIBLE)
    logs = arcs.log_softmax(dim=1)
    loss = _weighted(logs, head, 1 - doubt) + _weighted(logs, rival, doubt)
    doubted = doubt > 0
    pairs = [torch.column_stack([sentence, word, heads]) for heads in (head, rival)]
    scores = network.score_labels(encoded, torch.cat([pairs[0], pairs[1][doubted]]))
    logs, rival_logs = scores.log_softmax(dim=1).tensor_split([len(word)])
    loss += _weighted(logs, _numbers(gold.label, labels), (1 - doubt) * (1 - label_doubt))
    loss += _weighted(logs, _numbers(gold.other_label, labels), (1 - doubt) * label_doubt)
    rival_labels = _numbers(gold.other_head_label, labels)
    return loss + _weighted(rival_logs, rival_labels[doubted], doubt[doubted])


def lesson_loss(nlp: Language, lessons: list[Lesson], is_train: bool = True) -> float:
    """The mean over the words. In training, the gradients are left on the parser."""
    parser: Any = nlp.get_pipe(PARSER)
    lengths = np.array([len(lesson.typed) for lesson in lessons])
    gold = Analysis(*zip(*(one for lesson in lessons for one in lesson.analyses), strict=True))
    # A teacher gives a mark that the treebank lacks some word's tag.
    xpos = [
        "" if u == "PUNCT" and x.isalpha() else x for u, x in zip(gold.upos, gold.xpos, strict=True)
    ]
    docs = [_doc(nlp, lessons)]
    (rows,), backprop = parser.model.layers[0](docs, is_train)
    is_word = present(lengths, lengths.max())
    padded = np.zeros((*is_word.shape, rows.shape[1]), np.float32)
    padded[is_word] = rows
    features = torch.from_numpy(padded).requires_grad_(is_train)
    with shim_of(parser.model).running(is_train) as network:
        encoded = network(features, torch.as_tensor(lengths))
        loss = _tree_loss(network, encoded, gold, parser.label_data["DEP"])
        for kind, scores in zip(parser.assigned_tags, network.score_tags(encoded), strict=True):
            tags = _numbers(gold.upos if kind == "POS" else xpos, parser.label_data[kind])
            loss = loss + _TAG_WEIGHT * cross_entropy(scores, tags)
    if is_train:
        loss.backward()
        assert features.grad is not None
        backprop(split_by_doc(features.grad.numpy()[is_word], docs))
    return loss.item() / len(rows)


def train(
    nlp: Language, batches: Iterable[list[Lesson]], steps: range, rate: float, matrix_rate: float
) -> Iterator[float]:
    """One step for each batch, and its loss. The rates fall to zero at the end of `steps`."""
    parser: Any = nlp.get_pipe(PARSER)
    optimizer: Any = adam(
        rate, steps=len(steps), first_step=steps.start, warmup_steps=_WARMUP_STEPS
    )
    muons = [
        Muon(weights, _MATRIX_DECAY)
        for name, weights in shim_of(parser.model).module.named_parameters()
        if weights.ndim == 2 and (name.startswith("context") or ".roles." in name) and matrix_rate
    ]
    for _, batch in zip(steps, batches, strict=False):
        loss = lesson_loss(nlp, batch)
        for muon in muons:
            if np.isfinite(loss):
                muon.step(matrix_rate * optimizer.rate_factor)
            muon.matrices.grad = None
        parser.finish_update(optimizer)
        optimizer.step_schedules()
        yield loss
