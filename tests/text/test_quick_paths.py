"""Each tuned step against the plain one that it stands for."""

import copy
import pickle
import re
from itertools import groupby

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy import attrs
from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.tokens import Doc

import spacy_biaffine
from spacy_biaffine.caching import Memo
from spacy_biaffine.io.saved_tokenizer import BUNDLED, read_segmenter
from spacy_biaffine.layers.words import Spellings, meant_spelling, word_forms
from spacy_biaffine.pipeline.lexemes import QUICKER
from spacy_biaffine.tasks.trees.validity import _crosses
from spacy_biaffine.text.convolution import KeyIndex, find_rows
from spacy_biaffine.text.normalize import (
    _strip_marks,
    normalize_syllable,
    normalize_word,
    strip_diacritics,
)
from spacy_biaffine.text.spelling import restorer
from spacy_biaffine.text.words import fine_pieces
from spacy_biaffine.text.words.boundary_model import traits_of
from spacy_biaffine.text.words.chunks import ChunkReader, code_points
from spacy_biaffine.text.words.joining import may_join
from spacy_biaffine.text.words.splitting import Tokens


def joined(*parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=4).map("".join)


WORDS = (
    "hoà Hoà thuý ðược Ðà nhà ƯU kts Ths tp NSƯT etc com xD aaaaaa WWWWW 12345 7 "
    "a Q p Th là Tr ß ǅ ª"
).split()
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
    index, rows = KeyIndex(table), find_rows(table, asked)
    np.testing.assert_array_equal(index.find(asked), rows)
    assert list(map(index.find_one, asked.ravel().tolist())) == rows.ravel().tolist()


@given(st.lists(st.sampled_from(["", " ", "  ", "\n", " \n", "\t "]), min_size=1))
def test_tokens_spell_the_text_and_keep_one_space(gaps):
    tokens, text = Tokens(), "".join("a" + gap for gap in gaps)
    starts = np.array([match.start() for match in re.finditer("a", text)])
    tokens.extend(text, code_points(text), starts, starts + 1)
    spelled = [word + " " * space for word, space in zip(tokens.words, tokens.spaces, strict=True)]
    assert spelled == re.findall(r"a ?|\s+", text)


@pytest.fixture(scope="module")
def segmenter():
    return read_segmenter(BUNDLED)


@settings(max_examples=300)
@given(st.lists(joined(*WORDS, *" ,(\u200b\t\u3000\x1c😀\ud800"), min_size=1).map(" ".join))
def test_the_table_of_syllables_is_that_of_each_chunk(segmenter, text):
    joiner, block = segmenter.joiner, "a " + text
    table = ChunkReader(joiner, None)(block, code_points(block))
    plain = [joiner.describe(piece) for chunk in block.split() for piece in joiner.split(chunk)]
    assert list(table) == plain == table.between(0, len(table) + 1)
    assert table.rows["traits"].tobytes() == traits_of(plain).tobytes()
    scores = joiner.score(traits_of(plain), any(s.is_capitalised for s in plain))
    allowed = [False, *map(may_join, plain, plain[1:])]
    assert joiner.decide([(table, {})])[0].tolist() == ((scores > 0) & allowed).tolist()


_TYPED = (
    "toi muon hoc sinh ko dc nhà học sinh viên Hà Nội TP. , \u200b sinh_viên rấtđẹp Rio de Janeiro"
)


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from([*_TYPED.split(" "), "\n\n", ""])).map(" ".join)))
def test_texts_are_split_together_as_they_are_alone(segmenter, texts):
    assert segmenter.split_all(texts) == list(map(segmenter, texts))


