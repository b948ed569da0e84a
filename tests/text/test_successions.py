from itertools import product

import numpy as np
import pytest
import torch

from spacy_biaffine.nn.muon import orthogonalise
from spacy_biaffine.text.spelling import successions
from spacy_biaffine.text.spelling.network import KINDS
from spacy_biaffine.training.tokenizing.count_successions import count_successions
from spacy_biaffine.training.tokenizing.restorer_text import draw_sentences, encode, likeness

FORMS = [*KINDS, "ban", "bàn", "bạn", "ghe", "ghế", "be", "bè"]
NUMBERS = {form: number for number, form in enumerate(FORMS)}
BARE = np.array([0, 1, 2, 3, 4, 4, 4, 7, 7, 9, 9])
CANDIDATES = [[form, *np.flatnonzero(BARE == form)[1:]] for form in range(len(FORMS))]
TABLES = {
    "bare": BARE,
    "starts": np.cumsum([0, *map(len, CANDIDATES)]),
    "candidates": np.concatenate(CANDIDATES),
}


def text(*sentences):
    return encode([[sentence] for sentence in sentences], NUMBERS)


@pytest.mark.parametrize("length", range(1, successions.ROUNDS + 2))
def test_the_chances_are_those_of_summing_over_every_path(length):
    generator = np.random.default_rng(length)
    own, links = generator.normal(size=(length, 3)), generator.normal(size=(length - 1, 3, 3))
    own[0, 2] = -np.inf
    expected, places = np.zeros(own.shape), np.arange(length)
    for path in map(np.array, product(range(3), repeat=length)):
        score = own[places, path].sum() + links[places[:-1], path[:-1], path[1:]].sum()
        expected[places, path] += np.exp(score)
    np.testing.assert_allclose(successions.agree(own, links), expected / expected[0].sum(), 1e-5)


@pytest.mark.parametrize(
    "general, words", [(["bàn ghế", "bạn bè"] * 20, []), (["bạn"], ["bàn ghế", "bạn bè"])]
)
def test_a_neighbour_settles_a_reading_by_counts_or_by_the_word_list(general, words):
    arrays = count_successions(text(*general), text(), text(*words), TABLES)
    for second, first in [("ghế", "bàn"), ("bè", "bạn")]:
        readings = np.array([CANDIDATES[NUMBERS["ban"]], [NUMBERS[second]] * 3])
        links = successions.score_successions(arrays, readings)
        assert FORMS[readings[0, successions.agree(np.zeros((2, 3)), links)[0].argmax()]] == first


def test_like_sentences_are_drawn_most_and_foreign_ones_are_not_shunned():
    general = text(*["bàn ghế", "bạn bè", "ban be"] * 300)
    scores = likeness(general, text("bạn bè"), BARE)
    drawn = draw_sentences(general, scores, np.random.default_rng(0))
    like, foreign, unlike = (np.sum(drawn.forms == NUMBERS[form]) for form in ("bè", "be", "ghế"))
    assert like > 3 * foreign and foreign > 2 * unlike
    assert len(drawn.lengths) == pytest.approx(270, abs=1)


def test_orthogonalising_keeps_the_singular_vectors():
    matrices = torch.randn(2, 12, 4, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    middle = left.mT @ orthogonalise(matrices) @ right.mT
    torch.testing.assert_close(middle, torch.eye(4).expand(2, 4, 4), atol=0.35, rtol=0)
