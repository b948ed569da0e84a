"""A user's word list: a word on each line, or two syllables that must stay apart."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..errors import InputError
from ..text.normalize import normalize_word
from .reading import read_text, split_lines


@dataclass(frozen=True)
class WordList:
    words: tuple[str, ...] = ()
    forbidden_joins: tuple[str, ...] = ()


def read_word_list(path: str | Path) -> WordList:
    words, forbidden = [], []
    for number, line in enumerate(split_lines(read_text(path)), start=1):
        line = line.strip()
        if "\t" in line:
            raise InputError(f"{path}:{number}: a tab. Give one word a line, and no other columns.")
        if "|" in line:
            sides = [normalize_word(side).split() for side in line.split("|")]
            if not all(sides):
                raise InputError(f"{path}:{number}: | needs a syllable on each side.")
            forbidden += [f"{left[-1]} {right[0]}" for left, right in pairwise(sides)]
        elif line and not line.startswith("# "):
            words.append(line)
    return WordList(tuple(words), tuple(forbidden))
