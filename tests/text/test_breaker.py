"""The sentence breaker's mechanics, on an untrained network and on scores that are given."""

import random

import numpy as np
import pytest
import torch
from breaker import BreakingNetwork, rounded
from run_ons import run_on

from spacy_biaffine.text import convolution
from spacy_biaffine.text.sentences.breaker import (
    FIXED_SIGNS,
    LINE_END,
    SPACE,
    Breaker,
    Run,
    spelling_signs,
)
from spacy_biaffine.text.sentences.splitting import split_tokens

SENTENCES = [
    ["Áo", "đẹp", ",", "vải", "mát", "."],
    ['"', "Giao hàng", "hơi", "lâu", "!"],
    ["Tôi", "ở", "Hà Nội", "."],
]


def spaced(words):
    return Run(words, [SPACE] * len(words))


@pytest.fixture(scope="module")
def pair():
    torch.manual_seed(0)
    signs = sorted({sign for words in SENTENCES for word in words for sign in spelling_signs(word)})
    network = BreakingNetwork(len(FIXED_SIGNS + signs)).eval()
    network.layers.bias.data.normal_()
    breaker = Breaker(FIXED_SIGNS + signs, ["hà nội"], rounded(network))
    return network, Breaker.from_bytes(breaker.to_bytes())


def test_the_arrays_score_as_torch_does_in_any_batch_and_windows(pair, monkeypatch):
    network, breaker = pair
    runs = [*map(spaced, SENTENCES), spaced(sum(SENTENCES, ["mới"]) * 3)]
    rows, sizes = map(torch.as_tensor, breaker.encode(runs))
    expected = network(rows.long(), sizes).detach().split(sizes.tolist())
    alone = [breaker([run])[0] for run in runs]
    monkeypatch.setattr(convolution, "_POSITIONS_PER_CALL", 5)
    for together, own, theirs in zip(breaker(runs), alone, expected, strict=True):
        np.testing.assert_allclose(together, own, atol=1e-4)
        np.testing.assert_allclose(together, theirs[:-1], atol=0.03)


def test_training_text_marks_the_first_word_of_each_later_sentence():
    random.seed(0)
    for _ in range(300):
        run, starts = run_on(SENTENCES, is_informal=False, is_review=False)
        assert [run.words[start].lower() for start in starts] == ["giao hàng", "tôi"]
        assert len(run.gaps) == len(run.words)


class Scripted:
    """Gives each word the log odds that the test names for it."""

    def __init__(self, odds, is_review):
        self.odds, self.is_review = odds, is_review

    def __call__(self, runs):
        return [np.array([self.odds.get(word, -9.0) for word in run.words]) for run in runs]

    def review_odds(self, runs):
        return 9 if self.is_review else -9


def starts(text, odds, is_review=True, blocks=(0,), **options):
    words = text.split(" ")
    whitespace = {token: word for token, word in enumerate(words) if word.isspace()}
    breaker = Scripted(odds, is_review)
    found = split_tokens(
        words, [True] * len(words), whitespace, blocks=blocks, breaker=breaker, **options
    )
    return [words[token] for token in sorted(found)]


@pytest.mark.parametrize(
    ("text", "is_review", "breaks"),
    [
        ("áo đẹp , vải mát", False, True),
        ("Áo đẹp , vải mát .", True, False),
        ("áo đẹp , vải mát .", True, True),
        ("áo đẹp , vải mát .", False, False),
        ("Áo " + "rất " * 40 + "đẹp , vải mát .", True, True),
        ("Áo " + "rất " * 40 + "đẹp , vải mát .", False, False),
    ],
)
def test_careful_marks_are_trusted(text, is_review, breaks):
    assert starts(text, {"vải": 9}, is_review) == ["vải"] * breaks


def test_each_text_of_a_batch_is_judged_by_its_own_care():
    text = "Áo đẹp , vải mát . quần xấu , chỉ thừa"
    assert starts(text, {"vải": 9, "chỉ": 9}, blocks=[0, 6], texts=[0, 6]) == ["chỉ"]


def test_of_two_neighbours_the_likelier_starts_the_sentence():
    assert starts("áo đẹp mà vải mát", {"mà": 3, "vải": 2}) == ["mà"]


@pytest.mark.parametrize(("others", "expected"), [(4, ["c", "e", "g"]), (-4, [])])
def test_a_doubtful_line_end_goes_with_its_neighbours(others, expected):
    odds = {"c": others, "e": -0.5, "g": others}
    assert starts("a b \n c d \n e f \n g h", odds) == expected


def test_in_careful_text_only_a_line_end_can_break():
    assert starts("Tin mới \n Giá tăng , Dân lo .", {"Giá": 9, "Dân": 9}) == ["Giá"]


def test_a_line_end_reaches_the_breaker_through_any_whitespace():
    class Listening(Scripted):
        def __call__(self, runs):
            self.gaps = list(runs[0].gaps)
            return super().__call__(runs)

    breaker = Listening({}, is_review=True)
    words, whitespace = ["a", "", "", "b", "", "c"], {1: "\u200b", 2: "\r\n", 4: "\t"}
    split_tokens(words, [False] * 6, whitespace, blocks=[0], breaker=breaker)
    assert breaker.gaps == [LINE_END, SPACE, 0]
