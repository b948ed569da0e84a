"""Train the sentence breaker on sentences that are run together anew at every step."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from run_ons import Sentence, run_on
from torch import Tensor, nn

from spacy_biaffine.nn.convolution import Convolutions
from spacy_biaffine.nn.muon import Muon
from spacy_biaffine.progress import tracked
from spacy_biaffine.serialization import Arrays
from spacy_biaffine.text.sentences.breaker import (
    FIXED_SIGNS,
    GENRE_PRIOR,
    Breaker,
    Run,
    spelling_signs,
)

_SIGNS, _WIDTH, _DEPTH, _GENRE_WIDTH = 16_000, 96, 6, 8
_BATCH_WORDS = 3000
_TABLE_RATE, _LAYER_RATE, _OTHER_RATE, _WEIGHT_DECAY = 0.02, 0.01, 0.003, 0.03
_WORD_DROPOUT, _SIGN_DROPOUT = 0.06, 0.15
_LONGEST_SENTENCE = 80
# Added to the rate of every word, so that a rare one says little about its genre.
_RARE = 2e-5


@dataclass
class Source:
    """`texts` hold sentences that follow each other. `share` weighs it among the sources.

    `is_review` marks the genres whose writers run on although they end with a full stop.
    """

    texts: list[list[Sentence]]
    share: float
    is_informal: bool
    is_review: bool = False

    def draw(self) -> list[Sentence]:
        is_single = random.random() < (0.25 if self.is_informal else 0.5)
        count = 1 if is_single else random.choice([2, 2, 3, 3, 4, 5, 6 if self.is_informal else 2])
        sentences: list[Sentence] = []
        while len(sentences) < count:
            text = random.choice(self.texts)
            start = random.randrange(len(text)) * (random.random() < 0.6)
            sentences += text[start : start + random.randint(1, count)]
        return sentences[:count]


class BreakingNetwork(nn.Module):
    """As `Breaker.__call__`."""

    def __init__(self, signs: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.1 * torch.randn(signs, _WIDTH))
        self.genres = nn.Parameter(0.1 * torch.randn(signs, _GENRE_WIDTH))
        self.context = nn.Parameter(0.1 * torch.randn(_GENRE_WIDTH, _WIDTH))
        self.layers = Convolutions(_WIDTH, _DEPTH)
        self.output = nn.Parameter(torch.randn(_WIDTH) / _WIDTH)
        self.bias = nn.Parameter(torch.tensor([-2.0]))

    def forward(self, rows: Tensor, sizes: Tensor) -> Tensor:
        run_of = torch.arange(len(sizes)).repeat_interleave(sizes)
        genres = torch.zeros(len(sizes), _GENRE_WIDTH)
        genres = genres.index_add(0, run_of, self.genres.index_select(0, rows[:, 0]))
        context = torch.tanh(genres / (sizes[:, None] + GENRE_PRIOR)) @ self.context
        states = nn.functional.embedding_bag(rows, self.table, mode="sum")
        states = states + context.index_select(0, run_of)
        is_text = torch.diff(run_of, append=torch.tensor([-1])) == 0
        return self.layers(states, is_text) @ self.output + self.bias


def _vocabulary(sources: Sequence[Source]) -> tuple[list[str], list[str]]:
    """The commonest signs, by each source's share, and the names among their words."""
    signs: Counter[str] = Counter()
    inner: Counter[str] = Counter()
    for source in sources:
        sentences = list(chain.from_iterable(source.texts))
        counts = Counter(chain.from_iterable(sentences))
        inner.update(word for words in sentences for word in words[1:] if word[0].isalpha())
        weight = source.share / counts.total()
        for word, count in counts.items():
            for sign in spelling_signs(word):
                signs[sign] += weight * (count - 0.5)  # type: ignore[assignment]
    kept = dict.fromkeys(["=emoji", *(sign for sign, _ in signs.most_common(_SIGNS))])
    capitals: Counter[str] = Counter()
    for word, count in inner.items():
        capitals[word.lower()] += count if word[0].isupper() else -count
    names = [word for word, balance in capitals.items() if balance > 0 and f"={word}" in kept]
    return [*FIXED_SIGNS, *kept], names


