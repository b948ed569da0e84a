"""The teacher's trees and doubts, without their text. See labels/teacher/README.md."""

import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tree_standoff import checksum

from spacy_biaffine import InputError
from spacy_biaffine.io.reading import read_lines

SUFFIX = ".tsv.bz2"
# A rival's share of the chance that it and the teacher's choice have together is in so many parts.
PARTS = 10


class Analysis(NamedTuple):
    """Of one word. A head is an offset from it, and 0 is ROOT."""

    upos: str
    xpos: str
    head: int
    label: str
    # The next best label for that head, and the next best head with its own label.
    other_label: str = ""
    label_parts: int = 0
    other_head: int = 0
    other_head_label: str = ""
    head_parts: int = 0


class Taught(NamedTuple):
    words: list[str]
    analyses: list[Analysis]


def _format_word(word: str, one: Analysis) -> str:
    fields: list[object] = [len(word), one.upos, one.xpos or "_", one.head, one.label]
    if one.label_parts:
        fields += one.other_label, one.label_parts
    if one.head_parts:
        fields += one.other_head, one.other_head_label, one.head_parts
    return " ".join(map(str, fields))


def format_row(text: str, sentences: list[Taught]) -> str:
    """The words must spell the text."""
    parts = ("\t".join(map(_format_word, *sentence)) for sentence in sentences)
    return checksum(text) + "\t" + "\t\t".join(parts) + "\n"


@lru_cache(maxsize=500_000)
def _parse_word(field: str) -> tuple[int, Analysis]:
    length, upos, xpos, head, label, *rest = map(sys.intern, field.split(" "))
    one = Analysis(upos, "" if xpos == "_" else xpos, int(head), label)
    if len(rest) in (2, 5):
        one = one._replace(other_label=rest.pop(0), label_parts=int(rest.pop(0)))
    if rest:
        other, other_label, parts = rest
        one = one._replace(other_head=int(other), other_head_label=other_label)
        one = one._replace(head_parts=int(parts))
    return int(length), one


def _sentences(text: str, fields: list[str]) -> Iterator[Taught]:
    end = 0
    for group in (list(group) for is_word, group in groupby(fields, bool) if is_word):
        sentence = Taught([], [])
        for index, (length, one) in enumerate(map(_parse_word, group)):
            if not all(0 <= index + offset < len(group) for offset in (one.head, one.other_head)):
                raise ValueError
            start = end + (text[end] == " ")
            end = start + length
            if length < 1 or text[end - 1] == " ":
                raise ValueError
            sentence.words.append(text[start:end])
            sentence.analyses.append(one)
        yield sentence
    if end != len(text):
        raise ValueError


def read_standoff(path: Path, texts: Iterable[str]) -> Iterator[Taught]:
    """`texts` are all that the file's source has."""
    by_key = {checksum(text): text for text in texts}
    for number, line in enumerate(read_lines(path), 1):
        key, *fields = line.rstrip("\r\n").split("\t")
        if key not in by_key:
            raise InputError(
                f"{path}:{number}: no text has the checksum {key}. "
                "These labels are for other text: have a teacher label yours."
            )
        try:
            yield from _sentences(by_key[key], fields)
        except (ValueError, IndexError):
            raise InputError(f"{path}:{number}: this row does not fit its text.") from None
