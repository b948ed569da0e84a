"""What the bundled weights say. No other test depends on that."""

import json
import shutil

import numpy as np
import pytest
import spacy
import srsly
from helpers import (
    INPUTS,
    ROOT,
    SAMPLE,
    TRAIN,
    analysis,
    assert_same_parse,
    assert_trees,
    examples,
    python,
    sentences,
    train,
    words,
)
from spacy.tokens import Doc

import spacy_biaffine
from spacy_biaffine.annotations.glossary import MEANINGS
from spacy_biaffine.errors import InputError
from spacy_biaffine.io.saved_tokenizer import BUNDLED

CASES = {case["name"]: case for case in srsly.read_jsonl(INPUTS / "texts.jsonl")}


@pytest.fixture(scope="module")
def nlp():
    return spacy_biaffine.load()


def test_the_bundled_pipeline_has_not_regressed(cli, data):
    test = data / "vtb/vi_vtb-ud-test.conllu"
    gold, raw, typed, exact = (
        json.loads(cli("evaluate", test, "--json", *flags))["total"]
        for flags in ([], ["--raw"], ["--typed"], ["--precision", "float32"])
    )
    assert gold["LAS"] >= 71.2 and raw["LAS"] >= 68.8
    assert typed["Sentences"] >= 99 and typed["Words"] >= 97.7
    assert raw["LAS"] - typed["LAS"] <= 0.3 and exact["LAS"] - gold["LAS"] <= 0.3


def test_the_bundled_probabilities_hold_on_real_text(data, cli, tmp_path):
    test = data / "vtb/vi_vtb-ud-test.conllu"
    cli("parse", test, "--probabilities", "-o", tmp_path / "out.conllu")
    report = json.loads(cli("analyze", "calibration", test, tmp_path / "out.conllu", "--json"))
    assert report["Expected calibration error"][0]["ECE"] <= 0.03


def test_the_bundled_pipeline_is_at_most_30_mb():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*")) <= 30_000_000


def test_the_default_int8_path_agrees_with_torch(nlp):
    text, passes = (SAMPLE / "text.txt").read_text(encoding="utf-8"), []
    in_torch = spacy_biaffine.load(precision="float32")
    module = in_torch.get_pipe("biaffine_parser").model.shims[0].module
    module.register_forward_hook(lambda *_: passes.append(1))
    fast, exact = analysis(nlp(text)), analysis(in_torch(text))
    assert passes
    assert nlp.get_pipe("biaffine_parser").model.shims[0].precision == "int8"
    assert np.mean([ours == theirs for ours, theirs in zip(fast, exact, strict=True)]) > 0.97


def test_the_bundled_pipeline_stays_trainable():
    nlp = spacy_biaffine.load()
    data = examples(nlp, limit=1)
    data[0].reference[0].dep_ = "vocative"
    assert nlp(data[0].predicted.copy())[0].dep_ == "nsubj"
    assert train(nlp, data, 20, 0.002)(data[0].predicted.copy())[0].dep_ == "vocative"


@pytest.mark.parametrize("name", CASES)
def test_inputs_that_break_other_parsers(nlp, name):
    case = CASES[name]
    doc = nlp(case["text"])
    assert doc.text == case["text"]
    assert_trees(doc)
    assert set(case.get("words", [])) <= {token.text for token in doc}
    if "sentences" in case:
        assert len(sentences(doc)) == case["sentences"]
    if "same_as" in case:
        assert_same_parse(nlp, case["text"], case["same_as"])


def test_it_parses_a_plain_sentence_and_a_fixed_label_steers_it(nlp):
    doc = nlp("Sinh viên đang học tiếng Anh.")
    assert [(t.text, t.pos_, t.dep_, t.head.i) for t in doc[:2]] == [
        ("Sinh viên", "NOUN", "nsubj", 2),
        ("đang", "ADV", "advmod", 2),
    ]
    for label, head in (("obl", 1), ("nmod", 2)):
        doc = Doc(nlp.vocab, words="Tôi mua sách ở chợ".split())
        doc[4]._.fixed_dep = label
        assert nlp(doc)[4].head.i == head


