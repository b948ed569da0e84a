import textwrap
import unicodedata

import pytest
import spacy
import srsly
from helpers import SAMPLE, analysis, assert_same_parse, assert_trees, sentences, words
from hypothesis import given
from hypothesis import strategies as st

import spacy_biaffine
from spacy_biaffine.pipeline.tokenizer import VietnameseTokenizer
from spacy_biaffine.text.normalize import move_tone_to_second_vowel, normalize_word
from spacy_biaffine.text.segmenter import Segmenter
from spacy_biaffine.text.segmenting import segment_text
from spacy_biaffine.text.sentences.boundaries import find_cuts
from spacy_biaffine.text.words.joining import decode_joins, describe_syllable, score_joins
from spacy_biaffine.text.words.pyvi_weights import load_pyvi_weights

PROSE = " ".join((SAMPLE / "text.txt").read_text(encoding="utf-8").split())
FRAGMENTS = [
    *PROSE.split()[:40],
    *" \n\r\t.!?\"'(),:-_…“”\u200b\u00ad\u0301\u200d\ufeff\x1c",
    "TP.",
]
MESSY = st.lists(st.sampled_from(FRAGMENTS) | st.just(" ") | st.text(max_size=3), max_size=40).map(
    "".join
)


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: unicodedata.normalize("NFD", text[:700]) + text[700:],
        move_tone_to_second_vowel,
        lambda text: text.replace("Đ", "Ð").replace("đ", "ð"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", " \u200b "),
        lambda text: text.replace("n", "n\u00ad").replace(".", ".\u200e"),
        lambda text: text.replace(' "', " “").replace('"', "”").replace("...", "…"),
        lambda text: textwrap.fill(text, 70),
        lambda text: textwrap.fill(unicodedata.normalize("NFD", text), 70).replace("\n", " \r\n"),
    ],
)
def test_however_it_was_typed(nlp, retype):
    text = f"Đoàn Ủy ban bàn về văn hóa, sức khỏe... và quý thủy thủ ở TP. Hòa Bình. {PROSE}"
    assert retype(text) != text
    assert_same_parse(nlp, retype(text), text)


@pytest.mark.parametrize(
    "piece",
    "www.example.org https://example.org/wiki/A_(b) example.com.vn a.b+c@example.org 12/05/2020 "
    "10h30 23:59:01 3,14 1945–1954 15/2020/NĐ-CP SARS-CoV-2 51F-123.45 +84912345678 192.168.0.1 "
    "C++ #hashtag @ai_do bao_cao.pdf TP.HCM 🇻🇳 👍🏽 ❤️ 1️⃣".split(),
)
def test_things_stay_whole(nlp, piece):
    assert words(nlp.make_doc(f"xem ({piece}), rồi {piece}."))[2::4] == [normalize_word(piece)] * 2


@pytest.mark.parametrize(
    "expected",
    [
        ["Ông John F. Kennedy đã đến.", "Mọi người vỗ tay."],
        ["Ông Nguyễn Văn A. nói rất hay.", "Tôi nghe."],
        ["Cam có nhiều vitamin C.", "Trẻ em nên ăn."],
        ["Anh ấy sống ở TP.", "Tôi thì không."],
        ["Tôi đợi... rồi về.", "Trời tối…", "Buồn quá!"],
        ['"Đi đâu?" anh hỏi.', '"Đi chợ."', "Chị cười."],
        ["Thật sao?!", "Giá là 1.500 đồng (khoảng 0,06 USD).", "Rẻ quá."],
        ["trời mưa.", "tôi ở nhà.", "bạn đi không?", "không."],
        ["tôi đợi... rồi đi về nhà ngủ...", "sáng nay trời mưa rất to."],
        ["Tin mới\n", "Hôm nay trời mưa rất to ở nhiều tỉnh miền Trung."],
        ["Cần mua:\n", "- rau\n", "- thịt bò\n", "1. Đi chợ\n", "2. Nấu cơm"],
        ["Điều 1. Phạm vi điều chỉnh\n", "1. Luật này có từ năm 1990.", "100 người đã ký."],
        ["Sông dài 80 km.[3][4]", "Nó đổ ra biển.[cần dẫn nguồn]", "Nước rất trong."],
        ["3.2.1. Người thuê giữ nhà sạch.", "Chủ nhà sửa mái."],
        ["đi đâu đấy\n", "đi học\n", "về sớm nhé"],
    ],
)
def test_sentences(nlp, expected):
    assert sentences(nlp(" ".join(expected))) == [sentence.strip() for sentence in expected]


def test_a_stop_without_a_space_ends_a_sentence_between_vietnamese_words(nlp):
    assert sentences(nlp("đồ rất tốt.mình sẽ mua lại")) == ["đồ rất tốt.", "mình sẽ mua lại"]
    assert len(sentences(nlp("hãy gọi os.path trước"))) == 1


def test_wrapping_at_a_hyphen_or_before_a_dash(nlp):
    text = "Đội của chúng tôi đã vào đến vòng knock-out, và huấn luyện viên nói với cả đội: - Cố."
    wrapped = text.replace("knock-", "knock-\n").replace(": -", ":\n-")
    assert_same_parse(nlp, wrapped, text)


def test_presegmented_text_keeps_its_words(nlp):
    spaced = nlp("Sinh viên đang học tiếng Việt ở Hà Nội .")
    assert_same_parse(nlp, " ".join(t.text.replace(" ", "_") for t in spaced), spaced.text)
    assert words(nlp("Sinh_viên Việt_Nam học sinh học")) == [
        "Sinh viên",
        "Việt Nam",
        "học",
        "sinh",
        "học",
    ]
    assert "sinh viên" in words(nlp("Tài khoản ngoc_anh là của sinh viên đại học"))


