"""Penn Treebank brackets.

A tree becomes a Sentence with its tags as XPOS, and the brackets in a `constituency` comment.
"""

import itertools
import re
from collections.abc import Iterable, Iterator

from ..annotations.constituents import (
    TOP,
    TRACE,
    Constituent,
    LabelledSpan,
    unescape,
    without_function_tags,
)
from ..annotations.sentence import UNKNOWN, Sentence
from ..errors import InputError

COMMENT = "constituency"
_WRAPPERS = ("", TOP, "ROOT")
_TOKEN = re.compile(r"[()]|[^()\s]+", re.ASCII)
# Between trees: the Chinese Treebank's markup, the Penn Treebank's notice, and comments.
_ASIDE = re.compile(r"\s*(<|\*x\*|#|;;)")
# Running text often starts with a bracket too, as in "(Dân trí) - ..." or "(TTXVN (Hà Nội))".
_START = re.compile(r"\(\s*[-A-Z0-9=]*\s*(\([^\s()]+\s*)+[^\s()]+\s*\)", re.ASCII)
_LEAF = re.compile(r"\(([^\s()]+)\s+[^\s()]+\s*\)")


def looks_like_penn(head: str, *, is_treebank: bool) -> bool:
    lines = [line for line in head.split("\n")[:100] if not _ASIDE.match(line)]
    start = "\n".join(lines).lstrip()[:2000]
    if is_treebank or not _START.match(start):
        return is_treebank and start.startswith("(")
    depths = itertools.accumulate((letter == "(") - (letter == ")") for letter in start)
    end = next((index + 1 for index, depth in enumerate(depths) if not depth), len(start))
    tree, after = start[:end], start[end:].lstrip()
    has_tags = all(tag.isascii() or not tag.istitle() for tag in _LEAF.findall(tree))
    # One word under one label is a tree only beside others, or under a treebank's usual top.
    is_more = tree.count("(") > 2 or after or re.match(r"\(\s*(S|TOP|ROOT)?\s*\(", tree)
    return has_tags and after[:1] in ("", "(", ")") and bool(is_more)


def parse_penn(lines: Iterable[str], source: str) -> Iterator[Sentence]:
    for tree, text, line in _read_trees(lines, source):
        rows = [
            [str(number), leaf.word or "", UNKNOWN, UNKNOWN, leaf.label, *[UNKNOWN] * 5]
            for number, leaf in enumerate(tree.leaves(), start=1)
        ]
        yield Sentence(rows, [f"# {COMMENT} = {text}"], source, line, "brackets")


def read_brackets(sentence: Sentence) -> Constituent | None:
    """The sentence's tree under TOP, with its traces and function tags."""
    if (text := sentence.metadata(COMMENT)) is None:
        return None
    trees = [tree for tree, _, _ in _read_trees([text], sentence.source, sentence.first_line)]
    if len(trees) != 1 or trees[0].end != len(sentence.words):
        raise InputError(
            f"{sentence.source}:{sentence.first_line}: the {COMMENT} comment is not one tree "
            "over the sentence's words."
        )
    return trees[0]


def _read_trees(
    lines: Iterable[str], source: str, first_line: int = 1
) -> Iterator[tuple[Constituent, str, int]]:
    """Each tree, its text on one line, and the line where it starts."""
    path: list[Constituent] = []
    tokens: list[str] = []
    words = start = 0
    for number, line in enumerate(lines, start=first_line):
        line = line.lstrip("\ufeff")
        if not path and _ASIDE.match(line):
            continue
        for token in _TOKEN.findall(line):
            if not path:
                tokens, words, start = [], 0, number
            if cause := _find_fault(token, path, tokens, start):
                raise InputError(f"{source}:{number}: {cause}")
            if token == "(":
                path.append(Constituent("", start=words))
            elif token != ")" and tokens[-1] == "(":
                path[-1].label = token
            elif token != ")":
                path[-1].word = unescape(token)
                words += path[-1].label != TRACE
            tokens.append(token)
            if token == ")":
                node = path.pop()
                node.end = words
                if path:
                    path[-1].children.append(node)
                    continue
                if not words:
                    raise InputError(f"{source}:{start}: the tree has traces but no words.")
                children = node.children if node.children and node.label in _WRAPPERS else [node]
                text = " ".join(tokens).replace("( ", "(").replace(" )", ")")
                yield Constituent(TOP, children, end=words), text, start
    if path:
        raise InputError(f"{source}:{start}: the tree lacks {len(path)} closing bracket(s).")


def _find_fault(token: str, path: list[Constituent], before: list[str], start: int) -> str:
    if not path:
        if token == ")":
            return "a closing bracket too many."
        return "" if token == "(" else f"{token[:30]!r} stands outside any bracket."
    node = path[-1]
    if token == ")":
        return "" if node.children or node.word else f"({node.label}) holds no word or phrase."
    if before[-1] == "(":
        if token in ("(", TOP, "ROOT") and len(path) > 1 + (not path[0].label and token != "("):
            return f"a new tree begins, but the one from line {start} lacks a closing bracket."
    elif node.word is not None:
        return (
            f"({node.label} {node.word} goes on after its word. Join a word's parts with _, "
            "and write brackets as -LRB- and -RRB-."
        )
    elif token != "(" and node.children:
        return f"the word {token[:30]!r} has no tag."
    return ""


def sentence_spans(sentence: Sentence, *, function_tags: bool) -> list[LabelledSpan] | None:
    if (tree := read_brackets(sentence)) is None:
        return None
    if function_tags:
        return tree.spans()
    return [span._replace(label=without_function_tags(span.label)) for span in tree.spans()]
