import random

import numpy as np
from entity_labels import FOLDER, LABELS, TAUGHT, Labelled
from entity_slots import split_slots
from entity_training import covered_words
from entity_variants import Swapper, bare, vary

SENTENCE = Labelled(
    "Ông Đức gửi 5 đồng cho Bộ Y tế ở tỉnh Hà Nam lúc 7h ngày mai.",
    [(4, 7, "PER"), (12, 18, "MONEY"), (23, 30, "ORG"), (33, 44, "LOC")]
    + [(49, 51, "TIME"), (52, 60, "DATE")],
    "news",
    "train",
)


def without_entities(sentence):
    text = sentence.text
    for start, end, label in reversed(sentence.spans):
        text = text[:start] + label + text[end:]
    return text


def test_swapped_and_respelled_sentences_keep_their_spans_in_place(data):
    random.seed(0)
    swapper = Swapper([SENTENCE], data)
    variants = [bare(vary(SENTENCE, swapper, 1.0)) for _ in range(100)]
    frames = {without_entities(variant).replace(", LOC", "") for variant in variants}
    assert frames == {"ong PER gui MONEY cho ORG o LOC luc TIME DATE."}
    assert len({variant.text for variant in variants}) > 80


def test_slots_become_spans_of_the_plain_command():
    text, spans = split_slots("gọi [person : lan] lúc [time : năm giờ] nhé")
    assert text == "gọi lan lúc năm giờ nhé" and spans == [(4, 7, "person"), (12, 19, "time")]


def test_a_word_goes_to_the_span_that_has_most_of_it():
    offsets = np.array([[0, 8], [9, 10], [11, 20]])
    assert list(covered_words(offsets, [(3, 10, "LOC"), (11, 13, "PER")])) == [(0, 2, "LOC")]


def test_the_teachers_labels_are_for_other_sentences_than_the_gold_ones():
    def rows(paths):
        return [line.split("\t") for path in paths for line in path.read_text().splitlines()]

    gold, taught = rows(FOLDER.glob("*.tsv")), rows([FOLDER / TAUGHT])
    assert {row[1] for row in gold}.isdisjoint(row[1] for row in taught)
    assert {span.split(":")[-1] for row in taught for span in row[3].split()} == {*LABELS, "-"}
