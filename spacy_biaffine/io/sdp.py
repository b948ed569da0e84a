"""The graphs of SemEval 2014 task 8 and 2015 task 18 (DM, PAS and PSD).

A graph becomes a Sentence with POS as XPOS, the edges and tops in DEPS, and FRAME in MISC.
"""

import itertools
import re
from collections.abc import Iterable, Iterator

from ..annotations.edges import TOP_LABEL, Edge, read_edges, write_edges
from ..annotations.sentence import FORM, LEMMA, MISC, UNKNOWN, Row, Sentence, misc_value, tag_of
from ..errors import InputError

HEADER = "#SDP 2015"
# ID, FORM, LEMMA and POS are all that a file to parse needs.
_TOP, _PRED, _FRAME = 4, 5, 6
_FIRST_WORD = re.compile(r"1\t([^\t]*\t){3}[-+]\t[-+](\t|\s*$)")


def looks_like_sdp(head: str) -> bool:
    lines = [line for line in head.lstrip("\ufeff").split("\n")[:20] if line.strip()]
    first_word = next((line for line in lines if not line.startswith("#")), "")
    return any(line.strip() == HEADER for line in lines[:1]) or bool(_FIRST_WORD.match(first_word))


def parse_sdp(lines: Iterable[str], source: str) -> Iterator[Sentence]:
    """The 2015 form has a header line and a FRAME column. The 2014 form has neither."""
    sentence, has_frames = Sentence(source=source), False
    for number, line in enumerate(itertools.chain(lines, [""]), start=1):
        line = line.lstrip("\ufeff ").rstrip()
        if line.startswith("#") and sentence.rows:
            raise InputError(f"{source}:{number}: a blank line is missing before this one.")
        if line == HEADER:
            has_frames = True
        elif line.startswith("#SDP "):
            raise InputError(f"{source}:{number}: the only known header is {HEADER}.")
        elif line.startswith("#"):
            # The line just above the words is the identifier, and any before it are comments.
            sentence.comments = [comment.replace("sent_id = ", "") for comment in sentence.comments]
            sentence.comments.append(f"# sent_id = {line[1:].strip()}")
        elif line:
            sentence.first_line = sentence.first_line or number
            sentence.rows.append(line.split("\t"))
        elif sentence.rows:
            yield _convert(sentence, has_frames)
            sentence = Sentence(source=source)
    if sentence.comments:
        raise InputError(f"{source}:{number - 1}: the last graph has an identifier but no words.")


def _convert(sentence: Sentence, has_frames: bool) -> Sentence:
    table, first_argument = sentence.rows, _FRAME + has_frames
    is_bare = all(len(row) == _TOP for row in table)
    predicates = [index for index, row in enumerate(table) if row[_PRED : _PRED + 1] == ["+"]]
    edges, rows = [], []
    for index, row in enumerate(table):
        if cause := _find_fault(row, index, is_bare, has_frames, len(predicates)):
            raise InputError(f"{sentence.source}:{sentence.first_line + index}: {cause}")
        misc = []
        if not is_bare:
            if row[_TOP] == "+":
                edges.append(Edge(None, index, TOP_LABEL))
            for head, label in zip(predicates, row[first_argument:], strict=True):
                if label != UNKNOWN and (head == index or "|" in label):
                    place = f"{sentence.source}:{sentence.first_line + index}"
                    raise InputError(f"{place}: {label!r} is a word's edge to itself, or has a |.")
                edges += [Edge(head, index, label)] * (label != UNKNOWN)
            misc += [f"Frame={row[_FRAME]}"] if has_frames and row[_FRAME] != UNKNOWN else []
            misc += ["Pred=Yes"] * (row[_PRED] == "+")
        rows.append([*row[:3], UNKNOWN, row[3], *[UNKNOWN] * 4, "|".join(misc) or UNKNOWN])
    sentence.rows, sentence.format = rows, "sdp" if has_frames else "sdp2014"
    write_edges(sentence, edges)
    return sentence


def _find_fault(row: Row, index: int, is_bare: bool, has_frames: bool, predicates: int) -> str:
    if len(row) > 1 and row[0] != str(index + 1):
        return f"expected ID {index + 1}, found {row[0]!r}."
    if "" in row:
        return f"column {row.index('') + 1} is empty. Write _ for no value."
    if is_bare:
        return ""
    if len(row) > _PRED and not {row[_TOP], row[_PRED]} <= {"+", "-"}:
        return f"TOP and PRED must be + or -, not {row[_TOP]!r} and {row[_PRED]!r}."
    if len(row) != (expected := _FRAME + has_frames + predicates):
        hint = f" With FRAME, the file starts with {HEADER}." if len(row) == expected + 1 else ""
        return (
            f"expected {expected} tab-separated columns for {predicates} predicates, "
            f"found {len(row)}.{'' if has_frames else hint}"
        )
    return ""


def format_sdp(sentence: Sentence, identifier: str, *, frames: bool) -> str:
    """Empty nodes become words."""
    nodes, edges = sentence.nodes, read_edges(sentence)
    labels = {(edge.head, edge.dependent): edge.label for edge in reversed(edges)}
    heads = {edge.head for edge in edges}
    predicates = [i for i, row in enumerate(nodes) if i in heads or misc_value(row, "Pred")]
    lines = [f"#{identifier}"]
    for index, row in enumerate(nodes):
        columns = [str(index + 1), row[FORM], row[LEMMA], tag_of(row, own=True)]
        columns += ["-+"[(None, index) in labels], "-+"[index in predicates]]
        columns += [misc_value(row, "Frame") or UNKNOWN] * frames
        lines.append("\t".join(columns + [labels.get((p, index), UNKNOWN) for p in predicates]))
    return "\n".join([*lines, "", ""])


def forget_predicates(sentence: Sentence) -> None:
    """Predicates and their frames belong to the graph that the file had."""
    if sentence.format.startswith("sdp"):
        for row in sentence.rows:
            row[MISC] = UNKNOWN
