"""Split a string without spaces into syllables, punctuation and things that stay whole."""

import re
from itertools import pairwise

import regex

from .normalize import normalize_characters, strip_diacritics

# Abbreviations that keep their full stop, in any case.
_ABBREVIATIONS = (
    "tp tx tt gs pgs ts tskh ths bs ks ls ds cn nxb tr sđt đt đ/c mr mrs ms dr prof st jr vs etc"
)
_DOMAINS = "com vn org net edu gov info io co me biz dev app ai tv uk us jp kr cn fr de"
_EXTENSIONS = (
    "pdf txt doc docx xls xlsx ppt pptx csv json html jpg jpeg png gif mp3 mp4 zip exe py js"
)


def _any_of(words: str) -> str:
    return "(?i:" + "|".join(map(re.escape, words.split())) + ")"


_URL_TAIL = r"""(?:[^\s()<>\[\]"]|\([^\s()]{0,200}\))*(?<![.,;:!?'])"""
_EMOTICON = r"(?:[:;=]-?(?:\)+|\(+)|(?<!\w)(?::-?[DPpv3]|<3+|\^_?\^|-_-))(?!\w)"
_CONNECTOR = r"""(?:
    (?<=\d)[.,:–](?=\d)                              # 1.000,5  10:30  1945–1954
  | (?<=\d)[-/](?=[\d\p{Lu}]) | -(?=[\d\p{Ll}])      # 30-4  15/NĐ  COVID-19  knock-out
  | (?<=\p{Lu})[-&](?=\p{Lu}) | (?<=\p{Lu})/(?=\d)   # NĐ-CP  AT&T  H/12
  | (?<=\d/\p{L}{1,6})/(?=\w) | (?<=\d)/(?=\p{L}{1,6}-\p{L})   # 12/QĐ/TW  15/nđ-cp
  | (?<=\p{L})'(?=\p{L})                             # H'Mông
)"""
_LETTERS = r"[\w--\p{Emoji_Presentation}--[\u200d\ufe0f\u20e3]]+"
# `\X` counts all flags before it to find where one ends.
_CLUSTER = r"\p{Regional_Indicator}{1,2}[\p{Grapheme_Extend}\u200d]*|\X"


def abbreviations(more: str) -> str:
    """A pattern for those that are listed, without their full stop."""
    return _any_of(f"{_ABBREVIATIONS} {more}")


def piece_pattern(
    more_abbreviations: str = "", emoticon: str = _EMOTICON, whole: str = "(?!)"
) -> regex.Pattern:
    """`whole` matches more that stays one piece.

    Whatever can fail after a repeat is bounded, so that time stays linear in the input.
    """
    listed = abbreviations(more_abbreviations)
    abbreviation = rf"(?:{listed}|\p{{Lu}}|[qphv]|Th|Tr|Ng|Ph)\.(?!\.)"
    pattern = rf"""
    {whole}
  | (?i:[a-z]{{2,10}}://|www\.)(?=\w){_URL_TAIL}
  | \w[\w.+-]{{0,63}}@[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,8}}
  | (?:[A-Za-z0-9][A-Za-z0-9_-]{{0,62}}\.){{1,6}}(?!\p{{Lu}}\p{{Ll}})
        (?:{_any_of(_DOMAINS)}|{_any_of(_EXTENSIONS)})\b(?:/{_URL_TAIL})?
  | [0-9\#*]\ufe0f?\u20e3
  | (?<!\w)[\#@]{_LETTERS}
  | {emoticon}
  | (?:{abbreviation}){{1,8}}(?:[\p{{Lu}}\d]+\b(?!\.\p{{L}})|(?i:hcm|v)\b)?
  | \p{{L}}(?:\+\+|\#)(?!\w)
  | (?:(?<!\w)[-+](?=\d))?{_LETTERS}(?:{_CONNECTOR}{_LETTERS})*
  | \.{{2,}} | [-=]{{1,2}}> | (?P<rule>[-=*~])(?P=rule)+
  | {_CLUSTER}
    """
    return regex.compile(pattern, regex.V1 | regex.VERBOSE)


_PIECE = piece_pattern()
_GRAPHEME = regex.compile(_CLUSTER)
_SYLLABLE = re.compile(
    r"(?:ngh?|[cgknpt]h|gi|qu|tr|[bcdghklmnprstvx])?[aeiouy]{1,3}(?:ng|[cn]h|[cmnpt])?"
)


def split_syllables(chunk: str, pattern: regex.Pattern = _PIECE) -> list[str]:
    """Pieces whose concatenation is `chunk`. Invisible characters stay with a neighbour."""
    if chunk.isalpha():
        return [chunk]
    if chunk[-1] == "," and chunk[:-1].isalpha():
        return [chunk[:-1], ","]
    if normalize_characters(chunk) == chunk and "\n" not in chunk:
        return [piece[0] for piece in pattern.finditer(chunk)]
    # Match on the normalised copy, and map each of its positions back.
    copy: list[str] = []
    origins: list[int] = []
    for grapheme in _GRAPHEME.finditer(chunk):
        copy.append(normalize_characters(grapheme[0]).strip())
        origins.extend([grapheme.start()] * len(copy[-1]))
    starts = [origins[piece.start()] for piece in pattern.finditer("".join(copy))]
    cuts = sorted({0, *starts[1:], len(chunk)})
    return [chunk[start:end] for start, end in pairwise(cuts)]


def is_vietnamese_syllable(syllable: str) -> bool:
    return bool(_SYLLABLE.fullmatch(strip_diacritics(syllable).lower()))


def is_underscored_word(piece: str) -> bool:
    """Whether `piece` is Vietnamese syllables joined by `_`, as word segmenters write them."""
    parts = piece.split("_")
    return len(parts) > 1 and all(map(is_vietnamese_syllable, parts))
