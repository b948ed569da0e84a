"""Tables, JSON and documents, as people save them."""

import csv
import gzip
import io
import json
import warnings

import openpyxl
import pytest
import torch
from helpers import INPUTS
from hypothesis import given
from hypothesis import strategies as st

from spacy_biaffine.annotations.edges import read_edges
from spacy_biaffine.annotations.items import Rejected
from spacy_biaffine.errors import InputError, InputWarning
from spacy_biaffine.io.elmo_folder import ElmoLexicon, read_elmo, write_elmo
from spacy_biaffine.io.inputs import Reader
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.io.word_lists import read_word_list
from spacy_biaffine.io.word_vectors import read_word_vectors
from spacy_biaffine.nn.language_model import ElmoShape

ROWS = [
    ["id", "text", "stars"],
    ["1", 'Phòng sạch, "đẹp"; rẻ.\nSẽ quay lại.', "5"],
    ["2", "Ồn quá", "2"],
]
EXPECTED = [(row[1], {"id": row[0], "stars": row[2]}) for row in ROWS[1:]]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
LAYOUTS = {
    "plain": ROWS,
    "empty-rows": [[], ["", "", ""], ROWS[0], [], ROWS[1], ["", "", ""], ROWS[2], []],
    "title": [["Đánh giá, tháng 5"], ["Xuất ngày", "1/5"], [], *ROWS],
    "padded-title": [["Đánh giá", "", ""], *ROWS],
    "header-case": [["id", " TEXT ", "stars"], *ROWS[1:]],
    "joined": [*ROWS[:2], ROWS[0], ROWS[2]],
}


def read(path, **options):
    items = list(Reader(**options).read(path))
    if rejected := next((item for item in items if isinstance(item, Rejected)), None):
        raise InputError(rejected.reason)
    return [(i.text, {name: str(cell) for name, cell in i.other_fields.items()}) for i in items]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([int(cell) if cell.isdecimal() else cell or None for cell in row])
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "name, separator, encoding",
    [
        ("a.csv", ",", "utf-8"),
        ("a.CSV", ";", "utf-8-sig"),
        ("a.tsv", "\t", "utf-8"),
        ("a.txt", "\t", "utf-16"),
        ("a", ",", "utf-8"),
    ],
)
def test_delimited_files(saved, layout, name, separator, encoding):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(LAYOUTS[layout])
    path = saved(name, text.getvalue().encode(encoding))
    assert read(path) == read(path, text_field="Text") == EXPECTED


@pytest.mark.parametrize("layout", LAYOUTS)
def test_workbooks(saved, layout):
    assert read(saved("a.xlsx", workbook(LAYOUTS[layout]))) == EXPECTED


def test_every_sheet_is_read_or_named(saved):
    with pytest.warns(InputWarning, match=r"Sheet1\] has no such column"):
        assert read(saved("a.xlsx", workbook(ROWS, [["Ghi chú"]], ROWS, []))) == EXPECTED * 2


@pytest.mark.parametrize("name", ["a.json", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=1),
        "\n".join(map(json.dumps, RECORDS)),
        "".join(json.dumps(r, indent=1) for r in RECORDS),
    ],
    ids=["array", "indented", "lines", "objects"],
)
def test_json(saved, name, content):
    assert read(saved(name, content)) == EXPECTED


@pytest.mark.parametrize(
    "content, field, expected",
    [
        ("text\nNgon, rẻ; sạch\n", None, [("Ngon, rẻ; sạch", {})]),
        ('text\n"Ngon, rẻ"\n', None, [("Ngon, rẻ", {})]),
        ('id\ttext\n1\t"Đi đâu?" anh hỏi\n', None, [('"Đi đâu?" anh hỏi', {"id": "1"})]),
        ("sep=;\nid;text\n1;Ngon, rẻ\n", None, [("Ngon, rẻ", {"id": "1"})]),
        ("id,Nội dung\n1,Ngon\n", None, [("Ngon", {"id": "1"})]),
        (",a,a,text\n0,1,2\n", None, [("", {"column 1": "0", "a": "1", "a (3)": "2"})]),
        ("7\tNgon, rẻ\n8\tDở\n", "2", [("Ngon, rẻ", {"column 1": "7"}), ("Dở", {"column 1": "8"})]),
    ],
)
def test_odd_tables(saved, content, field, expected):
    assert read(saved("a.csv", content), text_field=field) == expected


