import gc
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import srsly
import torch
from helpers import (
    INPUTS,
    ROOT,
    SAMPLE,
    analysis,
    assert_trees,
    blank_parser,
    block,
    examples,
    python,
    small_model,
    train,
)
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from spacy.training import Example

import spacy_biaffine
from spacy_biaffine import InputError
from spacy_biaffine.text.words.pyvi_weights import load_pyvi_weights

TEXT = "Học sinh đọc sách trong thư viện ."
STOCK_TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 500,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": False,
}


@pytest.fixture(scope="module")
def trained():
    nlp, data = blank_parser(tags=["POS", "TAG"])
    return train(nlp, data, 40)


def gold_columns(nlp, example):
    return nlp.get_pipe("biaffine_parser")._gold_sentences([example])


def test_defaults_work_in_any_language_without_a_tagger():
    nlp = spacy.blank("en")
    nlp.add_pipe("biaffine_parser")
    gold = {"heads": [1, 1, 3, 1], "deps": ["nsubj", "ROOT", "det", "obj"]}
    data = [Example.from_dict(nlp.make_doc("She reads a book"), gold)]
    optimizer = nlp.initialize(lambda: data)
    for _ in range(80):
        nlp.update(data, sgd=optimizer)
    doc = nlp("She reads a book")
    assert {"heads": [t.head.i for t in doc], "deps": [t.dep_ for t in doc]} == gold


@pytest.mark.parametrize(
    "model",
    [
        small_model(),
        small_model("AOI"),
        small_model(label_scorer=block("AOI", width=16, dropout=0.0, balanced=False)),
        small_model(encoder=block("SelfAttention", width=32, depth=1, heads=4, dropout=0.0)),
        small_model(features=STOCK_TOK2VEC),
        small_model(features=block("CachedByWord", feature=block("CharacterCNN", width=64))),
    ],
    ids=["biaf", "aoi", "mixed", "self-attention", "stock-tok2vec", "cached"],
)
def test_it_learns(model):
    nlp, data = blank_parser(model)
    assert nlp.evaluate(data)["conll_las"] < 0.4
    assert train(nlp, data, 120).evaluate(data)["conll_las"] > 0.95


@pytest.mark.parametrize("attribute", ["POS", "TAG", "LEMMA"])
def test_it_learns_from_an_earlier_components_annotation(attribute):
    features = block("Embed", attribute=attribute, width=32)
    nlp, data = blank_parser(small_model(features=features))
    for example in data:
        example.predicted.from_array([attribute], example.reference.to_array(attribute))
    assert train(nlp, data, 70).evaluate(data)["conll_uas"] > 0.9
    assert nlp.evaluate(examples(nlp, limit=8))["conll_uas"] < 0.8


def test_spacy_tools_work_on_the_parse(nlp):
    doc = nlp("Học sinh đọc sách. Trời mưa.")
    assert [sentence.text for sentence in doc.sents] == ["Học sinh đọc sách.", "Trời mưa."]
    assert [token.text for token in doc[1].children] == ["Học sinh", "sách", "."]
    tagged = Doc(nlp.vocab, words=["Học sinh", "Hà Nội"], pos=["NOUN", "PROPN"])
    assert [token.lemma_ for token in nlp(tagged)] == ["học sinh", "Hà Nội"]
    matcher = DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    child = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "obj", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher.add("object", [[verb, child]])
    assert [tokens for _, tokens in matcher(doc)] == [[1, 2]]
    assert "nsubj" in displacy.render(doc, jupyter=False)
    (restored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.vocab.Vocab())
    assert analysis(restored) == analysis(doc) and srsly.json_dumps(doc.to_json())


def test_given_tokens_sentences_and_tags_are_kept(nlp):
    words = ["Học", "sinh", ".", "Đọc", "sách", "hay"]
    starts = [True, False, False, False, True, False]
    doc = nlp(Doc(nlp.vocab, words=words, sent_starts=starts, pos=["X", "", "", "", "", ""]))
    assert [t.text for t in doc] == words and [t.is_sent_start for t in doc] == starts
    assert doc[0].pos_ == "X" and doc[2].pos_ == "PUNCT"
    assert_trees(doc)


def test_a_given_sentence_over_the_limit_stays_one_tree():
    nlp, data = blank_parser(max_length=5)
    doc = train(nlp, data, 3)("a b c , d e f g , h i j k l m n")
    assert len(list(doc.sents)) == 1
    assert_trees(doc)
    leaving = [t for t in doc[4:9] if not 4 <= t.head.i < 9]
    assert [(t.dep_, t.head.dep_) for t in leaving] == [("dep", "ROOT")]


