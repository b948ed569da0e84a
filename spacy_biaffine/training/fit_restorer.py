"""Train the restorer on clean text, which is spoiled as people type."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ..errors import require_torch
from ..serialization import Arrays
from ..text.chat import SPELLINGS
from ..text.convolution import find_rows
from ..text.normalize import strip_diacritics
from ..text.restorer import Restorer
from ..text.restoring_network import (
    KINDS,
    LOWER,
    TABLES,
    TITLE,
    UPPER,
    case_of,
    kind_of,
    list_candidates,
    pair_keys,
)
from ..text.syllables import is_vietnamese_syllable

_SYLLABLES, _OTHER_FORMS, _PAIRS = 7500, 2500, 60_000
_BATCH = 4096
_LEARN_RATE = 0.006
# Of the sentences: without any diacritics, without some, and with chat spellings.
_BARE, _MIXED, _CHAT = 0.72, 0.14, 0.12
_CHAT_DOUBT = 6.0


@dataclass
class _Text:
    """Sentences that lie end to end. Each ends with an edge, which is form 0."""

    forms: np.ndarray
    cases: np.ndarray

    def shuffled(self, generator: np.random.Generator) -> "_Text":
        ends = np.flatnonzero(self.forms == 0) + 1
        order = generator.permutation(len(ends))
        lengths = np.diff(ends, prepend=0)[order]
        rows = np.arange(len(self.forms)) + (ends[order] - lengths.cumsum()).repeat(lengths)
        return _Text(self.forms[rows], self.cases[rows])


def _choose_forms(sentences: Iterable[list[str]]) -> list[str]:
    counts: Counter[str] = Counter()
    for word, count in Counter(chain.from_iterable(sentences)).items():
        for syllable in word.lower().split():
            counts[syllable] += count
    common = [form for form, count in counts.most_common(60_000) if count > 1]
    syllables = list(filter(is_vietnamese_syllable, common))[:_SYLLABLES]
    others = [f for f in common if not is_vietnamese_syllable(f) and not f[0].isdigit()]
    chat = [form for typed, word in SPELLINGS for form in (typed, word, *word.split())]
    forms = [*KINDS, *syllables, *others[:_OTHER_FORMS], *chat]
    return list(dict.fromkeys([*forms, *map(strip_diacritics, forms)]))


def _encode(sentences: Sequence[list[str]], numbers: dict[str, int]) -> _Text:
    def code(syllable: str) -> int:
        return 4 * (numbers.get(syllable.lower()) or numbers[kind_of(syllable)]) + case_of(syllable)

    codes = {word: list(map(code, word.split())) for word in set(chain.from_iterable(sentences))}
    codes[""] = [0]
    words = chain.from_iterable((*words, "") for words in sentences)
    text = np.fromiter(chain.from_iterable(map(codes.__getitem__, words)), np.int32)
    return _Text(text // 4, (text % 4).astype(np.int8))


def _spoil(
    text: _Text, numbers: dict[str, int], bare: np.ndarray, generator: np.random.Generator
) -> tuple[_Text, np.ndarray]:
    """The text as typed, and the forms that are meant."""
    meant, typed, size = text.forms.copy(), text.forms.copy(), len(text.forms)
    is_edge = meant == 0
    sentence = is_edge.cumsum(dtype=np.int32) - is_edge

    def draw(count: int = size) -> np.ndarray:
        return generator.random(count, np.float32)

    def by_sentence() -> np.ndarray:
        return draw(sentence[-1] + 1)[sentence]

    # Sentences run on, and lose their last mark.
    kept = ~is_edge | (draw() < 0.6)
    kept[:-1] &= ~(is_edge[1:] & (meant[:-1] == numbers.get(".", -1)) & (draw(size - 1) < 0.3))
    in_chat = np.flatnonzero((by_sentence() < _CHAT)[:-1])
    forms, following = text.forms[in_chat], text.forms[in_chat + 1]
    variants = Counter(word for _, word in SPELLINGS)
    for spelling, word in sorted(SPELLINGS, key=lambda pair: " " in pair[1]):
        first, *rest = (numbers[syllable] for syllable in word.split())
        places = in_chat[(forms == first) & ((following == rest[0]) if rest else True)]
        places = places[draw(len(places)) < 0.7 / variants[word]]
        typed[places], meant[places] = numbers[spelling], numbers[word]
        kept[places + 1] &= not rest
    style = by_sentence()
    is_bare = (style < _BARE) | ((style < _BARE + _MIXED) & (draw() < by_sentence() ** 2))
    casing = by_sentence()
    cases = np.select(
        [casing < 0.35, casing < 0.36, casing < 0.37], [LOWER, TITLE, UPPER], text.cases
    )
    return _Text(np.where(is_bare, bare[typed], typed)[kept], cases[kept]), meant[kept]


def _tables(clean: _Text, forms: list[str]) -> Arrays:
    """Each form's bare form, candidates and doubt, and the commonest pairs."""
    numbers = {form: number for number, form in enumerate(forms)}
    bare = np.array([numbers[strip_diacritics(form)] for form in forms], np.int32)
    counts = np.bincount(clean.forms, minlength=len(forms))
    bare_counts = np.bincount(bare, counts, len(forms))
    candidates: list[set[int]] = [set() for _ in forms]
    for form in np.flatnonzero(counts > 2e-4 * bare_counts[bare]).tolist():
        if is_vietnamese_syllable(forms[form]):
            candidates[bare[form]].add(form)
    doubt = np.log((np.maximum(bare_counts, counts) + 1) / (counts + 1))
    for spelling, word in SPELLINGS:
        for form in {numbers[spelling], bare[numbers[spelling]]}:
            candidates[form].add(numbers[word])
            doubt[form] = max(doubt[form], _CHAT_DOUBT)
    lists = [[form, *sorted(found - {form})] for form, found in enumerate(candidates)]
    keys, pair_counts = np.unique(pair_keys(bare[clean.forms]), return_counts=True)
    return {
        "bare": bare,
        "doubt": np.where([len(found) > 1 for found in lists], doubt, 0).astype(np.float32),
        "starts": np.cumsum([0, *map(len, lists)], dtype=np.int32),
        "candidates": np.concatenate(lists).astype(np.int32),
        "pair_keys": np.union1d(keys[np.argsort(-pair_counts)[:_PAIRS]], [0]),
    }


