"""The endless stream of sentences that `compress.py` teaches with, clean and as typed."""

import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from soft_targets import Lesson
from spacy.language import Language
from spacy.tokens import Doc

from spacy_biaffine.text.spelling.spoiling import draw_habit, spoil
from spacy_biaffine.training.augmenting import basic, informal
from spacy_biaffine.training.corpus import treebank_corpus

# For each kind of text: its share of the sentences, and a second teacher's say.
_KINDS = {"edited": (0.5, 0.45), "everyday": (0.25, 0.15), "informal": (0.25, 0.0)}
_INFORMAL = {
    "a": basic.joined_sentences(0.25),
    "b": informal.loanwords(0.2),
    "c": informal.number_formats(0.6),
    "d": informal.emoji(0.15),
    "e": informal.no_punctuation(0.4),
    "f": basic.no_final_stop(0.3),
}
_CASES = {"lowercase": 0.135, "title-case": 0.015, "uppercase": 0.01}
_SPELLINGS = {"no-diacritics": 0.21, "chat": 0.03}
# How often the student's tokenizer may restore each.
_RESTORED = {"none": 0.0, "no-diacritics": 0.95, "chat": 0.5}


def swapped(docs: Iterable[Doc]) -> Iterator[list[str]]:
    """With some words replaced by earlier ones in the same role, since everyday text is scarce."""
    earlier: dict[tuple[str, str], str] = {}
    for doc in docs:
        words = [token.text for token in doc]
        for token in doc:
            if token.pos_ in ("NOUN", "VERB", "ADJ") and token.is_lower:
                if random.random() < 0.15:
                    words[token.i] = earlier.get((token.pos_, token.dep_), token.text)
                earlier[token.pos_, token.dep_] = token.text
        yield words


def endless(read: Callable[[], Iterable[list[str]]]) -> Iterator[list[str]]:
    while True:
        yield from read()


def shuffled(sentences: list[list[str]]) -> Iterator[list[str]]:
    return endless(lambda: random.sample(sentences, len(sentences)))


def lessons(
    nlp: Language, edited: list[list[str]], everyday: list[list[str]], labelled: Path, teachers: int
) -> Iterator[Lesson]:
    """`labelled` holds trees, which the augmenters make informal."""
    trees = treebank_corpus(labelled, basic.chain(_INFORMAL), shuffle=True)
    sources = {
        "edited": shuffled(edited),
        "everyday": shuffled(everyday),
        "informal": endless(lambda: swapped(example.reference for example in trees(nlp))),
    }
    while True:
        (kind,) = random.choices(list(_KINDS), [share for share, _ in _KINDS.values()])
        words, say, spelling = next(sources[kind]), _KINDS[kind][1], draw_habit(_SPELLINGS)
        typed = spoil(words, draw_habit(_CASES), spelling)
        weights = (1 - say, say) if teachers > 1 else (1.0,)
        yield Lesson(words, typed, random.random() < _RESTORED[spelling], weights)
