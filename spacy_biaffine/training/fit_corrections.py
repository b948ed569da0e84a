"""Learn corrections to pyvi's word boundaries from a treebank, by an averaged perceptron."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from ..text.corrections import Corrections
from ..text.joining import decode_joins, describe_syllable, score_joins
from ..text.normalize import normalize_word
from ..text.pyvi_weights import load_pyvi_weights
from ..text.syllables import is_vietnamese_syllable, split_syllables

_EPOCHS = 6
# Step sizes for a pair of syllables, and for the two features that many pairs share.
_STEPS = (3.0, 0.5, 0.5)
_MARGIN = 1.0
_CAPITAL_SHARES = (0.1, 0.3, 0.65)


def count_capitals(sentences: Iterable[list[str]], corrections: Corrections) -> None:
    """Fill in which syllables and pairs the text capitalises, first words aside."""
    spellings: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for words in sentences:
        syllables = " ".join(words).split()[1:]
        spellings.update(syllables)
        pairs.update(pairwise(syllables))
    for spelling, count in spellings.items():
        lower = spelling.lower()
        if count > 1 and spelling.istitle() and is_vietnamese_syllable(lower):
            share = count / (count + spellings[lower])
            if level := sum(share > threshold for threshold in _CAPITAL_SHARES):
                corrections.capitals[lower] = level
    for pair, count in pairs.items():
        if count > 1 and pair[0].istitle() and pair[1].istitle():
            left, right = pair[0].lower(), pair[1].lower()
            is_name = count > pairs[left, right] + pairs[left, pair[1]] + pairs[pair[0], right]
            if is_name and is_vietnamese_syllable(left) and is_vietnamese_syllable(right):
                corrections.names.add(f"{left} {right}")


def learn_weights(sentences: Iterable[list[str]], corrections: Corrections) -> None:
    """Learn from each sentence's words as they are, and in lower case. It adds to what is known."""
    crf = load_pyvi_weights()
    examples = []
    for words in sentences:
        for respell in (str, str.lower):
            parts = [
                [
                    piece
                    for chunk in respell(normalize_word(word)).split()
                    for piece in split_syllables(chunk)
                ]
                for word in words
            ]
            syllables = [describe_syllable(piece, crf) for part in parts for piece in part]
            features = [(), *corrections.features(syllables, crf.lexicon)]
            gold = [index > 0 for part in parts for index in range(len(part))]
            if syllables:
                examples.append((score_joins(syllables, crf), features, gold))
    weights: dict[str, float] = defaultdict(float, corrections.weights)
    averages: dict[str, float] = defaultdict(float, corrections.weights)
    generator = random.Random(0)
    schedule = [e for _ in range(_EPOCHS) for e in generator.sample(examples, len(examples))]
    for step, (base, features, gold) in enumerate(schedule):
        scores = [
            score + sum(weights[name] for name in names) - (_MARGIN if joined else -_MARGIN)
            for score, names, joined in zip(base, features, gold, strict=True)
        ]
        for names, joined, guess in zip(features, gold, decode_joins(scores, crf), strict=True):
            for name, size in zip(names, _STEPS, strict=False) if joined != guess else ():
                change = size if joined else -size
                weights[name] += change
                # A change counts toward the average for the rest of the schedule.
                averages[name] += change * (1 - step / len(schedule))
    corrections.weights = {name: round(weight, 2) for name, weight in averages.items()}
