"""The bundled pipeline on text as people type it."""

import json

import pytest
import srsly
from helpers import INPUTS, ROOT, SAMPLE, assert_trees, sentences
from validator import validator_faults

import spacy_biaffine
from spacy_biaffine.text.normalize import normalize_word

CASES = {case["text"]: case for case in srsly.read_jsonl(INPUTS / "everyday.jsonl")}
# What the bundled weights still get wrong.
MISSED = ["toi muon dat ve may bay", "Tăng âm lượng"]


@pytest.fixture(scope="module")
def nlp():
    return spacy_biaffine.load()


@pytest.mark.parametrize(
    "text", [pytest.param(t, marks=[pytest.mark.xfail(strict=True)] * (t in MISSED)) for t in CASES]
)
def test_each_kind_of_everyday_input(nlp, text):
    case, doc = CASES[text], nlp(text)
    assert doc.text == text
    assert_trees(doc)
    assert set(case.get("words", [])) <= {token.text for token in doc}
    assert set(case.get("starts", [])) <= {sentence[0].text for sentence in doc.sents}
    assert case.get("pos", {}).items() <= {token.text: token.pos_ for token in doc}.items()
    arcs = {(token.text, token.dep_.partition(":")[0], token.head.text) for token in doc}
    assert set(map(tuple, case.get("arcs", []))) <= arcs
    if "sentences" in case:
        assert len(sentences(doc)) == case["sentences"]


def test_text_without_diacritics_has_not_regressed(cli, data):
    test = data / "vtb/vi_vtb-ud-test.conllu"
    flags = "--typed", "--respell", "no-diacritics", "--json"
    assert json.loads(cli("evaluate", test, *flags))["total"]["LAS"] >= 60.7


def test_clean_news_is_read_as_written(nlp, data):
    lines = (data / "raw/newstest2019-ref.vie.txt").read_text(encoding="utf-8").splitlines()
    words = [token for line in lines for token in nlp.make_doc(line) if token.is_alpha]
    changed = [word for word in words if word.norm_ != normalize_word(word.text).lower()]
    assert len(words) > 40_000 and len(changed) < len(words) / 2000


def test_the_validator_accepts_nearly_every_sentence(nlp, tmp_path):
    lines = (ROOT / "assets/written/reviews.txt").read_text(encoding="utf-8").splitlines()
    lines += (SAMPLE / "text.txt").read_text(encoding="utf-8").splitlines()
    assert len(sum(validator_faults(nlp, lines), [])) <= len(lines) / 50
