"""Find the texts of a JSON record: in a field, or along a dotted path through objects and lists."""

import json
import math
from collections.abc import Iterator
from typing import Any

from ..annotations.items import Passage
from ..errors import InputError
from .records import DEFAULT_FIELD, check_text, find_field

DEEPEST = 100
# A string of more syllables is a text and no word.
_LONGEST_WORD = 8

Fields = dict[str, Any]


def read_record(record: object, wanted: str | None, place: str) -> list[Passage]:
    if not isinstance(record, dict):
        raise InputError("not a JSON object.")
    _check_depth(record)
    return list(_follow(record, wanted or DEFAULT_FIELD, {}, place))


def _check_depth(record: Fields) -> None:
    level: list[Any] = [record]
    for _ in range(DEEPEST):
        values = (v for item in level for v in (item.values() if isinstance(item, dict) else item))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return
    raise InputError(f"it is nested more than {DEEPEST} deep.")


def _text_paths(value: object, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _text_paths(inner, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and value:
        yield from _text_paths(value[0], path)
    else:
        yield path


def _first_step(record: Fields, path: str) -> tuple[str, str]:
    """The field, and the rest of the path. A name may itself have a dot."""
    parts = path.split(".")
    for count in range(len(parts), 0, -1):
        name = ".".join(parts[:count])
        if len(found := [name] if name in record else find_field(record, name)) > 1:
            raise InputError(f"several fields are called {name!r}. Give its exact spelling.")
        if found:
            return found[0], ".".join(parts[count:])
    raise _no_text(f"no field {path!r}", record)


def _no_text(problem: str, record: Fields) -> InputError:
    paths = [path for _, path in zip(range(30), _text_paths(record), strict=False)]
    return InputError(f"{problem} among {paths}. Name one with --text-field.")


def _beneath(outer: Fields, inner: Fields) -> Fields:
    """The fields nearest to the text keep their names."""
    kept = {}
    for name, value in outer.items():
        key = name
        while key in inner or (key != name and key in outer):
            key = f"parent_{key}"
        kept[key] = value
    return kept | inner


def _follow(record: Fields, path: str, outer: Fields, place: str) -> Iterator[Passage]:
    name, rest = _first_step(record, path)
    value = record[name]
    if not rest:
        yield from _passages(value, _beneath(outer, record), name, place)
        return
    others = {key: other for key, other in record.items() if key != name}
    if isinstance(value, list):
        # Another list beside this one would be repeated for each of its records.
        others = {key: other for key, other in others.items() if not isinstance(other, list)}
    for inner in _members(value):
        if inner is None:
            yield from _passages(None, _beneath(_beneath(outer, others), {rest: None}), rest, place)
        elif isinstance(inner, dict):
            yield from _follow(inner, rest, _beneath(outer, others), place)
        else:
            raise InputError(f"the field {name!r} holds {json.dumps(inner)[:30]}, not {rest!r}.")


def _members(value: object) -> Iterator[object]:
    if isinstance(value, list):
        for member in value or [None]:
            yield from _members(member)
    else:
        yield value


def _is_word(value: object) -> bool:
    if not isinstance(value, str):
        return False
    syllables = value.split()
    return len(syllables) < 2 or (len(syllables) <= _LONGEST_WORD and value[-1] not in ".!?")


def _passages(value: object, fields: Fields, name: str, place: str) -> Iterator[Passage]:
    """A list holds the words of one sentence, or else several texts or sentences."""
    # pandas writes an empty cell as null or NaN, and a text of digits as a number.
    if value is None or value == [] or (isinstance(value, float) and math.isnan(value)):
        yield Passage("", "text", place, fields, name)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        check_text(str(value))
        yield Passage(str(value), "text", place, fields, name)
    elif isinstance(value, list) and all(map(_is_word, value)):
        if "" in value:
            raise InputError(f"word {value.index('') + 1} of the field {name!r} is empty.")
        check_text(text := " ".join(value))
        yield Passage(text, "tokens", place, fields, name, words=value)
    elif isinstance(value, list) and not any(isinstance(member, dict) for member in value):
        # Lists of the same length, such as each sentence's tags, go member by member.
        parallel = {k: v for k, v in fields.items() if isinstance(v, list) and len(v) == len(value)}
        for index, member in enumerate(value):
            own = fields | {key: members[index] for key, members in parallel.items()}
            yield from _passages(member, own, name, place)
    else:
        raise _no_text(f"the field {name!r} is not a text. Choose", {name: value})
