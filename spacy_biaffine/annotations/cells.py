"""A table's values that plain strings and numbers would not carry to the output unchanged."""

import datetime
import re
from dataclasses import dataclass

Moment = datetime.datetime | datetime.date | datetime.time | datetime.timedelta


class Untyped(str):
    """A cell of a CSV file, which does not say whether it is a number."""


class Uncomputed(str):
    """A workbook's formula that has no result yet."""


@dataclass(frozen=True)
class Formatted:
    """A workbook's number or date, with Excel's format for it."""

    value: int | float | Moment
    number_format: str

    def plain(self) -> int | float | str:
        """For JSON and CSV: a date in ISO form, and a number with its leading zeros as text."""
        value = self.value
        if isinstance(value, datetime.datetime) and value.time() == datetime.time():
            value = value.date()
        if not isinstance(value, int | float):
            return str(value)
        digits = re.sub(r'\\.|"[^"]*"|[ .()-]', "", self.number_format)
        if isinstance(value, int) and value >= 0 and re.fullmatch("0[0#]+", digits):
            if not re.fullmatch(r"0+\.[0#]+", self.number_format):
                padded = str(value).zfill(len(digits))
                return padded if padded != str(value) else value
        # A phone number's zero is also written into the format as a literal.
        if isinstance(value, int) and re.match(r'(\\0|"0")[0#]', self.number_format):
            return f"0{value}"
        return value

    def __str__(self) -> str:
        return str(self.plain())


Cell = str | bool | Formatted
