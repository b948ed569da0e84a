"""Train a small tree parser on the pooled probabilities of others, with no treebank."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Optimizer
from torch import Tensor

from spacy_biaffine.layers.module_feature import shim_of
from spacy_biaffine.layers.words import padded_batches
from spacy_biaffine.runtime.backend import present
from spacy_biaffine.tasks.layout import split_by_doc

# Small parsers are too sure of themselves by about this factor.
TEMPERATURE = 2.0
_IMPOSSIBLE = -1e4
_SENTENCES_PER_SORT = 4000


class Lesson(NamedTuple):
    # What the teachers read, and the same words as the student gets them.
    words: list[str]
    typed: list[str]
    # Whether the student's tokenizer may restore them.
    is_restored: bool
    # Each teacher's say.
    weights: Sequence[float]


def batch_lessons(lessons: Iterable[Lesson], words: int) -> Iterator[list[Lesson]]:
    """Batches of similar lengths, in random order."""
    for chunk in minibatch(lessons, _SENTENCES_PER_SORT):
        lengths = np.array([len(lesson.words) for lesson in chunk])
        starts = np.cumsum(lengths) - lengths
        batches = [starts.searchsorted(rows[:, 0]) for rows, _ in padded_batches(lengths, words)]
        random.shuffle(batches)
        yield from ([chunk[index] for index in batch] for batch in batches)


def _padding(lengths: np.ndarray) -> np.ndarray:
    """[sentence, position]: the word's number. Padding repeats the last."""
    positions = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    return (np.cumsum(lengths) - lengths)[:, None] + positions


def _parser(nlp: Language) -> Any:
    return nlp.get_pipe("biaffine_parser")


def _read(nlp: Language, words: list[str], lengths: np.ndarray) -> Any:
    model = _parser(nlp).model
    (features,) = model.layers[0].predict([Doc(nlp.vocab, words=words)])
    runtime = shim_of(model).runtime
    return runtime.score(features[_padding(lengths)], lengths, None, fenceposts=False)


def _tag_scores(kind: int, opinion: Any) -> np.ndarray:
    return opinion.tags()[kind]


def _student_doc(nlp: Language, lessons: list[Lesson]) -> Doc:
    doc = Doc(nlp.vocab, words=[word for lesson in lessons for word in lesson.typed])
    tokenizer: Any = nlp.tokenizer
    start = 0
    for lesson in lessons:
        if lesson.is_restored:
            for index, reading in tokenizer.segmenter.read_words(lesson.typed).items():
                doc[start + index].norm_ = reading.lower()
        start += len(lesson.typed)
    return doc


def _divergence(scores: Tensor, targets: np.ndarray) -> Tensor:
    """From the targets' distribution to the scores', summed over the rows."""
    wanted = torch.as_tensor(targets / TEMPERATURE, dtype=torch.float32).log_softmax(dim=1)
    found = (scores / TEMPERATURE).log_softmax(dim=1)
    return TEMPERATURE * (wanted.exp() * (wanted - found)).sum()


def lesson_loss(
    student: Language, teachers: Sequence[Language], lessons: list[Lesson], is_train: bool = True
) -> float:
    """The mean over the words. In training, the gradients are left on the student.

    The teachers' scores are averaged. Each is in int8, and knows the student's labels and tags.
    """
    lengths = np.array([len(lesson.words) for lesson in lessons])
    words = [word for lesson in lessons for word in lesson.words]
    opinions = [_read(teacher, words, lengths) for teacher in teachers]
    weights = np.array([lesson.weights for lesson in lessons], np.float32).repeat(lengths, axis=0)
    parser = _parser(student)

    def pooled(key: str | None, score: Callable[[Any], np.ndarray]) -> np.ndarray:
        total: Any = 0
        for teacher, opinion, weight in zip(teachers, opinions, weights.T, strict=True):
            scores = score(opinion)
            if key:
                known = _parser(teacher).label_data[key]
                scores = scores[:, [known.index(label) for label in parser.label_data[key]]]
            total += weight[:, None] * scores
        return total

    mask = present(lengths + 1, lengths.max() + 1)
    sentence, word = np.nonzero(mask[:, 1:])
    word += 1
    is_banned = ~mask[sentence] | (np.arange(mask.shape[1]) == word[:, None])
    arcs = np.where(is_banned, _IMPOSSIBLE, pooled(None, lambda s: s.arcs()[sentence, word]))
    # Labels are learned for a head drawn from the teachers' distribution.
    heads = (arcs / TEMPERATURE + np.random.gumbel(size=arcs.shape)).argmax(axis=1)
    pairs = np.column_stack([sentence, word, heads])
    has_label = heads > 0
    labels = pooled("DEP", lambda s: s.labels(pairs))[has_label]

    docs = [_student_doc(student, lessons)]
    (rows,), backprop = parser.model.layers[0](docs, is_train)
    features = torch.from_numpy(rows).requires_grad_(is_train)
    with shim_of(parser.model).running(is_train) as network:
        encoded = network(features[_padding(lengths)], torch.as_tensor(lengths))
        scores = network.score_arcs(encoded)[sentence, word]
        loss = _divergence(scores.masked_fill(torch.as_tensor(is_banned), _IMPOSSIBLE), arcs)
        scores = network.score_labels(encoded, torch.as_tensor(pairs[has_label]))
        loss = loss + _divergence(scores, labels)
        for kind, scores in enumerate(network.score_tags(encoded)):
            tags = pooled(parser.assigned_tags[kind], partial(_tag_scores, kind))
            loss = loss + 0.5 * _divergence(scores.float(), tags)
    if is_train:
        loss.backward()
        assert features.grad is not None
        backprop(split_by_doc(features.grad.numpy(), docs))
    return loss.item() / len(words)


def distil(
    student: Language,
    teachers: Sequence[Language],
    batches: Iterable[list[Lesson]],
    optimizer: Optimizer,
) -> Iterator[float]:
    """One step for each batch, and its loss."""
    for batch in batches:
        loss = lesson_loss(student, teachers, batch)
        _parser(student).finish_update(optimizer)
        optimizer.step_schedules()
        yield loss
