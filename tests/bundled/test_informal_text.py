"""The bundled pipeline on reviews and chat."""

import textwrap
from itertools import accumulate

import numpy as np
import pytest
import srsly
from helpers import INPUTS, ROOT, SAMPLE, assert_trees
from informal_cases import faults
from spacy.tokens import Doc

import spacy_biaffine

CASES = {case["text"]: case for case in srsly.read_jsonl(INPUTS / "informal.jsonl")}
# What the bundled weights still get wrong.
MISSED = [
    "Tòa xét xử Lê Văn Tám (45 tuổi, trú huyện Ba Vì).",
    "Nhà hết nươc rồi.",
    "Chào anh, em gửi lại bản hợp đồng đã sửa\r\nAnh xem giúp em trước thứ sáu nhé",
    "cố lên nhé <@!24680> mai thi rồi",
]
RUN_ON = "nồi nấu nhanh lắm dây điện hơi ngắn nhân viên giao hàng dễ thương"
REMARKS = ["nồi nấu nhanh lắm", "dây điện hơi ngắn", "nhân viên giao hàng dễ thương"]


@pytest.fixture(scope="module")
def nlp():
    return spacy_biaffine.load()


def sentences(doc):
    return [sentence.text.strip() for sentence in doc.sents]


def readings(doc):
    return " ".join(token.norm_ for token in doc if not token.is_space)


@pytest.mark.parametrize(
    "text", [pytest.param(t, marks=[pytest.mark.xfail(strict=True)] * (t in MISSED)) for t in CASES]
)
def test_each_kind_of_informal_input(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert_trees(doc)
    assert not faults(CASES[text], doc)


@pytest.mark.parametrize("joint", [" ", ", ", "... ", " 😍 ", "<br>"])
def test_remarks_are_found_however_they_are_chained(nlp, joint):
    text = joint.join(REMARKS)
    assert [sentence[0].text for sentence in nlp(text).sents] == ["nồi", "dây điện", "nhân viên"]
    assert [words[0] for words in spacy_biaffine.segment(text)] == ["nồi", "dây điện", "nhân viên"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("xem ở đây[cần dẫn nguồn] nhé", ["xem ở đây[cần dẫn nguồn] nhé"]),
        ("áo đẹp (vải mát) giá rẻ", ["áo đẹp (vải mát)", "giá rẻ"]),
        ("hãy cài numpy.linalg trước", ["hãy cài numpy.linalg trước"]),
        ("may dep.pin trau", ["may dep.", "pin trau"]),
        ("áo đẹp <b>giá rẻ</b>", ["áo đẹp", "<b>giá rẻ</b>"]),
    ],
)
def test_no_learned_break_parts_what_the_spelling_holds_together(text, expected):
    nlp = spacy_biaffine.load()
    eager = {"cần", "dẫn nguồn", "nguồn", "mát", "giá", "linalg", "pin"}

    class Eager:
        def review_odds(self, runs):
            return 1.0

        def __call__(self, runs):
            return [np.array([9.0 if w in eager else -9.0 for w in run.words]) for run in runs]

    nlp.tokenizer.segmenter.breaker = Eager()
    assert sentences(nlp(text)) == expected


def test_given_boundaries_hold(nlp, cli, tmp_path):
    words = [token.text for token in nlp.make_doc(RUN_ON)]
    given = Doc(nlp.vocab, words=words, sent_starts=[True] + [False] * (len(words) - 1))
    assert sentences(nlp(given)) == [RUN_ON]
    (path := tmp_path / "lines.txt").write_text(RUN_ON, encoding="utf-8")
    assert cli("parse", path, "--input-format", "lines").count("# text") == 1
    assert cli("segment", path, "--input-format", "lines").count("\n") == 1


def test_breaking_can_be_turned_off_and_older_pipelines_have_none():
    plain = spacy_biaffine.load(config={"components.vi_sentencizer.run_ons": False})
    older = spacy_biaffine.load(ROOT / "tests/release/37883ce/trees")
    assert sentences(plain(RUN_ON)) == sentences(older(RUN_ON)) == [RUN_ON]


