"""Trees on one line, as in `1:áo/NOUN/2/nsubj 2:đẹp/ADJ/0/root`. See labels/trees/README.md."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy_biaffine import InputError
from spacy_biaffine.io.reading import read_lines

_WORD = re.compile(r"(\d+):(.+)/([^/]+)/(\d+)/([^/]+)")
# Elsewhere, as in ^_^, an underscore is itself.
_JOINT = re.compile(r"(?<=[^\W_])_(?=[^\W_])")


class Word(NamedTuple):
    form: str
    tag: str
    head: int
    label: str


Tree = list[Word]
Span = tuple[int, int]


def tidy(text: str) -> str:
    """The form of a text that checksums and offsets refer to."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def placed_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is neither blank nor a comment, after its `file:line`."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.startswith("#"):
            yield f"{path}:{number}", line


def split_number(line: str) -> tuple[str, str]:
    """The number of the text that a line answers, if it has one, and the rest."""
    first, _, rest = tidy(line).partition(" ")
    return (first, rest) if first.isdecimal() else ("", tidy(line))


def parse_trees(notation: str) -> list[Tree]:
    """The error has a line for each item that cannot be read."""
    trees: list[Tree] = []
    faults = []
    for part in tidy(notation).split(" | "):
        trees.append([])
        expected = 1
        for item in part.split(" "):
            if not (match := _WORD.fullmatch(item)):
                faults.append(f"{item!r} is not NUMBER:word/TAG/HEAD/label")
                expected += bool(re.match(r"\d+:", item))
                continue
            number, form, tag, head, label = match.groups()
            if int(number) != expected:
                faults.append(f"{number}:{form}: should be number {expected}")
            expected = int(number) + 1
            trees[-1].append(Word(_JOINT.sub(" ", form), tag, int(head), label))
    if faults:
        raise InputError("\n".join(faults))
    return trees


def format_trees(trees: list[Tree]) -> str:
    return " | ".join(
        " ".join(
            f"{number}:{word.form.replace(' ', '_')}/{word.tag}/{word.head}/{word.label}"
            for number, word in enumerate(tree, 1)
        )
        for tree in trees
    )


def align(trees: list[Tree], text: str) -> list[list[Span]]:
    """Where each word lies in a tidy text, all of which the words must spell."""
    spans: list[list[Span]] = []
    end = 0
    for tree in trees:
        spans.append([])
        for number, word in enumerate(tree, 1):
            # An emoji's variation selector is invisible, and so is easily lost.
            letters = word.form.replace("\ufe0f", "")
            pattern = "".join("[ _]" if c == " " else f"{re.escape(c)}\ufe0f*" for c in letters)
            if not letters or not (match := re.compile(f" ?({pattern})").match(text, end)):
                raise InputError(f"{number}:{word.form}: the text has {text[end : end + 20]!r}")
            spans[-1].append(match.span(1))
            end = match.end()
    if end < len(text):
        raise InputError(f"no word covers {text[end:]!r}")
    return spans


def read_sheet(path: Path) -> dict[str, tuple[str, str]]:
    """The source and the text of each number, from lines such as `# 7 vihos ngon lắm`."""
    matches = (re.fullmatch(r"# (\d+) (\S+) (.+)", tidy(line)) for line in read_lines(path))
    return {match[1]: (match[2], match[3]) for match in matches if match}
