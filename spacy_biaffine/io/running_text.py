"""Cut a stream of running text into passages of bounded size, without cutting sentences."""

from collections.abc import Iterable, Iterator

import regex

PASSAGE_CHARACTERS = 20_000
# A run without any whitespace is cut only at this length, which is below spaCy's own limit.
LONGEST_TOKEN = 500_000

_BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
# The last match of the first pattern that has one. Three small letters rule out most abbreviations.
_FALLBACK_CUTS = [
    regex.compile(r"(?<=[\p{Ll}\p{M}]{3} ?[.!?] ?)\n(?=\p{Lu})"),
    regex.compile(r"(?<=[\p{Ll}\p{M}]{3} ?[.!?]) (?=\p{Lu})"),
    regex.compile(r"\n"),
    regex.compile(r"[.!?;:,]\s"),
    regex.compile(r"\s"),
]


def split_passages(blocks: Iterable[str]) -> Iterator[str]:
    """Yield each paragraph, or each part of a very long one. Together they are the whole text."""
    pending = ""
    for block in blocks:
        pending += block
        start = 0
        while end := _passage_end(pending, start):
            yield pending[start:end]
            start = end
        pending = pending[start:]
    if pending:
        yield pending


def _passage_end(text: str, start: int) -> int | None:
    limit = start + PASSAGE_CHARACTERS
    if blank := _BLANK_LINE.search(text, start, limit):
        return blank.end()
    if len(text) <= limit:
        return None
    for pattern in _FALLBACK_CUTS:
        if matches := list(pattern.finditer(text, start + PASSAGE_CHARACTERS // 4, limit)):
            return matches[-1].end()
    if space := _FALLBACK_CUTS[-1].search(text, limit, start + LONGEST_TOKEN):
        return space.end()
    return start + LONGEST_TOKEN if len(text) > start + LONGEST_TOKEN else None
