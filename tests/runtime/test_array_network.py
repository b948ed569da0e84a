"""The runtime against torch, which is its oracle."""

import sys

import numpy as np
import pytest
import torch

import spacy_biaffine
from spacy_biaffine.errors import InputError
from spacy_biaffine.layers.blocks import aoi, biaf, bilstm, diagonal_biaf, residual_stack
from spacy_biaffine.layers.parser_model import parser_model
from spacy_biaffine.layers.word_features import character_cnn, embed
from spacy_biaffine.nn.scorers import Encoded
from spacy_biaffine.runtime import onnx_graph
from spacy_biaffine.runtime.array_network import ArrayNetwork
from spacy_biaffine.runtime.backend import present
from spacy_biaffine.runtime.threads import thread_count

LENGTHS = np.array([7, 3, 5])
NETWORKS = {
    "biaf": {},
    "scaled": {
        "arc_scorer": biaf(8, scale_by_tags=True),
        "label_scorer": biaf(8, scale_by_tags=True),
    },
    "aoi": {"arc_scorer": aoi(8), "label_scorer": aoi(8)},
    "aoi-paper": {"arc_scorer": aoi(8, balanced=False, bias=False), "label_scorer": aoi(8, 0.0, 0)},
    "stack": {
        "encoder": residual_stack(["convolution 1", "lstm 6", "attention 2", "convolution 9"]),
        "arc_scorer": biaf(8, offsets=True),
    },
    "diagonal": {"arc_scorer": diagonal_biaf(8), "label_scorer": diagonal_biaf(6)},
    "narrow": {"label_scorer": biaf(3)},
    "second-order": {"second_order_steps": 2, "second_order_width": 4},
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture(params=[1, 2])
def threads(request, monkeypatch):
    monkeypatch.setattr("spacy_biaffine.runtime.threads._WORK_PER_THREAD", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: request.param)


def both(name="biaf", precision="float32"):
    """A random network in torch, and the runtime that is built from its saved weights."""
    blocks = {"encoder": bilstm(16, 3), "arc_scorer": biaf(16), "label_scorer": biaf(16)}
    first, second = (
        parser_model(embed("WORD", 12), precision=precision, **blocks | NETWORKS[name]).shims[0]
        for _ in range(2)
    )
    first.build(input_width=12, label_count=5, tag_counts=[4])
    for parameter in first.module.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    for peaks in first.module.buffers():
        peaks.fill_(4)
    runtime = second.from_bytes(first.to_bytes()).runtime
    assert isinstance(runtime, ArrayNetwork)
    return first.module, runtime


def outputs(backend, features, lengths=LENGTHS, fenceposts=False):
    """Every kind of score of the present positions."""
    tags = np.arange(features[:, :, 0].size).reshape(features.shape[:2]) % 7 + 1
    scores = backend.score(features, lengths, tags, fenceposts=fenceposts)
    mask = present(lengths + 1, features.shape[1] + 1)
    allowed = mask[:, None] & mask[:, :, None]
    arcs = scores.arcs()
    found = [
        arcs[allowed],
        scores.refine(arcs, allowed)[allowed],
        scores.labels(np.argwhere(allowed)),
    ]
    return [*found, *scores.tags(), scores.labels(np.zeros((0, 3), int))]


@pytest.mark.parametrize("fenceposts", [False, True])
@pytest.mark.parametrize("name", NETWORKS)
def test_float32_equals_torch(name, fenceposts, threads):
    features = torch.randn(3, 7, 12).numpy()
    expected, found = (outputs(backend, features, fenceposts=fenceposts) for backend in both(name))
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-4, rtol=2e-4)


@pytest.mark.parametrize("name", NETWORKS)
def test_int8_is_close_to_torch_but_not_the_same(name):
    features = torch.randn(3, 7, 12).numpy()
    expected, found = (outputs(backend, features)[:-1] for backend in both(name, "int8"))
    for ours, theirs in zip(found, expected, strict=True):
        assert 1e-4 < np.linalg.norm(ours - theirs) / np.linalg.norm(theirs) < 0.06