@pytest.mark.parametrize(
    "name, content, message",
    [
        (
            "a.csv",
            "tên,nhận xét\nLan,Ngon\n",
            "columns are 'tên', 'nhận xét'. Name one with --text-field",
        ),
        ("a.csv", "Ngon\nDở\n", "which column"),
        ("a.csv", "1,Ngon\n2,Dở\n", "which column"),
        ("a.csv", "Text,TEXT\na,b\n", "several columns"),
        ("a.csv", "id,text\n1,Ngon, rẻ\n", "a.csv:2: 3 cells under a header of 2"),
        ("a.csv", 'id,text\n1,"Ngon\n2,Dở\n', "a.csv:2: the row cannot be read"),
        ("a.json", '[{"text": "a"},\n{"text": }]', "a.json:2: not JSON"),
        ("a.json", '[{"text": "a"}, {"body": "b"}]', "record 2: no field 'text' among"),
        ("a.xlsx", "PK", "not a readable .xlsx"),
        ("a.docx", "PK\x03\x04", "a Word document. Save it as plain text"),
        ("a.pdf", "%PDF-1.7", "a PDF.*pdftotext"),
        ("a.html", "Chào", "HTML.*--input-format text"),
        ("a.txt", "<!DOCTYPE html>\n<p>Chào", "HTML"),
        ("a.txt", "<p>Chào</p>", "HTML or XML"),
        ("a.txt", '<?xml version="1.0"?>', "XML"),
        ("a.txt", "{\\rtf1 Chào}", "RTF"),
        ("a.txt", "1\n00:00:01,000 --> 00:00:02,000\nChào", "subtitle"),
        ("a.txt", "WEBVTT\n", "subtitle"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_read_is_refused_by_name(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(name, content))
    if not content.startswith(("PK", "%PDF")):
        assert read(saved(name, content), input_format="text") == [(content, {})]


@pytest.mark.parametrize(
    "text",
    [
        "(TTXVN (Hà Nội)) Giá vàng tăng.",
        "(TTXVN (Ha Noi)) Gia vang tang.",
        "(TTXVN (Hà Nội))",
        "(VOV (Ha Noi))\nGia vang tang.",
        "Ngon, rẻ\nDở, đắt\nĐẹp, bền\n",
        "\tTrời mưa.\n\tTôi ở nhà.\n\tMẹ đi chợ.\n",
        "[Video] Giá vàng tăng {mạnh}",
        "<3 yêu quá",
    ],
)
def test_prose_stays_prose(saved, text):
    assert read(saved("a.txt", text)) == [(text, {})]


SEEDS = {
    "a.conllu": (INPUTS / "structures/enhanced.conllu").read_bytes(),
    "a.sdp": (INPUTS / "structures/graphs.sdp").read_bytes(),
    "a.ptb": (INPUTS / "structures/brackets.mrg").read_bytes(),
    "a.csv": b'id,text\n1,"a, b"\n2,c\n',
    "a.json": json.dumps(RECORDS, indent=1).encode(),
    "a.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
    "a.xlsx": workbook(ROWS),
    "a.gz": gzip.compress(b"Chim bay.", mtime=0),
    "a.txt": "Chim bay.\n\nCá bơi.".encode("utf-16"),
    "a.vec": b"2 2\na 1 2\nb 3 4\n",
    "a.bin": b"2 2\na " + bytes(8) + b"b " + bytes(8),
    "a.words": "trà sữa\nđóng | cửa\n".encode(),
}
PIECES = st.binary(max_size=4) | st.sampled_from(
    [p.encode() for p in [*'\t\n\r,;"()[]{}#_-.|0²\0', "9" * 5000]]
)


@pytest.mark.parametrize("name", SEEDS)
@given(
    start=st.none() | st.binary(max_size=30),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), PIECES), max_size=4),
    is_named=st.booleans(),
)
def test_any_bytes_give_a_result_or_one_input_error(tmp_path, name, start, edits, is_named):
    content = SEEDS[name] if start is None else start
    for place, length, piece in edits:
        index = int(place * len(content))
        content = content[:index] + piece + content[index + length :]
    (path := tmp_path / (name if is_named else "a")).write_bytes(content)
    readers = [
        Reader().read,
        Reader(tolerant=True).read,
        Reader(text_field="2").read,
        read_word_vectors,
    ]
    readers += [lambda p: read_word_list(p).words, lambda p: map(read_edges, read_treebank(p))]
    for reader in readers:
        try:
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                list(reader(path))
        except InputError as error:
            assert str(path) in str(error)


@given(
    st.sampled_from(["config.json", "architecture.json", "word.dic", "encoder.pkl"]),
    st.floats(0, 1),
    PIECES,
    st.booleans(),
)
def test_any_elmo_folder_gives_a_model_or_one_input_error(tmp_path, name, place, piece, is_cut):
    lexicon = ElmoLexicon(ElmoShape(2, 2, 5, ((1, 2),), cell_width=2, width=2), {"a": 0}, {"a": 0})
    torch.manual_seed(0)
    write_elmo(tmp_path, lexicon, lexicon.build())
    content = (tmp_path / name).read_bytes()
    index = int(place * len(content))
    (tmp_path / name).write_bytes(content[:index] + piece + content[index + 1 :] * (not is_cut))
    try:
        read_elmo(tmp_path)
    except InputError as error:
        assert str(tmp_path) in str(error)
