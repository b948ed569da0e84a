"""The command, and the whole loop of correcting, training and serving."""

import os
import signal
import socket
import sys
from pathlib import Path

import pytest
from helpers import ROOT, TRAIN
from serving import in_process

from spacy_biaffine.io.treebanks import read_treebank


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def correct_one(client):
    """Give each subject a label that the model lacks, and call it a person."""
    view = client("/corrections/next", {"tab": "a"})["view"]
    for word in view["document"]["sentences"][0]["words"]:
        if word["dep"] == "nsubj":
            index = word["id"] - 1
            for edit in (
                {"kind": "arc", "head": word["head"] - 1, "dep": "vocative"},
                {"kind": "entity", "last": index, "label": "PER"},
            ):
                asked = {"tab": "a", "draft": view["draft"], "edit": edit | {"word": index}}
                view = client("/corrections/change", asked)
    return client("/corrections/accept", {key: view[key] for key in ("draft", "checksum")})


def test_correct_be_killed_continue_train_and_serve_the_new_model(cli, model):
    texts = [sentence.text() for sentence in read_treebank(TRAIN)]
    Path("reviews.csv").write_text("\n".join(["review", *(f'"{t}"' for t in texts)]), "utf-8")
    options = "--correct", ".", "--text-field", "review", "--output", "corrected.conllu"
    with in_process(*options, "--model", model) as client:
        assert "corrected.conllu: 0. Left to correct: 40." in client.said
        for _ in range(5):
            correct_one(client)
    saved = Path("corrected.conllu").read_bytes()
    with in_process(*options, "--model", model) as client:
        assert "corrected.conllu: 5. Left to correct: 35." in client.said
        while correct_one(client)["left"]:
            pass
        assert client("/corrections/next", {"tab": "a"}) is None
    assert Path("corrected.conllu").read_bytes().startswith(saved)
    assert sorted(s.text() for s in read_treebank("corrected.conllu")) == sorted(texts)
    assert sorted(os.listdir()) == ["corrected.conllu", "reviews.csv"]

    quickly = "--steps", 40, "--training.optimizer.learn_rate=0.02"
    cli("train", "corrected.conllu", "--source", model, "--output", "tuned", *quickly)
    Path("words.txt").write_text("đọc sách\n", encoding="utf-8")
    with in_process("--model", "tuned", "--words", "words.txt") as client:
        assert client("/health")["model"] == "tuned"
        one, other = client("/parse?secret", {"texts": ["Bác sĩ viết thư.", "Tôi đọc sách."]})
        assert one["sentences"][0]["words"][0]["dep"] == "vocative"
        assert [(e["text"], e["label"]) for e in one["entities"]] == [("Bác sĩ", "PER")]
        assert other["sentences"][0]["words"][1]["text"] == "đọc sách"
        client("/parse", b"secret", 400)
        client.process.send_signal(signal.SIGINT)
        assert (client.process.stdout.read(), client.process.wait()) == ("", 130)


CORRECT = "--correct", "in.txt", "--output"


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--correct", "in.txt"], "--correct needs --output"),
        (["--output", "out.conllu"], "--output is for --correct"),
        (["--correct", "gone.csv", "--output", "out.conllu"], "no such file or folder: gone.csv"),
        (["--correct", "empty.txt", "--output", "out.conllu"], "empty.txt: no sentences"),
        (["--correct", "bad.jsonl", "--output", "out.conllu"], "bad.jsonl:2:"),
        ([*CORRECT, "in.txt"], "in.txt: is also an input"),
        ([*CORRECT, "theirs.conllu"], "theirs.conllu: exists, and is not from serve --correct"),
        ([*CORRECT, "out.conllu", "--keep-arcs"], "in.txt:1: --keep-arcs needs CoNLL-U"),
        ([*CORRECT, "out.csv"], "would hold CoNLL-U, not .csv"),
        ([*CORRECT, "out.conllu.gz"], "need a plain file"),
        ([*CORRECT, "-"], "need a plain file"),
        ([*CORRECT, "."], "it is a folder"),
        ([*CORRECT, "gone/out.conllu"], "no such folder"),
        (["--allow-origin", "*"], "--allow-origin *: give something like"),
        (["--allow-host", "parser:80"], "without a port"),
        (["--host", "a..b"], "--host a..b: no such name"),
        (["--model", "gone"], "No pipeline 'gone'"),
        (["--model", ROOT / "tests/release/61f4b1f/graphs"], "predicts trees"),
    ],
)
def test_bad_arguments_get_one_line_and_touch_nothing(cli, model, arguments, message):
    files = {"in.txt": b"Chim bay.", "empty.txt": b"\n", "theirs.conllu": TRAIN.read_bytes()}
    files["bad.jsonl"] = b'{"text": "a"}\n{"text": \n'
    for name, content in files.items():
        Path(name).write_bytes(content)
    assert message in cli("serve", "--port", 0, "--model", model, *arguments, fails=True)
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == files


def test_a_busy_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} of 127.0.0.1 is in use" in cli("serve", "--port", port, fails=True)


def test_the_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[serve]"' in cli("serve", fails=True)
