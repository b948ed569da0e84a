"""Put each predicate's clause together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...text.grammar_words import DEGREES, PASSIVE_MARKERS
from ..sentence import Sentence
from .mood import asks, find_denials, is_question_particle
from .predicates import Predicates, Subject
from .tree import NOMINAL, SUBJECTS, VERBAL, ClauseTree, Phrase

_ARGUMENTS = ("obj", "iobj", "obl", "xcomp", "ccomp", "advcl", "advmod", "dislocated", *SUBJECTS)
_MAIN = ("root", "conj", "parataxis")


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
    # Such as "rất" or "hơi", with the restored spelling.
    degree: str | None

    @property
    def subject_lemma(self) -> str | None:
        return self.subject.lemma if self.subject else None

    @property
    def predicate_lemma(self) -> str:
        return self.predicate.lemma

    @property
    def object_lemma(self) -> str | None:
        return self.object.lemma if self.object else None

    def to_json(self) -> dict[str, Any]:
        """Plain values, under the names in `CLAUSE_FIELDS`."""
        values = {name: getattr(self, name) for name in CLAUSE_FIELDS}
        values |= {name: value.text for name, value in values.items() if isinstance(value, Phrase)}
        values["arguments"] = [{"role": role, "text": part.text} for role, part in self.arguments]
        values["confidence"] = self.confidence and round(self.confidence, 3)
        return values


CLAUSE_FIELDS = (
    *("subject", "predicate", "object", "arguments", "negated", "question", "passive"),
    *("confidence", "subject_lemma", "predicate_lemma", "object_lemma", "degree"),
)


def find_clauses(sentence: Sentence, tokens: Sequence[int] | None = None) -> list[Clause]:
    """In the order of their predicates. Phrases count words from 0, or name them by `tokens`."""
    finder = _Finder(ClauseTree(sentence, tokens))
    return list(map(finder.clause, finder.predicates))


class _Finder:
    def __init__(self, tree: ClauseTree) -> None:
        self.tree, denials = tree, dict(find_denials(tree))
        self.predicates = Predicates(tree, set(denials.values()))
        owner = self.predicates.owner
        # By word: the nearest predicate at or above it.
        homes: dict[int, int] = {}
        self.chains, self.negators = (
            defaultdict[int, list[int]](list),
            defaultdict[int, set[int]](set),
        )
        self.interrogatives: dict[int, list[int]] = defaultdict(list)
        for word in tree.from_the_top():
            homes[word] = owner.get(word, homes.get(tree.heads[word], -1))
            if word in owner:
                self.chains[owner[word]].append(word)
            if asks(tree, word) and word not in denials:
                self.interrogatives[homes[word]].append(word)
        for negator, denied in denials.items():
            # The "không" of "người không nhà" says nothing of the clause around it.
            if denied in owner or tree.relations[denied] in ("advmod", "aux", "cop", *SUBJECTS):
                self.negators[homes[denied]].add(negator)
        self._subjects: dict[Subject, Phrase] = {}

    def _subject(self, subject: Subject) -> Phrase:
        """Once, since any number of predicates may share it."""
        if subject not in self._subjects:
            tree = self.tree
            leading = tree.dependents([subject.head], "case", "cc", "mark")
            words = subject.words or tree.subtree(
                subject.head, (w for w in leading if w < subject.head)
            )
            self._subjects[subject] = tree.phrase(subject.head, words)
        return self._subjects[subject]

    def _is_question(self, word: int, has_particle: bool) -> bool:
        tree = self.tree
        if has_particle or tree.relations[word] not in _MAIN:
            return has_particle
        last = "".join(tree.forms[-2:])
        # A writer who ends with another mark would have put a question mark too.
        is_unmarked = not last.endswith((".", "!"))
        first_negator = min(self.negators[word], default=len(tree))
        asked = any(w < first_negator for w in self.interrogatives[word])
        return "?" in last or (is_unmarked and asked)

    def clause(self, word: int) -> Clause:
        tree, chain, negators = self.tree, self.chains[word], self.negators[word]
        copulas, auxiliaries = tree.dependents([word], "cop"), tree.dependents(chain, "aux")
        verbs = sorted([*chain, *auxiliaries, *copulas])
        around = [child for member in verbs for child in tree.children[member]]
        around += [c for m in tree.dependents(verbs, "advmod") for c in tree.children[m]]
        particles = {w for w in around if w > verbs[-1] and is_question_particle(tree, w)}
        taken = {*chain, *negators, *particles}
        rest = [w for w in tree.dependents(chain, *_ARGUMENTS) if w not in taken]

        marker = next((w for w in verbs[:-1] if tree.forms[w] in PASSIVE_MARKERS), None)
        agents = {w for w in rest if tree.labels[w] == "obl:agent"}
        if marker is not None:
            agents |= {w for w in rest if marker < w < verbs[-1] and tree.relations[w] != "advmod"}
        free = [w for w in rest if w not in agents]
        own = next((Subject(w) for w in free if tree.relations[w] in SUBJECTS), None)
        subject = own or self.predicates.subject(word)
        subject = None if subject and subject.head in agents else subject
        complements = (w for name in ("obj", "ccomp") for w in free if tree.relations[w] == name)
        complement = next(complements, None)
        others = {w for w in rest if w not in (own and own.head, complement)}
        # "không thể" and "chưa từng" say more than "not".
        others |= {w for w in negators - set(verbs) if " " in tree.forms[w]}

        complement_words = [] if complement is None else tree.subtree(complement)
        outside = [child for child in tree.children[word] if tree.relations[child] not in NOMINAL]
        if copulas:
            # "X là Y" has the copula as its predicate, and Y as its object.
            others |= set() if complement is None else {complement}
            complement, complement_words = word, tree.subtree(word, outside)
            verbs = [w for w in verbs if w not in taken or w in negators]
        elif tree.tags[word] not in VERBAL:
            verbs = tree.subtree(word, outside)
        head = copulas[0] if copulas else word
        is_marker = tree.forms[head] in PASSIVE_MARKERS and not copulas
        degrees = [tree.forms[w] for w in sorted(set(around)) if self._is_degree(w, word)]
        return Clause(
            tree.phrase(head, verbs, chain[:2][-1] if is_marker else head),
            self._subject(subject) if subject else None,
            None if complement is None else tree.phrase(complement, complement_words),
            [
                (
                    "agent" if w in agents else tree.labels[w],
                    tree.phrase(w, tree.subtree(w, negators)),
                )
                for w in sorted(others)
            ],
            negated=len(negators - {word}) % 2 == 1 or negators == {word},
            question=self._is_question(word, bool(particles)),
            passive=marker is not None and _is_passive(tree, marker, chain, bool(agents)),
            confidence=tree.chance([word, subject.head if subject else None, complement]),
            degree=" ".join(degrees) or None,
        )

    def _is_degree(self, word: int, predicate: int) -> bool:
        tree, owner = self.tree, self.predicates.owner
        is_own = owner.get(tree.heads[word], predicate) == predicate and word not in owner
        return is_own and tree.forms[word] in DEGREES and tree.tags[word] not in ("NOUN", "NUM")


def _is_passive(tree: ClauseTree, marker: int, chain: list[int], has_agent: bool) -> bool:
    """Not in "bị đau" or "được đi", where the tree has a plain auxiliary."""
    labels = [tree.labels[w] for w in [marker, *tree.dependents(chain, *SUBJECTS)]]
    return has_agent or any(label.endswith(":pass") for label in labels)
