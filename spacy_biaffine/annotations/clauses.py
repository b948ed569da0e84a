"""Who does what to whom: the clauses of a UD tree."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..text.grammar_words import PASSIVE_MARKERS, QUESTION_PARTICLES, is_negator
from ..text.normalize import normalize_word
from .items import PROBABILITY
from .sentence import (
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

_CLAUSAL = {"root", "conj", "ccomp", "advcl", "parataxis", "acl", "csubj"}
_SUBJECTS = {"nsubj", "csubj"}
_SHARE_THE_SUBJECT = {"conj", "advcl", "parataxis"}
_ARGUMENTS = {"obj", "iobj", "obl", "xcomp", "ccomp", "advcl", "advmod", "dislocated", *_SUBJECTS}
# What a noun keeps as its own when it is the predicate, too.
_NOMINAL = {
    "det",
    "clf",
    "nummod",
    "amod",
    "compound",
    "flat",
    "fixed",
    "nmod",
    "acl",
    "appos",
    "case",
}


class Phrase(NamedTuple):
    text: str
    # Indices of its head and of all its words.
    head: int
    words: tuple[int, ...]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Clause:
    predicate: Phrase
    subject: Phrase | None
    object: Phrase | None
    # Each with its label in the tree, or "agent".
    arguments: list[tuple[str, Phrase]]
    negated: bool
    question: bool
    passive: bool
    # The product of the probabilities of the arcs to the predicate, subject and object.
    confidence: float | None


class _Parse:
    def __init__(self, sentence: Sentence, tokens: Sequence[int] | None) -> None:
        self.rows = sentence.words
        self.tokens = range(len(self.rows)) if tokens is None else tokens
        # A lemma has the restored spelling.
        spellings = (row[FORM if row[LEMMA] == UNKNOWN else LEMMA] for row in self.rows)
        self.forms = [normalize_word(spelling).lower() for spelling in spellings]
        self.tags = [row[UPOS] for row in self.rows]
        self.relations = [row[DEPREL].partition(":")[0].lower() for row in self.rows]
        self.heads = [int(row[HEAD]) - 1 if row[HEAD].isdecimal() else -1 for row in self.rows]
        self.children: dict[int, list[int]] = defaultdict(list)
        for word, head in enumerate(self.heads):
            self.children[head].append(word)

    def dependents(self, words: Iterable[int], *relations: str) -> list[int]:
        found = (child for word in words for child in self.children[word])
        return sorted(child for child in found if self.relations[child] in relations)

    def subtree(self, word: int, without: Iterable[int] = ()) -> list[int]:
        words, left_out = [word], set(without)
        for member in words:
            words += (child for child in self.children[member] if child not in left_out)
        return words

    def phrase(self, head: int, words: Iterable[int]) -> Phrase:
        ordered = sorted(words)
        inner = [i for i, word in enumerate(ordered) if self.tags[word] != "PUNCT" or word == head]
        ordered = ordered[inner[0] : inner[-1] + 1]
        text = "".join(
            self.rows[word][FORM] + " " * (has_space_after(self.rows[word]) or after != word + 1)
            for word, after in pairwise([*ordered, -1])
        )
        return Phrase(text.strip(), self.tokens[head], tuple(self.tokens[w] for w in ordered))

    def is_predicate(self, word: int) -> bool:
        relation, head = self.relations[word], self.heads[word]
        if relation not in _CLAUSAL or self.continues(word):
            return False
        if self.dependents([word], "cop", *_SUBJECTS):
            return True
        while relation == "conj" and head >= 0:  # In "a big and red car", "red" is no clause.
            relation, head = self.relations[head], self.heads[head]
        return self.tags[word] in ("VERB", "ADJ", "AUX") and relation in (*_CLAUSAL, "xcomp")

    def continues(self, word: int) -> bool:
        """Whether it is one predicate with its head, as in "thích ăn" or "bị mẹ mắng"."""
        relation, head = self.relations[word], self.heads[word]
        if head < 0 or self.tags[head] not in ("VERB", "AUX", "ADJ"):
            return False
        if relation in ("xcomp", "ccomp") and self.forms[head] in PASSIVE_MARKERS:
            return True
        is_verb = relation == "xcomp" and self.tags[word] == "VERB"
        return relation == "compound" or (is_verb and not self.dependents([head], "obj"))

    def chain(self, word: int) -> list[int]:
        words = [word]
        for member in words:
            words += filter(self.continues, self.children[member])
        return words

    def shared_subject(self, word: int) -> tuple[int, int] | None:
        """For a predicate without its own: the subject, and a dependent that is no part of it."""
        while (head := self.heads[word]) >= 0:
            if self.relations[word] == "acl":
                return (
                    (head, word) if self.rows[word][DEPREL] in ("acl:subj", "acl:relcl") else None
                )
            if self.relations[word] not in (*_SHARE_THE_SUBJECT, "xcomp", "compound"):
                break
            if subjects := self.dependents([head], *_SUBJECTS):
                return subjects[0], word
            word = head
        return None

    def chance(self, words: Iterable[int | None]) -> float | None:
        values = [misc_value(self.rows[w], PROBABILITY) for w in set(words) if w is not None]
        return math.prod(float(v or 0) for v in values) if None not in values else None


def find_clauses(sentence: Sentence, tokens: Sequence[int] | None = None) -> list[Clause]:
    """In the order of their predicates. Phrases count words from 0, or name them by `tokens`."""
    parse = _Parse(sentence, tokens)
    return [_clause(parse, word) for word in range(len(parse.rows)) if parse.is_predicate(word)]


def _clause(parse: _Parse, word: int) -> Clause:
    chain = parse.chain(word)
    copulas, auxiliaries = parse.dependents([word], "cop"), parse.dependents(chain, "aux")
    verbs = sorted([*chain, *auxiliaries, *copulas])
    # "không phải là" and "không hay lắm" may hang the negator from another modifier.
    around = [child for member in verbs for child in parse.children[member]]
    around += [c for m in parse.dependents(verbs, "advmod") for c in parse.children[m]]
    negators = {
        w for w in [*around, *verbs] if w <= verbs[-1] and w != word and is_negator(parse.forms[w])
    }
    particles = {w for w in around if w > verbs[-1] and _asks(parse, w)}
    rest = [
        w for w in parse.dependents(chain, *_ARGUMENTS) if w not in {*chain, *negators, *particles}
    ]

    marker = next((w for w in verbs[:-1] if parse.forms[w] in PASSIVE_MARKERS), None)
    agents = [w for w in rest if parse.rows[w][DEPREL] == "obl:agent"]
    if marker is not None:
        agents += [w for w in rest if marker < w < verbs[-1] and parse.relations[w] != "advmod"]
    subject = next((w for w in rest if parse.relations[w] in _SUBJECTS and w not in agents), None)
    complements = [*parse.dependents(chain, "obj"), *parse.dependents(chain, "ccomp")]
    complement = next((w for w in complements if w in rest and w not in agents), None)
    others = [w for w in rest if w not in (subject, complement)]
    # "không thể" and "chưa từng" say more than "not".
    others = sorted({*others, *(w for w in negators - set(verbs) if " " in parse.forms[w])})

    def whole(head: int | None, *without: int) -> Phrase | None:
        return None if head is None else parse.phrase(head, parse.subtree(head, without))

    subject_phrase, object_phrase = whole(subject), whole(complement)
    if subject is None and (shared := parse.shared_subject(word)):
        outside = [c for c in parse.children[shared[0]] if parse.relations[c] not in _NOMINAL]
        is_modified = parse.heads[shared[1]] == shared[0]
        subject, subject_phrase = shared[0], whole(*shared, *(outside if is_modified else ()))
    outside = [child for child in parse.children[word] if parse.relations[child] not in _NOMINAL]
    if copulas:
        # "X là Y" has the copula as its predicate, and Y as its object.
        others += [] if complement is None else [complement]
        complement, object_phrase = word, whole(word, *outside)
        verbs = [w for w in verbs if w not in chain]
    elif parse.tags[word] not in ("VERB", "ADJ", "AUX"):
        verbs = parse.subtree(word, outside)
    is_main = parse.relations[word] in ("root", "conj", "parataxis")
    has_mark = any("?" in parse.forms[w] for w in range(len(parse.rows))[-2:])
    return Clause(
        parse.phrase(copulas[0] if copulas else word, verbs),
        subject_phrase,
        object_phrase,
        [
            (
                "agent" if w in agents else parse.rows[w][DEPREL],
                parse.phrase(w, parse.subtree(w, negators)),
            )
            for w in others
        ],
        negated=len(negators) % 2 == 1,
        question=bool(particles) or (is_main and has_mark),
        passive=marker is not None and _is_passive(parse, marker, chain, bool(agents)),
        confidence=parse.chance([word, subject, complement]),
    )


def _asks(parse: _Parse, word: int) -> bool:
    is_last = word + 1 == len(parse.rows) or parse.tags[word + 1] in ("PUNCT", "PART", "SYM")
    return parse.forms[word] in QUESTION_PARTICLES and is_last


def _is_passive(parse: _Parse, marker: int, chain: list[int], has_agent: bool) -> bool:
    """Not in "bị đau" or "được đi", where the tree has a plain auxiliary."""
    labels = [parse.rows[w][DEPREL] for w in [marker, *parse.dependents(chain, *_SUBJECTS)]]
    return has_agent or any(label.endswith(":pass") for label in labels)
