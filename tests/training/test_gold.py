"""Which gold a run learns from, and that no held-out sentence gets in."""

import re
from difflib import SequenceMatcher

import pytest
from helpers import SAMPLE, TRAIN

from spacy_biaffine.annotations.sentence import STYLE, Sentence
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.packaging.assets import VTB
from spacy_biaffine.training.gold.cleaning import Conventions, capitalise
from spacy_biaffine.training.gold.overlap import HeldOut
from spacy_biaffine.training.gold.plan import Plan

HELD_OUT = "Sáng nay bà_con trong làng ra đồng gặt lúa từ rất sớm ."


def sentence(text):
    words = enumerate(text.split(), start=1)
    return Sentence([[str(i), word.replace("_", " "), *"________"] for i, word in words])


@pytest.mark.parametrize(
    "text, is_repeat",
    [
        (HELD_OUT, True),
        ("sáng_nay , bà con trong làng ra đồng gặt_lúa từ rất sớm", True),
        ("bà_con trong làng ra đồng gặt lúa", True),
        (f"Ông trưởng thôn vừa đi họp về đã kể với mọi người ở quán nước rằng {HELD_OUT}", True),
        ("Chiều qua bà_con trong làng đi xem hội ở đình .", False),
        ("Rất sớm .", False),
    ],
)
def test_a_repeat_is_found_however_it_is_cut(text, is_repeat):
    assert HeldOut([sentence(HELD_OUT)]).repeat(sentence(text)) == is_repeat


def test_other_batches_get_the_reference_names():
    rows = [
        ["1", "ở", "ở", "ADV", "PRE", "_", "2", "case:odd", "_", "_"],
        ["2", "xyz", "xyz", "NU", "n", "_", "0", "root", "_", "_"],
        ["3", "RBKT", "RBKT", "PUNCT", "RBKT", "_", "2", "stray", "_", "_"],
        ["4", ".", ".", "PUNCT", "PUNCT", "_", "2", "punct", "_", "_"],
    ]
    Conventions(read_treebank(TRAIN)).apply(changed := Sentence(rows))
    capitalise(changed)
    assert [[row[c] for c in (1, 3, 4, 7)] for row in rows] == [
        ["Ở", "ADP", "Pre", "case"],
        ["xyz", "_", "N", "root"],
        [")", "PUNCT", "_", "_"],
        [".", "PUNCT", ".", "punct"],
    ]


def test_a_users_treebank_stays_alone_and_needs_no_download(cli, tmp_path):
    files = TRAIN, SAMPLE / "dev.conllu", SAMPLE / "dev.conllu", "--folder", tmp_path / "none"
    said = cli("fetch-gold", *files)
    assert f"Train: {TRAIN}" in said and "source: no" in said
    cli("convert-gold", *files, "-o", tmp_path)
    assert (tmp_path / "train.conllu").read_bytes() == TRAIN.read_bytes()


def vtb(data, choice, **changes):
    files = {name: data / asset.path for name, asset in VTB.items()} | changes
    return Plan(**files, folder=data, choice=choice).read()


def test_the_standard_split_is_untouched(data):
    gold = vtb(data, "standard")
    assert [len(part) for part in (gold.train, gold.dev, gold.test)] == [1400, 1123, 800]


def syllables(sentence):
    return re.findall(r"\w+", " ".join(row[1] for row in sentence.words).lower())


def test_all_the_open_gold_holds_no_test_sentence(data):
    gold = vtb(data, "auto")
    earlier = [s for part in gold.parts if "earlier" in part.source for s in part.sentences]
    assert 3480 <= len(earlier) <= 3520 and len(gold.dev) == 169
    assert {s.metadata(STYLE) for s in gold.train} == {None, "dev", "story", "early"}
    # Another measure of likeness, among sentences that share their rarest syllable.
    holders = {}
    for words in map(syllables, gold.train):
        for word in set(words):
            holders.setdefault(word, []).append(words)
    tests = gold.test + gold.dev + read_treebank(data / "vtb-extra/NewTest.conllu")
    for words in (words for words in map(syllables, tests) if len(words) > 7):
        for other in min((holders.get(word, []) for word in words), key=len):
            assert SequenceMatcher(None, words, other).ratio() < 0.9, (words, other)


def test_open_gold_is_added_to_a_users_treebank_when_asked(data):
    gold = vtb(data, "all", train=TRAIN, test=data / "vtb-earlier/r2.11-dev.conllu")
    assert sum(not s.metadata(STYLE) for s in gold.train) == 40 < len(gold.train) - 5000
    assert [len(part.sentences) for part in gold.parts if "r2.11" in part.source] == [0]