def test_every_label_and_tag_is_explained_and_in_the_manual(nlp):
    manual = (ROOT / "docs/labels.md").read_text(encoding="utf-8")
    terms = ["ROOT", *sum(nlp.get_pipe("biaffine_parser").label_data.values(), [])]
    assert len(terms) > 130
    for term in terms:
        assert spacy.explain(term) and f"{term}`" in manual.replace(" ```", "`")
    assert all(f"| {meaning} |" in manual for meaning in MEANINGS.values())


def test_vectors_are_found_in_every_spelling_also_after_saving(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for vocab in (nlp.vocab, spacy.load(tmp_path).vocab):
        first, second, unknown = Doc(vocab, words=["Hà Nội", "hà_nội", "xyzzyq"])
        assert first.has_vector and first.vector.any() and not unknown.has_vector
        np.testing.assert_array_equal(first.vector, second.vector)


def test_segmenting_alone_gives_the_pipelines_words(nlp, cli):
    text = (SAMPLE / "text.txt").read_text(encoding="utf-8")
    expected = list(filter(None, map(words, nlp(text).sents)))
    assert spacy_biaffine.segment(text) == expected
    lines = cli("segment", SAMPLE / "text.txt").splitlines()
    assert [[word.replace("_", " ") for word in line.split()] for line in lines] == expected


def test_it_claims_every_supported_spacy_and_states_its_training():
    assert spacy.util.is_compatible_version(
        "3.8.2", srsly.read_json(BUNDLED / "meta.json")["spacy_version"]
    )
    saved, recipe = (
        spacy.util.load_config(p) for p in (BUNDLED / "config.cfg", ROOT / "configs/fast.cfg")
    )
    assert recipe["training"]["optimizer"].items() <= saved["training"]["optimizer"].items()


@pytest.mark.parametrize(
    "file, change",
    [
        ("vectors", lambda content: content[:-9000] + b"junk" + content[-8996:]),
        ("vectors", lambda content: content[:-9000]),
        ("vectors", None),
        ("key2row", lambda content: content[:-9000] + b"j" + content[-8999:]),
        ("key2row", lambda content: b"\x80"),
        ("key2row", None),
    ],
)
def test_damaged_vectors_are_refused(tmp_path, file, change):
    path = shutil.copytree(BUNDLED, tmp_path / "model") / "vocab" / file
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(InputError, match="is damaged"):
        spacy_biaffine.load(tmp_path / "model")


def test_a_model_that_cannot_parse_is_not_blamed_on_the_input(cli, tmp_path):
    model = shutil.copytree(BUNDLED, tmp_path / "model")
    meta = srsly.read_json(model / "meta.json")
    srsly.write_json(model / "meta.json", meta | {"vectors": {}})
    (model / "vocab/vectors").unlink()
    message = cli("parse", TRAIN, "--model", model, "-o", f"{tmp_path}/out/", fails=True)
    assert "model: the pipeline cannot parse" in message and not (tmp_path / "out").exists()


def test_it_parses_the_same_with_torch_unimportable(cli, tmp_path):
    code = "import sys; sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))\n"
    # Without spacy-transformers, spaCy would not find its entry points either.
    code += "import catalogue; found = catalogue.Registry._get_entry_points\n"
    code += "catalogue.Registry._get_entry_points = lambda self: "
    code += "[e for e in found(self) if 'spacy_transformers' not in e.value]\n"
    code += "from spacy_biaffine.cli.main import main; main()"
    light = "-c", code, "torch transformers spacy_transformers pyvi pycrfsuite sklearn"
    arguments = "parse", SAMPLE / "text.txt", "--probabilities"
    assert python(*light, *arguments).stdout.decode() == cli(*arguments)
    refusal = python(*light, "train", TRAIN, "-o", tmp_path / "out", check=False).stderr.decode()
    assert refusal.count("\n") == 1 and '".[train]"' in refusal
    transformer = "--model", ROOT / "tests/release/61f4b1f/transformer"
    refusal = python(*light, *arguments, *transformer, check=False).stderr.decode()
    assert refusal.count("\n") == 1 and '".[train]"' in refusal