def test_user_words_are_saved_with_the_pipeline(model, tmp_path):
    nlp = spacy_biaffine.load(model)
    text = "Tôi uống Trà Sữa trân châu hoà tan của Yahoo! nhé"
    nlp.tokenizer.add_words(["trà sữa trân_châu hòa tan", "Yahoo!"])
    nlp.to_disk(tmp_path)
    assert [t.text for t in spacy.load(tmp_path)(text)][2:5] == [
        "Trà Sữa trân châu hoà tan",
        "của",
        "Yahoo!",
    ]


def test_the_tables_decode_as_pyvis_own_crf():
    from pyvi.ViTokenizer import ViTokenizer

    _, pieces = ViTokenizer.sylabelize(PROSE)
    labels = ViTokenizer.model.predict([ViTokenizer.sent2features(pieces, False)])[0]
    weights = load_pyvi_weights()
    scores = score_joins([describe_syllable(piece, weights) for piece in pieces], weights)
    assert decode_joins(scores, weights) == [label == "I_W" for label in labels]


def test_long_sentences_are_cut_at_their_best_boundaries(nlp):
    assert list(find_cuts("a b , c d ; e f , g h i".split(), 9)) == [6]
    doc = nlp("mèo và chó " * 400)
    assert all(50 <= len(sentence) <= 150 for sentence in doc.sents)
    assert_trees(doc)


@pytest.mark.parametrize(
    "unit, tokens_per_unit",
    [("a", 0), ("ệ", 0), ("1-", 0), ("e\u0301\u200b", 0), ("\u0323\u0301", 0), ("%", 1), ("🇻🇳", 1)],
)
def test_a_huge_run_is_split_as_a_short_one_is(nlp, unit, tokens_per_unit):
    count = 30_000 // len(unit)
    short, long = (nlp(f"Xem 1{unit * n}1 nhé.") for n in (5, count))
    assert len(long) - len(short) == tokens_per_unit * (count - 5)
    assert "".join(token.text_with_ws for token in long) == f"Xem 1{unit * count}1 nhé."
    assert words(long[-2:]) == ["nhé", "."]
    assert_trees(long)


@pytest.mark.parametrize("unit", ["a.", "http://("])
def test_a_huge_run_of_addresses_leaves_its_neighbours_alone(nlp, unit):
    doc = nlp(f"Xem {unit * (30_000 // len(unit))} nhé.")
    assert words(doc[:1]) + words(doc[-2:]) == ["Xem", "nhé", "."]
    assert_trees(doc)


def test_added_words_match_without_diacritics_and_joins_can_be_forbidden(model):
    nlp = spacy_biaffine.load(model)
    assert words(nlp("tôi thấy học sinh")) == ["tôi", "thấy", "học sinh"]
    nlp.tokenizer.add_words(["bánh tráng trộn", "bà gà", "học sinh giỏi"])
    nlp.tokenizer.forbid_joins(["học sinh"])
    nlp.tokenizer.from_bytes(nlp.tokenizer.to_bytes())
    for text in ("toi an banh trang tron", "Tôi ăn banh trang tron", "Tôi ăn bánh trang tron"):
        assert len(nlp(text)) == 3
    assert "ba gà" not in words(nlp("Tôi có ba gà"))
    assert words(nlp("học sinh thấy học sinh giỏi")) == ["học", "sinh", "thấy", "học sinh giỏi"]
    assert words(nlp("toi thay hoc sinh"))[-2:] == ["hoc", "sinh"]


def test_loading_a_tokenizer_replaces_its_words(model):
    tokenizer = spacy_biaffine.load(model).tokenizer
    saved, before = tokenizer.to_bytes(), tokenizer.words
    tokenizer.add_words(["tôi ăn"])
    assert tokenizer.from_bytes(saved).words == before and len(tokenizer("tôi ăn")) == 2


def test_a_saved_tokenizer_uses_its_own_tables(nlp):
    saved = srsly.msgpack_loads(Segmenter().to_bytes())
    assert "Viet-Trung Tran" in saved["crf"]["licence"]
    saved["crf"]["features"]["bias"] = -1000
    tokenizer = VietnameseTokenizer(nlp.vocab).from_bytes(srsly.msgpack_dumps(saved))
    assert len(tokenizer("học sinh")) == 2 and len(nlp.make_doc("học sinh")) == 1


def test_the_packaged_tables_are_pyvis():
    from pyvi_tables import read_pyvi

    assert read_pyvi() == load_pyvi_weights()


@given(MESSY)
def test_any_string_keeps_its_text_and_gives_trees(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert all(text[t.idx : t.idx + len(t)] == t.text and t.lemma_ for t in doc)
    assert_trees(doc)


@given(
    st.lists(
        st.lists(st.sampled_from(PROSE.split()), min_size=1, max_size=30).map(" ".join), max_size=5
    )
)
def test_a_sentence_parses_the_same_alone_and_in_a_batch(nlp, texts):
    assert [analysis(doc) for doc in nlp.pipe(texts)] == [analysis(nlp(text)) for text in texts]


@pytest.mark.parametrize(
    "text, count",
    [
        *((f"Họ về {place} hôm qua.", 1) for place in ("TP. Bà Rịa", "TT. Năm Căn", "TX. Từ Sơn")),
        ("Họ về TP. Ông Nam ra đón.", 2),
    ],
)
def test_the_first_tokenizer_tells_a_place_from_a_sentence_after_an_abbreviation(text, count):
    assert len(list(segment_text(Segmenter(), text))) == count


@pytest.mark.parametrize("word", ["tập", "tép", "top", "this"])
def test_a_dot_in_an_abbreviation_matches_no_letter(nlp, word):
    assert words(nlp.make_doc(f"xem {word}. rồi về"))[1:3] == [word, "."]
