"""One word to a line with columns of tags, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..annotations.entities import ENTITY
from ..annotations.items import Passage, Rejected
from ..annotations.sentence import UNKNOWN, Sentence
from ..errors import InputError
from .records import DEFAULT_FIELD, check_text

_ENTITY_TAG = re.compile(r"O|[BIESLU][-_][\w-]+")
_TAG = re.compile(rf"{_ENTITY_TAG.pattern}|[A-Z][A-Za-z]{{0,2}}|[A-Z_$-]{{2,12}}|[^\w\s]{{1,3}}|_")
_LONGEST_SENTENCE = 100_000
_SAMPLE_LINES = 500


def _cells(line: str) -> list[str]:
    return (
        [cell.strip() for cell in line.strip().split("\t")]
        if "\t" in line.strip()
        else line.split()
    )


def _is_comment(line: str) -> bool:
    return line.startswith("-DOCSTART-") or bool(re.match(r"# ?\w+ ?= ", line))


def _split(cells: list[str], tags: int) -> tuple[str, list[str]]:
    """Between spaces, a word of several syllables takes several cells."""
    return " ".join(cells[: len(cells) - tags]), cells[len(cells) - tags :]


def _sample(head: str) -> list[list[str]]:
    lines = head.strip().split("\n")
    whole = (
        lines[:_SAMPLE_LINES] if len(lines) > _SAMPLE_LINES or len(head) < 10_000 else lines[:-1]
    )
    return [_cells(line) for line in whole if not _is_comment(line)]


def _is_numbered(rows: list[list[str]]) -> bool:
    firsts = [cells[0] for cells in rows]
    return firsts[:2] == ["1", "2"] and all(map(str.isdecimal, firsts))


def looks_like_word_columns(head: str) -> bool:
    """A list of names or of labelled texts has neither sentences nor the tags of entities."""
    sample = _sample(head)
    rows = list(filter(None, sample))
    if len(rows) < 2 or any(len(cells) < 2 for cells in rows):
        return False
    width = min(map(len, rows))
    words = [_split(cells, width - 1)[0] for cells in rows]
    is_tagged = sum(bool(_TAG.fullmatch(cells[-1])) for cells in rows) >= 0.95 * len(rows)
    is_short = sum(len(word.split()) <= 2 for word in words) >= 0.85 * len(words)
    has_marks = any(not any(map(str.isalnum, cells[_is_numbered(rows)])) for cells in rows)
    has_entities = all(_ENTITY_TAG.fullmatch(cells[-1]) for cells in rows)
    has_letters = any(cells[-1][:1].isalpha() for cells in rows)
    return is_tagged and is_short and has_letters and (has_marks or has_entities)


def read_word_columns(head: str, lines: Iterable[str], name: str) -> Iterator[Passage | Rejected]:
    """A sentence is a record, whose other columns are lists with a value for each word."""
    rows = list(filter(None, _sample(head)))
    width, first = min(map(len, rows), default=1), int(bool(rows) and _is_numbered(rows))
    content = (pair for pair in enumerate(lines, start=1) if not _is_comment(pair[1]))
    for is_sentence, group in groupby(content, lambda pair: bool(pair[1].strip())):
        if is_sentence:
            block = [pair for _, pair in zip(range(_LONGEST_SENTENCE + 1), group, strict=False)]
            try:
                yield _sentence(block, width, first, name)
            except InputError as error:
                yield Rejected(str(error), "\n".join(line for _, line in block))


def _sentence(block: list[tuple[int, str]], width: int, first: int, name: str) -> Passage:
    place, words, rows = f"{name}:{block[0][0]}", [], []
    if len(block) > _LONGEST_SENTENCE:
        raise InputError(f"{place}: over {_LONGEST_SENTENCE:,} words without a blank line.")
    for number, line in block:
        cells = _cells(line)
        try:
            check_text(line)
            if len(cells) < width or (len(cells) > width and "\t" in line.strip()):
                raise InputError(f"{len(cells)} columns, where other lines have {width}.")
        except InputError as error:
            raise InputError(f"{name}:{number}: {error}") from None
        word, tags = _split(cells[first:], width - first - 1)
        words.append(word)
        rows.append(tags)
    columns = enumerate(zip(*rows, strict=True), start=first + 2)
    fields = {DEFAULT_FIELD: words} | {f"column {number}": list(tags) for number, tags in columns}
    return Passage(" ".join(words), "tokens", place, fields, DEFAULT_FIELD, words=words)


def _entity_column(passages: list[Passage]) -> str:
    """The first that has entity tags. VLSP's files have chunks before it, and nested ones after."""
    names = list(passages[0].other_fields)
    if not names:
        raise InputError(f"{passages[0].place}: no column of entity tags follows the words.")
    for name in names:
        tags = [tag for passage in passages for tag in passage.other_fields[name] if tag != UNKNOWN]
        if "B-NP" not in tags and 2 * sum(map(bool, map(_ENTITY_TAG.fullmatch, tags))) > len(tags):
            return name
    return names[-1]


def read_entity_columns(head: str, lines: Iterable[str], name: str) -> Iterator[Sentence]:
    """As gold: sentences that have their words and entity tags, and nothing else."""
    passages = []
    for item in read_word_columns(head, lines, name):
        if isinstance(item, Rejected):
            raise InputError(item.reason)
        passages.append(item)
    column = _entity_column(passages[:_SAMPLE_LINES]) if passages else ""
    for passage in passages:
        cells = (t if t == UNKNOWN else f"{ENTITY}={t}" for t in passage.other_fields[column])
        pairs = enumerate(zip(passage.given_words, cells, strict=True), start=1)
        rows = [[str(number), word, *[UNKNOWN] * 7, misc] for number, (word, misc) in pairs]
        yield Sentence(rows, source=name, first_line=int(passage.place.rpartition(":")[2]))
