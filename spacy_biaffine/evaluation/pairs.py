"""Compare two parses of the same words, as labelled pairs."""

from collections import Counter
from collections.abc import Sequence

from ..annotations.constituents import escape
from ..annotations.sentence import FORM, Sentence
from ..errors import InputError
from ..tasks.protocol import Task
from ..tasks.scoring import PUNCTUATION_TAGS, Comparison, Pair
from ..text.normalize import normalize_word


def _place(sentence: Sentence) -> str:
    return f"{sentence.source}:{sentence.first_line}"


def _spelling(sentence: Sentence) -> list[str]:
    return [escape(normalize_word(row[FORM])) for row in sentence.words]


def compare(
    gold: Sequence[Sentence],
    system: Sequence[Sentence],
    task: Task,
    *,
    subtypes: bool = False,
    ignored_tags: Sequence[str] = PUNCTUATION_TAGS,
) -> list[Comparison]:
    for expected, found in zip(gold, system, strict=False):
        if _spelling(expected) != _spelling(found):
            raise InputError(f"{_place(expected)} and {_place(found)} do not have the same words.")
    if len(gold) != len(system):
        raise InputError(
            f"{gold[0].source} has {len(gold)} sentences, but {system[0].source} has {len(system)}."
        )

    def read(sentence: Sentence, reference: Sentence) -> Counter[Pair]:
        return Counter(
            task.scoring.pairs(sentence, reference, subtypes=subtypes, ignored_tags=ignored_tags)
        )

    comparisons = [(read(g, g), read(s, g)) for g, s in zip(gold, system, strict=True)]
    if not any(expected for expected, _ in comparisons):
        raise InputError(f"{gold[0].source}: no gold {task.name} found.")
    return comparisons