@pytest.mark.parametrize("typed", [str, str.lower])
def test_reviews_on_lines_of_like_length_stay_apart(nlp, typed):
    lines = (ROOT / "assets/written/reviews.txt").read_text(encoding="utf-8").splitlines()
    lines = [typed(line.replace("_", " ").rstrip(".!? ")) for line in lines]
    starts = {sentence.start_char for sentence in nlp("\n".join(lines)).sents}
    assert len(starts & set(accumulate(len(line) + 1 for line in lines))) >= 0.97 * len(lines)


@pytest.mark.parametrize("width", [45, 60, 80])
@pytest.mark.parametrize("typed", [str, str.lower])
def test_wrapped_prose_joins(nlp, typed, width):
    prose = typed(" ".join((SAMPLE / "text.txt").read_text(encoding="utf-8").split()))
    wrapped = [" ".join(text.split()) for text in sentences(nlp(textwrap.fill(prose, width)))]
    assert wrapped == sentences(nlp(prose))


def test_a_scraped_tag_is_one_token_and_no_word(nlp):
    doc = nlp("Giao nhanh.<br/>Áo <b>rất</b> đẹp<BR>Giá rẻ")
    tags = [token for token in doc if token.text[0] == "<"]
    assert [token.text for token in tags] == ["<br/>", "<b>", "</b>", "<BR>"]
    assert all(t.pos_ in ("SYM", "PUNCT", "X") for t in tags)
    assert [sentence[0].text for sentence in doc.sents] == ["Giao", "Áo", "Giá"]


@pytest.mark.parametrize(
    "text",
    [
        "Giao nhanh.<br/>Áo rất đẹp<BR>Giá rẻ",
        pytest.param("Áo <b>rất</b> đẹp<BR>Giá rẻ", marks=pytest.mark.xfail(strict=True)),
    ],
)
def test_a_scraped_tag_heads_no_word(nlp, text):
    assert not [token for token in nlp(text) if token.head.text[0] == "<"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Bố tôi bị đau hông.", "bố tôi bị đau hông ."),
        ("Chị nhớ mua ba lon bia nha", "chị nhớ mua ba lon bia nha"),
        ("mai a qua đón e đi ăn", "mai anh qua đón em đi ăn"),
        ("sao lâu v, e đợi mệt r", "sao lâu vậy , em đợi mệt rồi"),
        ("pin yếu, ko nên mua", "pin yếu , không nên mua"),
        ("Giá rât hợp lý.", "giá rất hợp lý ."),
        ("Mẹ tôi đi chowj.", "mẹ tôi đi chợ ."),
        ("Hai ngừơi đang nói chuyện.", "hai người đang nói chuyện ."),
        ("Bà cho thêm tóp mỡ.", "bà cho thêm tóp mỡ ."),
    ],
)
def test_faults_are_mended_and_right_words_stay(nlp, typed, meant):
    assert readings(nlp(typed)) == meant


@pytest.mark.parametrize(
    "text, meant",
    [
        ("hôm qua t bơi 300m còn sung ghê", "hôm qua tôi bơi 300 m còn sung ghê"),
        ("nha toi co 2ha dat trong lua", "nhà tôi có 2 ha đất trồng lúa"),
        ("phòng cho 4ng có 1m thôi", "phòng cho 4 người có 1 m thôi"),
    ],
)
def test_a_unit_that_touches_its_number_stays_a_unit(nlp, text, meant):
    assert readings(nlp(text)) == meant


def test_a_users_spelling_holds_for_a_unit_too():
    nlp = spacy_biaffine.load()
    nlp.tokenizer.add_spellings({"m": "mét"})
    assert readings(nlp("cao 3m")) == "cao 3 mét"


def test_diacritics_in_other_paragraphs_are_evidence(nlp):
    assert readings(nlp("khong phai")) == "không phải"
    doc = nlp("Chiếc khăn này dùng được hai năm rồi mà vẫn đẹp.\n\nMau phai")
    assert readings(doc).endswith("mau phai")
