"""Trees, graphs and brackets as labelled pairs, and their scores on given words.

Graphs are scored as in SemEval 2015 task 18, where a top counts as an edge. Brackets are scored
as by evalb with COLLINS.prm.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from ..errors import InputError
from ..formats.conllu import DEPREL, FORM, HEAD, ID, UNKNOWN, Sentence, tag_of
from ..formats.constituents import LabelledSpan, escape, without_function_tags
from ..formats.deps import read_edges
from ..formats.edges import TOP_LABEL
from ..formats.penn import COMMENT, sentence_spans
from ..text.normalize import normalize_word
from .conll18 import Counts

TASKS = ("trees", "graphs", "brackets")
PUNCTUATION_TAGS = (",", ":", "``", "''", ".")
_SAME_LABELS = {"PRT": "ADVP"}

# The IDs of the head and the dependent, or of a phrase's first and last word, and the label.
Pair = tuple[str, str, str]
# A sentence's gold pairs and the system's.
Comparison = tuple[Counter[Pair], Counter[Pair]]


def guess_task(gold: Sequence[Sentence]) -> str:
    if any(row[HEAD] != UNKNOWN for sentence in gold for row in sentence.words):
        return "trees"
    if any(sentence.metadata(COMMENT) for sentence in gold):
        return "brackets"
    return "graphs" if gold[0].format != "conllu" or any(map(read_edges, gold)) else "trees"


def bracket_pairs(spans: Iterable[LabelledSpan], is_counted: Sequence[bool]) -> list[Pair]:
    """Each phrase by its first and last word that counts. One without any is left out."""
    words = [str(number) for number, counts in enumerate(is_counted, start=1) if counts]
    before = [0, *accumulate(is_counted)]
    return [
        (words[before[start]], words[before[end] - 1], _SAME_LABELS.get(label, label))
        for start, end, full_label in spans
        if before[start] < before[end] and (label := without_function_tags(full_label)) != "TOP"
    ]


def read_pairs(
    sentence: Sentence,
    task: str,
    gold: Sentence,
    *,
    subtypes: bool = False,
    ignored_tags: Sequence[str] = PUNCTUATION_TAGS,
) -> list[Pair]:
    """`gold` decides which words count. ROOT's ID is "0"."""
    if task == "graphs":
        ids = [row[ID] for row in sentence.nodes]
        return [
            ("0", ids[word], TOP_LABEL) if head is None else (ids[head], ids[word], label)
            for head, word, label in read_edges(sentence)
        ]
    if task == "brackets":
        if (spans := sentence_spans(sentence, function_tags=False)) is None:
            raise InputError(f"{_place(sentence)}: the sentence has no brackets.")
        return bracket_pairs(spans, [tag_of(r, own=True) not in ignored_tags for r in gold.words])
    pairs = []
    for row, gold_row in zip(sentence.words, gold.words, strict=True):
        if UNKNOWN not in (row[HEAD], gold_row[HEAD]):
            label = row[DEPREL] if subtypes else row[DEPREL].partition(":")[0]
            label = "root" if label == "ROOT" else label
            pairs.append(
                (str(int(row[HEAD])), row[ID], UNKNOWN if gold_row[DEPREL] == UNKNOWN else label)
            )
    return pairs


def _place(sentence: Sentence) -> str:
    return f"{sentence.source}:{sentence.first_line}"


def _spelling(sentence: Sentence) -> list[str]:
    return [escape(normalize_word(row[FORM])) for row in sentence.words]


def compare(
    gold: Sequence[Sentence],
    system: Sequence[Sentence],
    task: str,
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
            read_pairs(sentence, task, reference, subtypes=subtypes, ignored_tags=ignored_tags)
        )

    comparisons = [(read(g, g), read(s, g)) for g, s in zip(gold, system, strict=True)]
    if not any(expected for expected, _ in comparisons):
        raise InputError(f"{gold[0].source}: no gold {task} found.")
    return comparisons


def count(comparison: Comparison, *, labelled: bool = True) -> Counts:
    gold, system = comparison
    if not labelled:
        gold, system = (Counter({(h, d, "") for h, d, _ in pairs}) for pairs in comparison)
    return Counts((gold & system).total(), gold.total(), system.total())


def pair_scores(comparisons: Sequence[Comparison], task: str) -> dict[str, float]:
    """Percentages. EM is the share of sentences that match exactly."""
    scores = {}
    for prefix in "LU" if task == "graphs" else "L":
        counts = [count(comparison, labelled=prefix == "L") for comparison in comparisons]
        total = sum(counts, Counts())
        scores[f"{prefix}P"] = 100 * total.correct / (total.system or 1)
        scores[f"{prefix}R"] = 100 * total.correct / (total.gold or 1)
        scores[f"{prefix}F"] = total.f1
        exact = sum(c.correct == c.gold == c.system for c in counts)
        scores["EM" if prefix == "L" else "UEM"] = 100 * exact / (len(counts) or 1)
    return {name: round(scores[name], 2) for name in sorted(scores, key=lambda n: "EM" in n)}
