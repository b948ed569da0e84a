"""A user's word list: on each line a word, two syllables that must stay apart, or a spelling."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..errors import InputError
from ..text.normalize import normalize_word
from ..text.segmenter import Segmenter
from .reading import read_lines


@dataclass(frozen=True)
class WordList:
    words: tuple[str, ...] = ()
    forbidden_joins: tuple[str, ...] = ()
    spellings: tuple[tuple[str, str], ...] = ()

    def teach(self, segmenter: Segmenter) -> None:
        segmenter.user_words.add(self.words)
        segmenter.user_words.forbid(self.forbidden_joins)
        if self.spellings:
            segmenter.add_spellings(dict(self.spellings))


def read_word_list(path: str | Path) -> WordList:
    words, forbidden, spellings = [], [], []
    for number, line in enumerate(read_lines(path), start=1):
        line = line.strip()
        if "\t" in line:
            raise InputError(f"{path}:{number}: a tab. Give one word a line, and no other columns.")
        if not line or line.startswith("# "):
            continue
        if "=" in line:
            typed, _, meant = map(normalize_word, line.partition("="))
            if not (typed.isalnum() and meant):
                raise InputError(f"{path}:{number}: = goes between one typed run and its word.")
            spellings.append((typed, meant))
        elif "|" in line:
            sides = [normalize_word(side).split() for side in line.split("|")]
            if not all(sides):
                raise InputError(f"{path}:{number}: | needs a syllable on each side.")
            forbidden += [f"{left[-1]} {right[0]}" for left, right in pairwise(sides)]
        else:
            words.append(line)
    return WordList(tuple(words), tuple(forbidden), tuple(spellings))
