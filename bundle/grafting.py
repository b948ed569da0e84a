"""Make new sentences by exchanging phrases, so that a student cannot learn its text by heart."""

import random
from typing import NamedTuple

from teacher_standoff import Analysis, Taught

# A phrase is drawn by its length, up to this many words.
_LONG = 4


class Phrase(NamedTuple):
    sentence: Taught
    head: int
    start: int
    end: int

    @property
    def role(self) -> tuple[object, ...]:
        """Phrases with the same role can stand for each other."""
        analyses = self.sentence.analyses
        one = analyses[self.head]
        governor = analyses[self.head + one.head]
        return one.label, one.upos, one.head > 0, governor.upos, self.start == 0


def phrases(sentence: Taught) -> list[Phrase]:
    """The subtrees without a gap, but for the whole and for marks."""
    analyses = sentence.analyses
    below: list[list[int]] = [[] for _ in analyses]
    for word in range(len(analyses)):
        below[above := word].append(word)
        while offset := analyses[above].head:
            below[above := above + offset].append(word)
    return [
        Phrase(sentence, head, words[0], words[-1] + 1)
        for head, (one, words) in enumerate(zip(analyses, below, strict=True))
        if one.head and one.upos != "PUNCT" and words[-1] - words[0] < len(words)
    ]


def _moved(phrase: Phrase, word: int, places: dict[int, int]) -> Analysis:
    """A word's analysis, where words have these new places. A rival without one is dropped."""
    one, own = phrase.sentence.analyses[word], places[word]
    rival = places.get(word + one.other_head)
    return one._replace(
        head=places[word + one.head] - own,
        other_head=0 if rival is None else rival - own,
        head_parts=0 if rival is None else one.head_parts,
    )


def graft(old: Phrase, new: Phrase) -> Taught:
    """The sentence of `old`, with `new` in its place."""
    words, shift = old.sentence.words, old.start - new.start
    inner = {word: word + shift for word in range(new.start, new.end)}
    outer = {word: word for word in range(old.start)} | {old.head: inner[new.head]}
    outer |= {word: word - old.end + new.end + shift for word in range(old.end, len(words))}
    found = {place: _moved(old, word, outer) for word, place in outer.items()}
    top, xpos = inner[new.head], new.sentence.analyses[new.head].xpos
    found[top] = found[top]._replace(xpos=xpos)
    found |= {place: _moved(new, word, inner) for word, place in inner.items() if place != top}
    return Taught(
        [*words[: old.start], *new.sentence.words[new.start : new.end], *words[old.end :]],
        [found[place] for place in range(len(found))],
    )


class Grafter:
    """Each sentence gives up a phrase, and gets the last one that was given up in that role."""

    def __init__(self) -> None:
        self._spare: dict[tuple[object, ...], Phrase] = {}

    def __call__(self, sentence: Taught) -> Taught:
        if not (found := phrases(sentence)):
            return sentence
        (old,) = random.choices(found, [min(one.end - one.start, _LONG) for one in found])
        new, self._spare[old.role] = self._spare.get(old.role, old), old
        return graft(old, new)
