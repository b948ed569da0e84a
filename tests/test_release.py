"""What was written against commit 37883ce, or saved with it, keeps working."""

import importlib.metadata
import inspect
import json
import re
import shutil
import subprocess
import sys

import pytest
import spacy
import srsly
from helpers import ROOT, TRAIN, read_project
from spacy.tokens import DocBin

import spacy_biaffine

RELEASE = ROOT / "tests/release"
PARSES = srsly.read_json(RELEASE / "parses.json")
INTERFACE = srsly.read_json(RELEASE / "interface.json")


def assert_same(doc, expected):
    tokens = [[t.text, t.lemma_, t.pos_, t.tag_, t.head.i, t.dep_] for t in doc]
    assert tokens == expected["tokens"]
    assert [t._.arc_prob for t in doc] == pytest.approx(expected["arc_prob"], abs=0.01)
    assert json.loads(json.dumps(doc._.graph)) == expected["graph"]
    assert (doc._.trees and list(map(str, doc._.trees))) == expected["trees"]


@pytest.mark.parametrize("kind", PARSES)
def test_pipelines_give_their_parses_also_when_saved_again(kind, tmp_path):
    nlp = spacy.load(RELEASE / kind)
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy_biaffine.load(tmp_path)):
        for text, expected in PARSES[kind].items():
            assert_same(pipeline(text), expected)
        assert kind != "trees" or pipeline.tokenizer.words == ["trà sữa trân châu"]


def test_docs_keep_every_extension():
    spacy_biaffine.register_extensions()
    stored = DocBin(store_user_data=True).from_disk(RELEASE / "docs.spacy")
    for doc, parses in zip(stored.get_docs(spacy.blank("xx").vocab), PARSES.values(), strict=True):
        assert_same(doc, parses[doc.text])
        assert (doc[0]._.fixed_head, doc[0]._.fixed_dep, doc[1]._.fixed_head) == (1, "nsubj", None)


@pytest.mark.parametrize("path", sorted(RELEASE.glob("configs/*")), ids=lambda path: path.name)
def test_configs_still_resolve(path):
    overrides = {"paths.train": str(TRAIN), "paths.dev": str(TRAIN)}
    if path.stem == "aoi":
        overrides["options.parser"] = "biaffine_parser"
    if path.stem == "fine-tune":
        overrides["paths.source"] = str(RELEASE / "trees")
    config = spacy.util.load_config(path, overrides=overrides)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    filled = nlp.config.interpolate()
    assert nlp.pipe_names == config["nlp"]["pipeline"]
    assert spacy.registry.resolve(filled["training"])["optimizer"].learn_rate > 0
    assert len(list(spacy.registry.resolve(filled["corpora"])["dev"](nlp))) == 40


def test_a_half_finished_folder_continues(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "copy"))
    cli(*"parse text.txt --model trees --input-format lines --shard-size 600 -o shards/".split())
    assert "3 shards, 2 of them from an earlier run" in cli.errors
    parts = sorted((tmp_path / "copy/shards").glob("part-*"))
    assert b"".join(map(type(RELEASE).read_bytes, parts)) == (RELEASE / "whole.conllu").read_bytes()


def test_public_names():
    assert all(hasattr(spacy_biaffine, name) for name in INTERFACE["names"])


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_flags(command):
    arguments = [sys.executable, "-m", "spacy_biaffine", *command.split(), "--help"]
    listed = re.findall(r"(?<![\w-])--?[a-z][\w-]*", subprocess.check_output(arguments, text=True))
    assert set(INTERFACE["flags"][command]) <= set(listed)


def test_registered_functions_keep_their_arguments_and_defaults():
    for group, functions in INTERFACE["registered"].items():
        for name, released in functions.items():
            function = importlib.metadata.entry_points(group=group)[name].load()
            parameters = inspect.signature(function).parameters.values()
            found = [[p.name] + [p.default] * (p.default is not p.empty) for p in parameters]
            assert found[: len(released)] == released, name
            assert all(len(added) == 2 for added in found[len(released) :]), name


def test_workflows_and_their_variables():
    project = read_project()
    names = {*project["workflows"], *(step["name"] for step in project["commands"])}
    assert set(INTERFACE["workflows"]) <= names
    assert set(INTERFACE["variables"]) <= set(project["vars"])
