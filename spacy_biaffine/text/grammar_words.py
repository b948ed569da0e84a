"""Closed classes of Vietnamese words, in their normalised lower-case spelling."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


# The last five are spellings of chat.
_NEGATORS = _words("không chưa chẳng chả đừng chớ hông hổng ko kh k hok khg")
# What may follow a negator inside one word. "không chỉ", "không khí" and their like do not negate.
_AFTER_NEGATOR = _words("thể thể_nào hề phải từng bao_giờ còn được cần nên có")
# At the end of a clause, these ask.
QUESTION_PARTICLES = _NEGATORS - {"đừng", "chớ"} | _words("à hả hở hử nhỉ ư chăng phải_không")
PASSIVE_MARKERS = _words("bị được")

PRONOUN_TYPES = {
    "Prs": _words(
        "tôi tui tao ta tớ mình mày mi bạn nó hắn y họ chúng chúng_tôi chúng_ta chúng_mình "
        "chúng_nó chúng_mày chúng_tao bọn_họ anh_ấy chị_ấy cô_ấy ông_ấy bà_ấy anh_ta chị_ta "
        "cô_ta ông_ta bà_ta"
    ),
    "Dem": _words("này đó đây đấy kia ấy nọ nay vậy thế bây_giờ bấy_giờ giờ_đây"),
    "Int": _words("ai gì nào đâu sao bao_giờ bao_nhiêu bao_lâu thế_nào mấy"),
    "Rcp": _words("nhau"),
    "Tot": _words("tất_cả mọi mỗi toàn_bộ toàn_thể"),
}

_NUMERALS = _words(
    "một hai ba bốn năm sáu bảy bẩy tám chín mười chục trăm nghìn ngàn vạn triệu tỷ tỉ"
)
# These are numbers only inside a longer one: "hai mươi mốt", "một trăm linh năm".
_BOUND_NUMERALS = _words("mươi mốt lăm nhăm tư linh lẻ rưỡi không phẩy")
_FIGURES = re.compile(r"[-+±~]?\d+([.,]\d+)*(/\d+)?")


def is_negator(word: str) -> bool:
    first, _, rest = word.partition(" ")
    return first in _NEGATORS and (not rest or rest in _AFTER_NEGATOR)


def is_number(word: str) -> bool:
    first, *rest = word.split(" ")
    if first not in _NUMERALS and (first.isalpha() or not _FIGURES.fullmatch(first)):
        return False
    return all(part in _NUMERALS or part in _BOUND_NUMERALS for part in rest)
