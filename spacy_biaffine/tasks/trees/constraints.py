"""The heads and labels that a user has fixed on a Doc."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ...runtime.backend import NO_GOLD
from ..layout import Sentences
from .decoding import NOT_ROOT

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

ROOT_LABEL = "ROOT"


@dataclass
class Constraint:
    # A token index. The root is its own head.
    head: int | None = None
    label: str | None = None


def name_token(token: "Token") -> str:
    return f"token {token.i} ({token.text!r})"


def read_constraints(doc: "Doc") -> dict[int, Constraint]:
    """By token. A root has both its head and its label."""
    values = {
        (key[2], key[1]): value
        for key, value in doc.user_data.items()
        if isinstance(key, tuple) and key[1:2] in (("fixed_head",), ("fixed_dep",))
        if value is not None
    }
    constraints = {}
    for token in doc if values else ():
        head, label = (values.get((token.idx, name)) for name in ("fixed_head", "fixed_dep"))
        if head is not None or label is not None:
            constraints[token.i] = _check_one(token, head, label)
    return constraints


def _check_one(token: "Token", head: object, label: object) -> Constraint:
    if token.is_space:
        raise InputError(f"Cannot fix the arc of {name_token(token)}: it is whitespace.")
    if label is not None and not (isinstance(label, str) and label):
        raise InputError(f"The fixed_dep of {name_token(token)} must be a label, not {label!r}.")
    index = None
    if head is not None:
        try:
            index = operator.index(head)  # type: ignore[arg-type]
        except TypeError:
            index = -1
        if not 0 <= index < len(token.doc) or token.doc[index].is_space:
            raise InputError(
                f"The fixed_head of {name_token(token)} must be a word's index, not {head!r}."
            )
    is_root = label in (ROOT_LABEL, "root")
    if index is not None and label is not None and is_root != (index == token.i):
        raise InputError(
            f"No tree gives {name_token(token)} this head and the label {label!r}: "
            "the root, and only the root, has the label root."
        )
    return (
        Constraint(token.i, ROOT_LABEL) if is_root or index == token.i else Constraint(index, label)
    )


def check_sentence(doc: "Doc", words: list[int], constraints: dict[int, Constraint]) -> None:
    """Refuse constraints that no tree over one sentence's `words` satisfies."""
    heads = {
        w: head for w in words if w in constraints and (head := constraints[w].head) is not None
    }
    for word, head in heads.items():
        if not words[0] <= head <= words[-1]:
            raise InputError(f"The fixed head of {name_token(doc[word])} is in another sentence.")
    roots = [word for word, head in heads.items() if head == word]
    if len(roots) > 1:
        first, second = (name_token(doc[root]) for root in roots[:2])
        raise InputError(f"No tree has two roots, but {first} and {second} are both fixed as one.")
    for word in heads.keys() - roots:
        node, seen = word, set()
        while heads.get(node, node) != node:
            if node in seen:
                raise InputError(f"The fixed heads form a cycle through {name_token(doc[node])}.")
            seen.add(node)
            node = heads[node]
    if not roots and all(word in constraints for word in words):
        raise InputError(
            f"No word is free to be the root of the sentence that starts at "
            f"{name_token(doc[words[0]])}: each has another head or label fixed."
        )


def constraint_pairs(
    doc: "Doc", first: int, sentences: Sentences, labels: list[str]
) -> Iterator[tuple[int, int, int]]:
    """The constraints of the Doc whose tokens start at `first`, checked."""
    if not (constraints := read_constraints(doc)):
        return
    tokens, first_words = sentences.tokens, sentences.first_words
    sentence = np.cumsum(sentences.starts)[tokens]
    for number in np.unique(sentence[np.searchsorted(tokens, first + np.array([*constraints]))]):
        start, end = np.searchsorted(sentence, [number, number + 1]).tolist()
        words = (tokens[start:end] - first).tolist()
        if first_words[end - 1] != start:
            raise InputError(
                f"The sentence that starts at {name_token(doc[words[0]])} has fixed arcs and "
                f"{len(words)} words. Raise the parser's max_length to parse it whole."
            )
        check_sentence(doc, words, constraints)
        for word, token in enumerate(words, start):
            if (constraint := constraints.get(token)) is None:
                continue
            head, label = constraint.head, constraint.label
            position = NOT_ROOT if head is None else 0 if head == token else words.index(head) + 1
            yield word, position, labels.index(label) if label in labels else NO_GOLD
