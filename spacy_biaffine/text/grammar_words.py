"""Closed classes of Vietnamese words, in their normalised lower-case spelling."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


_NEGATORS = _words("không chưa chẳng chả đừng chớ hông hổng đếch đéo")
# As chat spells them, for the times that they are not restored.
_NEGATORS |= _words("ko kh k hok khg kg hk kô khong")
# What may follow a negator inside one word. "không chỉ", "không khí" and their like do not negate.
_AFTER_NEGATOR = _words("thể thể_nào hề phải từng bao_giờ còn được cần nên có mấy đủ")
# At the end of a clause, these ask.
QUESTION_PARTICLES = _NEGATORS - {"đừng", "chớ"} | _words("à hả hở hử nhỉ ư chăng phải_không")
# After a negator these mean "not only".
ONLY = _words("chỉ những riêng")
# After "đâu" these make it deny: "đâu có biết".
DENIED_BY_DAU = _words("có phải thể được còn cần dám biết")
# They ask, unless they are denied or mean "any": "ai cũng biết".
INTERROGATIVES = _words(
    "ai gì nào đâu sao bao_giờ bao_nhiêu bao_lâu bao_xa thế_nào như_thế_nào tại_sao vì_sao "
    "làm_sao ra_sao khi_nào lúc_nào ở_đâu làm_gì cái_gì mấy_giờ"
)
MAKE_INDEFINITE = _words("cũng đều đó đấy ấy nấy")
DEGREES = _words(
    "rất hơi quá khá lắm cực cực_kỳ cực_kì siêu vô_cùng tương_đối hết_sức thật thật_sự thực_sự "
    "hơi_hơi ghê nhất hơn tạm hoàn_toàn"
)
# Their object does what the next verb says: "cho tôi biết".
CAUSATIVES = _words(
    "cho bảo mời nhờ giúp khuyên yêu_cầu đề_nghị bắt buộc ép khiến làm dạy để cho_phép gọi thuê "
    "cử sai nhắc dặn rủ hướng_dẫn thấy"
)
# Their object is a tool for what the next verb says: "dùng búa đập".
INSTRUMENTALS = _words("dùng sử_dụng xài lấy cầm vác rút")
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
