import json
import os
import shutil

import pytest
from helpers import ROOT, python, read_project

PARSE = """
import spacy_biaffine
nlp = spacy_biaffine.load()
print(nlp.path, nlp.vocab.vectors.shape[1], nlp("Học sinh đọc sách.")[1].dep_)
"""


def test_the_recipe_makes_a_bundled_pipeline_where_there_was_none(tmp_path):
    ignored = shutil.ignore_patterns("bundled", "__pycache__", "project.lock")
    folders = "spacy_biaffine", "bundle", "configs", "scripts", "assets/sample", "assets/written"
    for name in folders:
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignored)
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": str(tmp_path)}
    run, options = ("-m", "spacy", "project", "run"), {"cwd": tmp_path, "env": environment}
    python(*run, "smoke", "bundle", **options)
    scores = json.loads((tmp_path / "training/bundle-smoke/scores.json").read_text())
    assert scores["raw"]["total"]["Words"] > 80 and scores["raw"]["total"]["UAS"] > 40
    assert not (tmp_path / "spacy_biaffine/bundled").exists()
    labels = tmp_path / "corpus/bundle-smoke/labels/text.tsv.bz2"
    python(*run, "install", "bundle", "--vars.name", "bundle-smoke", **options)
    assert (tmp_path / "bundle/labels/teacher" / labels.name).read_bytes() == labels.read_bytes()
    found = python("-c", PARSE, **options).stdout.decode().split()
    assert found == [str(tmp_path / "spacy_biaffine/bundled"), "8", "ROOT"]


@pytest.mark.parametrize("workflow", ["all", "parser", "rebuild"])
def test_each_step_reads_what_was_given_or_made_before_it(workflow):
    project = read_project(ROOT / "bundle")
    steps, made = {step["name"]: step for step in project["commands"]}, []
    for step in map(steps.get, project["workflows"][workflow]):
        generated = [path for path in step["deps"] if path.startswith(("../corpus", "../training"))]
        assert step["deps"] and step["outputs"] and set(generated) <= set(made), step["name"]
        made += step["outputs"]
