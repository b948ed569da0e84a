"""spaCy's own ways of doing things work on the bundled pipeline."""

import pickle

import pytest
from spacy.tokens import Doc

import spacy_biaffine


@pytest.fixture(scope="module")
def nlp():
    return spacy_biaffine.load()


def test_a_word_is_out_of_vocabulary_just_if_it_has_no_vector(nlp):
    for vocab in (nlp.vocab, pickle.loads(pickle.dumps(nlp)).vocab):
        doc = Doc(vocab, words=["Hà Nội", "hà_nội", "Hoà", "TÔI", "xyzzyq"])
        assert [t.is_oov for t in doc] == [not t.has_vector for t in doc] == [False] * 4 + [True]
        assert not vocab["Hoà"].is_oov


@pytest.mark.parametrize(
    "make",
    [
        lambda nlp, text: nlp(text),
        lambda nlp, text: nlp(text).copy(),
        lambda nlp, text: list(nlp.pipe([text], n_process=2))[0],
    ],
    ids=["call", "copy", "processes"],
)
def test_retokenizing_keeps_the_readings_and_the_vectors(nlp, make):
    doc, vectors = make(nlp, "sinh vien ko doc sach"), nlp.vocab.vectors
    before = vectors.shape, vectors.n_keys
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:])
        retokenizer.split(doc[0], ["sinh ", "vien"], [(doc[0], 1), doc[1]])
    assert [token.norm_ for token in doc] == ["sinh", "viên", "không đọc sách"]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2], {"NORM": "mine"})
    assert doc[0].norm_ == "mine" and (vectors.shape, vectors.n_keys) == before


def test_a_user_can_still_set_a_vector():
    nlp = spacy_biaffine.load()
    old = nlp.vocab["tôi"].vector.copy()
    nlp.vocab.set_vector("xyzzyq", 2 * old)
    assert (nlp("Xyzzyq")[0].vector == 2 * old).all() and (nlp.vocab["tôi"].vector == old).all()


@pytest.mark.parametrize("entry", ["trà_sữa", "trà sữa"])
def test_stop_words_are_added_and_removed_as_in_spacy(entry, monkeypatch):
    nlp = spacy_biaffine.load()
    monkeypatch.setattr(nlp.Defaults, "stop_words", set(nlp.Defaults.stop_words))
    nlp.Defaults.stop_words.add(entry)
    nlp.Defaults.stop_words.remove("bao_giờ")
    doc = Doc(nlp.vocab, words=["Trà sữa", "bao giờ", "của"])
    assert [token.is_stop for token in doc] == [True, False, True]
