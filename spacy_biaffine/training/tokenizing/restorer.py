"""Train the restorer on clean text, which is spoiled as people type."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...errors import require_torch
from ...progress import progress
from ...serialization import Arrays
from ...text.convolution import find_rows
from ...text.normalize import strip_diacritics
from ...text.spelling.chat import SPELLINGS
from ...text.spelling.network import KINDS, TABLES, list_candidates, pair_keys
from ...text.spelling.restorer import Restorer
from ...text.syllables import is_vietnamese_syllable
from .count_successions import NETWORK_WEIGHT, count_successions
from .restorer_text import IN_CHAT, Text, draw_sentences, encode, likeness, mix, spoil

_SYLLABLES, _OTHER_FORMS, _PAIRS = 7500, 2500, 48_000
_BATCH = 4096
_TABLE_RATE, _LAYER_RATE, _OTHER_RATE = 0.024, 0.015, 0.0024
_WEIGHT_DECAY = 0.02
_CHAT_DOUBT = 6.0
# How often the stressed text counts, when forms and pairs are chosen.
_STRESS = 6
# How often an epoch reads the chat.
_CHAT_REPEATS = 3
# The share of the learning rates that a trained network continues with.
_CONTINUING = 0.2

Report = Callable[[str], None]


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


def _tables(clean: Text, forms: list[str]) -> Arrays:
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
        "pair_keys": np.union1d(keys[np.argsort(-pair_counts)[:_PAIRS]], np.zeros(1, np.uint32)),
    }


def _loss(network: Any, arrays: Arrays, typed: Text, meant: np.ndarray, rows: slice) -> Any:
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


def _fit_network(
    arrays: Arrays, epochs: Sequence[Callable[[], tuple[Text, np.ndarray]]], report: Report
) -> Arrays:
    """It starts from the weights in `arrays`, if there are any."""
    import torch

    from ...nn.convolution import RestoringNetwork
    from ...nn.muon import Muon

    torch.manual_seed(0)
    forms, pairs, candidates = (len(arrays[name]) for name in ("bare", "pair_keys", "candidates"))
    network = RestoringNetwork(forms=forms, pairs=pairs, candidates=candidates)
    if is_trained := "output" in arrays:
        for name, parameter in network.named_parameters():
            scale = arrays[f"{name}.scale"][:, None] if name in TABLES else 1
            weight = NETWORK_WEIGHT if name in ("output", "bias") else 1
            parameter.data.copy_(torch.as_tensor(arrays[name] * scale / weight))
    tables = [network.get_parameter(name) for name in (*TABLES, "bias")]
    others = [network.cases, network.output, network.layers.bias]
    groups = [{"params": tables, "peak": _TABLE_RATE}, {"params": others, "peak": _OTHER_RATE}]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, fused=True)
    muon = Muon(network.layers.weight, _WEIGHT_DECAY)
    shown = progress("Training the restorer", len(epochs), unit="epochs")
    for epoch, read in enumerate(epochs):
        typed, meant = read()
        losses = []
        for step, start in enumerate(range(0, len(meant), _BATCH), start=1):
            warmth = (1 if epoch else min(1, step / 30)) * (_CONTINUING if is_trained else 1)
            share = warmth * (1 - (epoch + start / len(meant)) / len(epochs))
            for group in adam.param_groups:
                group["lr"] = group["peak"] * share
            loss = _loss(network, arrays, typed, meant, slice(start, start + _BATCH))
            network.zero_grad()
            loss.backward()
            adam.step()
            muon.step(_LAYER_RATE * share)
            losses.append(loss.item())
            shown.update(epoch + start / len(meant) - shown.n)
        shown.clear()
        report(f"Epoch {epoch + 1}: loss {np.mean(losses[-500:]):.3f}")
    shown.close()
    return {name: parameter.detach().numpy() for name, parameter in network.named_parameters()}


def _rounded(weights: Arrays) -> Arrays:
    """Values that float16 holds, and bytes for the large tables."""
    arrays = dict(weights)
    for name in TABLES:
        arrays[f"{name}.scale"] = scale = np.abs(weights[name]).max(axis=1) / 127 + 1e-12
        arrays[name] = np.rint(weights[name] / scale[:, None]).astype(np.int8)
    return {
        name: array.astype(np.float16).astype(np.float32) if array.dtype.kind == "f" else array
        for name, array in arrays.items()
    }


def train_restorer(
    sentences: Sequence[list[str]],
    stressed: Sequence[list[str]],
    word_list: Iterable[str],
    epochs: int,
    report: Report,
    *,
    chat: Sequence[list[str]] = (),
    start: Restorer | None = None,
) -> Restorer:
    """Each sentence is a list of normalised words. `stressed` is the kind of text to do well on.

    `chat` is informal text as it was typed. Of `start`, the network learns on and all else stays.
    """
    require_torch()
    generator = np.random.default_rng(0)
    forms = start.forms if start else _choose_forms(chain(sentences, *[stressed, chat] * _STRESS))
    numbers = {form: number for number, form in enumerate(forms)}
    general, wanted = encode(sentences, numbers), encode(stressed, numbers)
    arrays = start.arrays if start else _tables(sum([wanted] * _STRESS, general), forms)
    bare = arrays["bare"]
    scores = likeness(general, wanted, bare)
    comments = encode(chat, numbers).accented(bare) if chat else None

    def read_epoch() -> tuple[Text, np.ndarray]:
        text = draw_sentences(general, scores, generator) + wanted if stressed else general
        parts = [spoil(text.shuffled(generator), numbers, bare, generator)]
        if comments is not None and len(comments.forms):
            for _ in range(_CHAT_REPEATS):
                parts.append(spoil(comments.shuffled(generator), numbers, bare, generator, IN_CHAT))
        return mix(parts, generator)

    weights = _fit_network(arrays, [read_epoch] * epochs, report)
    weights |= {name: NETWORK_WEIGHT * weights[name] for name in ("output", "bias")}
    if not start:
        words = encode([[word] for word in word_list], numbers)
        weights |= count_successions(general, wanted, words, arrays)
    return Restorer(forms, arrays | _rounded(weights))
