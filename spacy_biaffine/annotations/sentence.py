"""A sentence as CoNLL-U lays it out, whatever file it came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import InputError

COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(COLUMNS))
UNKNOWN = "_"
# The comment, and the key in a Doc's `user_data`, that names another annotation style.
STYLE = "annotation_style"

Row = list[str]

_NUMBER = re.compile(r"[0-9]{1,9}")
_METADATA = re.compile(r"#\s*(\w+)\s*=\s*(.*)")


@dataclass
class Sentence:
    # Words, multiword tokens and empty nodes, in the file's order.
    rows: list[Row] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    source: str = ""
    first_line: int = 0
    # Of the file: "conllu", "sdp", "sdp2014" or "brackets".
    format: str = "conllu"

    @property
    def words(self) -> list[Row]:
        return [row for row in self.rows if row[ID].isdigit()]

    @property
    def nodes(self) -> list[Row]:
        """Words and empty nodes."""
        return [row for row in self.rows if "-" not in row[ID]]

    def set_metadata(self, key: str, value: str | None) -> None:
        kept = [c for c in self.comments if not (m := _METADATA.match(c)) or m[1] != key]
        self.comments = kept + [f"# {key} = {value}"] * (value is not None)

    def metadata(self, key: str) -> str | None:
        matches = filter(None, map(_METADATA.match, self.comments))
        return next((match[2] for match in matches if match[1] == key), None)

    def tokens(self) -> Iterator[tuple[Row, list[Row]]]:
        """Each token of the text, with the words that it stands for."""
        words = self.words
        covered = 0
        for row in self.rows:
            if "-" in row[ID]:
                first, covered = map(int, row[ID].split("-"))
                yield row, words[first - 1 : covered]
            elif row[ID].isdigit() and int(row[ID]) > covered:
                yield row, [row]

    def text(self) -> str:
        """The text that the tokens spell."""
        rows = self.words
        if len(rows) < len(self.rows):
            rows = [row for row, _ in self.tokens()]
        return "".join([row[FORM] + " " * has_space_after(row) for row in rows]).strip()

    def place(self, row: Row) -> str:
        return f"{self.source}:{self.first_line + self.rows.index(row)}"

    def __str__(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "", ""])


def has_space_after(row: Row) -> bool:
    return "SpaceAfter=No" not in row[MISC] or "SpaceAfter=No" not in row[MISC].split("|")


def tag_of(row: Row, *, own: bool = False) -> str:
    """The universal tag, or with `own` the treebank's. If that is unknown, the other."""
    first, second = (XPOS, UPOS) if own else (UPOS, XPOS)
    return row[second] if row[first] == UNKNOWN else row[first]


def misc_value(row: Row, key: str) -> str | None:
    entries = (entry.partition("=") for entry in row[MISC].split("|"))
    return next((value for name, _, value in entries if name == key), None)


def set_misc_value(row: Row, key: str, value: str | None) -> None:
    entries = [e for e in row[MISC].split("|") if e != UNKNOWN and not e.startswith(f"{key}=")]
    row[MISC] = "|".join(entries + [f"{key}={value}"] * (value is not None)) or UNKNOWN


def check_tree(sentence: Sentence) -> Sentence:
    """Refuse heads that cannot be part of one tree. Unknown heads are fine."""
    words = sentence.words
    heads: dict[int, int] = {}
    has_root = False
    for index, word in enumerate(words, start=1):
        if word[HEAD] == UNKNOWN:
            continue
        if not _NUMBER.fullmatch(word[HEAD]) or int(word[HEAD]) > len(words):
            raise InputError(
                f"{sentence.place(word)}: HEAD {word[HEAD]} is out of range: "
                f"it must be a number from 0 to {len(words)}, or _."
            )
        heads[index] = int(word[HEAD])
        if heads[index] == 0:
            if has_root:
                raise InputError(f"{sentence.place(word)}: a second root in one sentence.")
            has_root = True
    reached_from: dict[int, int] = {}
    for start in heads:
        node = start
        while node in heads and node not in reached_from:
            reached_from[node] = start
            node = heads[node]
        if reached_from.get(node) == start:
            raise InputError(f"{sentence.place(words[node - 1])}: the heads form a cycle.")
    return sentence
