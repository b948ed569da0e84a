"""A sentence's tree as the rules for clauses read it, and the phrases in it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...text.normalize import normalize_word
from ..items import PROBABILITY
from ..sentence import (
    DEPREL,
    FORM,
    HEAD,
    LEMMA,
    UNKNOWN,
    UPOS,
    Sentence,
    has_space_after,
    misc_value,
)

SUBJECTS = ("nsubj", "csubj")
VERBAL = ("VERB", "ADJ", "AUX")
# What a noun keeps as its own when it is the predicate, too.
NOMINAL = frozenset("det clf nummod amod compound flat fixed nmod acl appos case".split())
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Phrase(NamedTuple):
    text: str
    # Indices of its head and of all its words.
    head: int
    words: tuple[int, ...]
    # Of its head, with the restored spelling.
    lemma: str

    def __str__(self) -> str:
        return self.text


class ClauseTree:
    def __init__(self, sentence: Sentence, tokens: Sequence[int] | None) -> None:
        self.rows = sentence.words
        self.tokens = range(len(self.rows)) if tokens is None else tokens
        self.lemmas = [normalize_word(r[FORM if r[LEMMA] == UNKNOWN else LEMMA]) for r in self.rows]
        self.forms = [lemma.lower() for lemma in self.lemmas]
        self.tags = [row[UPOS] for row in self.rows]
        self.labels = [row[DEPREL] for row in self.rows]
        self.relations = [label.partition(":")[0].lower() for label in self.labels]
        self.heads = [int(row[HEAD]) - 1 if row[HEAD].isdecimal() else -1 for row in self.rows]
        self.children: dict[int, list[int]] = defaultdict(list)
        self._by_relation: dict[tuple[int, str], list[int]] = defaultdict(list)
        for word, head in enumerate(self.heads):
            self.children[head].append(word)
            self._by_relation[head, self.relations[word]].append(word)
        # By word: the innermost bracket that is open there. By bracket: the one that closes it.
        self.opened: list[int | None] = []
        self._closed: dict[int, int] = {}
        stack: list[int] = []
        for word, form in enumerate(self.forms):
            if stack and form == _CLOSERS[self.forms[stack[-1]]]:
                self._closed[stack.pop()] = word
            self.opened.append(stack[-1] if stack else None)
            stack += [word] * (form in _CLOSERS)

    def __len__(self) -> int:
        return len(self.rows)

    def form(self, word: int) -> str:
        """Empty outside the sentence."""
        return self.forms[word] if 0 <= word < len(self) else ""

    def has(self, word: int, *relations: str) -> bool:
        return any((word, relation) in self._by_relation for relation in relations)

    def dependents(self, words: Iterable[int], *relations: str) -> list[int]:
        groups = (self._by_relation.get((w, name), ()) for w in words for name in relations)
        return sorted(child for group in groups for child in group)

    def subtree(self, word: int, without: Iterable[int] = ()) -> list[int]:
        words, left_out = [word], set(without)
        for member in words:
            words += (child for child in self.children[member] if child not in left_out)
        return words

    def from_the_top(self) -> list[int]:
        """Each word after its head."""
        return self.subtree(-1)[1:]

    def _trimmed(self, head: int, words: Iterable[int]) -> list[int]:
        """Without marks at its edges, and without half a pair of brackets."""
        kept = set(words)
        for word in sorted(kept):
            if self.forms[word] in _CLOSERS and word in kept:
                end = self._closed.get(word)
                if end is not None and kept.issuperset(range(word, end)) and word > head:
                    kept.add(end)
                elif end not in kept:
                    kept -= {w for w in kept if w == word or head < word < w <= (end or len(self))}
        ordered = sorted(kept | {head})
        closing = {self._closed.get(word) for word in ordered[1:]}
        inner = [
            index
            for index, word in enumerate(ordered)
            if self.tags[word] != "PUNCT" or word == head or (word > head and word in closing)
        ]
        return ordered[inner[0] : inner[-1] + 1]

    def phrase(self, head: int, words: Iterable[int], named_by: int | None = None) -> Phrase:
        ordered = self._trimmed(head, words)
        text = "".join(
            self.rows[word][FORM] + " " * (has_space_after(self.rows[word]) or after != word + 1)
            for word, after in pairwise([*ordered, -1])
        )
        tokens = tuple(self.tokens[word] for word in ordered)
        lemma = self.lemmas[head if named_by is None else named_by]
        return Phrase(text.strip(), self.tokens[head], tokens, lemma)

    def chance(self, words: Iterable[int | None]) -> float | None:
        values = [misc_value(self.rows[w], PROBABILITY) for w in set(words) if w is not None]
        return math.prod(float(v or 0) for v in values) if None not in values else None
