import pickle

import pytest
import spacy
from helpers import ROOT, TRAIN, block, examples, from_config, python, small_model, train
from spacy.tokens import Doc, Span

import spacy_biaffine

LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}


def test_noun_chunks_hold_modifiers_on_both_sides(nlp):
    rows = [
        *[("Hai", "NUM", 2, "nummod"), ("con", "NOUN", 2, "clf"), ("mèo", "NOUN", 8, "nsubj")],
        *[("rất", "ADV", 4, "advmod"), ("béo", "ADJ", 2, "amod"), ("của", "ADP", 6, "case")],
        *[("tôi", "PRON", 2, "nmod:poss"), ("đang", "ADV", 8, "advmod"), ("ăn", "VERB", 8, "ROOT")],
        *[("cá", "NOUN", 8, "obj"), ("biển", "NOUN", 9, "compound"), (".", "PUNCT", 8, "punct")],
    ]
    words, tags, heads, labels = map(list, zip(*rows, strict=True))
    doc = Doc(nlp.vocab, words=words, pos=tags, heads=heads, deps=labels)
    assert [chunk.text for chunk in doc.noun_chunks] == ["Hai con mèo rất béo", "tôi", "cá biển"]
    assert [chunk.text for chunk in doc[8:].noun_chunks] == ["cá biển"]
    assert [chunk.text for chunk in nlp("Học sinh đọc sách.").noun_chunks] == ["Học sinh", "sách"]


def test_stop_words_of_several_syllables(nlp):
    words = ["Bao giờ", "bao_giờ", "tuy nhiên", "của", "sinh viên"]
    for vocab in (nlp.vocab, pickle.loads(pickle.dumps(nlp.vocab))):
        assert [token.is_stop for token in Doc(vocab, words=words)] == [True] * 4 + [False]


def with_entities_and_categories(data):
    for number, example in enumerate(data):
        example.reference.ents = [Span(example.reference, 0, 1, "FIRST")]
        example.reference.cats = {"odd": float(number % 2), "even": float(1 - number % 2)}
    return data


def test_a_users_ner_trains_beside_the_frozen_bundled_parser():
    nlp = spacy_biaffine.load()
    data = with_entities_and_categories(examples(nlp, limit=4))
    before = nlp.get_pipe("biaffine_parser").to_bytes(exclude=["vocab"])
    nlp.add_pipe("ner").initialize(lambda: data, nlp=nlp)
    optimizer = nlp.resume_training()
    for _ in range(25):
        nlp.update(data, sgd=optimizer, exclude=["biaffine_parser"])
    assert nlp.get_pipe("biaffine_parser").to_bytes(exclude=["vocab"]) == before
    doc = nlp(data[0].predicted.copy())
    assert doc[0].ent_type_ == "FIRST" and doc.has_annotation("DEP")


def test_ner_and_a_classifier_share_the_transformer(tiny_encoder, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe(
        "transformer", config={"model": block("SharedTransformer", name=str(tiny_encoder))}
    )
    nlp.add_pipe("biaffine_parser", config={"model": small_model(features=LISTENER)})
    nlp.add_pipe("ner", config={"model": {"tok2vec": LISTENER}})
    pooling = {f"use_reduce_{kind}": kind == "mean" for kind in ("first", "last", "max", "mean")}
    classifier = {"@architectures": "spacy.TextCatReduce.v1", "exclusive_classes": True, **pooling}
    nlp.add_pipe("textcat", config={"model": {**classifier, "tok2vec": LISTENER}})
    data = with_entities_and_categories(examples(nlp, limit=4))
    nlp.initialize(lambda: data)
    train(nlp, data, 60).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert len(nlp.get_pipe("transformer").listeners) == 3
    scores = nlp.evaluate(data)
    assert min(scores["ents_f"], scores["cats_score"], scores["conll_las"]) > 0.9


def test_fine_tuning_learns_new_labels_and_keeps_the_tokenizer(nlp, tmp_path):
    text = TRAIN.read_text(encoding="utf-8").replace("\tnsubj\t", "\tchủ_ngữ\t")
    (mine := tmp_path / "mine.conllu").write_text(text, encoding="utf-8")
    (tmp_path / "project.yml").symlink_to(ROOT / "project.yml")
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    settings = {"train": mine, "dev": mine, "source": nlp.path, "fine_tune_steps": 60}
    variables = (f"--vars.{name}={value}" for name, value in settings.items())
    python("-m", "spacy", "project", "run", "fine-tune", tmp_path, *variables)
    tuned = spacy.load(tmp_path / "training/vtb/fine-tuned")
    assert [token.dep_ for token in tuned("Bác sĩ viết thư.")][:3] == ["chủ_ngữ", "ROOT", "obj"]
    assert tuned.tokenizer.to_bytes() == nlp.tokenizer.to_bytes()


@pytest.mark.parametrize(
    "factory, file, score",
    [
        ("biaffine_parser", "enhanced.conllu", "conll_las"),
        ("biaffine_graph_parser", "graphs.sdp", "graph_lf"),
        ("biaffine_constituency_parser", "brackets.mrg", "bracket_lf"),
    ],
)
def test_table_9_trains_with_a_transformer(factory, file, score, tiny_encoder, cli, tmp_path):
    path = str(ROOT / "tests/inputs/structures" / file)
    options = {"parser": factory, "encoder": str(tiny_encoder), "without": ["glove"]}
    overrides = {f"options.{name}": value for name, value in options.items()}
    for part in ("encoder", "arc_scorer", "label_scorer"):
        overrides[f"components.parser.model.{part}.width"] = 32
    nlp = from_config("aoi.cfg", **overrides, **{"paths.train": path, "paths.dev": path})
    config = nlp.config.interpolate()
    assert config["training"]["score_weights"][score] == 1
    data = list(spacy.registry.resolve(config["corpora"])["train"](nlp))
    train(nlp, data, 100).to_disk(tmp_path)
    assert spacy.load(tmp_path).evaluate(data)[score] > 0.8
    cli("evaluate", path, "--model", tmp_path, "--keep-tags")
    assert not cli.errors
    cli("parse", path, "--model", tmp_path)
    assert "reads LEMMA and TAG" in cli.errors