def test_random_crossing_trees_keep_their_sentences():
    nlp, _ = blank_parser()
    for parameter in nlp.get_pipe("biaffine_parser").model.shims[0].module.parameters():
        torch.nn.init.normal_(parameter)
    starts = [index % 60 == 0 for index in range(600)]
    doc = nlp(Doc(nlp.vocab, words=[f"w{i}" for i in range(600)], sent_starts=starts))
    assert [token.is_sent_start for token in doc] == starts
    assert_trees(doc)


def test_empty_docs_and_whitespace(trained):
    docs = list(trained.pipe(["", " \n ", "  Học \n sinh \n", ""]))
    assert [len(list(doc.sents)) for doc in docs] == [0, 1, 1, 0]
    assert analysis(docs[2]) == analysis(trained("Học sinh"))
    assert {t.pos_ for t in docs[2] if t.is_space} == {"SPACE"}
    empty = [Example(trained.make_doc(text), trained.make_doc(text)) for text in ("", " ")]
    assert trained.get_pipe("biaffine_parser").update(empty) == {"biaffine_parser": 0.0}


def test_predict_leaves_the_doc_alone(trained):
    doc = trained.make_doc(TEXT)
    before = doc.to_bytes()
    trained.get_pipe("biaffine_parser").predict([doc])
    assert doc.to_bytes() == before


def test_unknown_heads_and_unseen_labels_are_masked(trained):
    example = examples(trained, INPUTS / "conllu/partial-heads.conllu")[0]
    example.reference[0].dep_ = "never-seen"
    words, heads, labels = gold_columns(trained, example).pairs.T
    assert (words.tolist(), heads.tolist()) == ([0, 1, 3], [2, 0, 2])
    assert (labels >= 0).tolist() == [False, False, True]


def test_unannotated_words_give_no_loss():
    nlp, _ = blank_parser(tags=["POS"])
    assert nlp.update([Example.from_dict(nlp.make_doc(TEXT), {})]) == {"biaffine_parser": 0.0}


def test_sentences_come_from_the_gold_trees_and_misaligned_words_are_masked(trained):
    gold = {
        "words": ["a", "b", "c", "d", "ef", "g", "h"],
        "spaces": [True] * 7,
        "heads": [1, 1, None, 5, 5, 5, 4],
        "deps": ["obj", "ROOT", None, "obj", "obj", "ROOT", "obj"],
    }
    predicted = Doc(trained.vocab, words=list("abcdefgh"))
    sentences = gold_columns(trained, Example.from_dict(predicted, gold))
    assert sentences.lengths.tolist() == [3, 5]
    assert sentences.pairs[:, :2].tolist() == [[0, 2], [1, 0], [3, 4], [6, 0]]


def test_saving_pickling_and_sourcing_keep_the_parse(trained, tmp_path):
    trained.to_disk(tmp_path)
    sourcing = spacy.blank("xx")
    sourcing.add_pipe("biaffine_parser", source=spacy.load(tmp_path))
    from_bytes = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes())
    for copy in (spacy.load(tmp_path), from_bytes, sourcing, pickle.loads(pickle.dumps(trained))):
        assert analysis(copy(TEXT)) == analysis(trained(TEXT))


def test_a_frozen_parser_does_not_change(trained, tmp_path):
    from spacy.training.initialize import init_nlp
    from spacy.training.loop import train as run_training

    trained.to_disk(tmp_path)
    config = spacy.blank("xx").config
    config["nlp"]["pipeline"] = ["biaffine_parser", "senter"]
    config["components"] = {
        "biaffine_parser": {"source": str(tmp_path)},
        "senter": {"factory": "senter"},
    }
    reader = {
        "@readers": "spacy_biaffine.Treebank.v1",
        "path": str(INPUTS / "conllu/clean.conllu"),
    }
    config["corpora"] = {"train": reader, "dev": reader}
    config["training"].update(max_steps=3, frozen_components=["biaffine_parser"])
    nlp, _ = run_training(init_nlp(config))
    weights = [n.get_pipe("biaffine_parser").model.to_bytes() for n in (nlp, trained)]
    assert weights[0] == weights[1]


def test_processes_give_the_same_parses(nlp):
    texts = ["Học sinh đọc sách.", "", "Trời mưa. Tôi ở nhà."] * 3
    expected = [analysis(doc) for doc in nlp.pipe(texts)]
    assert [analysis(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=2)] == expected


