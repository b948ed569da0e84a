import bz2
import gzip
import lzma
import re
import unicodedata

import conllu
import pytest
from helpers import INPUTS, TRAIN
from hypothesis import given
from hypothesis import strategies as st

from spacy_biaffine import InputError
from spacy_biaffine.annotations.sentence import check_tree
from spacy_biaffine.io import running_text
from spacy_biaffine.io.conllu import parse_conllu, read_conllu
from spacy_biaffine.io.inputs import Reader
from spacy_biaffine.io.reading import read_text
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.io.writing import open_output

CASES = INPUTS / "conllu"
CLEAN = (CASES / "clean.conllu").read_text(encoding="utf-8")
TEXT = "Sinh viên đang học tiếng Việt.\nTrời mưa.\n"


def rows(path):
    return [sentence.rows for sentence in read_treebank(path)]


def windows_1258(text):
    """That code page has letters such as ê, and puts the tone after them."""
    tones = "\u0300\u0301\u0303\u0309\u0323"
    letters = (unicodedata.normalize("NFD", letter) for letter in text)
    return "".join(
        unicodedata.normalize("NFC", re.sub(f"[{tones}]", "", letter))
        + re.sub(f"[^{tones}]", "", letter)
        for letter in letters
    ).encode("cp1258")


@pytest.mark.parametrize(
    "saved, encoding",
    [
        *(
            (TEXT.encode(name), None)
            for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")
        ),
        (TEXT.replace("\n", "\r\n").encode(), None),
        (TEXT.replace("\n", "\r").encode(), None),
        (gzip.compress(TEXT.encode("utf-16")), None),
        (bz2.compress(TEXT.encode()), None),
        (lzma.compress(TEXT.encode()), None),
        (b"".join(line.encode("utf-8-sig") for line in TEXT.splitlines(True)), None),
        (TEXT.encode("utf-16"), "UTF-16"),
        (windows_1258(TEXT), "windows-1258"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
@pytest.mark.parametrize("block_bytes", [36, 1000])
def test_text_however_it_was_saved(tmp_path, monkeypatch, saved, encoding, block_bytes):
    monkeypatch.setattr("spacy_biaffine.io.reading._BLOCK_BYTES", block_bytes)
    (tmp_path / "tệp").write_bytes(saved)
    assert "".join(read_text(tmp_path / "tệp", encoding)) == TEXT


@pytest.mark.parametrize(
    "saved, encoding, message",
    [
        (b"ok\n" + windows_1258(TEXT), None, r"file:2: byte 0xea .*--encoding"),
        (b"one\ntwo\nth\0ree", None, r"file:3: a NUL byte"),
        (b"%PDF-1.7 ...", None, "a PDF"),
        (gzip.compress(TEXT.encode())[:-9], None, "damaged compressed"),
        (b"", "klingon", "Unknown encoding"),
    ],
    ids=range(5),
)
def test_bytes_that_are_not_text_are_refused(tmp_path, saved, encoding, message):
    (tmp_path / "file").write_bytes(saved)
    with pytest.raises(InputError, match=message):
        list(read_text(tmp_path / "file", encoding))


@pytest.mark.parametrize("path", sorted(CASES.glob("same-*")), ids=lambda path: path.stem)
def test_treebanks_however_they_were_saved(path):
    assert rows(path) == rows(CASES / "clean.conllu")


@pytest.mark.parametrize(
    "name, message",
    [
        ("cycle", ":2: the heads form a cycle"),
        ("head-out-of-range", ":3: HEAD 9 is out of range"),
        ("two-roots", ":3: a second root"),
        ("spaces-for-tabs", ":1: expected 10 tab-separated columns, found 1. .*not spaces"),
    ],
)
def test_bad_gold_data_is_refused(name, message):
    with pytest.raises(InputError, match=f"error-{name}.conllu{message}"):
        read_treebank(CASES / f"error-{name}.conllu")


def test_a_missing_blank_line_is_refused():
    with pytest.raises(InputError, match="x:5: expected ID 5, found 1. Is a blank line missing"):
        list(parse_conllu(filter(None, CLEAN.split("\n")), "x"))


@pytest.mark.parametrize(
    "content, kind",
    [(CLEAN, "Sentence"), (f"# Title\n\n{CLEAN}", "Sentence"), ("# Tin\n1\tMở đầu\n", "Passage")],
    ids=range(3),
)
def test_conllu_is_recognised_by_its_content(tmp_path, content, kind):
    (tmp_path / "a.txt").write_text(content, encoding="utf-8")
    assert type(next(Reader().read(tmp_path / "a.txt"))).__name__ == kind


def test_the_reader_agrees_with_the_conllu_library():
    theirs = conllu.parse(TRAIN.read_text(encoding="utf-8"))
    expected = [[(word["form"], str(word["head"]), word["deprel"]) for word in s] for s in theirs]
    assert [[(row[1], row[6], row[7]) for row in s] for s in rows(TRAIN)] == expected


VALUE = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4)


@given(
    st.lists(st.lists(st.tuples(VALUE, VALUE, st.booleans()), min_size=1, max_size=5), max_size=3)
)
def test_conllu_round_trips(sentences):
    text = ""
    for sentence in sentences:
        text += f"# note = {sentence[0][1]}\n"
        for number, (form, misc, has_node) in enumerate(sentence, start=1):
            ids = ["1-2"] * (number == 1 < len(sentence)) + [number] + [f"{number}.1"] * has_node
            text += "".join(f"{i}\t{form} {form}" + "\t_" * 7 + f"\t{misc}\n" for i in ids)
        text += "\n"
    assert "".join(map(str, parse_conllu(text.split("\n"), "x"))) == text


@given(
    st.lists(
        st.tuples(st.integers(0, len(CLEAN)), st.text("0129-._\t\n #²", max_size=3)), max_size=4
    )
)
def test_a_damaged_treebank_is_read_or_refused_with_its_line(edits):
    text = CLEAN
    for position, replacement in edits:
        text = text[:position] + replacement + text[position + 1 :]
    try:
        sentences = [check_tree(sentence) for sentence in parse_conllu(text.split("\n"), "x")]
    except InputError as error:
        assert re.match(r"x:\d+: ", str(error))
    else:
        assert all(len(row) == 10 for sentence in sentences for row in sentence.rows)


def test_real_format_cases(data):
    cases = data / "conllu-cases"
    for path in [*cases.glob("valid/*"), cases / "cs_pud-ud-test.conllu"]:
        assert "".join(map(str, read_conllu(path))) == path.read_text(encoding="utf-8")
    for path in cases.glob("invalid-level1/*"):
        try:
            read = [row for sentence in read_conllu(path) for row in sentence.rows]
        except InputError as error:
            assert re.match(rf"{re.escape(str(path))}:\d+: \w", str(error))
        else:
            lines = path.read_text(encoding="utf-8").splitlines()
            expected = [line.split() for line in lines if line.strip() and line[0] != "#"]
            assert [" ".join(row).split() for row in read] == expected, path


def test_passages_are_bounded_and_end_at_sentences(monkeypatch):
    monkeypatch.setattr(running_text, "PASSAGE_CHARACTERS", 200)
    text = "Ông ở TP. Huế với các con. " * 50
    passages = list(running_text.split_passages(text[i : i + 33] for i in range(0, len(text), 33)))
    assert "".join(passages) == text
    assert all(len(passage) <= 200 and passage.endswith("con. ") for passage in passages)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("good")
    with pytest.raises(KeyboardInterrupt), open_output(tmp_path / "out") as file:
        file.write("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "good")]
