import shutil
import zipfile

import numpy as np
import pytest
import spacy
import torch
from helpers import SAMPLE, analysis, assert_trees, examples, from_config, python, train
from spacy.tokens import Doc
from spacy.training import Example
from transformers import AutoModel, AutoTokenizer, PhobertTokenizer, RobertaConfig, RobertaModel

import spacy_biaffine
from spacy_biaffine import InputError
from spacy_biaffine.layers.transformer_feature import transformer_feature

MODEL = "components.transformer.model"
TEXT = "Học sinh đọc sách trong thư viện."


def pipeline(encoder, **overrides):
    settings = {
        f"{MODEL}.name": str(encoder),
        f"{MODEL}.tuned_layers": 1,
        f"{MODEL}.bands": 0,
        f"{MODEL}.depth": 0,
        f"{MODEL}.mixed_layers": 2,
        f"{MODEL}.precision": "float32",
        "components.biaffine_parser.model.members": 1,
        "components.biaffine_parser.model.projection": 0,
        "components.biaffine_parser.model.feature_share": 1.0,
        "components.biaffine_parser.model.features.without": ["vectors", "tags"],
        "components.biaffine_parser.model.encoder.width": 32,
        "components.biaffine_parser.model.encoder.depth": 1,
        "components.biaffine_parser.model.label_scorer.width": 16,
    }
    return from_config("transformer.cfg", **settings | overrides)


def module(nlp):
    return nlp.get_pipe("transformer").model.layers[0].shims[0].module


@pytest.fixture
def phobert(tmp_path):
    """A tiny checkpoint with PhoBERT's tokenizer class and its 256 positions."""
    folder = tmp_path / "phobert"
    folder.mkdir()
    pieces, merges = [], []
    for word in ("sinh_viên", "hoà_bình"):
        pieces.append(word)
        merges += [
            f"{word[:i]} {word[i]}{'</w>' * (i == len(word) - 1)}" for i in range(1, len(word))
        ]
    pieces += [letter + end for letter in sorted(set(TEXT) - {" "}) for end in ("", "@@")]
    for name, lines in (("vocab.txt", pieces), ("bpe.codes", merges)):
        (tmp_path / name).write_text("".join(f"{line} 1\n" for line in lines), encoding="utf-8")
    tokenizer = PhobertTokenizer(str(tmp_path / "vocab.txt"), str(tmp_path / "bpe.codes"))
    tokenizer.save_pretrained(folder)
    config = RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=258,
        tokenizer_class="PhobertTokenizer",
    )
    RobertaModel(config).half().save_pretrained(folder)
    return folder


def test_words_are_the_means_of_the_encoders_own_pieces(tiny_encoder):
    feature = transformer_feature(str(tiny_encoder), mixed_layers=1).initialize()
    doc = Doc(spacy.blank("xx").vocab, words=["Học sinh", "\n", "đọc"])
    encoded = AutoTokenizer.from_pretrained(tiny_encoder)("Học sinh đọc", return_tensors="pt")
    states = AutoModel.from_pretrained(tiny_encoder)(**encoded).last_hidden_state[0].detach()
    expected = [states[1:3].mean(0), torch.zeros(32), states[3]]
    np.testing.assert_allclose(feature.predict([doc])[0], torch.stack(expected), atol=1e-5)


def test_listeners_train_the_top_layers_only(tiny_encoder):
    nlp = pipeline(tiny_encoder)
    before = {name: value.clone() for name, value in module(nlp).state_dict().items()}
    empty = Example(nlp.make_doc(""), nlp.make_doc(""))
    data = examples(nlp, limit=8)
    scores = train(nlp, [empty, *data], 100).evaluate(data)
    changed = {
        n for n, value in module(nlp).state_dict().items() if not torch.equal(value, before[n])
    }
    assert {name.split(".")[3] for name in changed if name.startswith("transformer")} == {"1"}
    assert "mix.layer_weights" in changed
    assert scores["conll_las"] > 0.8 and scores["conll_upos"] > 0.8
    assert [analysis(doc) for doc in nlp.pipe(["", TEXT, " "])] == [[], analysis(nlp(TEXT)), []]


def test_the_stock_transformer_architecture_works_too(tiny_encoder):
    spans = {"@span_getters": "spacy-transformers.sent_spans.v1"}
    stock = {"@architectures": "spacy-transformers.TransformerModel.v3", "get_spans": spans}
    config = pipeline(tiny_encoder).config
    config["components"]["transformer"]["model"] = {**stock, "name": str(tiny_encoder)}
    nlp = spacy.training.initialize.init_nlp(config)
    assert_trees(train(nlp, examples(nlp, limit=4), 2)(TEXT))


