import random

import pytest
from helpers import assert_trees, examples

from spacy_biaffine.text.spelling.chat import SPELLINGS, is_emoji
from spacy_biaffine.training.augmenting import informal
from spacy_biaffine.training.augmenting.basic import chat_spellings, title_case


def spoil(nlp, augmenter):
    random.seed(0)
    pairs = [(e.reference, next(augmenter(1.0)(nlp, e)).reference) for e in examples(nlp)]
    for _, doc in pairs:
        assert_trees(doc)
    return pairs


def arcs(tokens):
    return [(token.text, token.pos_, token.dep_, token.head.text) for token in tokens]


def test_dropping_punctuation_keeps_the_other_arcs(nlp):
    for clean, doc in spoil(nlp, informal.no_punctuation):
        assert arcs(doc) == arcs(token for token in clean if token.text not in ",;:.!?")


def test_emoji_are_symbols_that_hang_from_the_root(nlp):
    for clean, doc in spoil(nlp, informal.emoji):
        added = [token for token in doc if is_emoji(token.text)]
        assert {(t.pos_, t.dep_, t.head.dep_) for t in added} == {("SYM", "discourse", "ROOT")}
        kept = arcs(token for token in doc if token not in added and not token.is_punct)
        assert kept == arcs(token for token in clean if not token.is_punct)


@pytest.mark.parametrize(
    "augmenter, is_right",
    [
        (chat_spellings, lambda old, new: (new.text, old.lower_) in SPELLINGS),
        (informal.loanwords, lambda old, new: old.pos_ in ("NOUN", "VERB", "ADJ")),
        (title_case, lambda old, new: new.text.istitle() and new.lower_ == old.lower_),
    ],
)
def test_respelling_keeps_the_tree(nlp, augmenter, is_right):
    tokens = [pair for docs in spoil(nlp, augmenter) for pair in zip(*docs, strict=True)]
    changed = [(old, new) for old, new in tokens if old.text != new.text]
    assert len(changed) > 20 and all(is_right(*pair) for pair in changed)
    assert all((a.pos_, a.dep_, a.head.i) == (b.pos_, b.dep_, b.head.i) for a, b in tokens)


def test_a_quantity_never_becomes_a_date(nlp):
    (example,) = examples(nlp, limit=1)
    first = example.reference[0]
    tree = informal.Tree(["3", first.text], [True] * 2, [""] * 2, ["NUM", "NOUN"], [""] * 2, [1, 1])
    for label, has_dates in (("nummod", False), ("flat:date", True)):
        tree.labels = [label, "ROOT"]
        random.seed(0)
        forms = {informal.rewrite_numbers(tree).words[0] for _ in range(60)}
        assert len(forms) > 30 and any("/" in form for form in forms) == has_dates
