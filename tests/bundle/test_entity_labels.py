"""From a labeller's answers to stand-off labels, and back to the text."""

import entity_answers
import pytest
from entity_labels import read_labelled
from entity_sources import SOURCES, as_typed, split_paragraph

from spacy_biaffine.errors import InputError

TEXTS = ["Anh Tư rời Anh, về tỉnh Long An lúc 8h.", "Trời mưa to."]


def convert(folder, answers):
    sheet = "".join(f"{number}\tnews\t{text}\n" for number, text in enumerate(TEXTS, 1))
    (folder / "sheet").write_text(sheet, encoding="utf-8")
    (folder / "answers").write_text(answers, encoding="utf-8")
    entity_answers.main(folder / "sheet", folder / "answers", folder / "a.tsv")
    return (folder / "a.tsv").read_text(encoding="utf-8")


def test_labels_hold_no_text_and_find_it_again(tmp_path, monkeypatch):
    written = convert(tmp_path, "1 PER=Tư; LOC=Anh; LOC=tỉnh Long An; TIME=8h\n2 -\n")
    assert written.isascii() and "Long" not in written
    monkeypatch.setitem(SOURCES, "news", lambda assets: TEXTS)
    spans = [(4, 6, "PER"), (11, 14, "LOC"), (19, 31, "LOC"), (36, 38, "TIME")]
    found = [row[:3] for row in read_labelled(tmp_path, tmp_path)]
    assert found == [(TEXTS[0], spans, "news"), (TEXTS[1], [], "news")]
    monkeypatch.setitem(SOURCES, "news", lambda assets: TEXTS[:1])
    with pytest.raises(InputError, match="a.tsv:2: no sentence of news"):
        list(read_labelled(tmp_path, tmp_path))


@pytest.mark.parametrize(
    "answers, message",
    [
        ("1 -", "no answer for 2"),
        ("1 -\n2 -\n2 -", "given twice"),
        ("1 -\n2 -\n3 -", "no such sentence"),
        ("1\n2 -", "expected LABEL=string"),
        ("1 NAME=Tư\n2 -", "'NAME' is not one of"),
        ("1 LOC=Lon\n2 -", "not found"),
        ("1 LOC=tỉnh Long An; PER=An\n2 -", "overlaps"),
    ],
)
def test_bad_answers_are_refused(tmp_path, capsys, answers, message):
    with pytest.raises(InputError) as refusal:
        convert(tmp_path, answers)
    assert message in capsys.readouterr().err + str(refusal.value)
    assert not (tmp_path / "a.tsv").exists()


def test_a_repeat_is_warned_of_unless_it_is_skipped(tmp_path, capsys):
    convert(tmp_path, "1 LOC=Anh\n2 -")
    assert "'Anh' also occurs" in capsys.readouterr().err
    assert "\t11:14:LOC\n" in convert(tmp_path, "1 SKIP=Anh; LOC=Anh\n2 -")
    assert not capsys.readouterr().err


def test_the_rules_that_checksums_rest_on():
    assert as_typed('Tư LBKT 9 tuổi RBKT nói : " Mưa ! " .') == 'Tư (9 tuổi) nói: "Mưa!".'
    assert list(split_paragraph("Ở TP. Huế mưa. Ta về.")) == ["Ở TP. Huế mưa. ", "Ta về."]
