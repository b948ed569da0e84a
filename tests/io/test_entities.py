"""Entities in files and Docs, whatever found them."""

import csv
import json

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_biaffine import InputError
from spacy_biaffine.annotations.docs import Tree, set_entity_tags
from spacy_biaffine.annotations.entities import read_tags
from spacy_biaffine.annotations.glossary import ENTITY_MEANINGS
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.pipeline.annotating import doc_sentences

WORDS = ["Lan", "đến", "thành phố", "Huế", "."]
TAGS = ["B-PER", "O", "B-LOC", "I-LOC", "O"]


def write(path, tags, line="{number}\t{word}" + "\t_" * 7 + "\tNER={tag}"):
    pairs = enumerate(zip(WORDS, tags, strict=True), start=1)
    lines = [line.format(number=n, word=word, tag=tag) for n, (word, tag) in pairs]
    path.write_text("\n".join(lines).replace("NER=_", "_") + "\n\n", encoding="utf-8")
    return path


def test_tags_go_to_a_doc_and_back_and_unknown_ones_stay_unknown(tmp_path):
    (sentence,) = read_treebank(write(tmp_path / "a.conllu", [*TAGS[:4], "_"]))
    tree = Tree.from_sentence(sentence)
    doc = set_entity_tags(tree.to_doc(spacy.blank("xx").vocab), tree.entities)
    assert [(e.text, e.label_) for e in doc.ents] == [("Lan", "PER"), ("thành phố Huế", "LOC")]
    assert [token.ent_iob_ for token in doc] == ["B", "O", "B", "I", ""]
    assert list(map(str, doc_sentences(doc))) == [str(sentence)]


def test_any_entity_of_a_doc_is_written_as_a_valid_sequence():
    words, starts = ["a", "\n", "b", "c", "d"], [True, False, False, True, False]
    doc = Doc(spacy.blank("xx").vocab, words, [False] * 5, sent_starts=starts)
    doc.ents = [Span(doc, 1, 5, "my | label")]
    first, second = doc_sentences(doc)
    assert read_tags(first) + read_tags(second) == ["O", "B-my_label", "B-my_label", "I-my_label"]
    assert second.text() == "cd"


@pytest.mark.parametrize(
    "name, line, tags",
    [
        ("a.conll", "{word} {tag}", TAGS),
        ("a.txt", "{word}\t{tag}", ["S-PER", "O", "B-LOC", "E-LOC", "O"]),
        ("a.tsv", "{number}\t{word}\t{tag}", ["U-PER", "O", "B-LOC", "L-LOC", "O"]),
        ("nested.conll", "{word}\tN\tB-NP\t{tag}\tO", TAGS),
    ],
)
def test_one_word_to_a_line_is_gold(tmp_path, name, line, tags):
    (sentence,) = read_treebank(write(tmp_path / name, tags, line))
    assert [row[1] for row in sentence.words] == WORDS and read_tags(sentence) == TAGS


@pytest.mark.parametrize("columns", [False, True])
@pytest.mark.parametrize(
    "tags, message",
    [
        ("I-PER O O O O", ":1: I-PER continues no PER"),
        ("O O B-ORG I-LOC O", ":4: I-LOC continues no LOC"),
        ("O O S-LOC I-LOC O", ":4: I-LOC continues no LOC"),
        ("O O _ I-LOC O", ":4: I-LOC continues no LOC"),
        ("O PER O O O", ":2: 'PER' is not an entity tag"),
    ],
)
def test_bad_sequences_are_refused_with_their_line(tmp_path, columns, tags, message):
    path = write(tmp_path / "a.conll", tags.split(), *["{word}\t{tag}"] * columns)
    with pytest.raises(InputError, match=f"a.conll{message}"):
        read_treebank(path)


def test_every_output_shows_a_files_entities(cli, model, tmp_path):
    def parse(*options, **settings):
        return cli("parse", path, "--model", model, *options, **settings)

    def table(*options):
        return list(csv.DictReader(parse("--format", "csv", *options)[1:].splitlines()))

    path = write(tmp_path / "a.conllu", TAGS)
    assert [line.partition("NER=")[2] for line in parse().splitlines()[2:7]] == TAGS
    assert [row["entity"] for row in table()] == TAGS
    found = [list(row.values())[-4:] for row in table("--rows", "entities")]
    assert found == [["Lan", "PER", "1", "1"], ["thành phố Huế", "LOC", "3", "4"]]
    document = json.loads(parse("--format", "json"))
    assert document["entities"][0] == {"text": "Lan", "start": 0, "end": 3, "label": "PER"}
    assert Doc(spacy.blank("xx").vocab).from_json(document).ents[1].text == "thành phố Huế"
    parse("--rows", "entities", "-o", tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_bytes().splitlines()[1])["label"] == "LOC"
    assert ">thành phố Huế<small>LOC</small></mark>" in parse("--format", "html")
    write(path, ["B-<i>", *TAGS[1:]])
    assert "<i>" not in parse("--format", "html")
    write(path, ["I-PER", *TAGS[1:]])
    assert "a.conllu:1: I-PER continues no PER" in parse(fails=True)


def test_spacy_explains_the_labels():
    assert all(map(spacy.explain, ENTITY_MEANINGS))
