"""Train an entity head over a frozen parser, which then reads each sentence only once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from entity_labels import LABELS, Labelled, Span
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_biaffine.annotations.entities import Entity
from spacy_biaffine.evaluation.entities import count_spans
from spacy_biaffine.layers.entity_head import word_hashes
from spacy_biaffine.layers.words import Spellings, batch_by_area
from spacy_biaffine.nn.network import cross_entropy
from spacy_biaffine.progress import progress
from spacy_biaffine.runtime.backend import present
from spacy_biaffine.tasks.entities.tagging import decode, entities_in, outputs_of
from spacy_biaffine.tasks.scoring import Counts

PARSER = "biaffine_parser"
# In the order of the head's outputs.
OUTPUT_LABELS = sorted(LABELS)
_TEXTS_PER_CALL = 500


@dataclass
class Encoded:
    """The words of some texts, end to end."""

    # Each [word, any].
    states: np.ndarray
    features: np.ndarray
    hashes: np.ndarray
    # [word, 2]: its start and end in the characters of its text.
    offsets: np.ndarray
    # [word]: the gold output.
    outputs: np.ndarray
    # In words, of each sentence and of each text.
    lengths: np.ndarray
    text_lengths: np.ndarray

    @classmethod
    def join(cls, parts: Iterable["Encoded"]) -> "Encoded":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def by_text(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, self.text_lengths.cumsum()[:-1])

    def batches(self, area: int, noise: float = 0.0) -> list[tuple[np.ndarray, np.ndarray]]:
        """Word indices [batch, position] and lengths. `noise` varies which sentences meet."""
        ends, batches = self.lengths.cumsum(), []
        sizes = self.lengths * np.random.uniform(1, 1 + noise, len(ends))
        for batch in batch_by_area(sizes.tolist(), area):
            lengths, last = self.lengths[batch], ends[batch, None] - 1
            words = last - lengths[:, None] + np.arange(1, lengths.max() + 1)
            batches.append((np.minimum(words, last), lengths))
        return batches

    def inputs(self, words: np.ndarray, lengths: np.ndarray) -> list[torch.Tensor]:
        states, features = (
            torch.from_numpy(a[words]).float() for a in (self.states, self.features)
        )
        return [states, features, torch.from_numpy(self.hashes[words]), torch.from_numpy(lengths)]


def covered_words(offsets: np.ndarray, spans: Iterable[Span]) -> Iterator[Entity]:
    """A word belongs to the span that has its middle, since the tokenizer may cut elsewhere."""
    middles = (offsets.sum(axis=1) - 0.5) / 2
    for start, end, label in spans:
        first, last = middles.searchsorted([start, end]).tolist()
        if first < last:
            yield Entity(first, last, label)


def _encode(nlp: Language, texts: list[Labelled], feature: Any) -> Encoded:
    before = nlp.pipe_names[: nlp.pipe_names.index(PARSER)]
    with nlp.select_pipes(enable=before):
        docs: list[Doc] = list(nlp.pipe(sentence.text for sentence in texts))
    sentences, batches = nlp.get_pipe(PARSER).encode(docs)
    order = np.concatenate([batch.words for batch in batches]).argsort()
    unpadded = [
        [rows[present(batch.head_inputs.lengths, rows.shape[1])] for rows in batch.head_inputs[:3]]
        for batch in batches
    ]
    states, features, tokens = (np.concatenate(rows)[order] for rows in zip(*unpadded, strict=True))
    hashes, places = word_hashes(Spellings(docs))
    if feature:
        features = np.concatenate(feature.predict(docs))[sentences.tokens]
    tables = (doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).astype(np.int32) for doc in docs)
    offsets = [table[table[:, 2] == 0, :2].cumsum(axis=1) for table in tables]
    outputs = [
        outputs_of(covered_words(words, text.spans), len(words), OUTPUT_LABELS)
        for words, text in zip(offsets, texts, strict=True)
    ]
    return Encoded(
        states.astype(np.float16),
        features.astype(np.float16),
        hashes[places[tokens]],
        *map(np.concatenate, (offsets, outputs)),
        sentences.lengths,
        np.array(list(map(len, offsets))),
    )


def encode(nlp: Language, texts: Sequence[Labelled], feature: Any = None) -> Encoded:
    """Through the tokenizer, as in use. `feature` takes the place of the parser's word features."""
    parts = []
    with progress("Encoding", len(texts), unit="texts") as shown:
        for part in minibatch(texts, _TEXTS_PER_CALL):
            parts.append(_encode(nlp, part, feature))
            shown.update(len(part))
    return Encoded.join(parts)


def fit(
    head: torch.nn.Module,
    data: Encoded,
    *,
    epochs: int,
    batch_words: int,
    learn_rate: float,
    after_epoch: Callable[[int], None],
) -> None:
    optimizer = torch.optim.AdamW(
        head.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True
    )
    with progress("Training", epochs * len(data.outputs), unit="words") as shown:
        for epoch in range(epochs):
            head.train()
            batches = data.batches(batch_words, noise=0.15)
            for step, index in enumerate(np.random.permutation(len(batches)), start=1):
                done = (epoch + step / len(batches)) / epochs
                optimizer.param_groups[0]["lr"] = learn_rate * min(done / 0.03, (1 - done) / 0.97)
                words, lengths = batches[index]
                gold = torch.from_numpy(data.outputs[words[present(lengths, words.shape[1])]])
                (cross_entropy(head(*data.inputs(words, lengths)), gold) / batch_words).backward()
                torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
                shown.update(len(gold))
            head.eval()
            shown.clear()
            after_epoch(epoch + 1)


def score_words(head: torch.nn.Module, data: Encoded) -> np.ndarray:
    """[word, output]"""
    batches = data.batches(2000)
    with torch.inference_mode():
        scores = torch.cat([head(*data.inputs(*batch)) for batch in batches]).numpy()
    order = np.concatenate([words[present(lengths, words.shape[1])] for words, lengths in batches])
    return scores[order.argsort()]


def find_spans(scores: np.ndarray, data: Encoded) -> list[list[Span]]:
    """For each text, in characters."""
    outputs = data.by_text(decode(scores, data.lengths))
    return [
        [
            (int(offsets[start, 0]), int(offsets[end - 1, 1]), label)
            for start, end, label in entities_in(found, OUTPUT_LABELS)
        ]
        for found, offsets in zip(outputs, data.by_text(data.offsets), strict=True)
    ]


def span_f1(texts: Sequence[Labelled], found: Sequence[list[Span]]) -> float:
    total = Counts()
    for text, spans in zip(texts, found, strict=True):
        gold, system = ([Entity(*span) for span in side] for side in (text.spans, spans))
        total = sum(count_spans(gold, system, LABELS).values(), total)
    return total.f1
