"""The `Spelling` feature, and the hashes that it shares with the entity head."""

import numpy as np
import pytest
from spacy.tokens import Doc

from spacy_biaffine import InputError
from spacy_biaffine.layers.word_features import spelling

PARTS = "word", "word", "first", "last", "bare", "shape"


def differences(vocab, first, second, norm=None, **settings):
    doc = Doc(vocab, [first, second])
    if norm:
        doc[1].norm_ = norm
    (rows,) = spelling(width=4, **settings).initialize().predict([doc])
    differs = (rows[0] != rows[1]).reshape(len(PARTS), 4).any(axis=1)
    return {part for part, is_other in zip(PARTS, differs, strict=True) if is_other}


@pytest.mark.parametrize(
    "first, second, expected",
    [
        ("hoà bình", "hòa_bình", ""),
        ("1975", "2024", ""),
        ("học sinh", "Học Sinh", "shape"),
        ("học sinh", "học viên", "word last bare"),
        ("bàn ghế", "bán ghế", "word first"),
    ],
)
def test_only_the_parts_that_differ_have_other_rows(nlp, first, second, expected):
    assert differences(nlp.vocab, first, second) == set(expected.split())


def test_a_guessed_spelling_is_marked_and_case_can_be_ignored(nlp):
    assert differences(nlp.vocab, "học", "hoc", norm="học") == {"bare", "shape"}
    assert not differences(nlp.vocab, "học", "HỌC", lowercase=True)


def test_training_reads_what_prediction_does_but_for_whole_dropped_parts(nlp):
    feature = spelling(width=4, dropout=0.5).initialize()
    docs = [Doc(nlp.vocab, ["học sinh", "đi", "Huế"] * 20)]
    plain, trained = (feature(docs, is_train)[0][0].reshape(-1, 4) for is_train in (False, True))
    is_kept = trained.any(axis=1)
    assert 0.3 < is_kept.mean() < 0.7
    np.testing.assert_allclose(trained[is_kept], 2 * plain[is_kept], rtol=1e-5)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="at least 80 rows, not 79"):
        spelling(rows=79)
