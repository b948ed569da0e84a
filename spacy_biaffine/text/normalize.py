"""One spelling for each word, however it was typed. Only copies are normalised, never a Doc."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

import regex

_TONE = "[\u0300\u0301\u0303\u0309\u0323]"
_DIPHTHONG = "(?:oa|oe|uy)"

# Joiners, selectors and tags are invisible too, but after an emoji they are part of it.
_INVISIBLE = regex.compile(
    r"(?<!\p{Extended_Pictographic}[\p{Emoji_Component}]{0,8})[\u200d\ufe00-\ufe0f]"
    r"|[[\p{Cf}\p{Cc}\u034f\u3164]--[\s\x1c-\x1f\u200d\U000e0020-\U000e007f]]",
    regex.V1,
)
_TONE_BEFORE_HAT = regex.compile(f"({_TONE})([\u0302\u0306])")
_TONE_ON_OPEN_SECOND = regex.compile(
    rf"(?i)(?<!q)(?={_DIPHTHONG})(.)(.)({_TONE})(?![\p{{L}}\p{{M}}])"
)
_TONE_ON_CLOSED_FIRST = regex.compile(
    rf"(?i)(?|(o)({_TONE})([ae])(?=\p{{L}})|(u)({_TONE})(y)(?=\p{{L}})|(?<=q)(u)({_TONE})([aey]))"
)
_TONE_ON_OPEN_FIRST = regex.compile(rf"(?i)(?|(o)({_TONE})([ae])|(u)({_TONE})(y))(?![\p{{L}}])")
# No language starts a word with eth, so there it is a mistyped Vietnamese d.
_ETH = regex.compile(r"(?<![\p{L}\p{M}])[Ðð]|(?<=^\p{Lu}{1,4})Ð(?=\p{Lu}{0,4}$)")
_JOINING_UNDERSCORE = regex.compile(r"(?<=[\p{L}\p{N}.])_(?=[\p{L}\p{N}])")
# Printable ASCII and composed Latin letters: nearly all text, and nothing to normalise.
_is_plain = re.compile("[ -~À-ÖØ-öø-ư\u1ea0-\u1ef9]*").fullmatch
_LETTERS = "[0-9A-Za-zÀ-ÖØ-öø-ư\u1ea0-\u1ef9]+"
_is_normal = re.compile(f"{_LETTERS}(?: {_LETTERS})*").fullmatch
_MAY_NEED_RESPELLING = re.compile("ð|[òóỏõọùúủũụ][aey]|o[àáảãạèéẻẽẹ]|u[ỳýỷỹỵ]")
_MANY_MARKS = regex.compile(r"(?<=\p{M}{30})(\p{M}{30})")
_MARKS = re.compile(r"[\u0300-\u036f]")

_PUNCTUATION = str.maketrans(
    {
        **dict.fromkeys("“”„‟«»″＂", '"'),
        **dict.fromkeys("‘’‚‛′", "'"),
        **dict.fromkeys("‐‑", "-"),
        **dict(zip("，。！？：；（）", ",.!?:;()", strict=True)),
        "…": "...",
    }
)
_DASHES = str.maketrans(dict.fromkeys("‒–—―−", "-"))


def compose(text: str) -> str:
    return _in_normal_form("NFC", text)


def decompose(text: str) -> str:
    return _in_normal_form("NFD", text)


def _in_normal_form(form: Literal["NFC", "NFD"], text: str) -> str:
    """Sorting a letter's marks takes quadratic time, so a heap of them is sorted in parts."""
    if len(text) <= 200:
        return unicodedata.normalize(form, text)
    return "".join([unicodedata.normalize(form, part) for part in _MANY_MARKS.split(text)])


def normalize_characters(text: str) -> str:
    """Compose letters, drop invisible characters and straighten punctuation."""
    if _is_plain(text):
        return text
    text = _INVISIBLE.sub("", text).translate(_PUNCTUATION)
    text = _TONE_BEFORE_HAT.sub(r"\2\1", decompose(text))
    return compose(text)


def normalize_syllable(syllable: str) -> str:
    """The spelling for look-ups of one syllable or symbol: `hoà` gives `hòa`."""
    if syllable.isascii() and syllable.isalnum():
        return syllable
    if _is_plain(syllable) and not _MAY_NEED_RESPELLING.search(syllable.lower()):
        return syllable
    return _respell(syllable)


def _respell(syllable: str) -> str:
    syllable = "".join(normalize_characters(syllable).split())
    if syllable.isascii():
        return syllable
    letters = decompose(syllable.translate(_DASHES))
    letters = _ETH.sub(lambda eth: "Đ" if eth[0] == "Ð" else "đ", letters)
    letters = _TONE_ON_OPEN_SECOND.sub(r"\1\3\2", letters)
    letters = _TONE_ON_CLOSED_FIRST.sub(r"\1\3\2", letters)
    return compose(letters)


# spaCy asks for several attributes of each new word, and the layers then ask again.
@lru_cache(maxsize=20_000)
def normalize_word(word: str) -> str:
    """Normalised syllables with one space between them. Empty if nothing in `word` is visible."""
    if _is_normal(word) and not _MAY_NEED_RESPELLING.search(word.lower()):
        return word
    if "_" in word:
        word = space_underscores(normalize_characters(word))
    if "\n" in word:
        word = word.replace("-\r\n", "-").replace("-\n", "-")
    return " ".join(filter(None, map(normalize_syllable, word.split())))


def space_underscores(word: str) -> str:
    """Undo a word segmenter's `_`, except in an address."""
    return word if "@" in word or "/" in word else _JOINING_UNDERSCORE.sub(" ", word)


def move_tone_to_second_vowel(word: str) -> str:
    """The other tone placement: `hòa` gives `hoà`."""
    letters = decompose(word)
    return compose(_TONE_ON_OPEN_FIRST.sub(r"\1\3\2", letters))


def strip_diacritics(text: str) -> str:
    """The text as typed without a Vietnamese keyboard: `đường` gives `duong`."""
    if text.isascii():
        return text
    if (bare := text.translate(_BARE_LETTERS)).isascii():
        return bare
    return _strip_marks(text)


def _strip_marks(text: str) -> str:
    letters = _MARKS.sub("", decompose(text)).replace("đ", "d").replace("Đ", "D")
    return letters if letters.isascii() else compose(letters)


# By code point, up to the last Vietnamese letter.
_BARE_LETTERS = list(range(0x1EFA))
for _code in (*range(0xC0, 0x1B1), *range(0x1EA0, 0x1EFA)):
    _BARE_LETTERS[_code] = ord(_strip_marks(chr(_code)))


def recase(reading: str, typed: str) -> str:
    """A lower-case reading with the capitals of what was typed."""
    if typed.islower():
        return reading
    if typed.isupper() and len(typed) > 1:
        return reading.upper()
    parts, models = reading.split(" "), typed.split(" ")
    if len(parts) == len(models) > 1:
        return " ".join(map(recase, parts, models))
    return reading[:1].upper() + reading[1:] if typed[:1].isupper() else reading
