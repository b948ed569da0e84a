"""Recognise Vietnamese that an old font encoding, or a wrong decoding, made unreadable.

TCVN3 and VNI put Latin-1 characters in place of vowels and tones: `TiÕng ViÖt`, `Tieáng Vieät`.
A word then has the consonants of a Vietnamese syllable around something that is none.
"""

import re
from dataclasses import dataclass

from .normalize import compose, decompose
from .syllables import is_vietnamese_syllable

# Latin-1, and what Windows' code pages have in place of its controls.
_ODD = "\x80-\x9f\xa1-\xffŒœŠšŸŽžƒˆ˜†‡‰‹›€™‚„•"
_LETTERS = f"A-Za-z{_ODD}\u0100-\u01b0\u0300-\u036f\u1ea0-\u1ef9"
_WORD = re.compile(f"[{_LETTERS}]+")
_CONSONANTS_AROUND = re.compile(
    f"(?:ngh?|[cgknpt]h|tr|[bcdghklmnpqrstvx])?[aeiouyăđơư{_ODD}\u0300-\u036f]{{1,8}}"
    "(?:ng|[cn]h|[cmnpt])?",
    re.IGNORECASE,
)
# A text with fewer such words may be a name or a formula.
_ENOUGH = 3
_ENOUGH_WORDS_SEEN = 500
# Circumflex, breve and horn on their own vowels, and one tone.
_WELL_MARKED = re.compile(
    "(?:[a-zđ]|[aeo]\u0323?\u0302|a\u0323?\u0306|[ou]\u031b)*?"
    "(?:(?<=[aeiouy\u0302\u0306\u031b])[\u0300\u0301\u0303\u0309\u0323])?"
    "(?:[a-z]|[aeo]\u0302|[ou]\u031b)*"
)
_NUCLEUS = re.compile("[aeiouy]+")
# VNI writes a tone as one more vowel, which gives clusters that Vietnamese lacks.
_NUCLEI = frozenset(
    "a e i o u y ai ao au ay eo eu ia ie iu oa oe oi oo ua ue ui uo uu uy ye ieu oai oao oay oeo "
    "uay uoi uou uya uye uyu yeu".split()
)


def _is_well_spelled(word: str) -> bool:
    lower = word.lower()
    is_evenly_cased = word[1:] == lower[1:] or word.isupper()
    letters = decompose(lower).replace("ð", "đ")
    if not (is_evenly_cased and is_vietnamese_syllable(lower) and _WELL_MARKED.fullmatch(letters)):
        return False
    bare = re.sub("^(?:gi|qu)(?=[aeiouy])", "", re.sub("[\u0300-\u036f]", "", letters))
    return _NUCLEI.issuperset(_NUCLEUS.findall(bare))


@dataclass
class GarbleCheck:
    """Hears the start of a file's text, piece by piece. Only words outside ASCII count."""

    words: int = 0
    syllable_like: int = 0
    garbled: int = 0
    example: str = ""

    def hears_garble(self, text: str) -> bool:
        if self.words >= _ENOUGH_WORDS_SEEN or text.isascii():
            return False
        for word in _WORD.findall(compose(text[:10_000])):
            if not word.isascii() and 1 < len(word) and any(map(str.isalpha, word)):
                self.words += 1
                if len(word) > 12:
                    continue
                if _is_well_spelled(word):
                    self.syllable_like += 1
                elif _CONSONANTS_AROUND.fullmatch(word):
                    self.syllable_like += 1
                    self.garbled += 1
                    self.example = self.example or word
        is_vietnamese = self.syllable_like >= 0.85 * self.words
        return is_vietnamese and self.garbled >= max(_ENOUGH, 0.4 * self.words)
