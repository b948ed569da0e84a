import itertools

import numpy as np
import pytest
import torch

from spacy_biaffine.layers.blocks import aoi, biaf, bilstm, diagonal_biaf, self_attention
from spacy_biaffine.nn.dropout import VariationalDropout
from spacy_biaffine.nn.encoders import presence_mask
from spacy_biaffine.nn.int8 import Int8Linear
from spacy_biaffine.nn.network import Network, TorchScores
from spacy_biaffine.nn.scorers import Encoded
from spacy_biaffine.nn.second_order import SecondOrder
from spacy_biaffine.tasks.trees.decoding import choose_trees

LENGTHS = torch.tensor([7, 3, 5])
MASK = presence_mask(LENGTHS, 7)
SCORERS = {
    "biaf": biaf(8),
    "diagonal": diagonal_biaf(8),
    "aoi": aoi(8),
    "aoi-paper": aoi(8, balanced=False, bias=False),
    "no-gathering": aoi(8, attention_heads=0),
    "scaled": biaf(8, scale_by_tags=True),
}


@pytest.fixture
def states():
    torch.manual_seed(0)
    with torch.no_grad():
        yield torch.randn(3, 7, 12)


def randomised(module):
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return module.eval()


@pytest.mark.parametrize("name", SCORERS)
def test_scores_ignore_padding_and_agree_for_chosen_pairs(name, states):
    scorer = randomised(SCORERS[name](12, 4))
    encoded = Encoded(states, MASK, torch.randint(20, (3, 7)))
    scores = scorer(encoded)
    alone = scorer(Encoded(*(tensor[1:2, :3] for tensor in encoded)))[0]
    torch.testing.assert_close(scores[1, :, :3, :3], alone, atol=1e-4, rtol=1e-4)
    pairs = torch.randint(3, (70, 3))
    expected = scores[pairs[:, 0], :, pairs[:, 1], pairs[:, 2]]
    torch.testing.assert_close(scorer(encoded, pairs), expected, atol=1e-4, rtol=1e-4)


def test_scaling_by_tags_multiplies_biaf_by_both_words_weights(states):
    scorer, tags = randomised(SCORERS["scaled"](12, 1)), torch.randint(20, (3, 7))
    scaled, scales = scorer(Encoded(states, MASK, tags))[0, 0, 2, 5], scorer.tag_scales[0]
    scorer.tag_scales = None
    plain = scorer(Encoded(states, MASK))[0, 0, 2, 5]
    torch.testing.assert_close(scaled, plain * scales[0, tags[0, 2]] * scales[1, tags[0, 5]])


def test_second_order_equals_mean_field_over_all_triples(states):
    module = randomised(SecondOrder(12, width=4, steps=2, dropout=0.0))
    scores = torch.randn(3, 7, 7)
    allowed = MASK[:, None] & MASK[:, :, None] & ~torch.eye(7, dtype=torch.bool)
    allowed[:, 0] = False
    a, e, g, b, c, f, i = (factor[2] for factor in module.split_factors(states))
    logits = scores[2]
    for _ in range(2):
        q, logits = logits.sigmoid() * allowed[2], scores[2].clone()
        for d, h, k in itertools.permutations(range(5), 3):
            logits[d, h] += q[k, h] * (a[h] * b[d] * b[k]).sum()
            logits[d, h] += q[d, k] * (c[h] * c[k] * e[d]).sum()
            logits[d, h] += q[k, d] * (f[h] * g[d] * i[k]).sum()
            logits[d, h] += q[h, k] * (f[k] * g[h] * i[d]).sum()
    found = module(states, scores, allowed)[2][allowed[2]]
    torch.testing.assert_close(found, logits[allowed[2]], atol=1e-4, rtol=1e-4)
    assert (found - scores[2][allowed[2]]).abs().max() > 0.1


def test_biaf_is_equation_7(states):
    scorer = randomised(biaf(8)(12, 1))
    dependents, heads = scorer.roles(states)
    d, h = dependents[0, 2], heads[0, 5]
    weight, bias = scorer.affine.weight, scorer.affine.bias
    expected = h @ weight[:8] @ d + bias[:8] @ h + weight[8] @ d + bias[8]
    torch.testing.assert_close(scorer(Encoded(states, MASK))[0, 0, 2, 5], expected)


