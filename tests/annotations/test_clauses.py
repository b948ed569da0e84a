"""Clauses of given trees. Each word is written FORM/TAG/HEAD/LABEL, with heads from 1."""

import json
import math

import pytest
from helpers import INPUTS
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

CASES = {
    "Tôi/PRON/3/nsubj không/ADV/3/advmod:neg thích/VERB/0/root "
    "phim/NOUN/3/obj này/PRON/4/det:pmod": ["Tôi|thích|phim này|negated"],
    "Lan/PROPN/2/nsubj mua/VERB/0/root rau/NOUN/2/obj và/CCONJ/6/cc "
    "chưa/ADV/6/advmod:neg nấu/VERB/2/conj": [
        "Lan|mua|rau",
        "Lan|nấu|None|negated",
    ],
    "Mẹ/NOUN/5/nsubj không/ADV/3/advmod:neg phải/ADJ/5/advmod "
    "là/AUX/5/cop y_tá/NOUN/0/root giỏi/ADJ/5/amod ./PUNCT/5/punct": [
        "Mẹ|là|y tá giỏi|advmod=phải|negated"
    ],
    "Pin/NOUN/3/nsubj rất/ADV/3/advmod yếu/ADJ/0/root ,/PUNCT/6/punct "
    "loa/NOUN/6/nsubj to/ADJ/3/conj": [
        "Pin|yếu|None|advmod=rất",
        "loa|to|None",
    ],
    "Nam/PROPN/4/nsubj:pass bị/AUX/4/aux:pass chó/NOUN/4/nsubj cắn/VERB/0/root": [
        "Nam|bị cắn|None|agent=chó|passive"
    ],
    "Em/NOUN/2/nsubj được/VERB/0/root mẹ/NOUN/4/nsubj khen/VERB/2/ccomp": [
        "Em|được khen|None|agent=mẹ|passive"
    ],
    "Em/NOUN/3/nsubj được/AUX/3/aux đi/VERB/0/root": ["Em|được đi|None"],
    "Bạn/NOUN/2/nsubj thích/VERB/0/root ăn/VERB/2/xcomp cá/NOUN/3/obj không/ADV/2/advmod:neg": [
        "Bạn|thích ăn|cá|question"
    ],
    "Ai/PRON/2/nsubj đến/VERB/0/root ?/PUNCT/2/punct": ["Ai|đến|None|question"],
    "Tôi/PRON/3/nsubj không_thể/ADV/3/advmod:neg đi/VERB/0/root": [
        "Tôi|đi|None|advmod:neg=không thể|negated"
    ],
    "Nó/PRON/3/nsubj không_chỉ/ADV/3/advmod đẹp/ADJ/0/root": ["Nó|đẹp|None|advmod=không chỉ"],
    "Người/NOUN/4/nsubj bán/VERB/1/acl:subj rau/NOUN/2/obj cười/VERB/0/root": [
        "Người|bán|rau",
        "Người bán rau|cười|None",
    ],
    "xe/NOUN/0/root to/ADJ/1/amod và/CCONJ/4/cc đỏ/ADJ/2/conj": [],
    "Bé/NOUN/3/nsubj:nn ba/NUM/3/nummod tuổi/NOUN/0/root": ["Bé|ba tuổi|None"],
}


def make_doc(nlp, tree):
    forms, tags, heads, labels = zip(*(word.split("/") for word in tree.split()), strict=True)
    heads = [int(head) - 1 if int(head) else index for index, head in enumerate(heads)]
    forms = [form.replace("_", " ") for form in forms]
    return Doc(nlp.vocab, words=forms, pos=list(tags), heads=heads, deps=list(labels))


def shown(clause):
    parts = [clause.subject, clause.predicate, clause.object]
    parts += [f"{role}={phrase}" for role, phrase in clause.arguments]
    parts += [name for name in ("negated", "question", "passive") if getattr(clause, name)]
    return "|".join(map(str, parts))


@pytest.mark.parametrize("tree", CASES, ids=range(len(CASES)))
def test_clauses(nlp, tree):
    assert list(map(shown, make_doc(nlp, tree)._.clauses)) == CASES[tree]


def test_phrases_name_the_docs_tokens_and_the_confidence_is_a_product(nlp):
    doc = nlp("Chim bay.\n\nHọc sinh  đọc sách.")
    clause = doc._.clauses[-1]
    phrases = clause.subject, clause.predicate, clause.object
    assert [doc[phrase.head].text for phrase in phrases] == ["Học sinh", "đọc", "sách"]
    assert clause.confidence == pytest.approx(math.prod(doc[p.head]._.arc_prob for p in phrases))


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["không", "bị", "a", "?"]),
            st.sampled_from(["VERB", "NOUN", "AUX", "PUNCT"]),
            st.integers(0, 9),
            st.sampled_from("nsubj obj conj xcomp ccomp cop aux acl:subj advmod compound".split()),
        ),
        min_size=1,
        max_size=8,
    )
)
def test_any_tree_gives_clauses_with_text(nlp, rows):
    tree = " ".join(
        f"{f}/{t}/{h % i + 1 if i else 0}/{d if i else 'root'}"
        for i, (f, t, h, d) in enumerate(rows)
    )
    assert all(clause.predicate.text for clause in make_doc(nlp, tree)._.clauses)


def test_clauses_are_scored_against_gold_trees(cli, tmp_path):
    clean = INPUTS / "conllu/clean.conllu"
    (tmp_path / "wrong").write_bytes(clean.read_bytes().replace(b"obj", b"obl"))
    report = json.loads(cli("analyze", "clauses", clean, tmp_path / "wrong", "--json"))
    assert [row["F1"] for row in report["Clauses"]] == [100, 50, 50]
