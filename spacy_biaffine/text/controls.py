"""Show control characters instead of obeying them."""

import re

from .normalize import compose

_CONTROLS = "\0-\x08\x0b-\x1f\x7f-\x9f"
_OBEYED = re.compile(f"[{_CONTROLS}]")
# Also what breaks or reorders a line, and bytes that did not decode.
_DISTURBING = re.compile(f"[{_CONTROLS}\t\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def _spelled(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def escape_controls(text: str) -> str:
    """For data, whose tabs and line ends stay."""
    return _OBEYED.sub(_spelled, text)


def visible(text: str) -> str:
    """Composed text for people to read."""
    return compose(_DISTURBING.sub(_spelled, text))
