"""Spellings of chat: short forms, stretched letters and emoji."""

from collections.abc import Iterator

import regex

from ..normalize import strip_diacritics

# Each word, and how it is typed. The restorer learns from text which is meant where.
_TYPED = {
    "không": "k ko kh khg kg hk hok hông hong hem hổng khum kô k0 khog",
    "được": "đc dc đk dk đươc dx",
    "với": "vs zới",
    "gì": "j ji zì",
    "mình": "mk mik mjh mh m",
    "tôi": "t tôy",
    "tao": "t",
    "tớ": "t",
    "mày": "m",
    "em": "e",
    "anh": "a ah",
    "chị": "c cj",
    "cậu": "c",
    "bạn": "b bn",
    "người": "ng ngta nguời",
    "rồi": "r ròi rùi gòi",
    "vậy": "v z zậy vậz dzậy zị",
    "cũng": "cx cg cug",
    "nhưng": "nhg nhug",
    "những": "nhg",
    "trong": "trg trog",
    "trước": "trc",
    "nước": "nc",
    "biết": "bt bít bik bk",
    "quá": "qá wá wa qa",
    "qua": "wa qa",
    "quên": "wên",
    "yêu": "iu",
    "nhiều": "nhìu nhiu nh",
    "hiểu": "hỉu",
    "lắm": "lém",
    "luôn": "lun",
    "thôi": "thui hoy",
    "thích": "thik thix",
    "muốn": "mún",
    "buồn": "bùn",
    "chưa": "chx",
    "phải": "fải pk",
    "sao": "s",
    "làm": "lm",
    "học": "hc",
    "giờ": "h zờ",
    "về": "zề",
    "vào": "zào",
    "vui": "zui",
    "vẫn": "vx",
    "đang": "đg",
    "nhé": "nhóe nhá",
    "ừ": "uh uk ừa",
    "ạ": "ak ah",
    "à": "ak ah",
    "ơi": "ui oy",
    "vợ": "vk",
    "chồng": "ck",
    "ok": "oke okie oki okê okela",
    "sản phẩm": "sp",
    "nhân viên": "nv",
    "khách sạn": "ks ksan",
    "khách hàng": "kh",
    "chất lượng": "cl",
    "sử dụng": "sd",
    "dịch vụ": "dv",
    "phục vụ": "pv",
    "điện thoại": "đt dt",
    "tài khoản": "tk",
    "chuyển khoản": "ck",
    "mật khẩu": "mk",
    "công ty": "cty",
    "sinh viên": "sv",
    "học sinh": "hs",
    "giáo viên": "gv",
    "bác sĩ": "bs",
    "gia đình": "gđ",
    "sinh nhật": "sn",
    "người yêu": "ny",
    "người ta": "ngta",
    "mọi người": "mn mng",
    "anh em": "ae",
    "vợ chồng": "vc",
    "bình thường": "bt bth bthg",
    "bao nhiêu": "bn bnhiu bnhieu",
    "bao giờ": "bh bjo",
    "bây giờ": "bh bjo",
    "hôm nay": "hnay",
    "hôm qua": "hqua",
    "thời gian": "tg tgian",
    "thế nào": "ntn",
    "trả lời": "tl rep",
    "nhắn tin": "nt",
    "tin nhắn": "tn",
    "nói chuyện": "nc",
    "liên hệ": "lh",
    "cảm ơn": "tks thks",
    "xin lỗi": "xl",
    "quảng cáo": "qc",
    "khuyến mãi": "km",
    "vấn đề": "vđ",
}
TYPED_FORMS = {word: forms.split() for word, forms in _TYPED.items()}
# These can stand for nothing else, so they need no training.
_SURE = {
    "không": "khôg kog",
    "được": "đx đuoc đựt",
    "nữa": "nx",
    "xong": "xog",
    "thật": "tht",
    "mới": "ms",
    "với": "zs",
    "rồi": "ròy gòy roy",
    "vậy": "zay dzị",
    "nè": "nek",
    "nha": "nka",
    "đi": "ik",
    "cho": "cko",
    "chị": "chj",
    "trai": "zai",
    "vô": "zô dzô",
    "kiểm tra": "ktra",
    "quan trọng": "qtrong",
    "quan tâm": "qtam",
    "gia đình": "gdinh gđình",
    "địa chỉ": "đchi",
    "ví dụ": "vd",
    "người ta": "nta",
    "bình luận": "cmt",
    "không phải": "kp",
    "điện thoại": "đthoai dthoai",
    "sản phẩm": "spham",
    "nhân viên": "nvien",
    "cảm ơn": "camon",
    "hôm nay": "homnay",
}
SURE_SPELLINGS = {typed: word for word, forms in _SURE.items() for typed in forms.split()}
SPELLINGS = [(typed, word) for word, forms in TYPED_FORMS.items() for typed in forms]

EMOTICON = r"""(?:
    [:;=]['-]?(?:\)+|\(+|\]\]+)
  | (?<!\w)(?::-?(?:[DPpOov3*|]|">)|<3+|\^[_.]?\^+|-[_.]-|T[_.]T|>[_.]?<|@@+|[x=]D+)
)(?!\w)"""
is_emoji = regex.compile(
    rf"{EMOTICON}|(?![©®™‼⁉])[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}]\S*",
    regex.VERBOSE,
).fullmatch
_has_repeat = regex.compile(r"(.)\1").search


def shortenings(syllable: str) -> Iterator[tuple[str, int]]:
    """The syllable without its stretched letters, and how many were dropped: `quáaa` gives `quá`.

    The second keeps a doubled letter, as `xoong` and English have them.
    """
    bare = strip_diacritics(syllable)
    if len(bare) == len(syllable) and _has_repeat(bare):
        for kept in (1, 2):
            short = "".join(
                letter
                for index, letter in enumerate(syllable)
                if index < kept or bare[index - kept : index] != bare[index] * kept
            )
            if short != syllable:
                yield short, len(syllable) - len(short)
