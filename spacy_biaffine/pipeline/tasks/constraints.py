"""The heads and labels that a user has fixed on a Doc."""

import operator
from dataclasses import dataclass

from spacy.tokens import Doc, Token

from ...errors import InputError

ROOT_LABEL = "ROOT"


@dataclass
class Constraint:
    # A token index. The root is its own head.
    head: int | None = None
    label: str | None = None


def describe(token: Token) -> str:
    return f"token {token.i} ({token.text!r})"


def read_constraints(doc: Doc) -> dict[int, Constraint]:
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


def _check_one(token: Token, head: object, label: object) -> Constraint:
    if token.is_space:
        raise InputError(f"Cannot fix the arc of {describe(token)}: it is whitespace.")
    if label is not None and not (isinstance(label, str) and label):
        raise InputError(f"The fixed_dep of {describe(token)} must be a label, not {label!r}.")
    index = None
    if head is not None:
        try:
            index = head.i if isinstance(head, Token) else operator.index(head)  # type: ignore[arg-type]
        except TypeError:
            index = -1
        if not 0 <= index < len(token.doc) or token.doc[index].is_space:
            raise InputError(
                f"The fixed_head of {describe(token)} must be a word's index, not {head!r}."
            )
    is_root = label in (ROOT_LABEL, "root")
    if index is not None and label is not None and is_root != (index == token.i):
        raise InputError(
            f"No tree gives {describe(token)} this head and the label {label!r}: "
            "the root, and only the root, has the label root."
        )
    return (
        Constraint(token.i, ROOT_LABEL) if is_root or index == token.i else Constraint(index, label)
    )


def check_sentence(doc: Doc, words: list[int], constraints: dict[int, Constraint]) -> None:
    """Refuse constraints that no tree over one sentence's `words` satisfies."""
    heads = {
        w: head for w in words if w in constraints and (head := constraints[w].head) is not None
    }
    for word, head in heads.items():
        if not words[0] <= head <= words[-1]:
            raise InputError(f"The fixed head of {describe(doc[word])} is in another sentence.")
    roots = [word for word, head in heads.items() if head == word]
    if len(roots) > 1:
        first, second = (describe(doc[root]) for root in roots[:2])
        raise InputError(f"No tree has two roots, but {first} and {second} are both fixed as one.")
    for word in heads.keys() - roots:
        node, seen = word, set()
        while heads.get(node, node) != node:
            if node in seen:
                raise InputError(f"The fixed heads form a cycle through {describe(doc[node])}.")
            seen.add(node)
            node = heads[node]
    if not roots and all(word in constraints for word in words):
        raise InputError(
            f"No word is free to be the root of the sentence that starts at "
            f"{describe(doc[words[0]])}: each has another head or label fixed."
        )
