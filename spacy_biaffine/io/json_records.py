"""JSON Lines, and JSON arrays of records."""

import json
import re
from collections.abc import Iterator

from ..annotations.items import Passage, Rejected
from ..errors import InputError
from .records import read_record

_SPACE = re.compile(r"\s*")
_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def looks_like_json(head: str) -> bool:
    return bool(_START.match(head))


def is_json_lines(head: str) -> bool:
    """Whether the first line holds a whole object, or is too long to tell."""
    line, line_end, _ = head.lstrip().partition("\n")
    return line.startswith("{") and (line.rstrip().endswith("}") or not line_end)


def read_json_line(line: str, field: str | None, place: str) -> Passage:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise InputError(f"not one JSON object on one line: {cause}.") from None
    return read_record(record, field, place)


def read_json(text: str, name: str, field: str | None) -> Iterator[Passage | Rejected]:
    """Arrays of objects, or objects one after another. A record's place is its number."""
    decoder, position, number = json.JSONDecoder(), 0, 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too deep or too long")
            raise InputError(f"{name}:{line}: not JSON: {cause}.") from None
        for record in value if isinstance(value, list) else [value]:
            number += 1
            try:
                yield read_record(record, field, f"{name}:{number}")
            except InputError as error:
                yield Rejected(f"{name}: record {number}: {error}", json.dumps(record))
