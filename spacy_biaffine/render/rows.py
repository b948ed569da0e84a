"""A parse as flat rows, one for each word, clause or entity, after the input's other fields."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ..annotations.clauses import CLAUSE_FIELDS, find_clauses
from ..annotations.entities import entity_text, read_entities, read_tags
from ..annotations.items import PROBABILITY, Parsed
from ..annotations.sentence import (
    DEPREL,
    FEATS,
    FORM,
    HEAD,
    ID,
    LEMMA,
    UNKNOWN,
    UPOS,
    XPOS,
    Sentence,
    misc_value,
)
from .json_lines import beside, carried_fields

_WORD_COLUMNS = {"word": FORM, "lemma": LEMMA, "pos": UPOS, "tag": XPOS, "morph": FEATS}


def _word_rows(sentence: Sentence) -> Iterator[dict[str, Any]]:
    words = sentence.words
    for row, entity_tag in zip(words, read_tags(sentence), strict=True):
        head = int(row[HEAD]) if row[HEAD].isdecimal() else None
        chance = misc_value(row, PROBABILITY)
        yield {
            "word_number": int(row[ID]),
            **{
                n: "" if row[c] == UNKNOWN and c != FORM else row[c]
                for n, c in _WORD_COLUMNS.items()
            },
            "head": head,
            "head_word": words[head - 1][FORM] if head else "",
            "dep": "" if head is None else row[DEPREL],
            "arc_prob": None if chance is None else float(chance),
            "entity": entity_tag,
        }


def _clause_rows(sentence: Sentence) -> Iterator[dict[str, Any]]:
    text = sentence.text()
    return ({"sentence": text} | clause.to_json() for clause in find_clauses(sentence))


def _entity_rows(sentence: Sentence) -> Iterator[dict[str, Any]]:
    text = sentence.text()
    for entity in read_entities(sentence):
        yield {
            "sentence": text,
            "entity": entity_text(sentence, entity),
            "label": entity.label,
            "first_word": entity.start + 1,
            "last_word": entity.end,
        }


class RowKind(NamedTuple):
    rows_of: Callable[[Sentence], Iterable[dict[str, Any]]]
    columns: list[str]


WORD_ROWS = RowKind(
    _word_rows, ["word_number", *_WORD_COLUMNS, "head", "head_word", "dep", "arc_prob", "entity"]
)
CLAUSE_ROWS = RowKind(_clause_rows, ["sentence", *CLAUSE_FIELDS])
ENTITY_ROWS = RowKind(_entity_rows, ["sentence", "entity", "label", "first_word", "last_word"])
# What `--rows` may ask for in place of words. Each is also the name of its format in JSON Lines.
OTHER_ROWS = {"clauses": CLAUSE_ROWS, "entities": ENTITY_ROWS}


def row_lines(
    kind: RowKind, dump: Callable[[dict[str, Any]], str], parsed: Parsed
) -> Iterator[str]:
    """JSON Lines, a text for each sentence. A record that gives no row gets an empty one."""
    fields = carried_fields(parsed)
    by_word = _fields_by_word(parsed, fields) if kind is WORD_ROWS else {}

    def line(number: int | None, row: dict[str, Any]) -> str:
        own = {name: values[row["word_number"] - 1] for name, values in by_word.items()}
        return dump(beside(fields | own, {"sentence_number": number, **row})) + "\n"

    texts = [
        "".join(line(number, row) for row in kind.rows_of(sentence))
        for number, sentence in enumerate(parsed.sentences, start=1)
    ]
    if not any(texts) and parsed.passage and parsed.passage.fields is not None:
        texts = [line(None, dict.fromkeys(kind.columns))]
    return iter(texts)


def _fields_by_word(parsed: Parsed, fields: dict[str, Any]) -> dict[str, list[Any]]:
    """Lists with a value for each given word, such as its tag."""
    words = parsed.passage and parsed.passage.words
    if not words or [len(sentence.words) for sentence in parsed.sentences] != [len(words)]:
        return {}
    return {k: v for k, v in fields.items() if isinstance(v, list) and len(v) == len(words)}
