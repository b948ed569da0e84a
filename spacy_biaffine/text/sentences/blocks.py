"""Tell line breaks that end a block (paragraph, heading, list item) from hard wrapping."""

import re
from collections.abc import Iterator

from ..normalize import normalize_characters

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_LINE = re.compile(rf"[^{_BREAKS}]*(?:\r\n|.|\Z)", re.DOTALL)
_LIST_ITEM = re.compile(
    r"[•▪●■►]|(?:[-–—+*·○]|#{1,6}|={2,}|\d{1,2}(?:\.\d{1,2})*[.)/]|(?:[a-zđ]|[IVX]{1,5})[.)])\s"
)

# Nobody wraps text outside these widths.
_NARROWEST, _WIDEST = 36, 132
# Lines from a PDF hold unequal numbers of characters, so "full" is approximate.
_FULL = 0.8
_NEIGHBOURS = 3


def has_line_end(text: str) -> bool:
    return any(map(text.__contains__, _BREAKS))


def split_blocks(text: str) -> Iterator[str]:
    """Parts of `text` that no word or sentence crosses. Their concatenation is `text`."""
    if not has_line_end(text.strip()):
        yield text
        return
    lines = _LINE.findall(text)
    visible = [normalize_characters(line).strip() for line in lines]
    start = 0
    previous = None
    for index, line in enumerate(visible):
        if not line:
            continue
        if previous is not None and (
            index > previous + 1
            or lines[previous].endswith("\u2029")
            or _starts_block(visible, index, visible[start] or line)
        ):
            yield "".join(lines[start:index])
            start = index
        previous = index
    yield "".join(lines[start:])


def _starts_block(lines: list[str], index: int, opening: str) -> bool:
    above, line = lines[index - 1], lines[index]
    is_full = _is_full(lines, index)
    if _LIST_ITEM.match(line):
        # Wrapping can also put a dash or a number first on a line, but seldom twice.
        others = [opening, *lines[index + 1 : index + 1 + _NEIGHBOURS]]
        return not is_full or above[-1] in ".!?" or any(map(_LIST_ITEM.match, others))
    if is_full or above[-1] == "," or line[0] in ".,;:!?)":
        return False
    if not line[0].islower():
        return True
    # Where no line starts with a capital, as in chat, a short line is a whole message.
    return opening[0].islower() or len(above) > _WIDEST


def _is_full(lines: list[str], index: int) -> bool:
    """Whether the line above `index` had no room left for the next syllable."""
    first = last = index
    while first > max(0, index - _NEIGHBOURS) and lines[first - 1]:
        first -= 1
    while last < index + _NEIGHBOURS and lines[last + 1]:
        last += 1
    width = max(map(len, lines[first : last + 1]))
    needed = len(lines[index - 1]) + 1 + len(lines[index].split(maxsplit=1)[0])
    return width <= _WIDEST and needed > max(_NARROWEST, _FULL * width)
