"""Train a BoundaryModel on gold words, and teach a trained one a treebank's pairs."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from ...caching import Memo
from ...errors import require_torch
from ...progress import tracked
from ...text.convolution import find_rows
from ...text.normalize import normalize_word
from ...text.spelling.spoiling import spoil
from ...text.words.boundary_model import PYVI_TRAITS, SIDE, BoundaryModel, traits_of
from ...text.words.fine_pieces import split_finely
from ...text.words.joining import TRAITS, Syllable, may_join
from ...text.words.ngrams import COLUMNS, LISTED, LONGEST
from ...text.words.pyvi_weights import load_pyvi_weights
from .count_ngrams import count_ngrams

_BATCH = 2048
_LEARN_RATE, _WEIGHT_DECAY = 0.01, 0.5
# Of the sentences, how many also appear in lower case, as a headline, and in capitals.
_HABITS = {"lowercase": 0.6, "title-case": 0.3, "uppercase": 0.1}
_FREQUENT_NAMES, _CACHED = 3000, 100_000
_DECISION_SLOPE = 0.2
# Keeps a pair's own score small, so that one sighting overturns only a doubtful decision.
_PAIR_PENALTY = 0.1


def _spell_out(
    describe: Memo[str, Syllable], words: list[str]
) -> tuple[np.ndarray, bool, np.ndarray]:
    """The traits, whether any has a capital, and [syllable, 2]: whether it joins, and may."""
    parts = [[piece for chunk in word.split() for piece in split_finely(chunk)] for word in words]
    syllables = describe(piece for part in parts for piece in part)
    joins = [index > 0 for part in parts for index in range(len(part))]
    marks = np.column_stack([joins, [False, *map(may_join, syllables, syllables[1:])]])
    return traits_of(syllables), any(syllable.is_capitalised for syllable in syllables), marks


def _scales() -> np.ndarray:
    """Brings each column of the evidence near 1, or to 0 if it is too far away to learn from."""
    offsets = np.arange(-SIDE, SIDE + 1)[:, None]
    traits = np.ones((len(offsets), TRAITS))
    traits[:, :PYVI_TRAITS] = 0.1 * (abs(offsets) <= 1)
    lengths = np.arange(1, LONGEST + 1).repeat(COLUMNS)
    is_near = (-lengths <= offsets) & (offsets <= 0)
    return np.hstack([traits, is_near / LISTED]).ravel().astype(np.float32)


def _frequent_names(text: Sequence[list[str]]) -> list[str]:
    """Words that stand alone between words without a capital."""
    counts: Counter[str] = Counter()
    for words in text[:: 1 + len(text) // 100_000]:
        runs = (list(run) for is_name, run in groupby(words[1:], str.istitle) if is_name)
        counts.update(run[0] for run in runs if len(run) == 1 and len(run[0]) > 1)
    return [name for name, _ in counts.most_common(_FREQUENT_NAMES)]


def _variants(words: list[str], names: list[str], generator: random.Random) -> Iterator[list[str]]:
    yield words
    for habit, share in _HABITS.items():
        if generator.random() < share:
            yield spoil(words, habit)
    # Treebanks have few names beside names.
    places = [index for index, word in enumerate(words) if index and word.istitle()]
    if places and names and generator.random() < 0.4:
        place = generator.choice(places)
        pair = [names[int(len(names) * generator.random() ** 2)] for _ in range(2)]
        yield [*words[:place], *pair, *words[place + 1 :]]


def train_boundaries(
    gold: Sequence[list[str]], text: Sequence[list[str]], word_list: Iterable[str], steps: int
) -> BoundaryModel:
    """`gold` and `text` are sentences of normalised words. Those of `text` are pyvi's."""
    require_torch()
    import torch

    from ...nn.convolution import BoundaryNetwork

    torch.manual_seed(0)
    generator, names = random.Random(0), _frequent_names(text)
    model = BoundaryModel(load_pyvi_weights(), count_ngrams(text, word_list))
    sentences = [variant for words in gold for variant in _variants(words, names, generator)]
    generator.shuffle(sentences)
    scales, pyvi, rows = _scales(), model.pyvi_weights * _DECISION_SLOPE, []
    used = np.flatnonzero(scales)
    describe = Memo(model.describe, _CACHED)
    for words in tracked("Gathering evidence", sentences, unit="sentences"):
        traits, has_capitals, marks = _spell_out(describe, words)
        evidence, ones = model.evidence(traits)[0], np.ones(len(traits))
        extras = np.tanh(evidence.dot(pyvi)), ones * (not has_capitals), ones * has_capitals
        # The features, then the gold, whether it counts, and whether it is text.
        columns = np.column_stack([(evidence * scales)[:, used], *extras, marks, ones])
        rows.append(np.pad(columns.astype(np.float32), [(0, 1), (0, 0)]))
    table = torch.as_tensor(np.concatenate(rows))
    network = BoundaryNetwork(table.shape[1] - 3)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY)
    for step in tracked("Training boundaries", range(steps), unit="steps"):
        optimizer.param_groups[0]["lr"] = _LEARN_RATE * (1 - step / steps)
        batch = table[generator.randrange(max(1, len(table) - _BATCH)) :][:_BATCH]
        joins, counts, is_text = batch[:, -3:].T
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            network(batch[:, :-3], is_text), joins, weight=counts
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    arrays = {name: value.numpy() for name, value in network.state_dict().items()}
    first = arrays["input"]
    folded = np.zeros((len(scales), first.shape[1]), np.float32)
    folded[used] = first[:-3] * scales[used, None]
    model.arrays |= arrays | {"input": np.column_stack([folded, pyvi])}
    model.arrays |= {"decision": first[-3], "bias": first[-2:]}
    model.arrays |= {"taught_keys": np.zeros(1, np.uint32), "taught": np.zeros(1, np.float32)}
    teach_pairs(model, gold)
    return model


def teach_pairs(
    model: BoundaryModel, sentences: Iterable[list[str]], penalty: float = _PAIR_PENALTY
) -> None:
    """Give each pair of syllables the score of its own that fits these sentences best."""
    found, describe = [], Memo(model.describe, _CACHED)
    for words in sentences:
        if words := list(filter(None, map(normalize_word, words))):
            traits, has_capitals, marks = _spell_out(describe, words)
            columns = model.evidence(traits)[1], model.score(traits, has_capitals)
            found.append(np.column_stack([*columns, marks[:, 0]])[marks[:, 1]])
    keys, scores, joins = np.concatenate([np.zeros((0, 3)), *found]).T
    pairs, places = np.unique(keys.astype(np.uint32), return_inverse=True)
    # The penalised loss is convex in each change, so bisection finds its least.
    low, high = np.full(len(pairs), -32.0), np.full(len(pairs), 32.0)
    for _ in range(14):
        change = (low + high) / 2
        errors = (1 + np.tanh((scores + change[places]) / 2)) / 2 - joins
        is_over = np.bincount(places, errors, len(pairs)) + penalty * change > 0
        low, high = np.where(is_over, low, change), np.where(is_over, change, high)
    is_large = np.abs(low) > 0.2
    old_keys, old = model.arrays["taught_keys"], model.arrays["taught"]
    table = np.union1d(old_keys, pairs[is_large])
    taught = old[find_rows(old_keys, table)]
    taught[find_rows(table, pairs[is_large])] += low[is_large]
    model.arrays |= {"taught_keys": table, "taught": taught}