def test_aoi_is_section_3_2(states):
    scorer = randomised(SCORERS["aoi-paper"](12, 1))

    def gates(attention, vectors):
        per_head = []
        for head, part in enumerate(vectors.chunk(2, dim=1)):
            inputs = torch.cat([part, part.mean(0).expand_as(part)], dim=1)
            weight = torch.cat([attention.word_weight[0, head], attention.mean_weight[0, head]])
            hidden = torch.tanh(inputs @ weight + attention.bias[0, head])
            per_head.append((hidden @ attention.energy_weight[0, head] / 4).softmax(0))
        return torch.maximum(*per_head)

    dependents, heads = (role[2, :5] for role in scorer.roles(states))
    d, h = scorer.dependent_specific(dependents), scorer.head_specific(heads)
    gate = torch.outer(gates(scorer.dependent_attention, d), gates(scorer.head_attention, h))
    torch.testing.assert_close(scorer(Encoded(states, MASK))[2, 0, :5, :5], (d @ h.T) * gate * 5)


def test_the_global_vector_matters(states):
    scorer = randomised(aoi(8)(12, 1))
    before = scorer(Encoded(states, MASK))
    scorer.head_attention.mean_weight.zero_()
    assert (before - scorer(Encoded(states, MASK))).abs().max() > 0.01


def test_bilstm_equals_torch_on_packed_sequences(states):
    ours = randomised(bilstm(6, 2)(12))
    theirs = torch.nn.LSTM(12, 6, 2, batch_first=True, bidirectional=True)
    for suffix, layers in (("", ours.forwards), ("_reverse", ours.backwards)):
        for depth, layer in enumerate(layers):
            for name, value in layer.named_parameters():
                getattr(theirs, f"{name[:-1]}{depth}{suffix}").copy_(value)
    packed = torch.nn.utils.rnn.pack_padded_sequence(states, LENGTHS, True, enforce_sorted=False)
    expected, _ = torch.nn.utils.rnn.pad_packed_sequence(theirs(packed)[0], batch_first=True)
    torch.testing.assert_close(ours(states, LENGTHS)[MASK], expected[MASK])


def test_self_attention_ignores_padding(states):
    encoder = self_attention(16, 2, 4)(12).eval()
    alone = encoder(states[1:2, :3], LENGTHS[1:2])[0]
    torch.testing.assert_close(encoder(states, LENGTHS)[1, :3], alone)


def test_dropout_keeps_one_mask_for_a_sentence(states):
    dropped = VariationalDropout(0.5)(torch.ones(2, 5, 64))
    assert (dropped == dropped[:, :1]).all() and not torch.equal(dropped[0], dropped[1])


def test_joint_decoding_finds_the_likeliest_tree_of_relations(states):
    parts = {"encoder": bilstm(8), "arc_scorer": biaf(8), "label_scorer": biaf(8)}
    sizes = {"input_width": 12, "label_count": 3, "tag_counts": []}
    network = randomised(Network(**parts, **sizes, second_order=None, dropout=0.0))
    trees = [
        heads
        for heads in itertools.product(range(5), repeat=4)
        if heads.count(0) == 1 and all(reaches_root(heads, word) for word in range(1, 5))
    ]
    no_pairs, changed = np.zeros((0, 4), int), 0
    for _ in range(30):
        encoded = Encoded(torch.randn(1, 5, 16) / 2, torch.ones(1, 5, dtype=torch.bool))
        scores = TorchScores(network, encoded, encoded, np.array([5]))
        arcs = network.score_arcs(encoded)[0]
        first, second, third = network.label_scorer(encoded)[0].softmax(dim=0)
        arcs[:, 1:] += torch.maximum(first + second, third).log()[:, 1:]
        best = max(trees, key=lambda heads: sum(arcs[w, h] for w, h in enumerate(heads, 1)))
        pairs = choose_trees(scores, no_pairs, 5, ["obl", "obl:tmod", "obj"]).pairs
        assert tuple(pairs[:, 2].tolist()) == best
        assert all((label == 2) == (third[w, h] > 0.5) for _, w, h, label in pairs.tolist())
        changed += (pairs[:, 2] != choose_trees(scores, no_pairs).pairs[:, 2]).any()
    assert changed


def reaches_root(heads, word):
    for _ in heads:
        word = word and heads[word - 1]
    return word == 0


def test_the_frozen_layers_cache_gives_the_encoders_own_output(tiny_encoder):
    from transformers import AutoModel

    from spacy_biaffine.nn.word_transformer import WordTransformer

    encoder = AutoModel.from_pretrained(
        tiny_encoder, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    module = WordTransformer(encoder, tuned_layers=1, mixed_layers=2, cached_windows=9)
    pieces = torch.tensor([[0, 5, 6, 7, 2], [0, 8, 2, 1, 1]])
    inputs = pieces, torch.tensor([[-1, 0, 0, 1, -1], [-1, 2, -1, -1, -1]]), (pieces != 1).long()
    expected, calls = module.eval()(*inputs), []
    encoder.encoder.layer[0].register_forward_hook(lambda *_: calls.append(1))
    for _ in range(2):
        torch.testing.assert_close(module.train()(*inputs), expected, atol=0.01, rtol=0)
    assert len(calls) == 1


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
