"""Every task as labelled pairs, and their scores on given words."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, Protocol

from ..annotations.sentence import Row, Sentence
from ..text.normalize import normalize_characters

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.training import Example

PUNCTUATION_TAGS = (",", ":", "``", "''", ".")

# The IDs of the head and the dependent, or of a phrase's first and last word, and the label.
Pair = tuple[str, str, str]
# A sentence's gold pairs and the system's.
Comparison = tuple[Counter[Pair], Counter[Pair]]


@dataclass
class Counts:
    correct: int = 0
    gold: int = 0
    system: int = 0

    @property
    def f1(self) -> float:
        return 200 * self.correct / (self.gold + self.system or 1)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.gold + other.gold, self.system + other.system
        )


class Scoring(Protocol):
    """How one task's annotation is compared."""

    # Of its headline score.
    score_name: str = "LF"
    # Whether the CoNLL 2018 rules score it, which also compare parses whose words differ.
    aligns_words: bool = False
    reports_unlabelled: bool = False
    # Whether a pair from ROOT counts in the analyses by part of speech.
    counts_root: bool = False

    def is_in(self, sentences: Sequence[Sentence]) -> bool:
        """Whether a treebank has this annotation."""

    def rows(self, sentence: Sentence) -> list[Row]:
        """Those that pairs may join."""
        return sentence.words

    def pairs(
        self, sentence: Sentence, gold: Sentence, *, subtypes: bool, ignored_tags: Sequence[str]
    ) -> list[Pair]:
        """`gold` decides which words count. ROOT's ID is "0"."""


def count(comparison: Comparison, *, labelled: bool = True) -> Counts:
    gold, system = comparison
    if not labelled:
        gold, system = (Counter({(h, d, "") for h, d, _ in pairs}) for pairs in comparison)
    return Counts((gold & system).total(), gold.total(), system.total())


def pair_scores(comparisons: Sequence[Comparison], scoring: Scoring) -> dict[str, float]:
    """Percentages. EM is the share of sentences that match exactly."""
    scores = {}
    for prefix in "LU" if scoring.reports_unlabelled else "L":
        counts = [count(comparison, labelled=prefix == "L") for comparison in comparisons]
        total = sum(counts, Counts())
        scores[f"{prefix}P"] = 100 * total.correct / (total.system or 1)
        scores[f"{prefix}R"] = 100 * total.correct / (total.gold or 1)
        scores[f"{prefix}F"] = total.f1
        exact = sum(c.correct == c.gold == c.system for c in counts)
        scores["EM" if prefix == "L" else "UEM"] = 100 * exact / (len(counts) or 1)
    return {name: round(scores[name], 2) for name in sorted(scores, key=lambda n: "EM" in n)}


def bare_characters(form: str) -> str:
    """What stays the same however a text is split into words."""
    return "".join(normalize_characters(form).replace("_", " ").split())


def character_spans(doc: "Doc") -> list[tuple[int, int]]:
    """Each token's start and end, counted without whitespace."""
    return list(pairwise(accumulate((len("".join(t.text.split())) for t in doc), initial=0)))


def score_doc_pairs(
    prefix: str,
    scoring: Scoring,
    pairs_of: Callable[["Doc", "Doc"], Counter[Pair] | None],
    examples: Iterable["Example"],
    **kwargs: Any,
) -> dict[str, Any]:
    """For `nlp.evaluate`. `pairs_of(doc, gold)` names words by their characters."""
    comparisons = []
    for example in examples:
        gold = example.reference
        if (expected := pairs_of(gold, gold)) is not None:
            comparisons.append((expected, pairs_of(example.predicted, gold) or Counter()))
    return {
        f"{prefix}_{name.lower()}": value / 100 if comparisons else None
        for name, value in pair_scores(comparisons, scoring).items()
    }