def test_phobert_gets_what_it_was_trained_on(phobert):
    splitter = module(pipeline(phobert)).splitter
    words = ["sinh viên", "hòa bình", "", "<pad>"]
    pieces = [splitter.tokenizer.convert_ids_to_tokens(ids) for ids in splitter.split(words)]
    assert pieces[:3] == [["sinh_viên"], ["hoà_bình"], ["<unk>"]] and "<pad>" not in pieces[3]
    assert splitter.window == 254


@pytest.mark.parametrize("encoder", ["phobert", "tiny_encoder"])
def test_no_word_of_a_long_sentence_is_lost(encoder, request):
    nlp = pipeline(request.getfixturevalue(encoder))
    words = ["trongtrongtrong", "x" * 5000, "</s>", "😀"] * 100
    doc = nlp(Doc(nlp.vocab, words=words, sent_starts=[True] + [False] * 399))
    assert np.abs(doc._.trf_data.tensors[0][0]).sum(axis=1).min() > 0
    assert_trees(doc)


def test_phobert_trains_saves_loads_saves_again_and_packages(phobert, tmp_path, cli):
    nlp = pipeline(phobert)
    train(nlp, examples(nlp, limit=4), 5).to_disk(tmp_path / "first")
    shutil.rmtree(phobert)
    spacy.load(tmp_path / "first").to_disk(tmp_path / "second")
    assert analysis(spacy.load(tmp_path / "second")(TEXT)) == analysis(nlp(TEXT))
    wheel = cli("package", "--model", tmp_path / "second", "-o", tmp_path / "dist").split()[-2]
    with zipfile.ZipFile(wheel) as archive:
        config = archive.read(
            next(n for n in archive.namelist() if n.endswith("config.cfg"))
        ).decode()
    assert str(tmp_path) not in config and str(SAMPLE) not in config


def test_trimming_keeps_vietnamese_and_drops_other_scripts(tiny_encoder, tmp_path, cli):
    nlp = pipeline(tiny_encoder)
    nlp.to_disk(tmp_path / "full")
    cli("export", tmp_path / "full", tmp_path / "trimmed", "--trim", SAMPLE / "text.txt")
    trimmed = spacy.load(tmp_path / "trimmed")
    assert set(module(nlp).splitter.tokenizer.vocab) - set(
        module(trimmed).splitter.tokenizer.vocab
    ) == set("абвгд")
    np.testing.assert_array_equal(
        trimmed(TEXT)._.trf_data.tensors[0], nlp(TEXT)._.trf_data.tensors[0]
    )
    assert_trees(trimmed("Xem абв nhé"))


def test_int8_is_close_to_float32(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_biaffine.nn.int8._SMALLEST_QUANTIZED_LINEAR", 0)
    pipeline(tiny_encoder).to_disk(tmp_path)
    exact, fast = (
        spacy_biaffine.load(tmp_path, precision=p)(TEXT)._.trf_data.tensors[0]
        for p in (None, "int8")
    )
    assert 0 < np.abs(exact - fast).max() < 0.02


def test_a_missing_encoder_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="Could not load the encoder"):
        pipeline(tmp_path)


@pytest.mark.parametrize("is_warm", [False, True])
def test_int8_works_in_forked_workers(tiny_encoder, tmp_path, is_warm):
    pipeline(tiny_encoder).to_disk(tmp_path)
    code = f"""
import sys, torch, spacy_biaffine, spacy_biaffine.nn.int8 as int8
int8._SMALLEST_QUANTIZED_LINEAR = 0
torch.set_num_threads(2)
torch.ones(1000, 1000) @ torch.ones(1000, 1000).exp()  # This starts OpenMP's threads.
nlp = spacy_biaffine.load(sys.argv[1], precision="int8")
texts = ["Học sinh đọc sách trong thư viện. " * 40] * 4
{is_warm} and nlp(texts[0])
runs = (nlp.pipe(texts, n_process=n, batch_size=1) for n in (2, 1))
parses = [[[t.head.i for t in doc] for doc in docs] for docs in runs]
assert parses[0] == parses[1] and torch.get_num_threads() == 2
"""
    python("-c", code, tmp_path, timeout=200)


@pytest.mark.parametrize("component", ["biaffine_parser", "tagger"])
def test_a_listener_can_be_replaced(tiny_encoder, tmp_path, component):
    nlp = pipeline(tiny_encoder)
    data = examples(nlp, limit=4)
    expected = analysis(train(nlp, data, 10)(TEXT))
    place = "model.tok2vec" if component == "tagger" else "model.features.features.transformer"
    nlp.replace_listeners("transformer", component, [place])
    assert analysis(nlp(TEXT)) == expected
    nlp.to_disk(tmp_path)
    alone = spacy.load(tmp_path, exclude=set(nlp.pipe_names) - {component})
    part = slice(1, 2) if component == "tagger" else slice(2, 4)
    assert [row[part] for row in analysis(alone(TEXT))][:1] == [expected[0][part]]
    assert alone.update(data)[component] > 0
