"""Input past a limit gets one line, and input below it costs what the job needs."""

import itertools
import json
import os
import sys
import tracemalloc
from pathlib import Path

import openpyxl
import pytest
from helpers import SAMPLE, python

from spacy_biaffine.errors import InputError
from spacy_biaffine.io.inputs import Reader
from spacy_biaffine.io.json_records import read_json
from spacy_biaffine.io.reading import split_lines
from spacy_biaffine.text.words.user_words import UserWords


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def peak_of(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_endless_line_or_record_is_refused(monkeypatch):
    monkeypatch.setattr("spacy_biaffine.io.json_records.LONGEST_LINE", 10_000)
    endless = itertools.repeat("a" * 60_000)
    with pytest.raises(InputError, match="x:2: a line is over the limit of 50,000,000"):
        list(split_lines(itertools.chain(["a\n"], endless), "x"))
    with pytest.raises(InputError, match="x:2: one record is over the limit"):
        list(read_json(itertools.chain(['[\n{"text": "'], endless), "x", None))


def test_an_array_is_read_record_by_record():
    record = json.dumps({"text": "a" * 1000})
    blocks = itertools.chain(["["], itertools.repeat(f"{record}," * 50, 100), [f"{record}]"])
    assert peak_of(lambda: sum(1 for _ in read_json(blocks, "x", None))) < 500_000


def nested(depth):
    return '{"text": "a", "v": ' + "[" * depth + "]" * depth + "}"


@pytest.mark.parametrize(
    "name, content, options, message",
    [
        ("a.csv", f"text,note\nChim,{'a' * 32_768}\n", "-o x.xlsx", "a.csv:2: 'note' is over"),
        ("a.csv", f"text,note\nChim,{'😀' * 16_384}\n", "-o x.xlsx", "a.csv:2: 'note' is over"),
        ("a.csv", f"text,note\nChim,{'a' * 140_000}\n", "", "a.csv:2: a cell is over"),
        ("a.csv", "text" + ",a" * 19_000 + "\nChim\n", "-o x.xlsx", "19,001 columns are over"),
        (
            "a.json",
            json.dumps(dict.fromkeys(["text", *range(19_000)], "a")),
            "-o x.xlsx",
            "columns",
        ),
        ("a.jsonl", nested(600), "--n-process 2", "a.jsonl:1: it is nested more than 100 deep"),
        ("a.json", f"[{nested(600)}]", "", "record 1: it is nested more than 100 deep"),
        ("a.json", f"[{nested(60_000)}]", "", "nested more than 100 deep"),
    ],
    ids=range(8),
)
def test_past_a_limit(cli, model, name, content, options, message):
    Path(name).write_text(content, encoding="utf-8")
    assert message in cli("parse", name, "--model", model, *options.split(), fails=True)
    assert os.listdir() == [name]


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of files")
@pytest.mark.parametrize("size", [50_000, 120_000])
def test_a_full_disk_gets_one_line(model, size):
    """The smaller stops the rows on their way, and the larger the sheet's XML."""
    code = "import resource, signal; signal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
    code += f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"
    code += "from spacy_biaffine.cli.main import main; main()"
    command = "-c", code, "parse", SAMPLE / "text.txt", "--model", model, "-o", "x.xlsx"
    result = python(*command, check=False)
    assert result.returncode == 1 and result.stderr.count(b"\n") == 1, result.stderr.decode()
    assert os.listdir() == []


def test_a_formatted_cell_in_the_last_column_costs_nothing():
    def peak(column):
        sheet = (book := openpyxl.Workbook()).active
        for number, text in enumerate(["text", *["Chim"] * 60], start=1):
            sheet[f"A{number}"], sheet[f"{column}{number}"].number_format = text, "0.0"
        book.save("a.xlsx")
        return peak_of(lambda: list(Reader().read("a.xlsx")))

    near = min(peak("B"), peak("B"))
    assert peak("XFD") < 1.2 * near


def calls_of(function):
    counter = itertools.count()
    sys.setprofile(lambda *_: next(counter))
    try:
        function()
    finally:
        sys.setprofile(None)
    return next(counter)


def test_names_that_share_a_syllable_do_not_slow_each_other():
    def work(count):
        (words := UserWords()).add(f"Nguyễn Văn A{number}" for number in range(count))
        assert words.settle(["Nguyễn", "Văn", "A7"])[0] == {0: False, 1: True, 2: True}
        return calls_of(lambda: words.settle(["ông", "Nguyễn", "Văn", "Tám"]))

    assert work(10) == work(3000)
