"""What was saved with a release keeps opening. `release/make.py` saved it."""

import json

import pytest
import spacy
import srsly
from helpers import ROOT, TRAIN
from spacy.tokens import DocBin

import spacy_biaffine

RELEASES = [ROOT / "tests/release" / commit for commit in ("37883ce", "61f4b1f")]
PARSES = {release: srsly.read_json(release / "parses.json") for release in RELEASES}


def named(path):
    return path.relative_to(ROOT / "tests/release").as_posix()


def assert_same(doc, expected):
    tokens = [[t.text, t.lemma_, t.pos_, t.tag_, t.head.i, t.dep_] for t in doc]
    assert tokens == expected["tokens"]
    assert [t._.arc_prob for t in doc] == pytest.approx(expected["arc_prob"], abs=0.01)
    assert json.loads(json.dumps(doc._.graph)) == expected["graph"]
    assert (doc._.trees and list(map(str, doc._.trees))) == expected["trees"]


@pytest.mark.parametrize("path", [r / kind for r in RELEASES for kind in PARSES[r]], ids=named)
def test_pipelines_give_their_parses_also_when_saved_again(path, tmp_path):
    nlp = spacy.load(path)
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy_biaffine.load(tmp_path)):
        for text, expected in PARSES[path.parent][path.name].items():
            assert_same(pipeline(text), expected)
        assert nlp.lang != "vi" or pipeline.tokenizer.words == ["trà sữa trân châu"]


@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_docs_keep_every_extension(release):
    spacy_biaffine.register_extensions()
    docs = DocBin(store_user_data=True).from_disk(release / "docs.spacy")
    for doc, parses in zip(
        docs.get_docs(spacy.blank("xx").vocab), PARSES[release].values(), strict=True
    ):
        assert_same(doc, parses[doc.text])
        assert (doc[0]._.fixed_head, doc[0]._.fixed_dep, doc[1]._.fixed_head) == (1, "nsubj", None)


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/release/*/configs/*.cfg")), ids=named)
def test_configs_still_resolve(path):
    overrides = {"paths.train": str(TRAIN), "paths.dev": str(TRAIN)}
    if path.stem == "aoi":
        overrides["options.parser"] = "biaffine_parser"
    if path.stem == "fine-tune":
        overrides["paths.source"] = str(path.parents[1] / "trees")
    config = spacy.util.load_config(path, overrides=overrides)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    filled = nlp.config.interpolate()
    assert nlp.pipe_names == config["nlp"]["pipeline"]
    assert spacy.registry.resolve(filled["training"])["optimizer"].learn_rate > 0
    assert len(list(spacy.registry.resolve(filled["corpora"])["dev"](nlp))) == 40
