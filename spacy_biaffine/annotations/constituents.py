"""A constituency tree, and the way between it and labelled spans."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

TOP = "TOP"
TRACE = "-NONE-"
_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}
_BRACKETS = {
    **{escape: bracket for bracket, escape in _ESCAPES.items()},
    **{"-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"},
}
_ESCAPE = re.compile("|".join(_BRACKETS))


class LabelledSpan(NamedTuple):
    start: int
    end: int
    label: str


def unescape(word: str) -> str:
    return _ESCAPE.sub(lambda match: _BRACKETS[match[0]], word)


def escape(word: str) -> str:
    return "_".join(word.translate(str.maketrans(_ESCAPES)).split()) or "_"


def without_function_tags(label: str) -> str:
    """`NP-SBJ-1` and `NP=2` become `NP`."""
    return label if label.startswith("-") else re.split(r"(?<=.)[-=]", label)[0]


@dataclass(repr=False)
class Constituent:
    """A phrase with `children`, or a tag over one `word`. `start` and `end` count tokens."""

    label: str
    children: list["Constituent"] = field(default_factory=list)
    word: str | None = None
    start: int = 0
    end: int = 0

    def walk(self) -> Iterator["Constituent"]:
        """This constituent and all inside it, each before its children."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def leaves(self) -> list["Constituent"]:
        return [node for node in self.walk() if node.word is not None and node.label != TRACE]

    @property
    def text(self) -> str:
        return " ".join(leaf.word or "" for leaf in self.leaves())

    def spans(self) -> list[LabelledSpan]:
        """The phrases below this one that hold a word, outermost first."""
        phrases = (node for node in self.walk() if node.children and node is not self)
        return [LabelledSpan(n.start, n.end, n.label) for n in phrases if n.start < n.end]

    def _format(self, indent: bool) -> str:
        parts = []
        pending: list[tuple[Constituent | None, str]] = [(self, "")]
        depth = 0
        while pending:
            node, gap = pending.pop()
            if node is None:
                parts.append(")")
                depth -= 1
            elif node.word is not None:
                parts.append(f"{gap}({escape(node.label)} {escape(node.word)})")
            else:
                parts.append(f"{gap}({escape(node.label)}")
                depth += 1
                is_flat = not indent or not any(child.children for child in node.children)
                gap = " " if is_flat else "\n" + "  " * depth
                pending += [(None, ""), *((child, gap) for child in reversed(node.children))]
        return "".join(parts)

    def __repr__(self) -> str:
        """Penn brackets on one line."""
        return self._format(indent=False)

    def pretty(self) -> str:
        """Penn brackets, indented."""
        return self._format(indent=True)


def build_tree(leaves: Sequence[Constituent], spans: Iterable[LabelledSpan]) -> Constituent:
    """Nest `spans` over `leaves` under TOP. Of equal spans, the first is outermost."""
    top = Constituent(TOP, start=leaves[0].start, end=leaves[-1].end)
    ordered = sorted(spans, key=lambda span: (span.start, -span.end))
    phrases = [Constituent(label, start=start, end=end) for start, end, label in ordered]
    path = [top]
    for node in sorted([*phrases, *leaves], key=lambda node: node.start):
        while len(path) > 1 and path[-1].end <= node.start:
            path.pop()
        path[-1].children.append(node)
        if node.word is None:
            path.append(node)
    return top
