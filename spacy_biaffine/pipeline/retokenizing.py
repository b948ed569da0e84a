"""Docs whose merged and split tokens keep their restored spelling, and leave the vectors alone."""

import copyreg
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from spacy.tokens import Doc
from spacy.tokens.doc import pickle_doc

from ..text.normalize import normalize_word
from .saved_vectors import vectors_unchanged

# Where a token lies in the text, and its norm.
_Reading = tuple[int, int, str]


class VietnameseDoc(Doc):
    @contextmanager
    def retokenize(self) -> Iterator[Any]:
        """spaCy resets the norm of each new token, and stores a vector for each merged one."""
        with ExitStack() as unchanged, super().retokenize() as retokenizer:
            yield retokenizer
            before = [(token.idx, token.idx + len(token), token.norm_) for token in self]
            unchanged.enter_context(vectors_unchanged())
        _carry_readings(self, before)

    def copy(self) -> Doc:
        return as_vietnamese(super().copy())


def as_vietnamese(doc: Doc) -> VietnameseDoc:
    """For a Doc that spaCy made anew, as from another process."""
    same = VietnameseDoc(doc.vocab, user_data=doc.user_data)
    same.from_bytes(doc.to_bytes(exclude=["user_data"]), exclude=["user_data"])
    for name in ("user_hooks", "user_span_hooks", "user_token_hooks", "_context"):
        setattr(same, name, getattr(doc, name))
    return same


def _unpickle(rebuild: Any, arguments: tuple[Any, ...]) -> VietnameseDoc:
    return as_vietnamese(rebuild(*arguments))


copyreg.pickle(VietnameseDoc, lambda doc: (_unpickle, pickle_doc(doc)))


def _carry_readings(doc: Doc, before: list[_Reading]) -> None:
    text, starts = doc.text, [start for start, _, _ in before]
    for token in doc:
        start, end = token.idx, token.idx + len(token)
        old = before[bisect_right(starts, start) - 1 : bisect_right(starts, end - 1)]
        # A norm that the user gave the retokenizer stays.
        if (len(old) == 1 and old[0][:2] == (start, end)) or token.norm != token.lex.norm:
            continue
        if any(norm != doc.vocab[text[first:last]].norm_ for first, last, norm in old):
            parts = (
                _part(text, reading, start, end) + " " * text[reading[1] : reading[1] + 1].isspace()
                for reading in old
            )
            token.norm_ = " ".join("".join(parts).split()) or token.norm_


def _part(text: str, reading: _Reading, start: int, end: int) -> str:
    """Of a token's norm, the syllables that lie from `start` to `end`, or else those typed."""
    first, last, norm = reading
    if start <= first and last <= end:
        return norm
    start, end = max(start, first), min(end, last)
    ahead, inside, behind = (
        text[a:b].split() for a, b in ((first, start), (start, end), (end, last))
    )
    meant = norm.split()
    if len(ahead + inside + behind) == len(text[first:last].split()) == len(meant):
        return " ".join(meant[len(ahead) : len(ahead) + len(inside)])
    return normalize_word(text[start:end]).lower()
