import math

import numpy as np
import pytest
import spacy
import torch
from helpers import analysis, blank_parser, examples, from_config, small_model, train
from spacy.tokens import Doc
from transformers import AutoModel, AutoTokenizer

import spacy_biaffine
from spacy_biaffine import InputError
from spacy_biaffine.layers.transformer_feature import _SAMPLE_TEXT, transformer_feature
from spacy_biaffine.nn import int8
from spacy_biaffine.nn.network import cross_entropy
from spacy_biaffine.runtime.backend import NO_GOLD

TEXT = "Học sinh đọc sách trong thư viện."
ENSEMBLE = {"members": 3, "projection": 24, "feature_share": 0.5, "smoothing": 0.1}


@pytest.fixture(scope="module")
def ensemble():
    nlp, data = blank_parser(small_model(**ENSEMBLE), tags=["POS"])
    return train(nlp, data, 80), data


def network_of(nlp):
    return nlp.get_pipe("biaffine_parser").model.shims[0]


def test_every_member_learns_from_channels_of_its_own(ensemble):
    nlp, data = ensemble
    assert nlp.evaluate(data)["conll_las"] > 0.9
    members = network_of(nlp).module.members
    assert len({tuple(member.projection.channels.tolist()) for member in members}) == 3
    for index in range(3):
        alone, _ = blank_parser(small_model(**ENSEMBLE | {"members": 1}), tags=["POS"])
        parser = alone.get_pipe("biaffine_parser")
        features = nlp.get_pipe("biaffine_parser").model.layers[0]
        parser.model.layers[0].from_bytes(features.to_bytes())
        network_of(alone).module.load_state_dict(members[index].state_dict())
        assert alone.evaluate(data)["conll_las"] > 0.8


def test_pooling_is_the_geometric_mean_of_the_probabilities(ensemble):
    shim = network_of(ensemble[0])
    inputs = torch.randn(1, 5, shim.cfg["input_width"]), np.array([5]), None
    pairs = np.array([[0, 1, 2], [0, 2, 0]])
    with shim.running(is_train=False) as network:
        pooled = network.score(*inputs, fenceposts=False)
        apart = [member.score(*inputs, fenceposts=False) for member in network.members]
        for read in (lambda s: s.arcs(), lambda s: s.labels(pairs), lambda s: s.tags()[0]):
            chances = torch.tensor(np.array([read(s) for s in apart])).double().softmax(-1)
            mean = chances.prod(0) ** (1 / 3)
            found = torch.tensor(read(pooled)).double().softmax(-1)
            torch.testing.assert_close(found, mean / mean.sum(-1, keepdim=True), atol=1e-5, rtol=0)


def test_an_ensemble_is_saved_and_takes_a_new_label(ensemble, tmp_path, cli):
    nlp, data = ensemble
    nlp.to_disk(tmp_path / "run")
    cli("export", tmp_path / "run", tmp_path / "half", "--half", "--precision", "int8")
    for name in ("run", "half"):
        loaded = spacy.load(tmp_path / name)
        assert loaded.get_pipe("biaffine_parser").add_label("new")
        for example in data[:3]:
            words = example.predicted
            assert analysis(loaded(words.copy())) == analysis(nlp(words.copy()))


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"members": 0}, "members"),
        ({"projection": -1}, "projection"),
        ({"smoothing": 1.0}, "smoothing"),
        ({"feature_share": 0.5}, "needs a projection"),
        ({"members": 2, "second_order_steps": 1}, "members must be 1"),
    ],
)
def test_impossible_settings_get_a_message(settings, message):
    with pytest.raises(InputError, match=message):
        blank_parser(small_model(**settings))


def test_smoothing_is_torchs_over_the_possible_classes():
    scores = torch.randn(4, 6, generator=torch.Generator().manual_seed(0))
    gold = torch.tensor([1, NO_GOLD, 0, 5])
    expected = torch.nn.functional.cross_entropy(
        scores, gold, ignore_index=NO_GOLD, reduction="sum", label_smoothing=0.2
    )
    padded = torch.cat([scores, torch.full((4, 2), -math.inf)], dim=1).requires_grad_()
    loss = cross_entropy(padded, gold, 0.2)
    torch.testing.assert_close(loss, expected)
    loss.backward()
    assert padded.grad.isfinite().all()


def test_bands_are_the_encoders_own_layers_standardised(tiny_encoder):
    feature = transformer_feature(str(tiny_encoder), mixed_layers=2, bands=2).initialize()
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    encoder = AutoModel.from_pretrained(tiny_encoder)

    def states(ids):
        layers = encoder(ids, output_hidden_states=True).hidden_states[-2:]
        return torch.cat(layers, dim=2)[0, 1:-1].detach()

    sample = feature.shims[0].module.sample_inputs[0]
    assert sample.shape[1] > len(_SAMPLE_TEXT.split())
    words = states(tokenizer("Học sinh đọc", return_tensors="pt").input_ids)
    words = (words - states(sample).mean(0)) / (2 * states(sample).std(0))
    found = feature.predict([Doc(spacy.blank("xx").vocab, words=["Học sinh", "đọc"])])[0]
    np.testing.assert_allclose(found, torch.stack([words[:2].mean(0), words[2]]), atol=1e-4)


def test_a_frozen_encoder_reads_each_sentence_once(tiny_encoder, tmp_path, cli, monkeypatch):
    passes, quantize = [], int8.quantize

    def watched(module):
        passes.append("quantize")
        copy = quantize(module)
        copy.register_forward_hook(lambda *_: passes.append("read"))
        return copy

    monkeypatch.setattr(int8, "quantize", watched)
    parser = "components.biaffine_parser.model"
    overrides = {
        "components.transformer.model.name": str(tiny_encoder),
        "components.transformer.model.precision": "int8",
        f"{parser}.features.without": ["vectors"],
        f"{parser}.members": 2,
        f"{parser}.encoder.width": 16,
    }
    nlp = from_config("transformer.cfg", **overrides)
    data = examples(nlp, limit=4)
    train(nlp, data, 1)
    seen = len(passes)
    train(nlp, data, 3)
    assert len(passes) == seen
    expected = analysis(nlp(TEXT))
    assert passes.count("quantize") == 1 and len(passes) == seen + 1
    nlp.to_disk(tmp_path / "run")
    assert analysis(spacy_biaffine.load(tmp_path / "run")(TEXT)) == expected
