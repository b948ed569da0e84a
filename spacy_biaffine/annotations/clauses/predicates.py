"""Which words are predicates, and where each finds a subject that is not its own dependent."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from ...text.grammar_words import CAUSATIVES, DEGREES, INSTRUMENTALS, PASSIVE_MARKERS, is_negator
from .tree import NOMINAL, SUBJECTS, VERBAL, ClauseTree

# `dep` joins the parts of an overlong sentence.
_CLAUSAL = {"root", "conj", "ccomp", "advcl", "parataxis", "acl", "csubj", "dep"}
_SHARE_THE_SUBJECT = {"conj", "advcl", "parataxis", "xcomp", "compound", "advmod", "amod"}
# Where a parser puts a noun that begins a remark, when it has missed the remark.
_LOOSE = ("root", "conj", "parataxis", "obl", "nsubj", "appos", "dislocated", "list", "dep")


class Subject(NamedTuple):
    head: int
    # Its words, if they are not the head's whole subtree.
    words: tuple[int, ...] | None = None


def continues(tree: ClauseTree, word: int) -> bool:
    """Whether it is one predicate with its head, as in "thích ăn" or "bị mẹ mắng"."""
    relation, head = tree.relations[word], tree.heads[word]
    if head < 0 or tree.tags[head] not in VERBAL:
        return False
    if relation in ("xcomp", "ccomp") and tree.forms[head] in PASSIVE_MARKERS:
        return True
    is_verb = relation == "xcomp" and tree.tags[word] == "VERB"
    return relation == "compound" or (is_verb and not tree.has(head, "obj"))


def _is_manner(tree: ClauseTree, word: int) -> bool:
    """An adjective after its verb judges it: "phục vụ không tốt"."""
    head = tree.heads[word]
    is_modifier = tree.relations[word] in ("xcomp", "advmod", "amod") and 0 <= head < word
    return is_modifier and tree.tags[word] == "ADJ" and tree.tags[head] == "VERB"


class Predicates:
    def __init__(self, tree: ClauseTree, denied: Collection[int]) -> None:
        """A verb or an adjective that is `denied` always gets a clause, or a "not" is lost."""
        self.tree = tree
        # By word: the predicate that it is a part of, and the subject that it passes on.
        self.owner: dict[int, int] = {}
        self._subjects: dict[int, Subject | None] = {}
        self._roles: dict[int, str] = {}
        order = tree.from_the_top()
        for word in order:
            relation, head = tree.relations[word], tree.heads[word]
            # In "a big and red car", "red" is no clause.
            self._roles[word] = self._roles.get(head, relation) if relation == "conj" else relation
            if continues(tree, word) and head in self.owner:
                self.owner[word] = self.owner[head]
            elif self._is_predicate(word) or (word in denied and tree.tags[word] in VERBAL):
                self.owner[word] = word
        self._remarks = dict(self._verbless_remarks())
        self.owner |= {word: word for word in self._remarks}
        for word in order:
            if tree.relations[word] == "conj" and tree.tags[word] == "ADJ":
                if tree.heads[word] in self.owner:
                    self.owner.setdefault(word, word)
            self._subjects[word] = self._find_subject(word)

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(word for word, owner in self.owner.items() if word == owner))

    def subject(self, word: int) -> Subject | None:
        return self._subjects[word]

    def _is_predicate(self, word: int) -> bool:
        tree = self.tree
        relation, tag = tree.relations[word], tree.tags[word]
        if continues(tree, word):
            return False
        if relation == "xcomp" and tag == "VERB" and tree.heads[word] in self.owner:
            return True
        if _is_manner(tree, word):
            return tree.forms[word] not in DEGREES
        if relation not in _CLAUSAL:
            return False
        is_clausal = self._roles[word] in (*_CLAUSAL, "xcomp") or _is_manner(tree, tree.heads[word])
        # As "trú" in "Nam (45 tuổi, trú ở Huế)".
        is_clausal |= self._roles[word] == "appos" and tag == "VERB"
        return tree.has(word, "cop", *SUBJECTS) or (tag in VERBAL and is_clausal)

    def _verbless_remarks(self) -> Iterator[tuple[int, Subject]]:
        """A noun and an adjective that stand alone, as in a list: "Đường hẹp, đèn mờ"."""
        tree = self.tree
        breaks = ("PUNCT", "SYM", "CCONJ")
        for is_break, group in groupby(range(len(tree)), lambda word: tree.tags[word] in breaks):
            words = list(group)
            while words and tree.tags[words[-1]] in ("ADV", "PART"):
                words.pop()
            if is_break or len(words) < 2 or tree.tags[words[-1]] != "ADJ":
                continue
            if tree.has(words[-1], *SUBJECTS):
                continue
            inside = range(words[0], words[-1] + 1)
            noun, *others = [word for word in words if tree.heads[word] not in inside]
            is_loose = self._roles[noun] in _LOOSE and tree.labels[noun] != "obl:tmod"
            if (
                others
                or noun == words[-1]
                or not is_loose
                or tree.tags[noun] not in ("NOUN", "PROPN")
            ):
                continue
            if tree.has(noun, "case", "cop", *SUBJECTS) or tree.tags[words[0]] == "ADP":
                continue
            adjective = words.pop()
            while words[-1] != noun and (
                tree.tags[words[-1]] == "ADV" or is_negator(tree.forms[words[-1]])
            ):
                words.pop()
            yield adjective, Subject(noun, tuple(words))

    def _noun_phrase(self, noun: int, modifier: int) -> Subject:
        """The noun without this modifier, its preposition, and what makes it a predicate."""
        tree = self.tree
        own = NOMINAL - {"case"}
        foreign = [c for c in tree.children[noun] if tree.relations[c] not in own or c == modifier]
        foreign += [c for c in tree.dependents([noun], "acl", "appos") if c > modifier]
        words = tree.subtree(noun, foreign)
        return Subject(noun, tuple(w for w in words if tree.opened[w] == tree.opened[noun]))

    def _find_subject(self, word: int) -> Subject | None:
        tree = self.tree
        relation, head = tree.relations[word], tree.heads[word]
        if word in self._remarks:
            return self._remarks[word]
        if own := tree.dependents([word], *SUBJECTS):
            return Subject(own[0])
        if head < 0 or (word not in self.owner and relation not in _SHARE_THE_SUBJECT):
            return None
        bracket = tree.opened[word]
        begins_aside = tree.opened[head] != bracket or (
            relation == "conj" and head not in self.owner
        )
        if word in self.owner and bracket and begins_aside:
            if tree.tags[bracket - 1] in ("NOUN", "PROPN"):
                return self._noun_phrase(bracket - 1, word)
        if tree.tags[head] in ("NOUN", "PROPN", "PRON") and relation in ("acl", "amod", "compound"):
            verb = tree.heads[head]
            if tree.relations[head] == "obj" and tree.form(verb) in INSTRUMENTALS:
                return self._subjects.get(verb)
            is_of_noun = relation != "acl" or tree.labels[word] in ("acl:subj", "acl:relcl")
            return self._noun_phrase(head, word) if is_of_noun and word in self.owner else None
        if relation == "xcomp" and tree.forms[head] in CAUSATIVES and not continues(tree, word):
            if doers := [noun for noun in tree.dependents([head], "obj") if noun < word]:
                return Subject(doers[-1])
        is_shared = relation in _SHARE_THE_SUBJECT or self.owner.get(word, word) != word
        return self._subjects[head] if is_shared else None
