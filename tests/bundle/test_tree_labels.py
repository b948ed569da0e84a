"""Checking, storing and joining model-labelled trees."""

import re

import pytest
import tree_check
import tree_labels
import tree_standoff
from helpers import ROOT
from tree_notation import format_trees, parse_trees

from spacy_biaffine import InputError
from spacy_biaffine.io.treebanks import read_treebank

LABELS = ROOT / "bundle/labels/trees"
TEXT = "áo khoác đẹp! ưng ^_^"
TREES = (
    "1:áo_khoác/NOUN/2/nsubj 2:đẹp/ADJ/0/root 3:!/PUNCT/2/punct"
    " | 1:ưng/VERB/0/root 2:^_^/SYM/1/discourse"
)


def write(path, *lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def test_every_fault_is_named_in_one_run(tmp_path, capsys):
    cases = {
        "1:a/NOUN/0/root 2:b/NOUN/0/root": "2:b: is a second root",
        "1:a/NOUN/2/nmod 2:b/NOUN/1/nmod 3:c/VERB/0/root": "1:a: is in the cycle 1 > 2 > 1",
        "1:a/NOUN/3/nmod 2:b/VERB/0/root 3:c/NOUN/2/obj": "1:a: its arc from 3 crosses",
        "1:a/N/0/root": "1:a: N is not a tag",
        "1:a/PRON/2/expl 2:b/VERB/0/root": "1:a: expl is not a label",
        "1:a/VERB/0/root 2:b/NOUN/9/obj": "2:b: there is no word 9",
        "1:a/VERB/0/root 2:b/NOUN/1/advmod": "2:b: NOUN cannot be advmod",
        "1:a/VERB/2/conj 2:b/VERB/0/root": "1:a: conj must follow",
        "1:a/ADV/2/advmod 2:b/AUX/3/aux 3:c/VERB/0/root": "1:a: advmod cannot hang from 2",
        "1:a/VERB/0/root 2:b/NOUN/1/obj 3:c/NOUN/1/obj": "3:c: is a second object",
        "1:a/VERB/0/root 2:b/NOUN/1/obj 3:c/NOUN/2/obl": "3:c: obl cannot hang from the noun",
        "1:a/VERB/0/root 3:b/NOUN/1/obj": "3:b: should be number 2",
        "1:a/VERB/0": "'1:a/VERB/0' is not",
    }
    with pytest.raises(InputError, match=f"Faults: {len(cases)}"):
        tree_check.main([path := write(tmp_path / "trees.txt", *cases)])
    reported = capsys.readouterr().err
    for line, fault in enumerate(cases.values(), 1):
        assert f"{path}:{line}: {fault}" in reported


def test_answers_must_spell_the_text(tmp_path, capsys):
    sheet = write(tmp_path / "sheet.txt", f"# 1 vihos {TEXT} nha", f"# 2 vihos quần {TEXT}")
    answers = write(tmp_path / "answers.txt", f"1 {TREES}", f"2 {TREES}", f"3 {TREES}")
    with pytest.raises(InputError, match="Faults: 3"):
        tree_standoff.main(sheet, [answers], tmp_path / "real.tsv")
    assert "no word covers ' nha'" in capsys.readouterr().err
    assert not (tmp_path / "real.tsv").exists()


def test_stand_off_holds_no_text_and_joins_with_it_again(tmp_path, monkeypatch):
    assert format_trees(parse_trees(TREES)) == TREES
    sheet = write(tmp_path / "sheet.txt", f"# 1 vihos {TEXT}")
    tree_standoff.main(sheet, [write(tmp_path / "a.txt", f"1 {TREES}")], tmp_path / "real.tsv")
    assert (tmp_path / "real.tsv").read_bytes().isascii()
    lines = [f"1:{n}/NUM/2/nummod 2:ly/NOUN/0/root 3:./PUNCT/2/punct" for n in range(100)]
    write(tmp_path / "written-a.txt", *lines)
    monkeypatch.setitem(tree_labels.SOURCES, "vihos", lambda assets: [f" {TEXT}\n"])
    tree_labels.main(tmp_path, tmp_path / "out", tmp_path)
    train, held_out = (read_treebank(tmp_path / f"out/{n}.conllu") for n in ("train", "held-out"))
    assert len(train) + len(held_out) == 102 and 3 < len(held_out) < 20
    assert {"áo khoác đẹp!", "ưng ^_^", "7 ly."} < {s.text() for s in train + held_out}
    monkeypatch.setitem(tree_labels.SOURCES, "vihos", lambda assets: [])
    with pytest.raises(InputError, match="real.tsv:2: vihos has no text with the checksum"):
        tree_labels.main(tmp_path, tmp_path / "out", tmp_path)


def test_the_committed_trees_and_the_examples_have_no_faults(tmp_path):
    examples = re.findall(r"^1:.+", (LABELS / "README.md").read_text("utf-8"), re.MULTILINE)
    tree_check.main([write(tmp_path / "examples.txt", *examples)])
    tree_check.main(sorted(LABELS.glob("written-*.txt")))
