"""Recognise and read annotated files: CoNLL-U and -X, SemEval graphs, brackets and entities."""

import itertools
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ..annotations.entities import read_tags
from ..annotations.sentence import Sentence, check_tree
from ..errors import InputError
from .conllu import looks_like_conllu, parse_conllu
from .penn import looks_like_penn, parse_penn
from .reading import display_name, list_files, read_text, split_lines
from .sdp import looks_like_sdp, parse_sdp
from .word_columns import looks_like_word_columns, read_entity_columns

PARSERS = {"conllu": parse_conllu, "sdp": parse_sdp, "brackets": parse_penn}
_SUFFIXES = {
    **dict.fromkeys([".conllu", ".conll", ".conllx"], "conllu"),
    **dict.fromkeys([".ptb", ".mrg", ".penn", ".fid"], "brackets"),
    ".sdp": "sdp",
}
_COLUMN_SUFFIXES = (".conll", ".bio", ".iob", ".iob2")
_COLUMNS_OF_CONLL_X = 8


def suffix_of(name: str) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", name.lower())).suffix


def recognise(name: str, head: str, *, is_treebank: bool) -> str | None:
    """The format of a file that starts with `head`, or None if it is none of these."""
    if known := _SUFFIXES.get(suffix_of(name)):
        return known
    if looks_like_sdp(head):
        return "sdp"
    if looks_like_conllu(head):
        return "conllu"
    return "brackets" if looks_like_penn(head, is_treebank=is_treebank) else None


def has_word_columns(name: str, head: str, other_suffixes: Collection[str] = ()) -> bool:
    """`other_suffixes` name formats that it then cannot be."""
    suffix = suffix_of(name)
    if looks_like_conllu(head) or looks_like_sdp(head):
        return False
    if suffix in _COLUMN_SUFFIXES:
        # Ten columns that do not read as CoNLL-X are a fault, for that reader to name.
        return len(head.strip().partition("\n")[0].split()) < _COLUMNS_OF_CONLL_X
    is_open = suffix in (".tsv", ".tab") or not (suffix in other_suffixes or suffix in _SUFFIXES)
    return is_open and looks_like_word_columns(head)


def read_sentences(path: str | Path, encoding: str | None = None) -> Iterator[Sentence]:
    """One file's sentences, with their trees and their entity tags checked."""
    name, rest = display_name(path), read_text(path, encoding)
    head = next(rest)
    lines = split_lines(itertools.chain([head], rest), name)
    kind = recognise(name, head, is_treebank=True) or "conllu"
    if kind == "conllu" and has_word_columns(name, head):
        return map(_checked, read_entity_columns(head, lines, name))
    return map(_checked, PARSERS[kind](lines, name))


def _checked(sentence: Sentence) -> Sentence:
    read_tags(sentence)
    return check_tree(sentence)


def read_treebank(path: str | Path, encoding: str | None = None) -> list[Sentence]:
    """Read gold data from a file, or from every file under a folder."""
    sentences = [s for file in list_files(path) for s in read_sentences(file, encoding)]
    if not sentences:
        raise InputError(f"{display_name(path)}: no sentences found.")
    return sentences