@pytest.mark.parametrize("name", ["biaf", "stack", "diagonal"])
def test_int8_gives_a_large_batch_the_scores_of_its_sentences_alone(name, threads):
    network = both(name, "int8")[1]
    features, lengths = torch.randn(50, 40, 12).numpy(), torch.randint(1, 41, (50,)).numpy()
    features[0] *= 1000
    alone = [outputs(network, f[None, :n], n[None]) for f, n in zip(features, lengths, strict=True)]
    for found, *expected in zip(outputs(network, features, lengths), *alone, strict=True):
        np.testing.assert_allclose(found, np.concatenate(expected), atol=1e-4)


def test_int8_labels_are_close_beside_a_huge_sentence(threads):
    network, runtime = both(precision="int8")
    states, pairs = torch.randn(3, 7, 32), torch.randint(3, (2000, 3))
    states[0] *= 1000
    expected = network.label_scorer(Encoded(states, None), pairs).numpy()
    roles = torch.cat(network.label_scorer.roles(states), dim=2).numpy()
    found, last = (
        runtime.label_scorer.chosen_pairs(roles, None, None, rows.numpy())
        for rows in (pairs, pairs[-5:])
    )
    is_usual = pairs[:, 0].numpy() > 0
    for rows in (is_usual, ~is_usual):
        assert (
            1e-4 < np.linalg.norm((found - expected)[rows]) / np.linalg.norm(expected[rows]) < 0.03
        )
    np.testing.assert_allclose(last, found[-5:], rtol=1e-5, atol=1e-5)


def test_int8_scores_roles_of_zero_by_their_bias():
    scorer = both(precision="int8")[1].label_scorer
    found = scorer.chosen_pairs(np.zeros((1, 3, 32), "f"), None, None, np.array([[0, 1, 2]]))
    np.testing.assert_allclose(found[0], scorer.affine.bias.reshape(5, -1)[:, -1], atol=1e-6)


@pytest.mark.parametrize(
    "make", [lambda: embed("WORD", 8, 50), lambda: character_cnn(8, 6, window=4)]
)
def test_loaded_word_features_equal_torch(make, nlp):
    feature, docs = (
        make().initialize(),
        [nlp.make_doc(text) for text in ("Học sinh đọc sách", "", "a")],
    )
    loaded = make().from_bytes(feature.to_bytes())
    assert loaded.shims[0].runtime and not feature.shims[0].runtime
    for found, expected in zip(loaded.predict(docs), feature.predict(docs), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    "change", [{"encoder.width": 8}, {"second_order_steps": 1}, {"features.rows": 9}]
)
def test_weights_that_do_not_fit_the_config_are_refused(model, change):
    config = {f"components.biaffine_parser.model.{key}": value for key, value in change.items()}
    with pytest.raises(InputError, match="do not fit"):
        spacy_biaffine.load(model, config=config)


@pytest.mark.parametrize("layers", [[], ["lstm"], ["convolution 0"], ["lstm 8", "gru 8"]])
def test_a_stack_names_the_layers_that_it_takes(layers):
    with pytest.raises(InputError, match="convolution DISTANCE"):
        residual_stack(layers)


def test_threads_stay_within_the_cores_that_the_process_may_use(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    monkeypatch.setattr("torch.get_num_threads", lambda: 64)
    assert thread_count() == 3
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert thread_count() == 3


def test_weights_are_as_wide_as_this_processor_multiplies_exactly():
    def is_exact(limit):
        generator, graph = np.random.default_rng(0), onnx_graph.Graph()
        rows, weight = (generator.choice([-1, 1], (40, 256)).astype("f") for _ in range(2))
        rounded = graph.round(graph.input("rows", np.float32), 1 / 127)
        session = graph.compile(product=graph.affine(rounded, weight, limit=limit))
        return np.allclose(session.run_rows(0, rows=rows), rows @ weight.T, atol=1e-2)

    assert onnx_graph.widest_weight() == max(filter(is_exact, [63, 127]))
