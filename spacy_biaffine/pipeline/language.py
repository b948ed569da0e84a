"""What spaCy's Vietnamese lacks: noun chunks, and attributes for words of several syllables."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from spacy.attrs import IS_ALPHA, IS_SPACE, IS_STOP, LIKE_NUM, NORM
from spacy.errors import Errors
from spacy.lang.norm_exceptions import BASE_NORMS
from spacy.lang.vi.stop_words import STOP_WORDS
from spacy.tokens import Doc, Span, Token

from ..text.grammar_words import is_number
from ..text.normalize import normalize_word

_NOUN_TAGS = {"NOUN", "PROPN", "PRON"}
# Modifiers that stay with their noun. A phrase with its own preposition is another chunk.
_MODIFIERS = {"det", "clf", "nummod", "amod", "compound", "flat", "fixed", "nmod", "goeswith"}


@cache
def _respelled_stop_words() -> frozenset[str]:
    """Those that spaCy spells with another tone placement than normalising gives."""
    return frozenset(normalize_word(word).replace(" ", "_") for word in STOP_WORDS) - STOP_WORDS


def is_stop(text: str) -> bool:
    word = normalize_word(text).lower()
    joined = word.replace(" ", "_")
    is_listed = joined in STOP_WORDS or word in STOP_WORDS or joined in _respelled_stop_words()
    return is_listed and bool(word)


def is_space(text: str) -> bool:
    """A token of invisible characters counts as whitespace."""
    return bool(text) and not normalize_word(text)


def is_alpha(text: str) -> bool:
    return text.isalpha() or normalize_word(text).replace(" ", "").isalpha()


def like_num(text: str) -> bool:
    return is_number(normalize_word(text).lower())


def norm(text: str) -> str:
    word = normalize_word(text).lower() or text
    return BASE_NORMS.get(text) or BASE_NORMS.get(word, word)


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


def extend_vocab(vocab: Any) -> None:
    getters: dict[int, Callable[[str], Any]] = {IS_SPACE: is_space}
    if vocab.lang == "vi":
        getters |= {IS_STOP: is_stop, IS_ALPHA: is_alpha, LIKE_NUM: like_num, NORM: norm}
        vocab.get_noun_chunks = vocab.get_noun_chunks or noun_chunks
    vocab.lex_attr_getters.update(getters)
    # A shared vocabulary may have words already.
    for lexeme in vocab:
        for flag in getters.keys() - {NORM}:
            lexeme.set_flag(flag, getters[flag](lexeme.text))
