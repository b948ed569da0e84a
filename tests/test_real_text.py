import textwrap
import unicodedata

import pytest
import spacy
import srsly
from helpers import INPUTS, SAMPLE, analysis, assert_trees
from hypothesis import given
from hypothesis import strategies as st

import spacy_biaffine
from spacy_biaffine.text.joining import decode_joins, describe_syllable, score_joins
from spacy_biaffine.text.normalize import move_tone_to_second_vowel, normalize_word
from spacy_biaffine.text.pyvi_weights import load_pyvi_weights
from spacy_biaffine.text.sentences import find_cuts

CASES = {case["name"]: case for case in srsly.read_jsonl(INPUTS / "texts.jsonl")}
PROSE = " ".join((SAMPLE / "text.txt").read_text(encoding="utf-8").split())
FRAGMENTS = [
    *PROSE.split()[:40],
    *" \n\r\t.!?\"'(),:-_…“”\u200b\u00ad\u0301\u200d\ufeff\x1c",
    "TP.",
]
MESSY = st.lists(st.sampled_from(FRAGMENTS) | st.just(" ") | st.text(max_size=3), max_size=40).map(
    "".join
)


def words(doc):
    return [normalize_word(token.text) for token in doc if not token.is_space]


def sentences(doc):
    return [sentence.text.strip() for sentence in doc.sents if words(sentence)]


def assert_same_parse(nlp, text, clean):
    doc, expected = nlp(text), nlp(clean)
    assert doc.text == text
    assert (words(doc), analysis(doc)) == (words(expected), analysis(expected))


@pytest.mark.parametrize("name", CASES)
def test_inputs_that_break_other_parsers(nlp, name):
    case = CASES[name]
    doc = nlp(case["text"])
    assert doc.text == case["text"]
    assert_trees(doc)
    assert set(case.get("words", [])) <= {token.text for token in doc}
    if "sentences" in case:
        assert len(sentences(doc)) == case["sentences"]
    if "same_as" in case:
        assert_same_parse(nlp, case["text"], case["same_as"])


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
        ["đi đâu đấy\n", "đi học\n", "về sớm nhé"],
    ],
)
def test_sentences(nlp, expected):
    assert sentences(nlp(" ".join(expected))) == [sentence.strip() for sentence in expected]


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


def test_user_words_are_saved_with_the_pipeline(tmp_path):
    nlp = spacy_biaffine.load()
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


@pytest.mark.parametrize("unit", ["a", "ệ", "a.", "1-", "@", "http://(", "e\u0301\u200b"])
def test_a_huge_token_keeps_its_text(nlp, unit):
    text = f"Xem {unit * (30_000 // len(unit))} nhé."
    assert nlp(text).text == text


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
