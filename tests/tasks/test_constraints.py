import itertools

import numpy as np
import pytest
from helpers import TRAIN, assert_trees
from spacy.tokens import Doc, DocBin

import spacy_biaffine
from spacy_biaffine import InputError
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.runtime.array_network import ArrayScores
from spacy_biaffine.training.adapting.calibrating import fit_logistic

WORDS = ["Tôi", "ăn", "cơm", "rang"]


def parse(nlp, heads=(), labels=(), words=WORDS):
    doc = Doc(nlp.vocab, words=words)
    for word, head in dict(heads).items():
        doc[word]._.fixed_head = head
    for word, label in dict(labels).items():
        doc[word]._.fixed_dep = label
    return nlp(doc)


def is_tree(heads):
    ancestors = heads
    for _ in heads:
        ancestors = [heads[word] for word in ancestors]
    return len(set(ancestors)) == 1


def test_any_two_fixed_heads_give_the_best_tree_or_an_error(nlp, monkeypatch):
    seen, score_arcs = [], ArrayScores.arcs
    monkeypatch.setattr(ArrayScores, "arcs", lambda *a: seen.append(score_arcs(*a)) or seen[-1])
    parse(nlp)
    scores = seen[0][0]

    def weight(heads):
        return sum(scores[w + 1, 0 if h == w else h + 1] for w, h in enumerate(heads))

    trees = [list(heads) for heads in itertools.product(range(4), repeat=4) if is_tree(heads)]
    assert len(trees) == 4**3
    for words in itertools.combinations(range(4), 2):
        for heads in itertools.product(range(4), repeat=2):
            fixed = dict(zip(words, heads, strict=True))
            if fitting := [tree for tree in trees if all(tree[w] == h for w, h in fixed.items())]:
                assert [token.head.i for token in parse(nlp, fixed)] == max(fitting, key=weight)
            else:
                with pytest.raises(InputError, match="cycle|two roots"):
                    parse(nlp, fixed)


def test_fixed_labels_are_kept(nlp):
    assert parse(nlp)[1].dep_ == "ROOT"
    doc = parse(nlp, {0: 2}, {0: "my_label", 1: "acl"})
    assert_trees(doc)
    assert (doc[0].dep_, doc[0].head.i, doc[0]._.arc_prob) == ("my_label", 2, 1)
    assert doc[1].dep_ == "acl" and doc[1]._.arc_prob < 1
    assert parse(nlp, labels={3: "root"})[3].dep_ == "ROOT"


@pytest.mark.parametrize("as_given", [lambda token: token, lambda token: np.int64(token.i)])
def test_a_doc_with_a_fixed_head_can_be_saved(nlp, as_given):
    doc = Doc(nlp.vocab, words=WORDS)
    doc[0]._.fixed_head = as_given(doc[2])
    stored = DocBin(store_user_data=True).from_bytes(
        DocBin(docs=[doc], store_user_data=True).to_bytes()
    )
    for copy in (Doc(nlp.vocab).from_bytes(doc.to_bytes()), *stored.get_docs(nlp.vocab)):
        assert nlp(copy)[0].head.i == 2


@pytest.mark.parametrize(
    "heads, labels, words, message",
    [
        ({0: 9}, {}, WORDS, "must be a word's index"),
        ({0: 1}, {0: "root"}, WORDS, "only the root"),
        ({}, dict.fromkeys(range(4), "dep"), WORDS, "free to be the root"),
        ({0: 4}, {}, "Chim bay . Cá bơi .".split(), "in another sentence"),
        ({1: 0}, {}, ["a", "\n", "b"], "whitespace"),
    ],
)
def test_impossible_constraints_get_a_message(nlp, heads, labels, words, message):
    with pytest.raises(InputError, match=message):
        parse(nlp, heads, labels, words)


def test_a_partly_filled_file(cli, tmp_path):
    sentences = read_treebank(TRAIN)
    for sentence in sentences:
        for row in sentence.words[1:]:
            row[6:8] = "_", "_"
        sentence.words[0][6:8] = str(len(sentence.words)), "odd"
    (path := tmp_path / "in.conllu").write_text("".join(map(str, sentences)), encoding="utf-8")
    cli("parse", path, "--keep-arcs", "-o", tmp_path / "out.conllu")
    for sentence in read_treebank(tmp_path / "out.conllu"):
        assert sentence.words[0][6:8] == [str(len(sentence.words)), "odd"]
        assert [row[6] for row in sentence.words].count("0") == 1
    sentences[3].words[1][6:8] = "1", "root"
    path.write_text("".join(map(str, sentences)), encoding="utf-8")
    assert f"in.conllu:{sentences[3].first_line}: No tree" in cli(
        "parse", path, "--keep-arcs", fails=True
    )


def test_probabilities_travel_with_the_doc(nlp):
    doc = nlp("Học sinh đọc sách ở trường.")
    chances = [token._.arc_prob for token in doc]
    assert all(type(chance) is float and 0 < chance <= 1 for chance in chances)
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    spacy_biaffine.register_extensions()
    copies = [
        *DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab),
        *nlp.pipe([doc.text], n_process=2),
    ]
    copies.append(Doc(nlp.vocab).from_json(doc.to_json(underscore=["arc_prob"])))
    for copy in copies:
        assert [token._.arc_prob for token in copy] == pytest.approx(chances)


def test_calibration_finds_a_known_distortion():
    generator = np.random.default_rng(0)
    logits = generator.normal(1, 3, 20_000)
    outcomes = generator.random(20_000) < 1 / (1 + np.exp(0.5 - 0.6 * logits))
    assert fit_logistic(1 / (1 + np.exp(-logits)), outcomes) == pytest.approx([0.6, -0.5], abs=0.05)