def test_a_trained_parser_takes_a_new_label():
    nlp, data = blank_parser()
    parser = train(nlp, data, 70).get_pipe("biaffine_parser")
    assert [parser.add_label("new"), parser.add_label("new")] == [1, 0]
    assert nlp.evaluate(data)["conll_las"] > 0.95
    data[0].reference[0].dep_ = "new"
    assert train(nlp, data, 30)(data[0].predicted.copy())[0].dep_ == "new"


def test_gradients_that_are_not_finite_leave_the_weights_alone():
    nlp, _ = blank_parser()
    parser = nlp.get_pipe("biaffine_parser")
    root = parser.model.shims[0].module.root
    before = root.detach().clone()
    root.grad = torch.full_like(root, np.nan)
    parser.finish_update(nlp.create_optimizer())
    assert torch.equal(root, before)


def test_training_steps_leave_no_tensors_behind():
    nlp, data = blank_parser()
    optimizer = nlp.create_optimizer()
    counts = []
    for _ in range(4):
        nlp.update(data, sgd=optimizer)
        gc.collect()
        counts.append(sum(type(thing) is torch.Tensor for thing in gc.get_objects()))
    assert counts[-1] <= counts[1]


def test_an_uninitialised_parser_says_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("biaffine_parser")
    with pytest.raises(InputError, match="nlp.initialize"):
        nlp("a b")


def test_get_loss_is_the_loss_that_an_update_sees():
    nlp, data = blank_parser(
        small_model(features=block("Embed", attribute="WORD", width=8)), tags=["POS"]
    )
    parser = nlp.get_pipe("biaffine_parser")
    loss, _ = parser.get_loss(data, parser.predict([example.predicted for example in data]))
    assert loss == pytest.approx(parser.update(data)["biaffine_parser"], rel=0.02) and loss > 0
    assert parser.get_loss([], []) == (0, 1)


def test_the_tags_are_declared():
    nlp, _ = blank_parser(tags=["POS", "TAG"])
    nlp.add_pipe("vi_morphology")
    assert not any(nlp.analyze_pipes()["problems"].values())


def test_threads_that_start_at_once_get_the_results_of_one():
    texts = [
        f"{line} {n}" for n, line in enumerate((SAMPLE / "text.txt").read_text("utf-8").split("."))
    ]
    texts += ["toi muon hoc nau an o nha"]

    def fresh():
        nlp = spacy_biaffine.load(ROOT / "tests/release/37883ce/trees")
        nlp.add_pipe("vi_morphology")
        return nlp

    expected = [doc.to_json() for doc in fresh().pipe(texts)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for _ in range(3):
            load_pyvi_weights.cache_clear()
            nlp, start = fresh(), threading.Barrier(8)

            def work(_, nlp=nlp, start=start):
                start.wait()
                return [nlp(text).to_json() for text in texts]

            with ThreadPoolExecutor(8) as pool:
                assert list(pool.map(work, range(8))) == [expected] * 8
    finally:
        sys.setswitchinterval(interval)


def test_invisible_tokens_are_whitespace_whatever_came_before(model):
    nlp, text = spacy_biaffine.load(model), "Chim \u200b bay \n ."
    assert Doc(nlp.vocab, words=["a", "\u200b"])[1].is_space
    (doc,) = spacy_biaffine.load(model).pipe([text], n_process=2)
    assert [t.is_space for t in doc] == [t.is_space for t in nlp(text)] and doc[1].is_space
    assert not any(token.is_stop for token in doc if token.is_space)


@pytest.mark.parametrize("chosen", [None, "0"])
def test_loading_and_parsing_change_nothing_global(model, tmp_path, chosen):
    code = """
import os, sys, spacy, torch
def state():
    randomness = torch.get_rng_state().tolist()
    return dict(os.environ), torch.get_num_threads(), randomness, sys.stdout.encoding
class Watch:
    def find_spec(self, name, *_):
        if name == "onnxruntime": print(os.environ.get("ORT_DISABLE_TELEMETRY"))
before = state()
sys.meta_path.insert(0, Watch())
import spacy_biaffine
nlp = spacy_biaffine.load(sys.argv[1])
nlp("a b")
assert state() == before
"""
    environment = {
        k: v for k, v in os.environ.items() if "TELEMETRY" not in k and "CACHE_CAP" not in k
    }
    if chosen:
        # A stand-in, so that no telemetry starts.
        code = code.replace(
            'nlp("a b")', "import spacy_biaffine.runtime.onnx_graph as g; g._start_onnxruntime()"
        )
        (tmp_path / "onnxruntime.py").touch()
        environment["ORT_DISABLE_TELEMETRY"] = chosen
    output = python("-c", code, model, env=environment, cwd=tmp_path).stdout.decode()
    assert output.split()[-1] == (chosen or "1")