def _loss(network: Any, arrays: Arrays, typed: _Text, meant: np.ndarray, rows: slice) -> Any:
    import torch

    def tensor(array: np.ndarray) -> Any:
        return torch.as_tensor(array, dtype=torch.int64)

    forms = typed.forms[rows]
    bare = arrays["bare"][forms]
    pairs = find_rows(arrays["pair_keys"], pair_keys(bare))
    outputs = network.encode(*map(tensor, (forms, bare, pairs, typed.cases[rows])))
    places, is_real = list_candidates(arrays["starts"], forms)
    readings = arrays["candidates"][places * is_real]
    is_gold = is_real & (readings == meant[rows, None])
    is_taught = is_gold.any(axis=1) & (is_real.sum(axis=1) > 1)
    is_real &= is_taught[:, None]
    position, column = map(tensor, is_real.nonzero())
    scores = network.score(
        outputs.index_select(0, position), tensor(readings[is_real]), tensor(places[is_real])
    )
    table = torch.full(places.shape, -1e4).index_put((position, column), scores)
    gold = tensor(np.where(is_taught, is_gold.argmax(axis=1), -100))
    return torch.nn.functional.cross_entropy(table, gold, reduction="sum") / _BATCH


def train_restorer(
    sentences: Sequence[list[str]], epochs: int, report: Callable[[str], None]
) -> Restorer:
    """Each sentence is a list of normalised words."""
    require_torch()
    import torch

    from ..nn.convolution import RestoringNetwork

    torch.manual_seed(0)
    generator = np.random.default_rng(0)
    forms = _choose_forms(sentences)
    numbers = {form: number for number, form in enumerate(forms)}
    clean = _encode(sentences, numbers)
    arrays = _tables(clean, forms)
    network = RestoringNetwork(
        forms=len(forms), pairs=len(arrays["pair_keys"]), candidates=len(arrays["candidates"])
    )
    tables = [network.get_parameter(name) for name in (*TABLES, "bias")]
    shared = [network.cases, network.output, *network.layers.parameters()]
    groups = [{"params": tables, "scale": 2.0}, {"params": shared, "scale": 0.4}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.02, fused=True)
    for epoch in range(epochs):
        typed, meant = _spoil(clean.shuffled(generator), numbers, arrays["bare"], generator)
        losses = []
        for step, start in enumerate(range(0, len(meant), _BATCH), start=1):
            warmth = 1 if epoch else min(1, step / 50)
            for group in optimizer.param_groups:
                left = 1 - (epoch + start / len(meant)) / epochs
                group["lr"] = _LEARN_RATE * group["scale"] * warmth * left
            loss = _loss(network, arrays, typed, meant, slice(start, start + _BATCH))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
            if step % 500 == 0 or start + _BATCH >= len(meant):
                report(f"Epoch {epoch + 1}, step {step}: loss {np.mean(losses[-500:]):.3f}")
    for name, parameter in network.named_parameters():
        arrays[name] = weights = parameter.detach().numpy().astype(np.float16).astype(np.float32)
        if name in TABLES:
            arrays[f"{name}.scale"] = scale = np.abs(weights).max(axis=1) / 127 + 1e-12
            arrays[name] = np.rint(weights / scale[:, None]).astype(np.int8)
    return Restorer(forms, arrays)
