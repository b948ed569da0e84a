import gzip
import json
import os
import pickle
import shutil
import sys
import types

import numpy as np
import pytest
import spacy
import torch
from gensim.models import KeyedVectors
from helpers import SAMPLE, TRAIN, analysis, examples, from_config, train
from spacy.tokens import Doc

from spacy_biaffine import InputError
from spacy_biaffine.cli.main import run
from spacy_biaffine.io.elmo_folder import ElmoLexicon, read_elmo, write_elmo
from spacy_biaffine.layers.elmo_feature import elmo
from spacy_biaffine.nn.language_model import ElmoShape
from spacy_biaffine.training.pretraining.vectors import load_vectors

TEXT = "Học sinh đọc sách ở Hà Nội."
WIDTHS = {"word2vec": 10, "characters": 50, "tags": 50, "elmo": 16, "bert": 32}
SENTENCES = [["sinh viên", "học", "ở", "một từ rất dài"], ["học"], ["xyz", "sinh viên"]]


@pytest.fixture(scope="module")
def joint(tmp_path_factory, tiny_encoder):
    folder, text = tmp_path_factory.mktemp("joint"), tmp_path_factory.mktemp("text") / "text.txt"
    for command in (
        ["segment", SAMPLE / "text.txt", "-o", text],
        ["train-vectors", text, folder / "vectors.bin", "--width=10", "--min-count=1"],
        ["convert-vectors", folder / "vectors.bin", folder / "vectors"],
        ["train-elmo", text, folder / "elmo", "--width=8", "--words=2000"],
    ):
        assert run(list(map(str, command))) == 0
    settings = {
        "paths.vectors": str(folder / "vectors"),
        "paths.elmo": str(folder / "elmo"),
        "options.encoder": str(tiny_encoder),
        "components.biaffine_parser.model.encoder.width": 16,
        "components.biaffine_parser.model.encoder.depth": 1,
        "components.biaffine_parser.model.label_scorer.width": 16,
    }
    return lambda **overrides: from_config("joint.cfg", **settings | overrides)


def features(nlp, text):
    doc = nlp(Doc(nlp.vocab, words=text.split(), pos=["X"] * len(text.split())))
    assert doc.text.strip() == text
    return nlp.get_pipe("biaffine_parser").model.layers[0].predict([doc])[0]


@pytest.mark.parametrize("dropped", WIDTHS)
def test_each_feature_can_be_dropped(joint, dropped):
    missing = {
        "word2vec": {"paths.vectors": None},
        "elmo": {"paths.elmo": None},
        "bert": {"options.encoder": ""},
    }
    nlp = joint(**{"options.without": [dropped]}, **missing.get(dropped, {}))
    assert features(nlp, TEXT).shape[1] == sum(WIDTHS.values()) - WIDTHS[dropped]


def test_it_trains_and_saves_all_it_needs(joint, tmp_path):
    nlp = joint()
    train(nlp, examples(nlp, limit=8), 10).to_disk(tmp_path)
    loaded = spacy.load(tmp_path, config={"paths.elmo": "gone", "options.encoder": "gone"})
    assert analysis(loaded(TEXT)) == analysis(nlp(TEXT))
    np.testing.assert_allclose(features(loaded, TEXT), features(nlp, TEXT), atol=1e-5)


@pytest.mark.parametrize("lowercase", [True, False])
def test_the_lowercase_model_ignores_case_and_keeps_the_text(joint, lowercase):
    nlp = joint(**{"options.lowercase": lowercase})
    assert np.array_equal(features(nlp, TEXT), features(nlp, TEXT.upper())) == lowercase


@pytest.fixture
def checkpoint(tmp_path):
    """Random weights, large enough for both clips to matter."""
    torch.manual_seed(0)
    shape = ElmoShape(
        4, 6, 10, ((1, 3), (3, 5)), cell_width=12, width=5, cell_clip=1, projection_clip=0.8
    )
    marks = ["<oov>", "<pad>", "<bos>", "<eos>"]
    keys = [*marks, "sinh viên", "học"], [*marks, "<bow>", "<eow>", "\u3000", *"sinhvêọc"]
    lexicon = ElmoLexicon(shape, *({key: i for i, key in enumerate(part)} for part in keys))
    model = lexicon.build()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.7)
    write_elmo(tmp_path / "elmo", lexicon, model)
    return tmp_path / "elmo"


