"""How people spoil well-spelled words. All training and scoring on spoiled text draws on this."""

import random
from collections.abc import Callable, Mapping, Sequence

from ..normalize import strip_diacritics
from .chat import TYPED_FORMS

# Of the words that have a chat form, the share that a chatting writer types so.
CHAT_SHARE = 0.6


def _capitalise_syllables(word: str) -> str:
    return " ".join(syllable[:1].upper() + syllable[1:] for syllable in word.split(" "))


def _as_chat(word: str) -> str:
    forms = TYPED_FORMS.get(word.lower())
    return random.choice(forms) if forms and random.random() < CHAT_SHARE else word


HABITS: dict[str, Callable[[str], str]] = {
    "none": str,
    "lowercase": str.lower,
    "title-case": _capitalise_syllables,
    "uppercase": str.upper,
    "no-diacritics": strip_diacritics,
    "chat": _as_chat,
}


def spoil(words: Sequence[str], *habits: str) -> list[str]:
    """The words as a writer with these habits types them. None becomes empty."""
    for habit in habits:
        words = [HABITS[habit](word) or word for word in words]
    return list(words)


def draw_habit(shares: Mapping[str, float]) -> str:
    """What the shares leave of 1 goes to "none"."""
    return random.choices([*shares, "none"], [*shares.values(), 1 - sum(shares.values())])[0]
