"""JSON Lines, and JSON arrays of records."""

import json
import re
from collections.abc import Iterable, Iterator

from ..annotations.items import Passage, Rejected
from ..errors import InputError
from .json_fields import DEEPEST, read_record
from .reading import LONGEST_LINE

_SPACE = re.compile(r"\s*")
_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
# A fault this near to the end of what was read may be a literal or an escape that is cut.
_CUT_OFF = 16
_TOO_DEEP = f"it is nested more than {DEEPEST} deep, or a number is too long"


def looks_like_json(head: str) -> bool:
    return bool(_START.match(head))


def is_json_lines(head: str) -> bool:
    """Whether the first line holds a whole object, or is too long to tell."""
    line, line_end, _ = head.lstrip().partition("\n")
    return line.startswith("{") and (line.rstrip().endswith("}") or not line_end)


def read_json_line(line: str, field: str | None, place: str) -> list[Passage]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", _TOO_DEEP)
        raise InputError(f"not one JSON object on one line: {cause}.") from None
    return read_record(record, field, place)


class _Values:
    """Holds one value at a time, so that an array may be of any size."""

    def __init__(self, blocks: Iterable[str], name: str) -> None:
        self._blocks, self._name = iter(blocks), name
        self._text, self._position, self._line = "", 0, 1
        self._decode = json.JSONDecoder().raw_decode

    def _read_more(self) -> bool:
        """At least doubles what is held, so that a long value is decoded only a few times."""
        self._line += self._text.count("\n", 0, self._position)
        parts, size = [self._text[self._position :]], 0
        wanted = max(0, min(len(parts[0]), LONGEST_LINE - len(parts[0])))
        for block in self._blocks:
            parts.append(block)
            if (size := size + len(block)) > wanted:
                break
        self._text, self._position = "".join(parts), 0
        return size > 0

    def fault(self, cause: str, position: int | None = None) -> InputError:
        line = self._line + self._text.count("\n", 0, position or self._position)
        return InputError(f"{self._name}:{line}: {cause}.")

    def peek(self) -> str:
        """The next character but whitespace, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._position)
            self._position = space.end() if space else self._position
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def skip(self, mark: str) -> bool:
        is_next = self.peek() == mark
        self._position += is_next
        return is_next

    def take(self) -> object:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._position)
            except json.JSONDecodeError as error:
                fault = self.fault(f"not JSON: {error.msg}", error.pos)
                is_cut = error.pos > len(self._text) - _CUT_OFF or "Unterminated" in error.msg
                if is_cut and len(self._text) - self._position > LONGEST_LINE:
                    raise self.fault(
                        f"one record is over the limit of {LONGEST_LINE:,} characters. "
                        "Save the records as an array, or one on each line"
                    ) from None
                if not (is_cut and self._read_more()):
                    raise fault from None
            except (ValueError, RecursionError):
                raise self.fault(f"not JSON: {_TOO_DEEP}") from None
            else:
                self._position = end
                return value

    def __iter__(self) -> Iterator[object]:
        """The members of arrays, and objects that stand one after another."""
        while self.peek():
            if not self.skip("["):
                yield self.take()
            elif not self.skip("]"):
                yield self.take()
                while self.skip(","):
                    yield self.take()
                if not self.skip("]"):
                    raise self.fault("not JSON: expecting , or ]")


def read_json(blocks: Iterable[str], name: str, field: str | None) -> Iterator[Passage | Rejected]:
    """A record's place is its number."""
    for number, record in enumerate(_Values(blocks, name), start=1):
        try:
            yield from read_record(record, field, f"{name}:{number}")
        except InputError as error:
            is_deep = "nested more" in str(error)
            yield Rejected(
                f"{name}: record {number}: {error}", "" if is_deep else json.dumps(record)
            )
