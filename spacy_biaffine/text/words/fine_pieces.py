"""How `VietnameseTokenizer.v2` splits a string without spaces, where it differs from v1."""

import re

from ..markup import TAG
from ..normalize import normalize_syllable
from ..spelling.chat import EMOTICON, SPELLINGS
from ..syllables import abbreviations, is_vietnamese_syllable, piece_pattern, split_syllables

# Ranks, professions and kinds of organisation, which stand before a name.
_TITLES = (
    "kts ksư bsck bsckii ncs gv sv hlv nsưt nsut nsnd ngưt ngnd ttưt gđ pgđ tgđ bt đb đbqh lm hm "
    "gm ms ht tt đđ cty ctcp tcty tnhh ubt mc th.s t.s t.p tl kt tm pct kp mt gen sen rev"
)
# A full stop before a capitalised word that is not ASCII ends the address: "a.vn.Cảm ơn".
_NEW_SENTENCE = re.compile(r"(?<=[^\W_])\.(?=[A-ZÀ-ÝĂĐƠƯ\u1ea0-\u1ef9][^\W\d_]*[,.;:!?]?$)")
_WHOLE = r"""
    <[@\#][!&]?\d{1,24}>                  # <@!24680>
  | (?<!\w)@\w{1,32}(?:\.\w{1,32}){1,4}   # @lan.chi88
  | (?<![\w/])\p{L}/\p{L}(?![\w/])        # đ/c  v/v
"""
_PATTERN = piece_pattern(_TITLES, EMOTICON, f"{TAG} | {_WHOLE}")
_HAS_ADDRESS = re.compile(r"@|://|^www\.", re.IGNORECASE)
# Most chunks that are not a word, and quick to match. A short word with a stop may be initials.
_WORD_AND_MARKS = re.compile(
    rf"""([("“]?)(?!(?:{abbreviations(_TITLES)}|..?)\.)([A-Za-zÀ-ÖØ-öø-ư\u1ea0-\u1ef9]+|[0-9]+)"""
    r"""([)"”]?)([,.;:!?]?)"""
)
# "50k", "5tr" and "10h" stay whole, like "10h30": their letters are part of the number.
UNITS = frozenset(
    "g gr kg mg l ml cc m cm mm dm km ha m2 m3 m² m³ cm2 km2 km² đ vnd vnđ usd eur kb mb gb tb "
    "mah w kw kwh mw hz mhz ghz kcal mbps inch".split()
)
# Short forms of chat, as in "4ng". The exceptions are parts of a number, or codes.
_COUNTED = {typed for typed, _ in SPELLINGS if len(typed) > 1} - {"tr", "ph", "pk", "dk", "nh"}
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?:[.,][0-9]{1,15}){0,5}")


def _is_unit(text: str) -> bool:
    unit = normalize_syllable(text)
    if len(unit) == 1 or not (unit.islower() or unit.lower() in UNITS):
        return unit in UNITS  # "4G" and "51F" are names.
    return unit.lower() in UNITS or is_vietnamese_syllable(unit) or unit in _COUNTED


def _is_foreign_name(piece: str) -> bool:
    name = normalize_syllable(piece).rpartition("-")[2]
    is_name = name[:1].isupper() and name.isalpha() and not name.isupper()
    return is_name and not is_vietnamese_syllable(name)


def split_finely(chunk: str) -> list[str]:
    """`50kg` is two pieces, and `Coca-Cola` one."""
    if chunk.isalpha() or (chunk.isascii() and chunk.isdigit()):
        return [chunk]
    if match := _WORD_AND_MARKS.fullmatch(chunk):
        return list(filter(None, match.groups()))
    if _HAS_ADDRESS.search(chunk) and (
        stop := _NEW_SENTENCE.search(chunk, max(0, len(chunk) - 10))
    ):
        word = chunk[stop.end() :].rstrip(",.;:!?")
        if is_vietnamese_syllable(word) and not (word.isascii() and chunk[0] == "@"):
            return [*split_finely(chunk[: stop.start()]), ".", *split_finely(chunk[stop.end() :])]
    groups: list[list[str]] = []
    for piece in split_syllables(chunk, _PATTERN):
        if (number := _NUMBER.match(piece)) and _is_unit(piece[number.end() :]):
            groups += [number[0]], [piece[number.end() :]]
        elif (
            len(groups) > 1
            and groups[-1] in (["-"], ["‐"], ["‑"])
            and _is_foreign_name(piece)
            and _is_foreign_name(groups[-2][-1])
        ):
            hyphen = groups.pop()
            groups[-1] += *hyphen, piece
        else:
            groups.append([piece])
    return list(map("".join, groups))
