"""The scores of the CoNLL 2018 shared task, which compare parses even where their tokens differ.

Punctuation counts and label subtypes do not. A word without a gold head is left out of UAS, LAS
and CLAS.
"""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...annotations.sentence import DEPREL, FORM, HEAD, UNKNOWN, UPOS, XPOS, Sentence
from ...errors import InputError
from ..scoring import Counts, bare_characters

METRICS = ("Words", "Sentences", "UPOS", "XPOS", "UAS", "LAS", "CLAS")
_ROOT = -1
_CONTENT_LABELS = frozenset(
    "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed "
    "flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative "
    "xcomp".split()
)


Tally = dict[str, Counts]


@dataclass
class _Word:
    # Its token's characters, counted without spaces.
    start: int
    end: int
    in_multiword: bool
    form: str
    upos: str
    xpos: str
    head: int | None
    label: str


class _Corpus:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.words: list[_Word] = []
        self.spans: list[tuple[int, int]] = []
        texts = []
        end = 0
        for sentence in sentences:
            first_word, first_character = len(self.words), end
            for token, words in sentence.tokens():
                texts.append(bare_characters(token[FORM]))
                start, end = end, end + len(texts[-1])
                for row in words:
                    head = None if row[HEAD] == UNKNOWN else int(row[HEAD])
                    if head is not None:
                        head = first_word + head - 1 if head else _ROOT
                    label = "root" if row[DEPREL] == "ROOT" else row[DEPREL].split(":")[0]
                    columns = row[FORM].lower(), row[UPOS], row[XPOS]
                    self.words.append(_Word(start, end, row is not token, *columns, head, label))
            self.spans.append((first_character, end))
        self.text = "".join(texts)

    def describe(self, offset: int) -> str:
        sentence = self.sentences[max(0, bisect_right(self.spans, offset, key=lambda s: s[0]) - 1)]
        rest = repr(self.text[offset : offset + 20]) if offset < len(self.text) else "no more text"
        return f"{sentence.source or 'the parse'}:{sentence.first_line} has {rest}"


def _align(gold: list[_Word], system: list[_Word]) -> Iterator[tuple[int, int]]:
    """Words with the same characters. Inside multiword tokens, words with the same forms."""
    g = s = 0
    while g < len(gold) and s < len(system):
        left, right = gold[g], system[s]
        if left.in_multiword or right.in_multiword:
            end = left.end if left.in_multiword else right.end
            s += not right.in_multiword and right.start < left.start
            g += not left.in_multiword and left.start < right.start
            gold_end, system_end = _multiword_region(gold, system, g, s, end)
            forms = [w.form for w in gold[g:gold_end]], [w.form for w in system[s:system_end]]
            yield from ((g + i, s + j) for i, j in _common_subsequence(*forms))
            g, s = gold_end, system_end
        elif (left.start, left.end) == (right.start, right.end):
            yield g, s
            g, s = g + 1, s + 1
        elif left.start <= right.start:
            g += 1
        else:
            s += 1


def _multiword_region(
    gold: list[_Word], system: list[_Word], g: int, s: int, end: int
) -> tuple[int, int]:
    """Advance both sides past the words that overlapping multiword tokens cover."""

    def is_inside(words: list[_Word], index: int) -> bool:
        if index >= len(words):
            return False
        return words[index].start < end if words[index].in_multiword else words[index].end <= end

    while is_inside(gold, g) or is_inside(system, s):
        if g < len(gold) and (s >= len(system) or gold[g].start <= system[s].start):
            word, g = gold[g], g + 1
        else:
            word, s = system[s], s + 1
        if word.in_multiword:
            end = max(end, word.end)
    return g, s


def _common_subsequence(left: list[str], right: list[str]) -> Iterator[tuple[int, int]]:
    longest: dict[tuple[int, int], int] = defaultdict(int)
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            skipping = max(longest[i + 1, j], longest[i, j + 1])
            longest[i, j] = longest[i + 1, j + 1] + 1 if left[i] == right[j] else skipping
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i, j] == longest[i + 1, j]:
            i += 1
        else:
            j += 1


def score_sentences(
    gold_sentences: Sequence[Sentence], system_sentences: Sequence[Sentence]
) -> Tally:
    gold, system = _Corpus(gold_sentences), _Corpus(system_sentences)
    if gold.text != system.text:
        offset = len(os.path.commonprefix([gold.text, system.text]))
        raise InputError(
            f"The two texts differ: {gold.describe(offset)}, but {system.describe(offset)}."
        )
    to_gold = {s: g for g, s in _align(gold.words, system.words)}
    pairs = [(gold.words[g], system.words[s]) for s, g in to_gold.items()]
    unannotated = {s for s, g in to_gold.items() if gold.words[g].head is None}
    to_gold[_ROOT] = _ROOT
    attached = [(g, s) for g, s in pairs if s.head in to_gold and to_gold[s.head] == g.head]
    labelled = [g for g, s in attached if g.label in (s.label, UNKNOWN)]
    gold_arcs = [word for word in gold.words if word.head is not None]
    system_arcs = [word for index, word in enumerate(system.words) if index not in unannotated]
    words, arcs = (len(gold.words), len(system.words)), (len(gold_arcs), len(system_arcs))

    def content(words: list[_Word]) -> int:
        return sum(word.label in _CONTENT_LABELS for word in words)

    return {
        "Words": Counts(len(pairs), *words),
        "Sentences": Counts(
            len({*gold.spans} & {*system.spans}), len(gold.spans), len(system.spans)
        ),
        "UPOS": Counts(sum(g.upos == s.upos for g, s in pairs), *words),
        "XPOS": Counts(sum(g.xpos == s.xpos for g, s in pairs), *words),
        "UAS": Counts(len(attached), *arcs),
        "LAS": Counts(len(labelled), *arcs),
        "CLAS": Counts(content(labelled), content(gold_arcs), content(system_arcs)),
    }


def total(parts: Iterable[Tally]) -> Tally:
    parts = list(parts)
    return {metric: sum((part[metric] for part in parts), Counts()) for metric in METRICS}


def percentages(scores: Tally) -> dict[str, float]:
    return {metric: round(counts.f1, 2) for metric, counts in scores.items()}
