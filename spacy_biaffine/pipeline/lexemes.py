"""Lexical attributes that fit words of several syllables, and are quick for a new word."""

import re
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from spacy import attrs
from spacy.lang import lex_attrs
from spacy.lang.norm_exceptions import BASE_NORMS
from spacy.lang.vi import Vietnamese

from ..layers.words import word_shape
from ..text.grammar_words import is_number
from ..text.normalize import move_tone_to_second_vowel, normalize_word
from .noun_chunks import noun_chunks

_OPEN_DIPHTHONG = re.compile("[òóỏõọùúủũụ][aey]")


def is_stop(text: str) -> bool:
    """spaCy's list joins syllables with `_`, and has both tone placements. Users add to it."""
    word = normalize_word(text).lower()
    spellings = [text.lower(), word, word.replace(" ", "_")]
    if _OPEN_DIPHTHONG.search(word):
        other = move_tone_to_second_vowel(word)
        spellings += other, other.replace(" ", "_")
    return bool(word) and not Vietnamese.Defaults.stop_words.isdisjoint(spellings)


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


def is_punct(text: str) -> bool:
    return not text[0].isalnum() and lex_attrs.is_punct(text)


def is_currency(text: str) -> bool:
    return not text[0].isalnum() and lex_attrs.is_currency(text)


def like_email(text: str) -> bool:
    return "@" in text and lex_attrs.like_email(text)


def _among_marks(test: Callable[[str], bool]) -> Callable[[str], bool]:
    """For spaCy's lists of brackets and quotes, which it builds anew for every word."""
    marks = [*map(chr, [*range(0x100), *range(0x2000, 0x2070), *range(0x2750, 0x2780)]), "''", "``"]
    return frozenset(filter(test, marks)).__contains__


def like_url(text: str) -> bool:
    return ("." in text or "/" in text) and lex_attrs.like_url(text)


# Each gives what spaCy's own does, sooner.
QUICKER: dict[int, Callable[[str], Any]] = {
    attrs.LOWER: str.lower,
    attrs.PREFIX: itemgetter(0),
    attrs.SUFFIX: itemgetter(slice(-3, None)),
    attrs.SHAPE: word_shape,
    attrs.IS_ASCII: str.isascii,
    attrs.IS_DIGIT: str.isdigit,
    attrs.IS_LOWER: str.islower,
    attrs.IS_TITLE: str.istitle,
    attrs.IS_UPPER: str.isupper,
    attrs.LIKE_URL: like_url,
    attrs.LIKE_EMAIL: like_email,
    attrs.IS_PUNCT: is_punct,
    attrs.IS_CURRENCY: is_currency,
    attrs.IS_BRACKET: _among_marks(lex_attrs.is_bracket),
    attrs.IS_QUOTE: _among_marks(lex_attrs.is_quote),
    attrs.IS_LEFT_PUNCT: _among_marks(lex_attrs.is_left_punct),
    attrs.IS_RIGHT_PUNCT: _among_marks(lex_attrs.is_right_punct),
}


def extend_vocab(vocab: Any) -> None:
    getters: dict[int, Callable[[str], Any]] = {attrs.IS_SPACE: is_space}
    if vocab.lang == "vi":
        getters |= {attrs.IS_STOP: is_stop, attrs.IS_ALPHA: is_alpha, attrs.LIKE_NUM: like_num}
        vocab.lex_attr_getters[attrs.NORM] = norm
        vocab.get_noun_chunks = vocab.get_noun_chunks or noun_chunks
    vocab.lex_attr_getters.update(getters)
    for attribute, getter in QUICKER.items():
        if vocab.lex_attr_getters.get(attribute) is lex_attrs.LEX_ATTRS[attribute]:
            vocab.lex_attr_getters[attribute] = getter
    # A shared vocabulary may have words already.
    for lexeme in vocab:
        for flag, getter in getters.items():
            lexeme.set_flag(flag, getter(lexeme.text))
