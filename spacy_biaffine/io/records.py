"""Records: text in one field, and other fields that are carried along."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ..annotations.items import Passage
from ..errors import InputError
from ..text.normalize import compose

DEFAULT_FIELD = "text"
# What a tolerant read leaves of binary data and of bytes that do not decode.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def check_text(text: str) -> None:
    if match := _NOT_TEXT.search(text):
        cause = "a NUL character" if match[0] == "\0" else "bytes or escapes that are not Unicode"
        raise InputError(f"the text has {cause}. Save it as UTF-8, or name its --encoding.")


def _folded(name: str) -> str:
    return compose(" ".join(name.split())).casefold()


def find_field(names: Iterable[str], wanted: str) -> list[str]:
    """The name itself, or else those that differ from it in case or spacing."""
    matches = [name for name in names if _folded(name) == _folded(wanted)]
    return [name for name in matches if name == wanted] or matches


def read_record(record: Any, wanted: str | None, place: str) -> Passage:
    wanted = wanted or DEFAULT_FIELD
    if not isinstance(record, dict):
        raise InputError("not a JSON object.")
    found = [wanted] if wanted in record else find_field(record, wanted)
    if len(found) != 1:
        problem = "several fields" if found else "no field"
        raise InputError(
            f"{problem} {wanted!r} among {list(record)[:30]}. Name one with --text-field."
        )
    if not isinstance(text := record[found[0]], str):
        raise InputError(f"the field {found[0]!r} is {json.dumps(text)[:30]}, not a string.")
    check_text(text)
    return Passage(text, "text", place, record, found[0])
