import copy

import pytest
from helpers import ROOT, SAMPLE, analysis, assert_trees, blank_parser, train
from spacy.tokens import Doc
from validator import validator_faults

import spacy_biaffine

VALID = {"components.biaffine_parser.valid_ud": True}


def faults(nlp):
    """What UD's own validator says of a weak parser's trees for text unlike its training."""
    lines = (ROOT / "assets/written/reviews.txt").read_text(encoding="utf-8").splitlines()
    return sum(validator_faults(nlp, lines), [])


def test_the_validator_accepts_what_it_refused(model, nlp):
    before = faults(nlp)
    after = faults(spacy_biaffine.load(model, config=VALID))
    assert len(before) > 50 and len(after) <= len(before) / 25, after


def test_fixed_arcs_and_given_tags_win(model):
    nlp = spacy_biaffine.load(model, config=VALID)
    doc = Doc(nlp.vocab, words=["Tôi", "Lan", "đọc", ",", "sách", "."], pos=["PUNCT", *[""] * 5])
    arcs = {0: (2, "nsubj"), 1: (2, "nsubj"), 3: (0, "punct"), 4: (2, "conj")}
    for index, (head, label) in arcs.items():
        doc[index]._.fixed_head, doc[index]._.fixed_dep = head, label
    assert_trees(doc := nlp(doc))
    assert {i: (doc[i].head.i, doc[i].dep_) for i in arcs} == arcs and doc[0].pos_ == "PUNCT"
    marked = nlp(Doc(nlp.vocab, words=["Tôi", "đọc", "sách"], pos=["PUNCT", "VERB", "NOUN"]))
    assert marked[0].dep_ in ("punct", "ROOT")


@pytest.mark.parametrize("foreign_label, differs", [(None, True), ("sub", False)])
def test_other_label_sets_are_left_alone(foreign_label, differs):
    plain, data = blank_parser(tags=["POS"])
    parser = plain.get_pipe("biaffine_parser")
    if foreign_label:
        parser.add_label(foreign_label)
    valid = copy.deepcopy(train(plain, data, 3))
    valid.get_pipe("biaffine_parser")._task.valid_ud = True
    lines = (SAMPLE / "text.txt").read_text(encoding="utf-8").splitlines()
    parses = [list(map(analysis, nlp.pipe(lines))) for nlp in (plain, valid)]
    assert (parses[0] != parses[1]) == differs
