"""What a whole text shows of how it was typed, which one of its blocks may not."""

import re
from typing import NamedTuple

from .syllables import is_underscored_word

_MARKS = frozenset(".,!?")
_ATTACHED_MARK = re.compile(r"[^\W\dA-Z_]{3}[.,!?](?:\s|$)")
# Of a segmented text's tokens, about a fifth have several syllables.
_LEAST_JOINED = 0.08
_ACCENTED = re.compile(r"[À-ư\u0300-\u0323\u1ea0-\u1ef9]\S*")
# Of well-spelled syllables, about 85% have diacritics.
_LEAST_ACCENTED = 0.55


class Habits(NamedTuple):
    is_segmented: bool
    uses_accents: bool


def is_segmented(text: str) -> bool:
    """Whether all of it is a segmenter's output, with words joined by `_` and every mark apart."""
    if "_" not in text or _ATTACHED_MARK.search(text):
        return False
    chunks = text.split()
    joined = sum(is_underscored_word(chunk) for chunk in chunks if "_" in chunk)
    return joined >= max(2, _LEAST_JOINED * len(chunks)) and not _MARKS.isdisjoint(chunks)


def uses_accents(text: str) -> bool:
    sample = text[:4000]
    return len(_ACCENTED.findall(sample)) >= _LEAST_ACCENTED * len(sample.split())