def _review_odds(breaker: Breaker, sources: Sequence[Source]) -> np.ndarray:
    """[sign]: for a word, the log of how much commoner it is in reviews than elsewhere."""
    rates = np.zeros((2, len(breaker.signs)))
    for source in sources:
        counts = Counter(word for text in source.texts for words in text for word in words)
        rows = [breaker.word_rows(word)[0] for word in counts]
        found = np.bincount(rows, list(counts.values()), len(breaker.signs))
        rates[int(source.is_review)] += source.share * found / found.sum()
    others, reviews = rates / rates.sum(axis=1, keepdims=True).clip(1e-9) + _RARE
    odds = np.log(reviews / others)
    # A writer's marks are judged apart from the words.
    odds[[not sign[1:2].isalpha() for sign in breaker.signs]] = 0
    return odds.astype(np.float16).astype(np.float32)


def _batch(sources: Sequence[Source]) -> Iterator[tuple[Run, list[int]]]:
    for source in sources:
        words = 0.0
        while words < source.share * _BATCH_WORDS:
            sentences = source.draw()
            if max(map(len, sentences)) <= _LONGEST_SENTENCE:
                run, starts = run_on(sentences, source.is_informal, source.is_review)
                yield run, starts
            words += sum(map(len, sentences))


def _loss(network: BreakingNetwork, breaker: Breaker, sources: Sequence[Source]) -> Tensor:
    runs, starts = zip(*_batch(sources), strict=True)
    rows, sizes = map(torch.as_tensor, breaker.encode(runs))
    firsts = sizes.cumsum(0) - sizes
    gold, weights = torch.zeros(len(rows)), torch.ones(len(rows))
    gold[[first + at for first, own in zip(firsts.tolist(), starts, strict=True) for at in own]] = 1
    weights[firsts] = weights[firsts + sizes - 1] = 0
    # Few remarks are seen very often, and would be learned by heart.
    is_kept = torch.rand(len(rows), 3) > _SIGN_DROPOUT
    rows[:, :3] *= is_kept & (torch.rand(len(rows), 1) > _WORD_DROPOUT)
    scores = network(rows.long(), sizes)
    return nn.functional.binary_cross_entropy_with_logits(scores, gold, weights)


def rounded(network: BreakingNetwork) -> Arrays:
    """Values that float16 holds, and bytes for the table."""
    weights = {name: value.detach().numpy() for name, value in network.named_parameters()}
    scale = weights["table.scale"] = np.abs(weights["table"]).max(axis=1) / 127 + 1e-7
    arrays = {name: array.astype(np.float16).astype(np.float32) for name, array in weights.items()}
    return arrays | {"table": np.rint(weights["table"] / scale[:, None]).astype(np.int8)}


def train_breaker(sources: Sequence[Source], steps: int) -> Breaker:
    random.seed(0)
    torch.manual_seed(0)
    sources = [source for source in sources if source.texts]
    breaker = Breaker(*_vocabulary(sources), {})
    network = BreakingNetwork(len(breaker.signs))
    others = [network.context, network.output, network.bias, network.layers.bias]
    groups = [
        {"params": [network.table, network.genres], "peak": _TABLE_RATE},
        {"params": others, "peak": _OTHER_RATE},
    ]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, fused=True)
    muon = Muon(network.layers.weight, _WEIGHT_DECAY)
    for step in tracked("Training the sentence breaker", range(steps), unit="steps"):
        share = min(1, (step + 1) / 30) * (1 - step / steps)
        for group in adam.param_groups:
            group["lr"] = group["peak"] * share
        network.zero_grad()
        _loss(network, breaker, sources).backward()
        adam.step()
        muon.step(_LAYER_RATE * share)
    breaker.arrays = rounded(network) | {"review_odds": _review_odds(breaker, sources)}
    return breaker
