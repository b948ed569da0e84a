"""Tables come back as they went in, and an output is what its name says."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import re
import zipfile
from pathlib import Path

import conllu
import openpyxl
import pytest
from helpers import INPUTS
from xopen import xopen

from spacy_biaffine.io.inputs import Reader

DAY = datetime.datetime(2024, 5, 1)


@pytest.fixture
def parse(cli, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("Chim bay.", encoding="utf-8")
    return lambda *options, **expected: cli("parse", *options, "--model", model, **expected)


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: change(archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def as_strict(xml):
    pattern = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    return re.sub(pattern, rb"http://purl.oclc.org/ooxml/\1/", xml)


@pytest.fixture(params=["transitional", "strict"])
def workbook(parse, request):
    book = openpyxl.Workbook()
    (sheet := book.active).title = "Tháng 5"
    sheet.append(["shop", "text", "stars", "day", "phone", "id", "sum", "note", "paid"])
    note = "a_x0009_b _x005F_x0041_"
    sheet.append(["Lan", "Chim", -4.5, DAY, 912345678, 1.2e17, "=C2*2", note, True])
    sheet.append([None, "Cá", 5, None, "0987", 7, None, "=not a formula", False])
    sheet["E2"].number_format, sheet["D2"].number_format = "0000000000", "dd/mm/yyyy"
    sheet["H3"].data_type, sheet["XFD3"].number_format = "s", "0.0"
    sheet.merge_cells("A2:A3")
    (hidden := book.create_sheet("Nháp")).sheet_state = "hidden"
    hidden.append(["text"]), hidden.append(["Bí mật"])
    book.save("in.xlsx")
    if request.param == "strict":
        rewrite("in.xlsx", as_strict)
    return "in.xlsx"


def rows_of(path):
    return list(
        csv.DictReader(io.StringIO(Path(path).read_bytes().decode("utf-8-sig"), newline=""))
    )


def test_cells_keep_their_value_and_type(parse, workbook, cli):
    parse(workbook, "-o", "out.xlsx")
    assert "in.xlsx[Nháp] is hidden" in cli.errors
    _, first, second = openpyxl.load_workbook("out.xlsx").active
    expected = [
        "Lan",
        -4.5,
        DAY,
        912345678,
        120000000000000000,
        "=C2*2",
        "a\tb _x005F_x0041_",
        True,
    ]
    assert [(c.value, type(c.value)) for c in first[:8]] == [(v, type(v)) for v in expected]
    assert [cell.number_format for cell in first[2:5]] == ["dd/mm/yyyy", "0000000000", "0"]
    assert [cell.value for cell in second[:4]] == ["Lan", 5, None, "0987"]
    assert second[8].value == "in.xlsx[Tháng 5]:3"
    assert "f" not in {cell.data_type for cell in first + second}
    parse(workbook, "-o", "out.csv")
    assert list(rows_of("out.csv")[0].values())[:8] == [
        *("Lan", "-4.5", "2024-05-01", "0912345678", "120000000000000000"),
        *("'=C2*2", "a\tb _x0041_", "True"),
    ]
    document = json.loads(parse(workbook, "--format", "json").splitlines()[0])
    assert [document[key] for key in ("stars", "day", "phone")] == [
        -4.5,
        "2024-05-01",
        "0912345678",
    ]


def test_csv_cells_come_back_as_they_were(parse):
    values = ["-5", "+84912", "007", "4.5", "1.500", "1.10", "a\tb\nc", "-", "ho\u0300a", "1" * 18]
    with open("in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["source", "text"], *([value, "Chim"] for value in values)])
    parse("in.csv", "-o", "out.csv"), parse("in.csv", "-o", "out.xlsx")
    assert [row["source"] for row in rows_of("out.csv")] == values
    assert rows_of("out.csv")[0]["source_place"] == "in.csv:2"
    cells = [row[0].value for row in openpyxl.load_workbook("out.xlsx").active][1:]
    assert cells == [{"-5": -5, "4.5": 4.5}.get(value, value) for value in values]


@pytest.mark.parametrize(
    "content, field, line",
    [
        ("id,text,note\n1,Tốt,\n2,Ngon, rẻ,\n", "text", 3),
        ("id,text,,\n1,Tốt,,\n2,Ngon, rẻ,,\n", "text", 3),
        ("1,Tốt,5\n2,Ngon, rẻ,4\n3,Dở,1\n", "2", 2),
    ],
)
def test_a_row_with_too_many_cells_is_refused(parse, content, field, line):
    Path("in.csv").write_text(content, encoding="utf-8")
    assert re.search(
        rf"in.csv:{line}: \d cells", parse("in.csv", "--text-field", field, fails=True)
    )


def test_a_separator_after_every_row_is_no_cell(parse):
    Path("in.csv").write_text("id,text\n1,Tốt,\n2,Dở,\n", encoding="utf-8")
    assert [item.text for item in Reader().read("in.csv")] == ["Tốt", "Dở"]


def test_rows_past_a_sheet_are_not_written_as_if_they_fitted(parse, cli, monkeypatch):
    monkeypatch.setattr("spacy_biaffine.render.spreadsheets.EXCEL_ROWS", 3)
    assert "rows of a sheet" in parse("a.txt", "-o", "out.xlsx", fails=True)
    parse("a.txt", "-o", "out.csv")
    assert "rows that Excel shows" in cli.errors and len(rows_of("out.csv")) == 3
    assert not Path("out.xlsx").exists()


@pytest.mark.parametrize(
    "name, unpack, start",
    [
        ("x.HTML", bytes, b"<!doctype html"),
        ("x.json", bytes, b'{"source"'),
        ("x.tsv", bytes, b"\xef\xbb\xbfsource\tsentence_number"),
        ("x.GZ", gzip.decompress, b"# sent_id"),
        ("x.csv.bz2", bz2.decompress, b"\xef\xbb\xbfsource,"),
        ("x.xlsx.xz", lzma.decompress, b"pk"),
        ("x.jsonl.zst", lambda data: xopen(io.BytesIO(data), "rb", format="zst").read(), b"{"),
    ],
)
def test_the_suffix_chooses_the_format_and_the_compression(parse, name, unpack, start):
    parse("a.txt", "-o", name)
    content = Path(name).read_bytes()
    assert unpack(content).lower().startswith(start) and b".part" not in content


@pytest.mark.parametrize(
    "command",
    [
        "parse a.txt -o x.docx",
        "parse a.txt -o x.what",
        "parse a.txt -o x.zip --format conllu",
        "parse a.txt -o x.csv --format json",
        "segment a.txt -o x.xlsx",
        f"convert {INPUTS}/conllu/clean.conllu -o x.json",
        f"evaluate {INPUTS}/conllu/clean.conllu -o x.csv",
    ],
)
def test_a_suffix_that_would_be_untrue_is_refused(parse, cli, command):
    assert "x." in cli(*command.split(), fails=True) and not list(Path().glob("x.*"))


def test_no_sent_id_is_repeated_also_across_a_continued_run(parse, cli):
    given = "".join(
        f"# sent_id = {name}\n1\tChim" + "\t_" * 8 + "\n\n" for name in ("1", "a", "a", "6")
    )
    Path("b.conllu").write_text(given, encoding="utf-8")
    files = "a.txt", "b.conllu", "a.txt"

    def ids(text):
        return [sentence.metadata["sent_id"] for sentence in conllu.parse(text)]

    assert ids(whole := parse(*files)) == ["1", "1-2", "a", "a-2", "6", "6-2"]
    for _ in range(2):
        parse(*files, "-o", "out/", "--shard-size", 40)
        *_, last = shards = sorted(Path("out").glob("part-*"))
        assert "".join(shard.read_text(encoding="utf-8") for shard in shards) == whole
        last.unlink()
    cli("convert", "b.conllu", "b.conllu", "-o", "both.conllu")
    assert len(set(ids(Path("both.conllu").read_text(encoding="utf-8")))) == 8
