"""The changes that a user can make to a draft.

Where a change contradicts an earlier one, the earlier gives way, so some tree always fits.
"""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ...annotations.entities import OUTSIDE
from ...errors import InputError
from ...text.normalize import normalize_word
from .drafts import Draft, DraftWord, EntityLabel, Label, Reading, UniversalTag


@dataclass(frozen=True)
class Surroundings:
    """What a change may need beyond the draft."""

    text: str
    # The passage's sentences next to the draft. Empty if there is none, or it is saved already.
    before: list[DraftWord]
    after: list[DraftWord]
    # From normalised words to the readings of those that are not meant as typed.
    restore: Callable[[list[str]], dict[int, str]]

    def typed(self, word: DraftWord) -> str:
        return self.text[word.start : word.end]


def _word_at(draft: Draft, index: int) -> DraftWord:
    if index >= len(draft.words):
        raise InputError(f"There is no word {index + 1}.")
    return draft.words[index]


def _check_one_sentence(draft: Draft, one: int, other: int, what: str) -> None:
    first, last = sorted([one, other])
    _word_at(draft, last)
    if any(word.starts_sentence for word in draft.words[first + 1 : last + 1]):
        raise InputError(f"{what} cannot reach into another sentence. Join the sentences first.")


def _mend(draft: Draft) -> None:
    """Let go of what no longer fits the words and the sentences."""
    for words in draft.sentences():
        words[0].starts_sentence = True
        starts, has_root, previous = {word.start for word in words}, False, OUTSIDE
        for word in words:
            is_root = word.head == word.start
            if (word.head is not None and word.head not in starts) or (is_root and has_root):
                word.free_arc()
            has_root |= is_root
            if word.entity and word.entity[0] == "I" and word.entity[1:] != previous[1:]:
                word.entity = OUTSIDE
            previous = word.entity or OUTSIDE


class _Edit(BaseModel):
    # Counted from 0 over the whole draft.
    word: int = Field(ge=0)

    def apply(self, draft: Draft, around: Surroundings) -> Draft:
        changed = draft.model_copy(deep=True)
        self._change(changed, _word_at(changed, self.word), around)
        _mend(changed)
        changed.check(around.text)
        return changed

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        raise NotImplementedError


class SetArc(_Edit):
    """The root is its own head. Without `dep`, a label that was fixed before stays."""

    kind: Literal["arc"]
    head: int = Field(ge=0)
    dep: Label | None = None

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        _check_one_sentence(draft, self.word, self.head, "An arc")
        head = draft.words[self.head]
        sentence = next(words for words in draft.sentences() if word in words)
        if head is word:
            for root in (other for other in sentence if other.head == other.start):
                root.free_arc()
            word.head, word.dep = word.start, None
            return
        by_start, above = {other.start: other for other in sentence}, head
        for _ in sentence:
            if above.head == word.start:
                above.free_arc()
            above = above if above.head is None else by_start.get(above.head, above)
        word.head, word.dep = head.start, self.dep or word.dep


class SetTags(_Edit):
    kind: Literal["tags"]
    pos: UniversalTag | None = None
    tag: Label | None = None

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        word.pos, word.tag = self.pos or word.pos, self.tag or word.tag


class SetReading(_Edit):
    """An empty one means as typed."""

    kind: Literal["reading"]
    reading: Reading

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        word.reading = normalize_word(self.reading) or None
        if word.reading and not any(map(str.isalpha, around.typed(word))):
            raise InputError("Only a word with letters can be read as another.")


class SetEntity(_Edit):
    """Make the words from `word` to `last` an entity, or without a label, part of none."""

    kind: Literal["entity"]
    last: int
    label: EntityLabel | None = None

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        if self.last < self.word:
            raise InputError("An entity cannot end before it starts.")
        _check_one_sentence(draft, self.word, self.last, "An entity")
        for member in draft.words[self.word : self.last + 1]:
            member.entity = f"{'B' if member is word else 'I'}-{self.label}"
            member.entity = member.entity if self.label else OUTSIDE
        for following in draft.words[self.last + 1 : self.last + 2]:
            if (following.entity or "").startswith("I-"):
                following.entity = OUTSIDE


class Release(_Edit):
    """Leave the word's arc and tags to the parser again."""

    kind: Literal["release"]

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        word.free_arc()
        word.pos = word.tag = None


class SplitWord(_Edit):
    kind: Literal["split-word"]
    # How many of its characters go to the first part.
    at: int = Field(gt=0)

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        typed = around.typed(word)
        left, right = typed[: self.at].rstrip(), typed[self.at :].lstrip()
        if not (left and right) or unicodedata.combining(right[0]):
            raise InputError("A word can only be split between two of its letters.")
        inside = word.entity and word.entity.replace("B-", "I-", 1)
        first = DraftWord(start=word.start, end=word.start + len(left), entity=word.entity)
        second = DraftWord(start=word.end - len(right), end=word.end, entity=inside)
        first.starts_sentence = word.starts_sentence
        draft.words[self.word : self.word + 1] = first, second
        # Either part may be the head that was meant.
        for dependent in (other for other in draft.words if other.head == word.start):
            dependent.free_arc()
        forms = [normalize_word(part).split() for part in (left, right)]
        syllables = (word.reading or normalize_word(typed)).split()
        if len(syllables) == sum(map(len, forms)):
            count = len(forms[0])
            if word.reading:
                first.reading, second.reading = map(
                    " ".join, (syllables[:count], syllables[count:])
                )
        else:
            readings = around.restore([normalize_word(around.typed(w)) for w in draft.words])
            first.reading, second.reading = readings.get(self.word), readings.get(self.word + 1)


class JoinWords(_Edit):
    """Join the word with the next."""

    kind: Literal["join-words"]

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        _check_one_sentence(draft, self.word, self.word + 1, "A word")
        second = draft.words.pop(self.word + 1)
        if word.reading or second.reading:
            parts = (part.reading or normalize_word(around.typed(part)) for part in (word, second))
            word.reading = (" " * (word.end < second.start)).join(parts)
        if (second.entity or "").startswith("B-") and word.entity in (None, OUTSIDE):
            word.entity = second.entity
        word.end, word.pos, word.tag = second.end, None, None
        word.free_arc()
        for dependent in (other for other in draft.words if other.head == second.start):
            dependent.head = word.start


class SplitSentence(_Edit):
    """Start a sentence at the word."""

    kind: Literal["split-sentence"]

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        word.starts_sentence = True


class JoinSentences(_Edit):
    """Join the word's sentence with the one before or after it, also from outside the draft."""

    kind: Literal["join-sentences"]
    side: Literal["before", "after"]

    def _change(self, draft: Draft, word: DraftWord, around: Surroundings) -> None:
        sentence = next(words for words in draft.sentences() if word in words)
        if self.side == "before" and sentence[0] is draft.words[0]:
            draft.words[:0] = around.before
        elif self.side == "after" and sentence[-1] is draft.words[-1]:
            draft.words += around.after
        seam = draft.words.index(sentence[0]) + len(sentence) * (self.side == "after")
        if not 0 < seam < len(draft.words):
            raise InputError(f"No sentence {self.side} this one is left to join it with.")
        draft.words[seam].starts_sentence = False


Edit = Annotated[
    SetArc
    | SetTags
    | SetReading
    | SetEntity
    | Release
    | SplitWord
    | JoinWords
    | SplitSentence
    | JoinSentences,
    Field(discriminator="kind"),
]
