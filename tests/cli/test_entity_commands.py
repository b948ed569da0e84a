"""`train` and `evaluate` on entities."""

import json
from pathlib import Path

import pytest
import spacy
from helpers import SAMPLE, TRAIN, analysis

from spacy_biaffine.annotations.entities import read_tags, write_tags
from spacy_biaffine.cli.main import run
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.training.adapting.entity_data import as_words, with_known_entities

ENTITIES = SAMPLE / "entities.conll"
TAGGED = ENTITIES.read_text(encoding="utf-8")
TEXT = "Chị Hoa làm việc tại Bộ Y tế. Con mèo đang ngủ trên ghế."


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def tune(data, dev, source, output, steps=40, rate=0.01):
    options = "--source", source, "--steps", steps, f"--training.optimizer.learn_rate={rate}"
    return run(list(map(str, ["train", data, "--dev", dev, "-o", output, *options])))


def labels(pipeline):
    return [entity.label_ for entity in spacy.load(pipeline)(TEXT).ents]


@pytest.fixture(scope="module")
def tuned(model, tmp_path_factory):
    assert tune(ENTITIES, ENTITIES, model, path := tmp_path_factory.mktemp("tuned") / "out") == 0
    return path


def test_a_pipeline_without_a_head_learns_entities_and_keeps_its_trees(tuned, nlp, cli):
    doc, before = spacy.load(tuned)(TEXT), nlp(TEXT)
    assert labels(tuned) == ["PER", "ORG"] and analysis(doc) == analysis(before)
    assert [t._.arc_prob for t in doc] == pytest.approx([t._.arc_prob for t in before])
    report = json.loads(cli("evaluate", ENTITIES, "--model", tuned, "--both", "--json"))
    assert report["conllu"]["total"]["F1"] == 100 and report["raw"]["total"]["F1"] > 80


def test_a_new_label_is_learned_and_those_that_the_data_lacks_are_kept(tuned):
    lines = (line.partition("\t")[0] for line in TAGGED.splitlines())
    tagged = (word and f"{word} {'B-ANIMAL' if word == 'mèo' else 'O'}" for word in lines)
    write("mine.txt", "\n".join(tagged))
    assert tune("mine.txt", "mine.txt", tuned, "out") == 0
    assert labels("out") == ["PER", "ORG", "ANIMAL"]


def test_trees_without_tags_rehearse_the_entities(tuned):
    source, sentences = spacy.load(tuned), read_treebank(ENTITIES)
    expected = list(map(read_tags, sentences))
    for sentence in sentences:
        write_tags(sentence, [""] * len(sentence.words))
    assert list(map(read_tags, with_known_entities(source, sentences))) == expected
    assert tune(TRAIN, TRAIN, tuned, "out", steps=10, rate=0.001) == 0
    assert labels("out") == ["PER", "ORG"]


def test_worse_entities_are_not_saved(tuned, capsys):
    write("wrong.conll", TAGGED.replace("-PER", "-X").replace("-LOC", "-PER").replace("-X", "-LOC"))
    assert tune("wrong.conll", ENTITIES, tuned, "out", rate=0.2) == 1 and not Path("out").exists()
    assert "Entity F1 on gold words fell from 100.00" in capsys.readouterr().err


def test_syllables_are_joined_into_words_but_not_over_an_entitys_edge():
    lines = "Học O,sinh O,ở O,Hà B-LOC,Nội I-LOC,,sinh B-A,viên O".replace(",", "\n")
    sentences = as_words(read_treebank(write("a.conll", lines)))
    assert [[row[1] for row in s.words] for s in sentences] == [
        ["Học sinh", "ở", "Hà Nội"],
        ["sinh", "viên"],
    ]
    assert read_tags(sentences[0]) == ["O", "O", "B-LOC"]


def test_scores_count_exact_spans_of_the_golds_labels_on_known_words(cli):
    write("gold.conll", "a B-PER\nb I-PER\nc O\nd B-LOC\ne O\nf _\n")
    write("found.conll", "a_b B-PER\nc B-DATE\nd B-LOC\ne I-LOC\nf B-PER\n")
    report = json.loads(cli("evaluate", "gold.conll", "--system", "found.conll", "--json"))
    assert report["total"] == {"P": 50, "R": 50, "F1": 50}
    assert {label: row["F1"] for label, row in report["labels"].items()} == {"LOC": 0, "PER": 100}
    assert "texts differ" in cli("evaluate", "gold.conll", "--system", ENTITIES, fails=True)


def test_a_treebank_with_entities_gets_both_tables(cli, tuned, model):
    cli("parse", ENTITIES, "--model", tuned, "-o", "both.conllu")
    report = json.loads(cli("evaluate", "both.conllu", "--model", tuned, "--json"))
    assert report["total"]["LAS"] == report["entities"]["total"]["F1"] == 100
    assert "Entities" not in cli("evaluate", "both.conllu", "--model", model)
    assert "LAS" not in cli("evaluate", "both.conllu", "--model", tuned, "--task", "entities")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["train", ENTITIES, "--preset", "fast", "-o", "out"], "has no trees"),
        (["train", TRAIN, "--dev", ENTITIES, "-o", "out"], "dev has no trees"),
        (["train", ENTITIES, "--dev", TRAIN, "-o", "out"], "dev has no entities"),
        (["evaluate", TRAIN, "--task", "entities"], "no gold entities"),
    ],
)
def test_data_that_cannot_serve_is_refused(cli, arguments, message):
    assert message in cli(*arguments, fails=True)
