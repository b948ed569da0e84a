"""Noun chunks, which spaCy's Vietnamese lacks."""

from collections.abc import Iterator

from spacy.errors import Errors
from spacy.tokens import Doc, Span, Token

_NOUN_TAGS = {"NOUN", "PROPN", "PRON"}
# Modifiers that stay with their noun. A phrase with its own preposition is another chunk.
_MODIFIERS = {"det", "clf", "nummod", "amod", "compound", "flat", "fixed", "nmod", "goeswith"}


def _belongs(token: Token) -> bool:
    if token.is_space:
        return True
    label = token.dep_.partition(":")[0]
    if label == "advmod":
        return token.head.dep_.startswith("amod")
    return label in _MODIFIERS and not any(child.dep_ == "case" for child in token.lefts)


def noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Each noun or pronoun with the unbroken run of its modifiers, on both sides."""
    doc = doclike.doc
    if not doc.has_annotation("DEP"):
        raise ValueError(Errors.E029)
    start, end = (doclike.start, doclike.end) if isinstance(doclike, Span) else (0, len(doc))
    label = doc.vocab.strings.add("NP")
    nouns = [token for token in doclike if token.pos_ in _NOUN_TAGS]
    chunks = []
    taken: set[int] = set()
    # Heads go first, so that a noun inside another's chunk starts none.
    for noun in sorted(nouns, key=lambda token: sum(1 for _ in token.ancestors)):
        if noun.i in taken:
            continue
        members = [noun]
        for member in members:
            members += filter(_belongs, member.children)
        inside = {member.i for member in members if start <= member.i < end} - taken
        first = last = noun.i
        while first - 1 in inside:
            first -= 1
        while last + 1 in inside:
            last += 1
        while doc[first].is_space and first < noun.i:
            first += 1
        while doc[last].is_space and last > noun.i:
            last -= 1
        taken.update(range(first, last + 1))
        chunks.append((first, last + 1, label))
    yield from sorted(chunks)
