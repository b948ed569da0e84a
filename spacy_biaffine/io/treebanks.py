"""Recognise and read annotated files: CoNLL-U and CoNLL-X, SemEval graphs and Penn brackets."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from ..annotations.sentence import Sentence, check_tree
from ..errors import InputError
from .conllu import looks_like_conllu, parse_conllu
from .penn import looks_like_penn, parse_penn
from .reading import display_name, list_files, read_text, split_lines
from .sdp import looks_like_sdp, parse_sdp

PARSERS = {"conllu": parse_conllu, "sdp": parse_sdp, "brackets": parse_penn}
_SUFFIXES = {
    **dict.fromkeys([".conllu", ".conll", ".conllx"], "conllu"),
    **dict.fromkeys([".ptb", ".mrg", ".penn", ".fid"], "brackets"),
    ".sdp": "sdp",
}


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


def read_sentences(path: str | Path, encoding: str | None = None) -> Iterator[Sentence]:
    """One file's sentences, with their trees checked."""
    name, rest = display_name(path), read_text(path, encoding)
    head = next(rest)
    parse = PARSERS[recognise(name, head, is_treebank=True) or "conllu"]
    return map(check_tree, parse(split_lines(itertools.chain([head], rest), name), name))


def read_treebank(path: str | Path, encoding: str | None = None) -> list[Sentence]:
    """Read gold data from a file, or from every file under a folder."""
    sentences = [s for file in list_files(path) for s in read_sentences(file, encoding)]
    if not sentences:
        raise InputError(f"{display_name(path)}: no sentences found.")
    return sentences
