"""What all kinds of records share: a field with the text, and limits."""

import re
from collections.abc import Iterable

from ..errors import InputError
from ..text.normalize import compose

DEFAULT_FIELD = "text"
# As many as Excel has.
MOST_COLUMNS = 16_384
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
