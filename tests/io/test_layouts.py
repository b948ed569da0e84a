"""The layouts of public data sets, and text that is not what it seems."""

import csv
import io
import json

import conllu
import pytest
from helpers import INPUTS, SAMPLE
from hypothesis import given
from hypothesis import strategies as st

from spacy_biaffine.errors import InputError
from spacy_biaffine.io.inputs import Reader
from spacy_biaffine.io.json_records import read_json

FILES = INPUTS / "files"


@pytest.fixture
def read(tmp_path):
    def call(name, content, field=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        items = Reader(text_field=field, **options).read(tmp_path / name)
        return [getattr(i, "reason", None) or (i.words or i.text, i.other_fields) for i in items]

    return call


@pytest.mark.parametrize(
    "name, field, sentences",
    [
        ("token-list-1.json", "words", ["Sinh_viên|đang|học|.", "Tôi|ở|Hà_Nội|."]),
        ("token-list-2.jsonl", "tokens", ["Bác sĩ|khám|bệnh|."]),
        ("token-list-3.json", "", ["Trời|mưa|to|.", "Học_sinh|nghỉ|."]),
        ("word-per-line-1.conll", "", ["Bệnh_nhân|về|Huế|.", "Trời|mưa|."]),
        ("word-per-line-2.txt", "", ["Mẹ|nấu|cơm|.", "Học_sinh|đọc|sách|."]),
        ("word-per-line-3.conll", "", ["Anh|Nam|lái|xe|."]),
    ],
)
def test_given_words_are_kept(cli, model, name, field, sentences):
    options = FILES / name, "--text-field", field
    parsed = conllu.parse(cli("parse", *options, "--model", model))
    assert ["|".join(word["form"] for word in sentence) for sentence in parsed] == sentences
    lines = [sentence.replace(" ", "_").replace("|", " ") for sentence in sentences]
    assert cli("segment", *options).splitlines() == lines


def test_a_words_tags_stand_in_its_row(cli, model):
    table = cli("parse", FILES / "word-per-line-3.conll", "--model", model, "--format", "csv")
    rows = [(row["word"], row["column 4"]) for row in csv.DictReader(io.StringIO(table))]
    assert rows[:3] == [("Anh", "O"), ("Nam", "B-PER"), ("lái", "O")]


@pytest.mark.parametrize(
    "content, expected",
    [
        (
            "-DOCSTART- O\n\nHà Nội B-LOC\nđẹp O\n",
            [(["Hà Nội", "đẹp"], {"column 2": ["B-LOC", "O"]})],
        ),
        ("1\tBác sĩ\tN\n2\t.\tCH\r\n\r\n", [(["Bác sĩ", "."], {"column 3": ["N", "CH"]})]),
        *((text, [(text, {})]) for text in ("Vitamin A\nVitamin C\n", "Anh Nam\nChị Lan\n")),
    ],
)
def test_columns_are_told_from_lists(read, content, expected):
    assert read("a.txt", content) == expected


@pytest.mark.parametrize(
    "name, field, expected",
    [
        (
            "nested-json-1.json",
            "data.paragraphs.qas.question",
            {"title": "Sông", "context": "Con sông này chảy ra biển.", "id": "1"},
        ),
        ("nested-json-2.json", "data.text", {"status": "ok", "id": 1}),
        ("nested-json-3.jsonl", "Review.Body", {"id": 1, "stars": 5}),
    ],
)
def test_nested_text_has_the_fields_around_it(read, name, field, expected):
    first, _ = read(name, (FILES / name).read_bytes(), field)
    assert first[1] == expected and first[0][0].isupper()


@pytest.mark.parametrize(
    "record, field, expected",
    [
        ({"text": None, "id": 1}, None, [("", {"id": 1})]),
        ({"text": float("nan")}, None, [("", {})]),
        ({"text": 10}, None, [("10", {})]),
        ({"a": None}, "a.b", [("", {})]),
        ({"a.b": "x", "a": {"b": "y"}}, "a.b", [("x", {"a": {"b": "y"}})]),
        ({"id": 1, "a": [{"id": 2, "b": "x"}]}, "a.b", [("x", {"parent_id": 1, "id": 2})]),
        ({"text": ["Áo đẹp.", "Tốt"]}, None, [("Áo đẹp.", {}), ("Tốt", {})]),
        ({"text": [["a"], ["b"]], "t": [1, 2]}, None, [(["a"], {"t": 1}), (["b"], {"t": 2})]),
    ],
)
def test_what_a_field_may_hold(read, record, field, expected):
    assert read("a.jsonl", json.dumps(record), field) == expected


def test_a_missing_field_lists_the_paths(read):
    (reason,) = read("a.json", (FILES / "nested-json-1.json").read_bytes())
    assert "'data.paragraphs.context'" in reason


VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=4)


@given(st.lists(VALUES, max_size=4), st.integers(1, 9), st.sampled_from([None, 1]))
def test_an_array_in_blocks_is_what_json_reads(values, size, indent):
    text = json.dumps([{"text": "a", "v": value} for value in values], indent=indent)
    blocks = (text[start : start + size] for start in range(0, len(text), size))
    assert [item.fields for item in read_json(blocks, "x", None)] == json.loads(text)


@pytest.mark.parametrize(
    "text",
    [
        "TiÕng ViÖt lµ ng«n ng÷ cña ng\xadêi ViÖt vµ ®\xadîc dïng ë tr\xadêng häc.",
        "Tieáng Vieät laø ngoân ngöõ cuûa ngöôøi Vieät vaø ñöôïc duøng ôû tröôøng hoïc.",
        "Hoâm nay toâi ñi laøm sôùm",
        "Tiếng Việt là tiếng của người Việt".encode().decode("latin-1"),
    ],
    ids=["TCVN3", "VNI", "short VNI", "UTF-8 as Latin-1"],
)
def test_text_in_an_old_font_is_refused(read, text):
    for name, content in (("a.txt", text), ("a.json", json.dumps([{"text": text}]))):
        with pytest.raises(InputError, match=r"a\.\w+:1: hardly a word.*TCVN3 or VNI"):
            read(name, content)
    with pytest.raises(InputError, match="TCVN3"):
        read("a.txt", text.encode("latin-1"), encoding="latin-1")


@pytest.mark.parametrize(
    "text",
    [
        (SAMPLE / "text.txt").read_text(encoding="utf-8"),
        "chất lựơng kém, nứơc bẩn, đaị học, hoà, Ðà Nẵng, tôt wá, đẹppp",
        "Le café est très bon à côté de la forêt, où l'été dure déjà.",
        "Über die Brücke fährt täglich ein schöner grüner Zug für größere Städte.",
        "El niño comió más pan según él también.",
        "Diện tích 20 m², nhiệt độ 30°C, giá 5 € ± 1, © 2020",
    ],
    ids=range(6),
)
def test_other_text_is_not(read, text):
    assert "".join(passage for passage, _ in read("a.txt", text)) == text
