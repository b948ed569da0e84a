"""Clauses of given trees. Each word is written FORM/TAG/HEAD/LABEL, with heads from 1."""

import itertools
import json
import math
import sys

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
    "xe/NOUN/0/root to/ADJ/1/amod và/CCONJ/4/cc đỏ/ADJ/2/conj": ["xe|to|None", "xe|đỏ|None"],
    "mua/VERB/0/root xe/NOUN/1/obj to/ADJ/2/amod ,/PUNCT/5/punct áo/NOUN/2/conj đỏ/ADJ/5/amod": [
        "None|mua|xe to , áo đỏ"
    ],
    "Họ/PRON/2/nsubj phục_vụ/VERB/0/root không/ADV/4/advmod:neg tốt/ADJ/2/xcomp": [
        "Họ|phục vụ|None|xcomp=không tốt",
        "Họ|tốt|None|negated",
    ],
    "Tôi/PRON/4/nsubj chẳng/ADV/3/advmod:neg bao_giờ/PRON/4/obl:tmod đi/VERB/0/root": [
        "Tôi|đi|None|obl:tmod=bao giờ|negated"
    ],
    "Nó/PRON/4/nsubj đâu/ADV/4/advmod có/ADV/4/advmod ăn/VERB/0/root": [
        "Nó|ăn|None|advmod=có|negated"
    ],
    "Tôi/PRON/2/nsubj mở/VERB/0/root không/ADV/4/advmod:neg được/ADV/2/advmod": [
        "Tôi|mở|None|advmod=được|negated"
    ],
    "Nó/PRON/4/nsubj không/ADV/4/advmod:neg những/ADV/4/advmod rẻ/ADJ/0/root": [
        "Nó|rẻ|None|advmod:neg=không|advmod=những"
    ],
    "Tôi/PRON/2/nsubj đau/VERB/0/root hông/NOUN/2/obj": ["Tôi|đau|hông"],
    "Mẹ/NOUN/2/nsubj lấy/VERB/0/root dao/NOUN/2/obj cắt/VERB/3/acl:subj": [
        "Mẹ|lấy|dao cắt",
        "Mẹ|cắt|None",
    ],
    "nhờ/VERB/0/root anh/NOUN/1/obj sửa/VERB/1/xcomp xe/NOUN/3/obj": [
        "None|nhờ|anh|xcomp=sửa xe",
        "anh|sửa|xe",
    ],
    "nói/VERB/0/root với/ADP/3/case người/NOUN/1/obl bán/VERB/3/acl:subj": [
        "None|nói|None|obl=với người bán",
        "người|bán|None",
    ],
    "Lan/PROPN/5/nsubj (/PUNCT/3/punct lớp/NOUN/1/appos )/PUNCT/3/punct hát/VERB/0/root": [
        "Lan ( lớp )|hát|None"
    ],
    "Ai/PRON/2/nsubj gọi/VERB/0/root": ["Ai|gọi|None|question"],
    "Ai/PRON/3/nsubj cũng/ADV/3/advmod biết/VERB/0/root": ["Ai|biết|None|advmod=cũng"],
    "không/ADV/2/advmod:neg ăn/VERB/0/root gì/PRON/2/obj": ["None|ăn|gì|negated"],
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


def test_a_clause_has_restored_lemmas_and_converts_to_json(nlp):
    doc = make_doc(nlp, "sp/NOUN/4/nsubj nay/PRON/1/det hoi/ADV/4/advmod mong/ADJ/0/root")
    for token, lemma in zip(doc, ["sản phẩm", "này", "hơi", "mỏng"], strict=True):
        token.lemma_ = lemma
    (clause,) = doc._.clauses
    found = json.loads(json.dumps(clause.to_json()))
    names = "subject", "subject_lemma", "predicate_lemma", "object_lemma", "degree"
    assert [found[name] for name in names] == ["sp nay", "sản phẩm", "mỏng", None, "hơi"]


@pytest.mark.parametrize("head", [lambda word: 2, lambda word: word - 1], ids=["flat", "chained"])
def test_the_work_grows_as_the_sentence_does(nlp, head):
    def lines_run(size):
        more = " ".join(f"hát/VERB/{head(word)}/conj" for word in range(3, size))
        doc, counter = make_doc(nlp, f"Lan/PROPN/2/nsubj múa/VERB/0/root {more}"), itertools.count()

        def count(*event):
            next(counter)
            return count

        sys.settrace(count)
        try:
            assert str(doc._.clauses[-1].subject) == "Lan"
        finally:
            sys.settrace(None)
        return next(counter)

    assert lines_run(400) < 4.4 * lines_run(100)
