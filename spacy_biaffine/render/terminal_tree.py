"""Draw a sentence for a terminal."""

from ..annotations.items import PROBABILITY
from ..annotations.sentence import (
    DEPREL,
    DEPS,
    FORM,
    HEAD,
    ID,
    UNKNOWN,
    Row,
    Sentence,
    misc_value,
    tag_of,
)
from ..io.penn import read_brackets
from ..text.controls import visible
from .columns import align


def draw_tree(sentence: Sentence) -> str:
    """The sentence's text, then its tree. Without one, its brackets or its graph."""
    words = sentence.words
    if all(row[HEAD].isdecimal() for row in words):
        lines = align(
            [
                [row[ID], branch + row[FORM], tag_of(row), row[DEPREL], _chance(row)]
                for branch, row in _branches(words)
            ]
        )
    elif tree := read_brackets(sentence):
        lines = [visible(tree.pretty())]
    else:
        lines = align([[row[ID], row[FORM], tag_of(row), row[DEPS]] for row in sentence.nodes])
    return "\n".join([visible(sentence.text()), *lines, "", ""])


def _chance(row: Row) -> str:
    value = misc_value(row, PROBABILITY)
    return "" if value in (None, UNKNOWN) else f"{float(value or 0):.2f}"


def _branches(words: list[Row]) -> list[tuple[str, Row]]:
    """Each word below its left dependents and above its right ones."""
    dependents: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for number, row in enumerate(words, start=1):
        dependents[int(row[HEAD])].append(number)
    lines = []
    # A word, and what stands before it, above it and below it. None: its turn has come.
    pending: list[tuple[int, str, tuple[str, str] | None]] = [
        (root, "", ("", "")) for root in reversed(dependents[0])
    ]
    while pending:
        word, own, around = pending.pop()
        if around is None:
            lines.append((own, words[word - 1]))
            continue
        parts: list[tuple[int, str, tuple[str, str] | None]] = []
        ordered = sorted([word, *dependents[word]])
        for node in ordered:
            stem = around[node > word]
            is_first, is_last = node == ordered[0], node == ordered[-1]
            corner = "┌─ " if is_first else "└─ " if is_last else "├─ "
            sides = (stem + ("   " if is_first else "│  "), stem + ("   " if is_last else "│  "))
            parts.append((word, own, None) if node == word else (node, stem + corner, sides))
        pending += reversed(parts)
    return lines