def test_pipe_makes_its_docs_in_batches_unless_the_user_changed_how(monkeypatch):
    nlp = spacy_biaffine.load()
    texts = ["toi muon hoc", nlp.make_doc("Trời mưa."), "", "Học sinh đọc sách."]
    alone = [nlp(getattr(text, "text", text)).to_json() for text in texts]
    split_all, sizes = nlp.tokenizer.segmenter.split_all, []
    monkeypatch.setattr(
        nlp.tokenizer.segmenter,
        "split_all",
        lambda some: sizes.append(len(some)) or split_all(some),
    )
    pairs = nlp.pipe(zip(texts, range(4), strict=True), as_tuples=True)
    assert [(doc.to_json(), n) for doc, n in pairs] == list(zip(alone, range(4), strict=True))
    assert sizes == [3]
    nlp.max_length = 5
    with pytest.raises(ValueError, match="E088"):
        list(nlp.pipe(["Trời mưa."]))

    class Shouting(type(nlp.tokenizer)):
        def __call__(self, text):
            return super().__call__(text.upper())

    nlp.tokenizer = Shouting(nlp.vocab)
    assert [doc.text for doc in nlp.pipe(["mưa"])] == ["MƯA"]


@given(st.lists(st.sampled_from("toi muon di hoc ko dc nhà đi the of Nam VN 5 , xyzq".split())))
def test_only_runs_that_are_doubtful_in_sum_are_looked_at(segmenter, norms):
    packed = b"".join(map(segmenter.restorer.pack_clues, ["nhà", *norms]))
    clues = np.frombuffer(packed, np.float32).reshape(-1, restorer.CLUES)
    plain = []
    for is_accented, run in groupby(clues.tolist(), lambda clue: clue[restorer._ENDS_RUN]):
        doubts = [clue[restorer._DOUBT_BY_ACCENTS] for clue in run]
        plain += [not is_accented and sum(doubts) >= restorer._DOUBT_AMONG_ACCENTS] * len(doubts)
    limits = restorer._limits(clues, uses_accents=False)
    assert (limits >= 0).tolist() == plain if any(plain) else limits is None


def test_diacritics_are_stripped_by_table_as_by_decomposing():
    for letter in map(chr, range(0x2100)):
        assert strip_diacritics(f"đ{letter}") == _strip_marks(f"đ{letter}")


def test_spacys_marks_are_all_found():
    attributes = attrs.IS_BRACKET, attrs.IS_QUOTE, attrs.IS_LEFT_PUNCT, attrs.IS_RIGHT_PUNCT
    marks = [*map(chr, range(0x10000)), *(2 * chr(code) for code in range(128))]
    for key in attributes:
        assert list(filter(QUICKER[key], marks)) == list(filter(LEX_ATTRS[key], marks))


def test_lemmas_are_the_forms_also_after_a_memory_zone(nlp):
    for _ in range(2):
        with nlp.memory_zone():
            doc = Doc(nlp.vocab, ["Hoà", "và", "XYZW", "“", "đi", "”", " ", "Xyzw", "k"])
            doc[0].pos_, doc[-1].norm_ = "PROPN", "Không"
            doc = nlp.get_pipe("vi_lemmatizer")(doc)
            lemmas = ["Hòa", "và", "xyzw", '"', "đi", '"', " ", "xyzw", "không"]
            assert [token.lemma_ for token in doc] == lemmas


def test_distinct_words_give_each_token_its_form(nlp):
    docs = [nlp.make_doc(text) for text in ("Hoà và hoà và Hoà  k", "", "k đi k")]
    docs[0][-1].norm_, docs[2][0].norm_, docs[2][2].norm_ = "k", "không", "k"
    plain = [normalize_word(meant_spelling(t.text, t.norm_)) for doc in docs for t in doc]
    assert word_forms(docs) == plain and plain.count("không") == 1
    for copies in (1, 10):
        spellings = Spellings(docs * copies)
        forms = [spellings.distinct_words[place][1] for place in spellings.distinct[1]]
        assert forms == plain * copies
    assert len(spellings.distinct_words) < len(plain)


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
    memo = Memo(str.upper, 3, longest=1)
    assert memo(["a", "b", "a", "ab"]) == ["A", "B", "A", "AB"] and len(memo) == 2
    for clone in (copy.deepcopy(memo), pickle.loads(pickle.dumps(memo))):
        assert not clone and clone(["c"]) == ["C"]
    assert memo("cde") == ["C", "D", "E"] and list(memo) == ["d", "e"]
