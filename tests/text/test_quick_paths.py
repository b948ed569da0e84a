"""Each tuned step against the plain one that it stands for."""

import copy
import pickle
import re

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.lang.lex_attrs import LEX_ATTRS

from spacy_biaffine.caching import Memo
from spacy_biaffine.layers.words import Spellings, meant_spelling, word_forms
from spacy_biaffine.pipeline.lexemes import QUICKER
from spacy_biaffine.tasks.trees.validity import _crosses
from spacy_biaffine.text import fine_pieces
from spacy_biaffine.text.convolution import KeyIndex, find_rows
from spacy_biaffine.text.normalize import normalize_syllable, normalize_word
from spacy_biaffine.text.segmenter import Tokens


def joined(*parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=4).map("".join)


WORDS = "hoà Hoà thuý ðược Ðà nhà ƯU kts Ths tp NSƯT etc com xD aaaaaa WWWWW 12345 ß ǅ ª".split()
TEXTS = joined(*WORDS, *'(["“”),.;:!?-/@ ', "http://", "www.") | st.text(min_size=1)


@settings(max_examples=500)
@given(TEXTS)
def test_lexical_attributes_are_spacys(text):
    for attribute, getter in QUICKER.items():
        assert getter(text) == LEX_ATTRS[attribute](text)


def test_a_getter_of_the_users_own_stays():
    vocab = spacy.blank("vi").vocab
    vocab.lex_attr_getters[spacy.attrs.PREFIX] = lambda text: text[:2]
    config = {"nlp": {"tokenizer": {"@tokenizers": "spacy_biaffine.VietnameseTokenizer.v1"}}}
    assert spacy.blank("vi", vocab=vocab, config=config)("nhanh")[0].prefix_ == "nh"


def test_a_word_with_marks_splits_as_the_whole_pattern_does(monkeypatch):
    marks = ["", *')"”,.;:!?']
    chunks = [a + w + b + c for a in ["", *'("“'] for w in WORDS for b in marks for c in marks]
    assert sum(map(bool, map(fine_pieces._WORD_AND_MARKS.fullmatch, chunks))) > 1000
    quick = list(map(fine_pieces.split_finely, chunks))
    monkeypatch.setattr(fine_pieces, "_WORD_AND_MARKS", re.compile("(?!)"))
    assert quick == list(map(fine_pieces.split_finely, chunks))


@given(joined(*WORDS, " ", "  ", "\u200b"))
def test_a_word_is_normalised_syllable_by_syllable(word):
    assert normalize_word(word) == " ".join(filter(None, map(normalize_syllable, word.split())))


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_the_index_finds_what_a_search_does(size):
    keys = np.random.default_rng(0).integers(2**32, size=(2, size + 1), dtype=np.uint32)
    table = np.union1d(keys[0, 1:], np.zeros(1, np.uint32))
    asked = np.concatenate([keys, keys + 1, 0 * keys, ~(0 * keys)])
    np.testing.assert_array_equal(KeyIndex(table).find(asked), find_rows(table, asked))


@given(st.lists(st.sampled_from(["", " ", "  ", "\n", " \n", "\t "])))
def test_tokens_spell_the_text_and_keep_one_space(gaps):
    tokens = Tokens()
    tokens.extend(["a"] * len(gaps), gaps)
    spelled = [word + " " * space for word, space in zip(tokens.words, tokens.spaces, strict=True)]
    assert spelled == re.findall(r"a ?|\s+", "".join("a" + gap for gap in gaps))


def test_distinct_words_give_each_token_its_form(nlp):
    docs = [nlp.make_doc(text) for text in ("Hoà và hoà và Hoà  k", "", "k đi k")]
    docs[2][0].norm_ = "không"
    plain = [normalize_word(meant_spelling(t.text, t.norm_)) for doc in docs for t in doc]
    assert word_forms(docs) == plain and len(Spellings.of(docs).keys) < len(plain)
    assert plain.count("không") == 1


@pytest.mark.parametrize("size", [9, 300])
def test_crossing_arcs_have_one_end_on_each_side(size):
    generator = np.random.default_rng(0)
    heads = np.clip(np.arange(size) + generator.integers(-2, 3, (200, size)), 0, size - 1)
    words = generator.integers(size, size=200)
    targets = np.clip(words + generator.integers(-3, 4, 200), 0, size - 1)
    plain = [
        any(
            len({a, b, word, head}) == 4 and (a < word) ^ (b < word) != (a < head) ^ (b < head)
            for word, head in enumerate(tree)
        )
        for tree, a, b in zip(heads.tolist(), words.tolist(), targets.tolist(), strict=True)
    ]
    assert _crosses(heads, words, targets).tolist() == plain and 0 < sum(plain) < 200


def test_a_memo_is_bounded_and_its_copies_start_empty():
    memo = Memo(str.upper, 3, str.isalpha)
    assert memo(["a", "b", "a", "1"]) == ["A", "B", "A", "1"] and len(memo._entries) == 2
    for clone in (copy.deepcopy(memo), pickle.loads(pickle.dumps(memo))):
        assert not clone._entries and clone(["c"]) == ["C"]
    assert memo("cd") + memo("e") == ["C", "D", "E"] and list(memo._entries) == ["e"]
