import gc
import pickle

import numpy as np
import pytest
import spacy
import srsly
import torch
from helpers import (
    INPUTS,
    SAMPLE,
    analysis,
    assert_trees,
    blank_parser,
    block,
    examples,
    small_model,
    train,
)
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from spacy.training import Example

import spacy_biaffine
from spacy_biaffine import InputError
from spacy_biaffine.layers.word_features import embed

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
    for _ in range(40):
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


def test_an_embedding_predicts_what_it_gives_in_training(nlp):
    feature = embed("FIRST_SYLLABLE", width=8, rows=50).initialize()
    docs = [nlp.make_doc(text) for text in (TEXT, "", "Trời mưa")]
    for found, expected in zip(feature.predict(docs), feature.begin_update(docs)[0], strict=True):
        np.testing.assert_array_equal(found, expected)


def test_spacy_tools_work_on_the_parse(nlp):
    doc = nlp("Học sinh đọc sách. Trời mưa.")
    assert [sentence.text for sentence in doc.sents] == ["Học sinh đọc sách.", "Trời mưa."]
    assert [token.text for token in doc[1].children] == ["Học sinh", "sách", "."]
    assert [token.lemma_ for token in nlp("Học sinh đến Hà Nội")] == ["học sinh", "đến", "Hà Nội"]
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


def test_the_default_int8_path_agrees_with_torch(nlp):
    text = (SAMPLE / "text.txt").read_text(encoding="utf-8")
    fast, exact = analysis(nlp(text)), analysis(spacy_biaffine.load(precision="float32")(text))
    assert nlp.get_pipe("biaffine_parser").model.shims[0].precision == "int8"
    assert np.mean([ours == theirs for ours, theirs in zip(fast, exact, strict=True)]) > 0.97


def test_the_bundled_pipeline_stays_trainable():
    nlp = spacy_biaffine.load()
    data = examples(nlp, limit=1)
    data[0].reference[0].dep_ = "vocative"
    assert nlp(data[0].predicted.copy())[0].dep_ == "nsubj"
    assert train(nlp, data, 20, 0.002)(data[0].predicted.copy())[0].dep_ == "vocative"
