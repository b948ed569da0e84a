import pytest
import torch

from spacy_biaffine.layers.parser_model import biaf, bilstm
from spacy_biaffine.nn.encoders import presence_mask
from spacy_biaffine.nn.int8.biaffine import Int8BiAF
from spacy_biaffine.nn.int8.conversion import quantize
from spacy_biaffine.nn.int8.linear import Int8Linear
from spacy_biaffine.nn.scorers import Encoded

LENGTHS = torch.tensor([7, 3, 5])
MASK = presence_mask(LENGTHS, 7)


@pytest.fixture
def states():
    torch.manual_seed(0)
    with torch.no_grad():
        yield torch.randn(3, 7, 12)


@pytest.fixture(params=[1, 2])
def threads(request, monkeypatch):
    monkeypatch.setattr("spacy_biaffine.nn.int8.graph._WORK_PER_THREAD", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: request.param)


def random_biaf(outputs, **options):
    scorer = biaf(16, **options)(12, outputs)
    for parameter in scorer.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return scorer.eval()


def test_int8_bilstm_is_close_to_torch_and_independent_of_the_batch(states):
    encoder = bilstm(16, 3)(12)
    encoder(states, LENGTHS)  # Training records the inputs' range.
    fast = quantize(encoder.eval())
    expected, found = encoder(states, LENGTHS)[MASK], fast(states, LENGTHS)
    assert (found[MASK] - expected).norm() < 0.1 * expected.norm()
    alone = fast(states[1:2, :3].contiguous(), LENGTHS[1:2])[0]
    torch.testing.assert_close(found[1, :3], alone, atol=1e-6, rtol=0)


def test_int8_linear_is_close_to_torch_beside_a_huge_row(states):
    linear, rows = torch.nn.Linear(128, 128), torch.randn(5, 128)
    rows[0] *= 1000
    torch.testing.assert_close(Int8Linear(linear)(rows)[1:], linear(rows)[1:], atol=0.04, rtol=0)


@pytest.mark.parametrize("has_sample", [False, True])
def test_int8_linear_keeps_its_input_and_ignores_other_rows(states, has_sample):
    linear, rows = torch.nn.Linear(100, 70), torch.randn(9, 100)
    rows[:, 3] += 40
    fast, before = Int8Linear(linear, rows.numpy() if has_sample else None), rows.clone()
    found = fast(rows)
    assert torch.equal(rows, before)
    assert torch.equal(found[4:5], fast(rows[4:5]))
    torch.testing.assert_close(found, linear(rows), atol=0.04 if has_sample else 0.3, rtol=0)


def test_int8_bilstm_gives_a_large_batch_the_states_of_its_sentences_alone(states, threads):
    fast = quantize(bilstm(8, 2)(12).eval())
    inputs, lengths = torch.randn(50, 40, 12), torch.randint(1, 41, (50,))
    for sentence, length, found in zip(inputs, lengths, fast(inputs, lengths), strict=True):
        alone = fast(sentence[None, :length], length[None])[0]
        torch.testing.assert_close(found[:length], alone, atol=1e-6, rtol=0)
        assert not found[length:].any()


@pytest.mark.parametrize("outputs", [1, 5])
def test_int8_biaf_scores_all_pairs_as_torch_does(states, threads, outputs):
    scorer, encoded = random_biaf(outputs), Encoded(states, MASK)
    fast = quantize(scorer)
    assert isinstance(fast, Int8BiAF)
    torch.testing.assert_close(fast(encoded), scorer(encoded), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("outputs", [1, 5])
def test_int8_biaf_is_close_on_chosen_pairs_beside_a_huge_sentence(states, threads, outputs):
    states[0] *= 1000
    scorer, encoded = random_biaf(outputs), Encoded(states, MASK)
    fast, pairs = quantize(scorer), torch.randint(3, (2000, 3))
    found, expected, is_usual = fast(encoded, pairs), scorer(encoded, pairs), pairs[:, 0] > 0
    for rows in (is_usual, ~is_usual):
        assert (found[rows] - expected[rows]).norm() < 0.03 * expected[rows].norm()
    torch.testing.assert_close(fast(encoded, pairs[-5:]), found[-5:])
    assert fast(encoded, pairs[:0]).shape == (0, outputs)


def test_int8_biaf_scores_roles_of_zero_by_their_bias(states):
    scorer, encoded = random_biaf(5), Encoded(0 * states, MASK)
    scorer.roles.linear.bias.zero_()
    pairs = torch.tensor([[0, 1, 2]])
    torch.testing.assert_close(quantize(scorer)(encoded, pairs), scorer(encoded, pairs))


def test_int8_keeps_the_scaling_by_tags(states):
    scorer = random_biaf(1, scale_by_tags=True)
    encoded = Encoded(states, MASK, torch.randint(20, (3, 7)))
    torch.testing.assert_close(quantize(scorer)(encoded), scorer(encoded))