def test_elmo_matches_the_original_package(checkpoint, monkeypatch):
    # It imports two packages that it does not use here, one of which rejects its code.
    monkeypatch.setitem(sys.modules, "h5py", types.ModuleType("h5py"))
    monkeypatch.setitem(
        sys.modules, "overrides", types.SimpleNamespace(overrides=lambda method: method)
    )
    from elmoformanylangs import Embedder

    (checkpoint / "config.json").write_text(json.dumps({"config_path": "/dead/architecture.json"}))
    expected = Embedder(str(checkpoint)).sents2elmo(SENTENCES, output_layer=-2)
    feature = elmo(str(checkpoint)).initialize()
    mix = feature.shims[0].module.mix
    mix.layer_weights.data, mix.scale.data = (
        torch.tensor([0.2, 0.3, 0.5]).log(),
        torch.tensor([2.0]),
    )
    vocab = spacy.vocab.Vocab()
    found = feature.predict([Doc(vocab, words=words) for words in SENTENCES])
    for ours, layers in zip(found, expected, strict=True):
        np.testing.assert_allclose(
            ours, np.tensordot([0.4, 0.6, 1.0], layers, 1), atol=1e-4, rtol=1e-4
        )


def test_only_elmos_mix_is_trained(checkpoint):
    feature = elmo(str(checkpoint)).initialize()
    outputs, backprop = feature.begin_update([Doc(spacy.vocab.Vocab(), words=SENTENCES[0])])
    backprop(outputs)
    learning = {n for n, p in feature.shims[0].module.named_parameters() if p.grad is not None}
    assert learning == {"mix.layer_weights", "mix.scale"}


def test_a_pickle_that_runs_code_is_refused(checkpoint):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(checkpoint / "made"),)

    (checkpoint / "encoder.pkl").write_bytes(pickle.dumps(MakesFolder(), protocol=2))
    with pytest.raises(InputError, match="encoder.pkl: holds something other than plain weights"):
        read_elmo(checkpoint)
    assert not (checkpoint / "made").exists()
    shutil.rmtree(checkpoint)
    with pytest.raises(InputError, match="config.json"):
        read_elmo(checkpoint)


def test_pretraining_lowers_the_perplexity(cli, tmp_path):
    cli("segment", SAMPLE / "text.txt", "-o", tmp_path / "text")
    output = cli("train-elmo", tmp_path / "text", tmp_path, "--width=16", "--words=60000")
    perplexities = [float(line.split()[-1]) for line in output.splitlines()]
    assert perplexities[-1] < perplexities[0] / 1.5


@pytest.fixture
def vectors():
    table = KeyedVectors(4)
    table.add_vectors(["học_sinh", "hoà", "10", "."], np.random.default_rng(0).normal(size=(4, 4)))
    return table


@pytest.mark.parametrize("form", ["binary", "text", "spaces", "glove"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_vector_files(tmp_path, vectors, form, compress):
    path = tmp_path / "vectors"
    vectors.save_word2vec_format(str(path), binary=form == "binary", write_header=form != "glove")
    content = path.read_bytes()
    if form == "spaces":
        content = content.replace(b"_", b" ").replace(b"\n", b" \r\n")
    path.write_bytes(compress(content))
    vocab = load_vectors(path).vocab
    np.testing.assert_allclose(
        [vocab[w].vector for w in ("học sinh", "hòa", "10", ".")], vectors.vectors
    )


def test_coverage_is_reported_and_bad_vector_files_are_refused(cli, tmp_path, vectors):
    path, arguments = tmp_path / "v", ["convert-vectors", tmp_path / "v", tmp_path / "out"]
    vectors.save_word2vec_format(str(path), binary=True)
    assert "% of words" in cli(*arguments, "--treebank", TRAIN) and "poorly" in cli.errors
    path.write_bytes(path.read_bytes()[:-5])
    assert "promises 4 vectors, but there are 3" in cli(*arguments, fails=True)
    path.write_text("2 3\na 1 2 3\nb 1 2\n")
    assert "v:3: expected a word and 3 numbers" in cli(*arguments, fails=True)


@pytest.mark.parametrize("key, found", [("hà_nội", True), ("Hà_Nội", False)])
def test_converted_lower_case_vectors_are_found_in_any_case(cli, tmp_path, key, found):
    (tmp_path / "v.vec").write_text(f"1 2\n{key} 1 2\n", encoding="utf-8")
    cli("convert-vectors", tmp_path / "v.vec", tmp_path / "out")
    vocab = spacy.load(tmp_path / "out").vocab
    assert vocab["HÀ NỘI"].has_vector == found
