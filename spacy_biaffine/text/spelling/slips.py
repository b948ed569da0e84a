"""What a keyboard's slip may stand for. The restorer decides which of these is a word."""

import re
from collections.abc import Iterator

from ..normalize import compose, decompose, strip_diacritics

_TONES = {"s": "\u0301", "f": "\u0300", "r": "\u0309", "x": "\u0303", "j": "\u0323"}
_TONE = re.compile(f"[{''.join(_TONES.values())}]")
_HALF_MARKED = re.compile("ưo|(?<!q)uơ.|(?<![qg])(?:[iy]e|uo).|(?<=u)ye")
_TELEX_LETTERS = {
    "uow": "ươ",
    "dd": "đ",
    "aa": "â",
    "ee": "ê",
    "oo": "ô",
    "aw": "ă",
    "ow": "ơ",
    "uw": "ư",
}
_TELEX_LETTER = re.compile("|".join(_TELEX_LETTERS))
_TONE_KEY = re.compile(r"(?<=[aeiouyăâêôơư])([sfrxj])(?=[aeiouycmnpt]|$)|(?<=[cghmnpt])([sfrxj])$")
# English has words such as "bar" and "cams", so a last s, r or x needs more that is Vietnamese.
_UNLIKE_ENGLISH = re.compile("^(?:ng|nh|kh|gi|dd|x)|nh|aa|u[ow]|[^\0-\x7f]|[jf]$|(?:ee|oo).*[srx]$")
# How people write sounds for fun or for speed, and how they are spelled.
_SOUNDS = [
    (re.compile(typed), meant)
    for typed, meant in [
        ("(?<![n])g$", "ng"),
        ("(?<![nc])h$", "nh"),
        ("k$", "c"),
        ("^(?:dz|z)", "v"),
        ("^(?:dz|z|j)", "gi"),
        ("^(?:dz|z)", "d"),
        ("^w", "qu"),
        ("^f", "ph"),
        ("^p(?!h)", "b"),
        ("^p(?!h)", "ph"),
        ("^ck", "ch"),
        ("^q(?!u)", "qu"),
        ("^ng(?=[eêi])", "ngh"),
        ("^g(?=[eê])", "gh"),
        ("ư(?=[cimnpt])", "ươ"),
        ("u(?=[cimnt])", "uô"),
        ("i(?=[cmnptu])", "iê"),
    ]
]


def split_tone(syllable: str) -> tuple[str, str]:
    """Its letters, and its tone marks wherever they stand."""
    letters = decompose(syllable)
    return compose(_TONE.sub("", letters)), "".join(_TONE.findall(letters))


def may_be_half_typed(syllable: str) -> bool:
    """The tone is typed last. A syllable that has one is finished, unless no word is spelled so."""
    letters, tone = split_tone(syllable)
    return not tone or bool(_HALF_MARKED.search(letters))


def _from_telex(lower: str) -> tuple[str, str] | None:
    letters, tone = split_tone(lower)
    letters = _TELEX_LETTER.sub(lambda match: _TELEX_LETTERS[match[0]], letters)
    if not tone and _UNLIKE_ENGLISH.search(lower) and (key := _TONE_KEY.search(letters)):
        letters, tone = letters[: key.start()] + letters[key.end() :], _TONES[key[0]]
    return (letters, tone) if letters != split_tone(lower)[0] else None


def respellings(lower: str) -> Iterator[tuple[str, str]]:
    """Letters and a tone that may be meant, other than those typed."""
    if telex := _from_telex(lower):
        yield telex
    letters, tone = split_tone(lower)
    for typed, meant in _SOUNDS if not lower.isascii() else ():
        if (changed := typed.sub(meant, letters, count=1)) != letters:
            yield changed, tone


def completes(form: str, typed: str) -> bool:
    """Whether `form` has the typed letters and marks, and perhaps more marks."""
    (letters, tone), (own, own_tone) = split_tone(form), split_tone(typed)
    if len(letters) != len(own) or own_tone not in ("", tone):
        return False
    return all(
        mine in (letter, strip_diacritics(letter))
        for mine, letter in zip(own, letters, strict=True)
    )
