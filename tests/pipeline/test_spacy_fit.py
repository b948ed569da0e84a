import pickle
import warnings
from contextlib import suppress

import pytest
import spacy
from helpers import ROOT, TRAIN, block, examples, from_config, small_model, train
from spacy.tokens import Doc, DocBin, Span

import spacy_biaffine
from spacy_biaffine.errors import InputWarning
from spacy_biaffine.training.presets import make_config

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
    nlp.add_pipe("ner")
    with nlp.select_pipes(enable="ner"):
        optimizer = nlp.initialize(lambda: data)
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
    train(nlp, data, 150).to_disk(tmp_path)
    assert spacy.load(tmp_path).evaluate(data)[score] > 0.9
    cli("evaluate", path, "--model", tmp_path, "--keep-tags")
    assert not cli.errors
    assert cli("parse", path, "--model", tmp_path) == cli(
        "parse", path, "--model", tmp_path, "--keep-tags"
    )
    cli("parse", ROOT / "assets/sample/text.txt", "--model", tmp_path)
    assert "reads LEMMA and TAG" in cli.errors


@pytest.mark.parametrize("name", ["fast", "transformer", "joint", "aoi", "fine-tune"])
def test_spacys_own_commands_take_the_shipped_configs(name, tiny_encoder, model, tmp_path, capsys):
    from spacy.cli.debug_config import debug_config
    from spacy.cli.debug_data import debug_data

    path, overrides = (
        ROOT / f"configs/{name}.cfg",
        {"paths.train": str(TRAIN), "paths.dev": str(TRAIN)},
    )
    overrides |= {
        "fine-tune": {"paths.source": str(model)},
        "aoi": {"options.parser": "biaffine_parser"},
        "joint": {"components.biaffine_parser.model.encoder.depth": 1},
    }.get(name, {})
    debug_config(path, overrides=overrides)
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        make_config(path, overrides, encoder=str(tiny_encoder)).to_disk(
            tmp_path / "a.cfg", interpolate=False
        )
    with suppress(SystemExit):  # It counts so small a treebank as an error.
        debug_data(tmp_path / "a.cfg", silent=False, no_format=False)
    report = capsys.readouterr().out
    assert "40 training docs" in report and "Summary" in report
    assert [
        line
        for line in report.splitlines()
        if "✘" in line and "Low number" not in line and "1 error" not in line
    ] == []
    # As `spacy assemble` does.
    config = spacy.util.load_config(tmp_path / "a.cfg")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    with nlp.select_pipes(disable=list(spacy.util.get_sourced_components(config))):
        assert nlp.initialize().rate_factor == 1
    assert nlp("Chim bay").has_annotation("DEP")


def test_spacy_evaluates_and_draws_the_parses(nlp, model, tmp_path):
    from spacy.cli.evaluate import evaluate

    references = [example.reference for example in examples(nlp, limit=2)]
    DocBin(docs=references).to_disk(tmp_path / "a.spacy")
    assert evaluate(str(model), tmp_path / "a.spacy")["conll_las"] > 0.9
    assert "nsubj" in spacy.displacy.render(nlp("Học sinh đọc sách."), jupyter=False)


def test_lexical_attributes(nlp):
    def having(name, *words):
        return [token.text for token in Doc(nlp.vocab, words=list(words)) if getattr(token, name)]

    assert having("is_alpha", "sinh viên", "Hà_Nội", "ho\u0300a", "10 giờ", " ", "a-b") == [
        "sinh viên",
        "Hà_Nội",
        "ho\u0300a",
    ]
    numbers = ["Hai", "hai mươi mốt", "một trăm linh năm", "1.500,5", "3/4", "2 triệu"]
    assert having("like_num", *numbers, "không", "mươi", "lăm", "ba lô", "12/05/2020") == numbers
    variants = Doc(nlp.vocab, words=["Hoà Bình", "hòa_bình", "HO\u0300A BÌNH", "hòa\u00a0bình"])
    assert {token.norm_ for token in variants} == {"hòa bình"}


def test_morphology_keeps_what_is_given_and_tells_a_question_from_a_negation(nlp):
    doc = Doc(
        nlp.vocab,
        words=["Họ", "không", "mua", "hai", "cái", "này", "không"],
        pos=["PRON", "ADV", "VERB", "NUM", "NOUN", "PRON", "ADV"],
        heads=[2, 2, 2, 4, 2, 4, 2],
        deps=["dep", "dep", "ROOT", *["dep"] * 4],
    )
    doc[0].set_morph("Number=Plur")
    found = [str(token.morph) for token in nlp.get_pipe("vi_morphology")(doc)]
    assert found == ["Number=Plur", "Polarity=Neg", "", "NumType=Card", "", "PronType=Dem", ""]
