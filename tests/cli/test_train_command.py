"""Training from the installed package, outside the checkout."""

import itertools
import json
import os
import re
from pathlib import Path

import pytest
import spacy
from helpers import ROOT, TRAIN, from_config, python

from spacy_biaffine.cli.main import run
from spacy_biaffine.errors import InputError
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.tasks.registry import TASKS
from spacy_biaffine.training.adapting.finishing import finish
from spacy_biaffine.training.adapting.scoring import Dev


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_fine_tuning_learns_labels_and_words_and_continues_after_an_interruption(
    cli, model, monkeypatch
):
    sentences = read_treebank(TRAIN)
    for row in (row for sentence in sentences for row in sentence.rows):
        row[1], row[7] = (
            row[1].replace("thư", "thư tay", row[1] == "thư"),
            row[7].replace("nsubj", "chủ_ngữ"),
        )
    for row in sentences[0].rows[1:]:  # Corrected in part.
        row[6:8] = "_", "_"
    Path("mine.conllu").write_text("".join(map(str, sentences)), encoding="utf-8")
    command = (
        "train",
        "mine.conllu",
        "-o",
        "out",
        "--source",
        model,
        "--steps",
        60,
        "--training.optimizer.learn_rate=0.02",
    )
    update, steps = spacy.Language.update, itertools.count()

    def update_or_interrupt(*arguments, **options):
        if next(steps) == 30:
            raise KeyboardInterrupt
        return update(*arguments, **options)

    monkeypatch.setattr(spacy.Language, "update", update_or_interrupt)
    assert run(list(map(str, command))) == 130 and not Path("out").exists()
    output = cli(*command)
    assert "Continuing from step 20" in output and "Holding out 4 of 40" in output
    before, after = (
        float(re.search(rf"{name}, raw text.* (\S+) +\S+\n", output)[1])
        for name in ("Before", "After")
    )
    assert after > before + 10
    tuned = spacy.load("out")
    assert [(t.text, t.dep_) for t in tuned("Bác sĩ viết thư tay.")][:3:2] == [
        ("Bác sĩ", "chủ_ngữ"),
        ("thư tay", "obj"),
    ]
    assert (
        "calibration" in tuned.get_pipe("biaffine_parser").cfg
        and "trà sữa trân châu" in tuned.tokenizer.words
    )
    assert (
        sorted(os.listdir()) == ["mine.conllu", "out"]
        and ".run" not in Path("out/config.cfg").read_text()
    )


def test_a_pipeline_that_got_worse_is_not_saved(cli, model, capsys):
    wrong = TRAIN.read_text(encoding="utf-8").replace("nsubj", "obl").replace("\tobj", "\tdet")
    Path("wrong.conllu").write_text(wrong, encoding="utf-8")
    options = "--source", model, "--steps", 60, "--training.optimizer.learn_rate=0.1"
    assert (
        run(list(map(str, ["train", "wrong.conllu", "--dev", TRAIN, "-o", "out", *options]))) == 1
    )
    errors = capsys.readouterr().err
    assert "288 words, too few to tell" in errors
    assert re.search("Nothing was saved.*LAS on raw text fell from", errors.splitlines()[-1])
    assert os.listdir() == ["wrong.conllu"]


def test_words_that_hurt_on_dev_are_not_taught(model):
    nlp, dev = spacy.load(model), read_treebank(TRAIN)
    wrong = read_treebank(TRAIN)
    for sentence in wrong:
        sentence.rows = [[str(i), s, *"________"] for i, s in enumerate(sentence.text().split(), 1)]
    outcome = finish(nlp, spacy.load(model), wrong * 3, Dev(dev, TASKS["trees"]))
    assert "worse on dev" in outcome.note and not outcome.losses
    assert nlp.make_doc("Học sinh đọc sách")[0].text == "Học sinh"


def test_the_first_tokenizer_learns_words_through_the_bundled_boundaries():
    nlp, gold = spacy.load(ROOT / "tests/release/37883ce/trees"), read_treebank(TRAIN)
    for row in (row for sentence in gold for row in sentence.rows if row[1] == "thư"):
        row[1] = "thư tay"
    assert "bundled" in finish(nlp, None, gold, Dev(gold, TASKS["trees"])).note
    assert nlp.make_doc("Bác sĩ viết thư tay.")[2].text == "thư tay"


def test_a_preset_trains_with_the_bundled_vectors(cli):
    narrow = "--training.batcher.buffer=40", "--training.eval_frequency=30"
    narrow += "--training.optimizer.warmup_steps=0", "--training.optimizer.learn_rate=0.01"
    output = cli(
        "train", TRAIN, "--dev", TRAIN, "-o", "out", "--preset", "fast", "--steps", 30, *narrow
    )
    assert "left out" not in cli.errors and "Before" not in output
    assert spacy.load("out").vocab.vectors.size
    assert json.loads(cli("evaluate", TRAIN, "--model", "out", "--json"))["total"]["LAS"] > 60


def test_init_config_writes_what_spacy_train_takes(cli):
    cli("init-config", "my.cfg", "--steps", 2)
    python(
        "-m", "spacy", "train", "my.cfg", "-o", "run", "--paths.train", TRAIN, "--paths.dev", TRAIN
    )
    assert spacy.load("run/model-last")("Chim bay.").has_annotation("DEP")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["gone.conllu"], "TRAIN: no such file or folder: gone.conllu"),
        ([TRAIN, "--dev", "gone"], "--dev: no such"),
        ([TRAIN, "--preset", "fast", "--paths.silver", "gone"], "--paths.silver: no such"),
        ([TRAIN, "--source", "gone"], "No pipeline 'gone'"),
        ([TRAIN, "--nothing.here", "1"], "nothing -> here"),
    ],
)
def test_a_wrong_path_names_its_option(cli, arguments, message):
    assert message in cli("train", *arguments, "-o", "out", fails=True) and not os.listdir()


@pytest.mark.parametrize("option", ["train", "silver"])
def test_plain_spacy_training_names_the_option_too(option):
    paths = {"paths.silver": str(TRAIN), f"paths.{option}": "gone.conllu"}
    with pytest.raises(
        InputError, match=r"gone.conllu" if option == "train" else "--paths.silver: no gone"
    ):
        from_config("fast.cfg", **paths)
