import json

import nltk
import pytest
import spacy
import torch
from helpers import INPUTS, blank_parser, small_model, train
from spacy.tokens import Doc, DocBin

from spacy_biaffine.io.penn import parse_penn, read_brackets
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.tasks.brackets.cky import binarize, decode_spans
from spacy_biaffine.tasks.brackets.loss import log_partition

PENN = INPUTS / "structures/brackets.mrg"
NORMALISED = [
    "(TOP (S (NP (NNP Lan)) (VP (VBZ wants) (S (VP (TO to) (VP (VB sing))))) (. .)))",
    "(TOP (S (NP (DT The) (JJ old) (NN boat) (PRN (-LRB- -LRB-) (NP (NN ferry)) (-RRB- -RRB-))) "
    "(VP (VBD turned) (PRT (RP around))) (. .)))",
    "(TOP (FRAG (INTJ (UH Oh))))",
]


def binary_trees(start, end):
    if end - start == 1:
        return [{(start, end)}]
    return [
        {(start, end)} | left | right
        for middle in range(start + 1, end)
        for left in binary_trees(start, middle)
        for right in binary_trees(middle, end)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_crf_and_cky_equal_enumeration(seed):
    torch.manual_seed(seed)
    lengths, scores = torch.tensor([6, 1, 2, 4]), torch.randn(4, 7, 7, requires_grad=True)
    totals = log_partition(scores, lengths)
    spans = decode_spans(scores.detach().numpy(), lengths.numpy()).tolist()
    for index, length in enumerate(lengths.tolist()):
        trees = binary_trees(0, length)
        weights = torch.stack([sum(scores[index, e, s] for s, e in tree) for tree in trees])
        torch.testing.assert_close(totals[index], weights.logsumexp(0))
        gradients = (
            torch.autograd.grad(x, scores, retain_graph=True)
            for x in (totals[index], weights.logsumexp(0))
        )
        torch.testing.assert_close(*gradients)
        assert {(s, e) for row, e, s in spans if row == index} == trees[weights.argmax()]


def test_binarising_keeps_every_span():
    trees = binary_trees(0, 6)
    for tree in trees:
        for spans in (tree, set(sorted(tree)[::3]), set()):
            found = list(binarize(spans, 6))
            assert len(found) == 11 and set(found) in trees and spans <= set(found)


def test_traces_escapes_and_markup_are_read(cli, tmp_path):
    (tmp_path / "a.txt").write_text(f"<DOC>\n<S ID=1>\n{PENN.read_text()}</S>", "utf-8-sig")
    first, second, _ = read_treebank(tmp_path / "a.txt")
    assert first.text() == "Lan wants to sing ." and "( ferry )" in second.text()
    assert read_brackets(first).spans()[:2] == [(0, 5, "S"), (0, 1, "NP-SBJ-1")]
    cli("convert", tmp_path / "a.txt", "-o", tmp_path / "a.conllu")
    cli("convert", tmp_path / "a.conllu", "-o", tmp_path / "a.ptb")
    assert "".join((tmp_path / "a.ptb").read_text().split()) == "".join(PENN.read_text().split())


@pytest.mark.parametrize("name", ["masc_sample.mrg", "greynir-test.ptb"])
def test_real_trees_read_as_in_nltk(data, name):
    path = data / "brackets" / name
    theirs = nltk.Tree.fromstring(f"({path.read_text(encoding='utf-8')})")
    sentences = read_treebank(path)
    assert len(sentences) == len(theirs)
    for sentence, tree in zip(sentences, theirs, strict=True):
        assert list(nltk.Tree.fromstring(read_brackets(sentence).pretty())) == list(tree)
        assert [row[4] for row in sentence.words] == [t for _, t in tree.pos() if t != "-NONE-"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("(S (NN a))\n(S (NN a)\n", ":2: the tree lacks 1 closing"),
        ("( (S (NN a))\n( (S (NN a)))\n", ":2: a new tree begins, but the one from line 1"),
        ("(TOP (S (NN a))\n(TOP (S (NN a)))\n", ":2: a new tree begins"),
        ("(S (NN a)))", ":1: a closing bracket too many"),
        ("(S\n(NN a b))", ":2: (NN a goes on after its word"),
        ("(S (NN a) b)", "'b' has no tag"),
        ("(S (NP))", "(NP) holds no word"),
        ("(S (NN a)) b", "outside any bracket"),
        ("(S (-NONE- *))", "traces but no words"),
    ],
)
def test_malformed_brackets_are_refused(text, message, cli, tmp_path):
    (bad := tmp_path / "bad.ptb").write_text(text)
    assert message in cli("evaluate", bad, "--system", bad, fails=True)


def test_a_very_deep_tree_is_read_and_printed():
    text = "(TOP " + "(X " * 3000 + "(N a)" + ")" * 3001
    assert str(read_brackets(next(parse_penn([text], "deep")))) == text


def test_scores_follow_evalb(cli, tmp_path):
    # Moving the stop, ADVP for PRT and function tags cost nothing. PP for PRN and a second INTJ do.
    system = "\n".join(NORMALISED).replace("))))) (. .)))", ")))) (. .))))").replace("PRT", "ADVP")
    system = system.replace("PRN", "PP").replace("(INTJ (UH Oh))", "(INTJ (INTJ (UH Oh)))")
    (tmp_path / "system.ptb").write_text(system)
    report = json.loads(cli("evaluate", PENN, "--system", tmp_path / "system.ptb", "--json"))
    expected = {"LP": 13 / 15, "LR": 13 / 14, "LF": 26 / 29, "EM": 1 / 3}
    assert report["total"] == {name: round(100 * value, 2) for name, value in expected.items()}


@pytest.mark.parametrize("scorer", ["BiAF", "AOI"])
def test_the_parser_learns_and_its_trees_can_be_walked(scorer, cli, tmp_path):
    factory = "biaffine_constituency_parser"
    nlp, data = blank_parser(small_model(scorer), 0, factory, PENN, tags=["TAG"])
    train(nlp, data, 80).add_pipe("sentencizer", first=True)
    assert nlp.evaluate(data)["bracket_lf"] == 1
    nlp.to_disk(tmp_path)
    assert cli("parse", PENN, "--model", tmp_path).splitlines() == NORMALISED
    assert json.loads(cli("evaluate", PENN, "--model", tmp_path, "--json"))["total"]["LF"] == 100

    doc = nlp("Lan  wants to sing. Oh")
    first, second = doc._.trees
    assert [str(first), str(second)] == NORMALISED[::2]
    phrase = first.children[0].children[1]
    assert (phrase.label, doc[phrase.start : phrase.end].text) == ("VP", "wants to sing")
    vocab = spacy.blank("xx").vocab
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)
    assert stored._.trees == Doc(vocab).from_json(doc.to_json())._.trees == doc._.trees
    assert nlp(" ")._.trees == []

    (text := tmp_path / "a.txt").write_text("(Lan) wants to sing.")
    assert nltk.Tree.fromstring(cli("parse", text, "--model", tmp_path)).leaves()[0] == "-LRB-"
    nlp.get_pipe(factory).max_length = 3
    assert nlp("Lan wants to sing to sing Oh")._.trees[0].text == "Lan wants to sing to sing Oh"
