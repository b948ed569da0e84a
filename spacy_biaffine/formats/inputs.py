"""Read a file to parse, in any of the input formats."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .conllu import Sentence, looks_like_conllu, parse_conllu
from .files import display_name, read_text, split_lines
from .running_text import split_passages

INPUT_FORMATS = ("text", "lines", "tokens", "conllu")
_CONLLU_SUFFIXES = {".conllu", ".conll", ".conllx"}


@dataclass
class Passage:
    text: str
    # "text": any number of sentences. "lines": one sentence. "tokens": one, already segmented.
    kind: str
    place: str


def read_input(
    path: str | Path, input_format: str | None = None, encoding: str | None = None
) -> Iterator[Passage | Sentence]:
    """Without a format, CoNLL-U is recognised by its content and anything else is running text."""
    name = display_name(path)
    rest = read_text(path, encoding)
    head = next(rest)
    blocks = itertools.chain([head], rest)
    if input_format is None:
        suffix = Path(name.lower().removesuffix(".gz")).suffix
        input_format = "conllu" if suffix in _CONLLU_SUFFIXES or looks_like_conllu(head) else "text"
    if input_format == "conllu":
        yield from parse_conllu(split_lines(blocks), name)
        return
    is_text = input_format == "text"
    line = 1
    for text in split_passages(blocks) if is_text else split_lines(blocks):
        if text and not text.isspace():
            yield Passage(text, input_format, f"{name}:{line}")
        line += text.count("\n") if is_text else 1
