"""Bring the tags and labels of another batch of VTB to those of its train set."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ...annotations.sentence import DEPREL, FORM, LEMMA, UNKNOWN, UPOS, XPOS, Row, Sentence

_BRACKETS = {"lbkt": "(", "rbkt": ")"}
# Of a word's occurrences with one universal tag, the share that settles its own tag.
_SETTLED = 0.9


class Conventions:
    """What the reference treebank calls things. Whatever it has no name for is masked."""

    def __init__(self, reference: Sequence[Sentence]) -> None:
        rows = [row for sentence in reference for row in sentence.words]
        self._universal = {row[UPOS] for row in rows}
        self._labels = {row[DEPREL] for row in rows}
        tags = Counter(row[XPOS] for row in rows).most_common()
        self._own = {tag.lower(): tag for tag, _ in reversed(tags)}
        by_word: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for row in rows:
            by_word[row[FORM].lower(), row[UPOS]][row[XPOS]] += 1
        self._own_by_word = {
            word: tag
            for word, counts in by_word.items()
            for tag, count in counts.items()
            if count >= _SETTLED * counts.total()
        }

    def apply(self, sentence: Sentence) -> None:
        for row in sentence.words:
            if bracket := _BRACKETS.get(row[FORM].lower()):
                row[FORM] = row[LEMMA] = bracket
            # The story's conversion made adverbs or conjunctions of all prepositions.
            if row[XPOS].lower() == "pre" or (row[XPOS], row[DEPREL]) == ("C", "case"):
                row[UPOS] = "ADP"
            row[XPOS] = self._own_tag(row)
            row[UPOS] = row[UPOS] if row[UPOS] in self._universal else UNKNOWN
            row[DEPREL] = self._label(row[DEPREL])

    def _own_tag(self, row: Row) -> str:
        by_name = self._own.get(row[XPOS].lower(), UNKNOWN)
        return self._own_by_word.get((row[FORM].lower(), row[UPOS]), by_name)

    def _label(self, label: str) -> str:
        choices = label, label.partition(":")[0]
        return next((choice for choice in choices if choice in self._labels), UNKNOWN)


def capitalise(sentence: Sentence) -> None:
    """Some batches lost their first capitals, which the model must not take for their style."""
    first = next((row for row in sentence.words if row[FORM][:1].isalnum()), None)
    if first:
        first[FORM] = first[FORM][0].upper() + first[FORM][1:]
