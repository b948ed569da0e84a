"""CoNLL-U and CoNLL-X: lenient about how a file was saved, strict about what it says."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from ..errors import InputError
from .files import display_name, read_text, split_lines

COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(COLUMNS))
UNKNOWN = "_"
# The comment, and the key in a Doc's `user_data`, that names another annotation style.
STYLE = "annotation_style"

Row = list[str]

_NUMBER = re.compile(r"[0-9]{1,9}")
_METADATA = re.compile(r"#\s*(\w+)\s*=\s*(.*)")
_WORD_LINE = re.compile(
    r"\d+([-.]\d+)?\t([^\t]*\t){4,}(\d+|_)\t"
    # Spaces for tabs are recognised too, so that the reader can refuse them.
    r"|1 +(\S+ +){5,}(\d+|_) +\S+ +_ +\S+\s*$"
)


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
        return "".join(row[FORM] + " " * has_space_after(row) for row, _ in self.tokens()).strip()

    def place(self, row: Row) -> str:
        return f"{self.source}:{self.first_line + self.rows.index(row)}"

    def __str__(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "", ""])


def has_space_after(row: Row) -> bool:
    return "SpaceAfter=No" not in row[MISC].split("|")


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


def looks_like_conllu(head: str) -> bool:
    """Whether a file that starts with `head` is meant as CoNLL-U or CoNLL-X."""
    for line in head.split("\n"):
        line = line.strip("\ufeff ")
        if re.match(r"#\s*sent_id\s*=", line) or _WORD_LINE.match(line[:2000]):
            return True
        if line.strip() and not line.startswith("#"):
            break
    return False


def read_conllu(path: str | Path, encoding: str | None = None) -> Iterator[Sentence]:
    return parse_conllu(split_lines(read_text(path, encoding)), display_name(path))


def parse_conllu(lines: Iterable[str], source: str, first_line: int = 1) -> Iterator[Sentence]:
    """Comments that stand alone, such as a title, stay with the nearest sentence."""
    finished = None
    sentence = Sentence(source=source)
    count = number = 0
    for number, line in enumerate(lines, start=first_line):
        line = line.lstrip("\ufeff ")
        if not line.strip():
            if sentence.rows:
                if finished:
                    yield finished
                finished, sentence, count = _check_whole(sentence), Sentence(source=source), 0
            _refuse_wordless(sentence, number)
        elif line.startswith("#"):
            if sentence.rows:
                raise InputError(f"{source}:{number}: a comment inside a sentence. Move it above.")
            sentence.comments.append(line.rstrip())
        else:
            try:
                row = _split_row(line)
                _check_id(row[ID], count, sentence.rows)
            except InputError as error:
                raise InputError(f"{source}:{number}: {error}") from None
            count += row[ID].isdigit()
            sentence.first_line = sentence.first_line or number
            sentence.rows.append(row)
    if not sentence.rows:
        _refuse_wordless(sentence, number)
        if finished:
            finished.comments += sentence.comments
    if finished:
        yield finished
    if sentence.rows:
        yield _check_whole(sentence)


def _refuse_wordless(sentence: Sentence, number: int) -> None:
    if sentence.metadata("sent_id") is not None or sentence.metadata("text") is not None:
        raise InputError(f"{sentence.source}:{number}: a sentence has comments but no words.")


def _split_row(line: str) -> Row:
    row = line.rstrip().split("\t")
    if len(row) == len(COLUMNS) - 2 and row[HEAD].isdigit():
        row += [UNKNOWN, UNKNOWN]  # CoNLL-X is often saved without PHEAD and PDEPREL.
    if len(row) != len(COLUMNS):
        hint = " Columns are separated by tabs, not spaces." if len(line.split()) > len(row) else ""
        raise InputError(f"expected 10 tab-separated columns, found {len(row)}.{hint}")
    row = [value.strip(" ") for value in row]
    if "" in row:
        raise InputError(f"{COLUMNS[row.index('')]} is empty. Write _ for an unknown value.")
    return row


def _check_id(value: str, count: int, rows: list[Row]) -> None:
    """`count` words and the `rows` come before this line in the sentence."""
    try:
        parsed = parse_id_value(value) if len(value) < 20 else None
    except ParseException:
        parsed = None
    if parsed is None:
        raise InputError(f"ID {value!r} is not a number, a range such as 2-3, or a node like 2.1.")
    if isinstance(parsed, int):
        if parsed != count + 1:
            hint = " Is a blank line missing above?" if parsed == 1 else ""
            raise InputError(f"expected ID {count + 1}, found {value}.{hint}")
    elif parsed[1] == "-":
        ends = (int(row[ID].split("-")[1]) for row in reversed(rows) if "-" in row[ID])
        if parsed[0] != count + 1 or parsed[2] <= parsed[0] or next(ends, 0) > count:
            raise InputError(f"range {value} must start at the next word and overlap no other.")
    else:
        previous = rows[-1][ID] if rows else ""
        expected = f"{count}.{int(previous.partition('.')[2] or 0) + 1}"
        if value != expected or "-" in previous:
            raise InputError(f"empty node {value} is out of place: {expected} would follow a word.")


def _check_whole(sentence: Sentence) -> Sentence:
    count = len(sentence.words)
    if not count:
        raise InputError(f"{sentence.place(sentence.rows[0])}: the sentence has no words.")
    for row in sentence.rows:
        if "-" in row[ID] and int(row[ID].split("-")[1]) > count:
            raise InputError(f"{sentence.place(row)}: range {row[ID]} runs past the last word.")
    return sentence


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
