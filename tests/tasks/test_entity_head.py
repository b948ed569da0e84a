"""The entity head of a tiny parser that has learned the sample's entities."""

import itertools
import re

import numpy as np
import pytest
import spacy
from helpers import SAMPLE, analysis, blank_parser, examples, from_config, small_model, train
from spacy.tokens import Doc, Span

import spacy_biaffine
from spacy_biaffine.layers.entity_head import head_of, head_scorer
from spacy_biaffine.layers.words import Spellings
from spacy_biaffine.pipeline.loading import set_entities
from spacy_biaffine.tasks.entities.tagging import decode, entities_in, outputs_of
from spacy_biaffine.training.augmenting import basic, informal

ENTITIES = SAMPLE / "entities.conll"
PARSER = "biaffine_parser"
TEXT = "Ông Nguyễn Văn Bình đến thành phố Huế vào ngày 5/3."
FOUND = [("Nguyễn Văn Bình", "PER"), ("thành phố Huế", "LOC"), ("ngày 5/3", "DATE")]


def found(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    nlp = spacy_biaffine.load(model)
    set_entities(nlp, True)
    nlp.get_pipe(PARSER).add_labels({"ENT": ["PER", "LOC", "ORG", "DATE", "TIME", "MONEY"]})
    train(nlp, examples(nlp, ENTITIES), 60).to_disk(path := tmp_path_factory.mktemp("entities"))
    return path


@pytest.fixture
def tagger(saved):
    return spacy_biaffine.load(saved)


def is_valid(outputs):
    """Two labels: a and b."""
    text = "".join(["O", *(part + label for label in "ab" for part in "BILU")][o] for o in outputs)
    return re.fullmatch(r"(O|U.|B(.)(I\2)*L\2)*", text)


def test_decoding_gives_each_sentence_its_best_valid_sequence():
    lengths, generator = np.array([4, 1, 3, 2]), np.random.default_rng(0)
    valid = {n: list(filter(is_valid, itertools.product(range(9), repeat=n))) for n in lengths}
    for _ in range(100):
        scores = generator.normal(size=(lengths.sum(), 9))
        scores[:, 0] += generator.choice([0, 1, 50], len(scores), p=[0.5, 0.4, 0.1])
        parts = (
            np.split(rows, lengths.cumsum()[:-1]) for rows in (scores, decode(scores, lengths))
        )
        for rows, outputs in zip(*parts, strict=True):
            options = np.array(valid[len(rows)])
            assert (outputs == options[rows[range(len(rows)), options].sum(1).argmax()]).all()
            assert (outputs_of(entities_in(outputs, "ab"), len(rows), "ab") == outputs).all()


def test_learning_entities_changes_no_weight_of_the_parser(tagger, nlp):
    before, after = (p.get_pipe(PARSER).model.shims[0].arrays() for p in (nlp, tagger))
    assert all(np.array_equal(before[name], after[name]) for name in before)
    assert analysis(tagger(TEXT)) == analysis(nlp(TEXT)) and found(tagger(TEXT)) == FOUND
    assert tagger.evaluate(examples(tagger, ENTITIES))["ents_f"] == 1
    assert not nlp(TEXT).has_annotation("ENT_IOB")


@pytest.mark.parametrize("precision, tolerance", [("float32", 1e-3), ("int8", 0.6)])
def test_arrays_and_torch_give_the_same_scores(saved, precision, tolerance):
    nlp = spacy_biaffine.load(saved, precision=precision)
    parser = nlp.get_pipe(PARSER)
    sentences, (batch,) = parser.encode(
        [example.predicted for example in examples(nlp, ENTITIES)] * 12
    )
    head = head_of(parser.model)
    assert head.runtime
    from_arrays = head_scorer(head, Spellings(sentences.docs))(batch.head_inputs)
    head.set_precision("float32")
    assert head.module and not head.runtime
    from_torch = head_scorer(head, Spellings(sentences.docs))(batch.head_inputs)
    np.testing.assert_allclose(from_arrays, from_torch, atol=tolerance)


def test_it_can_be_turned_off_and_on(saved, tmp_path, cli):
    spacy_biaffine.load(saved, entities=False).to_disk(tmp_path / "off")
    nlp = spacy.load(tmp_path / "off")
    assert not nlp(TEXT).has_annotation("ENT_IOB")
    nlp.get_pipe(PARSER).entities = True
    assert found(nlp(TEXT)) == FOUND
    (tmp_path / "a.txt").write_text(TEXT, encoding="utf-8")
    command = "parse", tmp_path / "a.txt", "--model", saved
    assert "NER=B-PER" in cli(*command) and "NER" not in cli(*command, "--no-entities")
    assert "finds them" in cli(*command, "--no-entities", "--format", "entities", fails=True)


def test_whitespace_and_empty_docs(tagger):
    texts = ["", " \n", TEXT.replace("phố ", "phố  "), TEXT]
    assert [[label for _, label in found(doc)] for doc in tagger.pipe(texts)][:3] == [
        [],
        [],
        ["PER", "LOC", "DATE"],
    ]
    assert found(tagger(texts[2]))[1][0] == "thành phố  Huế" and not tagger(texts[1]).ents


def test_given_entities_and_blocked_words_win(tagger):
    doc = tagger.make_doc(TEXT)
    doc.set_ents([Span(doc, 4, 5, "CITY")], blocked=[doc[1:2]])
    assert found(tagger(doc)) == [("Huế", "CITY"), FOUND[2]]
    ruler = tagger.add_pipe("entity_ruler", before=PARSER)
    ruler.add_patterns([{"label": "CITY", "pattern": "Huế"}])
    assert found(tagger(TEXT)) == [FOUND[0], ("Huế", "CITY"), FOUND[2]]


@pytest.mark.parametrize("place, last", [({"before": PARSER}, "DAY"), ({"last": True}, "DATE")])
def test_a_users_ner_adds_its_entities(tagger, place, last):
    spacy.util.fix_random_seed(0)
    gold = {"entities": [(0, 3, "TITLE"), (42, 50, "DAY")]}
    data = [spacy.training.Example.from_dict(tagger.make_doc(TEXT), gold)]
    tagger.add_pipe("ner", **place).initialize(lambda: data, nlp=tagger)
    with tagger.select_pipes(enable="ner"):
        train(tagger, data, 30, 0.003)
    assert found(tagger(TEXT)) == [("Ông", "TITLE"), *FOUND[:2], ("ngày 5/3", last)]


def test_a_new_label_changes_nothing_until_it_is_learned(tagger):
    assert tagger.get_pipe(PARSER).add_labels({"ENT": ["PER", "TITLE"]}) == 1
    assert found(tagger(TEXT)) == FOUND


def test_entities_are_learned_only_if_the_config_asks():
    for entities in (False, True):
        nlp, _ = blank_parser(small_model(), path=ENTITIES, entities=entities)
        assert bool(nlp.get_pipe(PARSER).entity_labels) == entities
        assert nlp(Doc(nlp.vocab, ["Lan"])).has_annotation("ENT_IOB") == entities


def test_the_transformer_config_learns_trees_and_entities_together(tiny_encoder, tmp_path):
    (data := tmp_path / "data").mkdir()
    for path in (ENTITIES, SAMPLE / "dev.conllu"):
        (data / path.name).write_bytes(path.read_bytes())
    settings = {"features.without": ["vectors"], "encoder.width": 16, "label_scorer.width": 16}
    overrides = {f"components.{PARSER}.model.{key}": value for key, value in settings.items()}
    overrides |= {"components.transformer.model.name": str(tiny_encoder), "paths.train": str(data)}
    nlp = from_config("transformer.cfg", **overrides)
    train(nlp, examples(nlp, data), 40, 0.005).to_disk(tmp_path / "out")
    scores = spacy.load(tmp_path / "out").evaluate(examples(nlp, data))
    assert scores["ents_f"] > 0.9 and scores["conll_uas"] > 0.6


def test_augmenters_keep_entities(nlp):
    (example,) = examples(nlp, limit=1)
    example.reference.ents = [Span(example.reference, 3, 5, "LANGUAGE")]
    for make in (basic.lower_case, informal.no_punctuation, informal.emoji, informal.loanwords):
        for _ in range(10):
            (changed,) = make(1.0)(nlp, example)
            assert [entity.text.lower() for entity in changed.reference.ents] == ["tiếng việt"]
