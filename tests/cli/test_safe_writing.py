"""No command destroys what it was not asked to replace."""

import shutil
from pathlib import Path

import pytest
import spacy
from helpers import TRAIN


@pytest.fixture
def folder(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TRAIN, "tb.conllu")
    shutil.copy(TRAIN, "other.conllu")
    shutil.copy(TRAIN, "locked.conllu")
    Path("locked.conllu").chmod(0o444)
    Path("link.conllu").symlink_to("tb.conllu")
    Path("r.csv").write_text("id,text\n1,a\n")
    Path("v.vec").write_text("a 1 2\n")
    Path("text.txt").write_text("a b c d .\n")
    shutil.copytree(model, "pipeline")
    shutil.copytree(model, "annotated")
    for name in (
        "project/config.cfg",
        "project/config.json",
        "project/0.conllu",
        "annotated/notes.txt",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("mine")
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "command, message",
    [
        ("export pipeline project", "not just a pipeline: it holds"),
        ("export pipeline annotated", "it holds notes.txt"),
        ("export pipeline tb.conllu", "is a file"),
        ("train tb.conllu -o project", "not just a pipeline"),
        ("convert-vectors v.vec pipeline", "not just converted vectors"),
        ("train-boundaries tb.conllu --text text.txt -o link.conllu", "also an input"),
        ("train-restorer text.txt -o other.conllu", "is not a file from train-restorer"),
        ("train-vectors text.txt text.txt", "also an input"),
        ("train-vectors text.txt tb.conllu", "is not a word2vec file"),
        ("train-elmo text.txt project", "did not write this"),
        ("label text.txt --words 9 -o project --model pipeline", "did not write"),
        ("convert tb.conllu --split 9:1 -o other.conllu dev.ptb", "has no brackets"),
        ("convert tb.conllu --split 9:1 -o tb.conllu dev.conllu", "also an input"),
        ("convert tb.conllu --without-xpos -o tb.conllu", "also an input"),
        ("parse r.csv --rows clauses -o r.csv", "also an input"),
        ("parse text.txt -o ./text.txt", "also an input"),
        ("parse tb.conllu --least-certain 1 -o link.conllu", "also an input"),
        ("parse project -o project/0.conllu", "also an input"),
        ("segment text.txt -o text.txt", "also an input"),
        ("segment annotated -o annotated/notes.txt", "also an input"),
        ("export pipeline pipeline --half", "also the input"),
        ("train tb.conllu --source pipeline -o pipeline", "also the source"),
        ("convert tb.conllu --split 9:1 -o a.conllu ./a.conllu", "two outputs"),
        ("convert tb.conllu --split 9:1 -o tb.conllu locked.conllu", "read-only"),
        ("parse text.txt -o locked.conllu", "read-only"),
        ("evaluate tb.conllu --system tb.conllu -o tb.conllu", "also an input"),
        ("init-config project/config.cfg", "--force"),
    ],
)
def test_it_refuses_and_changes_nothing(cli, folder, command, message):
    before = contents(folder)
    assert message in cli(*command.split(), fails=True)
    assert contents(folder) == before


def test_what_a_command_wrote_it_replaces(cli, folder):
    Path("card.md").write_text("My card")
    cli("export", "pipeline", "out", "--card", "card.md")
    cli("export", "out", "out", "--license", "MIT")
    assert (
        spacy.load("out").meta["license"] == "MIT"
        and Path("out/README.md").read_text() == "My card"
    )
    for _ in range(2):
        cli("convert-vectors", "v.vec", "vectors")
    assert not list(folder.glob(".*"))


def test_a_failed_export_leaves_the_old_pipeline(cli, folder, monkeypatch):
    def fill_the_disk(nlp, path):
        (path / "half").touch()
        raise OSError(28, "No space left on device")

    before = contents(folder)
    monkeypatch.setattr(spacy.Language, "to_disk", fill_the_disk)
    assert "No space left" in cli("export", "annotated", "pipeline", fails=True)
    assert contents(folder) == before


def test_a_file_that_the_shell_redirects_is_an_input(cli, folder, monkeypatch):
    with open("text.txt") as file:
        monkeypatch.setattr("sys.stdin", file)
        assert "also an input" in cli("segment", "-o", "text.txt", fails=True)
