"""The teacher's stand-off labels, and the student that learns from them."""

import random
from collections import Counter
from itertools import islice

import numpy as np
import pytest
import student
import teacher_labels
from grafting import Grafter, graft, phrases
from helpers import ROOT, SAMPLE, TRAIN, examples, from_config
from lessons import Entry, Lesson, as_taught, as_tree, batch_lessons, lessons
from recutting import recut
from spacy.tokens import Doc
from student_training import lesson_loss, train
from teacher_opinions import opinions
from teacher_sources import SOURCES, Texts
from teacher_standoff import PARTS, SUFFIX, Analysis, Taught, format_row, read_standoff
from thinc.api import fix_random_seed

import spacy_biaffine
from spacy_biaffine import InputError
from spacy_biaffine.annotations.docs import Tree
from spacy_biaffine.cli.main import run, script_app
from spacy_biaffine.io.reading import read_text
from spacy_biaffine.io.saved_tokenizer import BUNDLED
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.layers.word_features import embed
from spacy_biaffine.training.raw_text import match_key

TEXT = "Học sinh đọc sách. ko hay"
SENTENCES = [
    Taught(
        ["Học sinh", "đọc", "sách", "."],
        [
            Analysis("NOUN", "N", 1, "nsubj", "obl", 2),
            Analysis("VERB", "V", 0, "ROOT", "", 0, -1, "acl", 3),
            Analysis("NOUN", "", -1, "obj", "nmod", 1, 0, "ROOT", 5),
            Analysis("PUNCT", "/", -2, "punct"),
        ],
    ),
    Taught(["ko", "hay"], [Analysis("ADV", "R", 1, "advmod"), Analysis("ADJ", "A", 0, "ROOT")]),
]


@pytest.fixture(scope="module")
def teacher():
    return spacy_biaffine.load()


@pytest.fixture(scope="module")
def sample():
    return [as_taught(Tree.from_sentence(sentence)) for sentence in read_treebank(TRAIN)]


def test_a_row_holds_no_text_and_joins_with_it_again(tmp_path):
    (path := tmp_path / "a.tsv").write_text(row := format_row(TEXT, SENTENCES), encoding="utf-8")
    assert row.isascii() and "hay" not in row
    assert list(read_standoff(path, ["other", TEXT])) == SENTENCES
    with pytest.raises(InputError, match="a.tsv:1: no text has the checksum"):
        list(read_standoff(path, ["other"]))


@pytest.mark.parametrize(
    "change", [("8 NOUN", "9 NOUN"), ("-2 punct", "2 punct"), ("obl 2", "obl"), ("\t3 ADJ", "\t")]
)
def test_a_row_that_does_not_fit_is_refused(tmp_path, change):
    (path := tmp_path / "a.tsv").write_text(format_row(TEXT, SENTENCES).replace(*change))
    with pytest.raises(InputError, match="a.tsv:1: this row does not fit"):
        list(read_standoff(path, [TEXT]))


def test_opinions_are_the_pipelines_own_parses_with_rivals_where_it_doubts(teacher):
    texts = (SAMPLE / "texts/comments.txt").read_text(encoding="utf-8").splitlines()
    texts += [TEXT, "Ông già đi nhanh quá."]
    found = opinions(teacher, list(map(teacher.make_doc, texts)))
    rivalled = 0
    for doc, sentences in zip(teacher.pipe(texts), found, strict=True):
        assert [s.words for s in sentences] == [[t.text for t in span] for span in doc.sents]
        for token, one in zip(doc, (a for s in sentences for a in s.analyses), strict=True):
            assert one[:4] == (token.pos_, token.tag_, token.head.i - token.i, token.dep_)
            if one.head_parts:
                rivalled += 1
                assert one.other_head != one.head and one.head_parts <= PARTS / 2
                assert token._.arc_prob < 0.9
    assert rivalled


def test_held_out_and_repeated_texts_are_never_chosen():
    texts = ["Trời mưa to.", "TROI MUA TO", "Tôi đi học.", "tôi đi học", "Ừ"]
    chosen = teacher_labels.choose(texts, {match_key(["trời", "mưa to"])}, 99, Counter())
    assert [text.lower().strip(".") for text in chosen] == ["tôi đi học"]


def test_spoiled_lessons_are_still_trees_and_carry_the_tokenizers_readings(teacher, sample):
    random.seed(0)
    segmenter = teacher.tokenizer.segmenter
    drawn = list(islice(lessons([Entry(one, False) for one in sample], segmenter), 600))
    for typed, readings, analyses in drawn:
        heads = as_tree(Taught(typed, analyses)).heads
        assert len(heads) == len(typed) and [one.head for one in analyses].count(0) == 1
        assert all(0 <= head < len(heads) for head in heads)
        tokens = segmenter(" ".join(typed))
        assert not readings or (typed, readings) == (tokens.words, tokens.readings)
    assert 60 < sum(bool(lesson.readings) for lesson in drawn) < 200
    assert {len(lesson.typed) for lesson in drawn} > {len(one.words) for one in sample}
    batches = list(batch_lessons(iter(drawn), 60))
    assert sorted(map(id, sum(batches, []))) == sorted(map(id, drawn))
    assert all(len(batch) * max(len(one.typed) for one in batch) <= 60 for batch in batches)


def test_a_tree_is_carried_over_to_wrong_words():
    words = ["Học", "sinh đọc", "sách."]
    assert recut(SENTENCES[0], words) == Taught(
        words,
        [
            Analysis("NOUN", "N", 1, "nsubj", "obl", 2),
            Analysis("VERB", "V", 0, "ROOT", "", 0, -1, "acl", 3),
            Analysis("NOUN", "", -1, "obj", "nmod", 1, 0, "ROOT", 5),
        ],
    )
    pieces = recut(SENTENCES[0], "Học sinh đọc sách .".split()).analyses
    assert [one[2:4] for one in pieces[:3]] == [(2, "nsubj"), (-1, "compound"), (0, "ROOT")]
    assert recut(SENTENCES[0], ["Học sinh", "đọc", "báo", "."]) is None


def test_any_cut_of_a_tree_is_a_tree(sample):
    generator = random.Random(0)
    for sentence in sample * 5:
        syllables = " ".join(sentence.words).split()
        text = "".join(syllable + generator.choice(" |") for syllable in syllables)
        tree = as_tree(recut(sentence, text[:-1].split("|")))
        (root,) = (word for word, head in enumerate(tree.heads) if word == head)
        reached = tree.heads
        for _ in tree.words:
            reached = [tree.heads[word] for word in reached]
        assert set(reached) == {root} and tree.labels[root] == "ROOT"


def arcs(sentence):
    words, analyses = sentence
    return Counter(
        (one.label, one.upos, analyses[n + one.head].upos) for n, one in enumerate(analyses)
    )


def test_a_grafted_phrase_brings_its_arcs_and_takes_the_old_ones_place():
    other = Taught(
        ["mua", "báo", "mới"],
        [
            Analysis("VERB", "V", 0, "ROOT"),
            Analysis("NOUN", "Nc", -1, "obj"),
            Analysis("ADJ", "A", -1, "amod", "", 0, -2, "xcomp", 4),
        ],
    )
    old, new = phrases(SENTENCES[0])[1], phrases(other)[0]
    assert old.role == new.role
    words, analyses = graft(old, new)
    assert words == ["Học sinh", "đọc", "báo", "mới", "."]
    assert [one.head for one in analyses] == [1, 0, -1, -1, -3]
    assert [one.head_parts for one in analyses] == [0, 3, 5, 0, 0]
    assert analyses[2].xpos == "Nc"


def test_grafting_only_moves_arcs_between_sentences(sample):
    random.seed(0)
    grafter = Grafter()
    for sentence in sample:
        assert all(graft(phrase, phrase) == sentence for phrase in phrases(sentence))
    grafted = list(map(grafter, sample * 5))
    assert sum(sentence not in sample for sentence in grafted) > len(grafted) / 2
    assert set().union(*map(arcs, grafted)) <= set().union(*map(arcs, sample))


def test_the_student_meets_the_tokenizers_wrong_words(teacher):
    random.seed(0)
    entry = Entry(recut(SENTENCES[0], "Học sinh đọc sách .".split()), True)
    drawn = islice(lessons([entry], teacher.tokenizer.segmenter), 100)
    assert {"Học", "học sinh", "Hoc sinh"} <= {lesson.typed[0] for lesson in drawn}


def test_a_rival_takes_its_share_of_the_loss(teacher):
    nlp = spacy_biaffine.load(precision="float32")
    words, analyses = SENTENCES[0].words, [Analysis(*one[:4]) for one in SENTENCES[0].analyses]

    def loss(**changes):
        changed = [analyses[0]._replace(**changes), *analyses[1:]]
        return lesson_loss(nlp, [Lesson(words, {}, changed)], is_train=False)

    own, by_head, by_label = loss(), loss(head=2, label="nmod"), loss(label="obl")
    assert own < min(by_head, by_label)
    mixed = loss(
        other_label="obl", label_parts=4, other_head=2, other_head_label="nmod", head_parts=3
    )
    assert mixed == pytest.approx(0.3 * by_head + 0.7 * (0.6 * own + 0.4 * by_label), rel=1e-4)


def test_a_student_learns_its_lessons(sample):
    fix_random_seed(0)
    settings = {"paths.silver": str(TRAIN), "paths.vectors": str(BUNDLED)}
    nlp = from_config("fast.cfg", **settings)
    batch = [Lesson(words, {}, analyses) for words, analyses in sample]
    losses = list(train(nlp, [batch] * 60, range(60), 0.008, 0.02))
    assert losses[-1] < losses[0] / 10
    assert nlp.evaluate(examples(nlp))["conll_las"] > 0.95


def test_the_scripts_label_and_train_and_both_continue(tmp_path, monkeypatch, capsys):
    (written := tmp_path / "written").mkdir()
    (written / "chat.txt").write_text("Học_sinh ăn kem .\n", encoding="utf-8")
    files = {"text": SAMPLE / "text.txt", "texts": SAMPLE / "texts", "written": written}
    files |= {"gold": TRAIN, "exclude": SAMPLE / "dev.conllu"}

    def call(main, first, **options):
        named = (f"--{key.replace('_', '-')}={value}" for key, value in (files | options).items())
        return run([str(first), *named], script_app(main))

    labels, output = tmp_path / "labels", tmp_path / "student"
    options = {"output": labels, "work": tmp_path / "work", "text_syllables": 300}
    assert call(teacher_labels.main, BUNDLED, **options) == 0
    first = {path.name: "".join(read_text(path)) for path in labels.iterdir()}
    with monkeypatch.context() as patch:
        patch.delattr(teacher_labels, "opinions")
        assert call(teacher_labels.main, BUNDLED, **options) == 0
    assert first == {path.name: "".join(read_text(path)) for path in labels.iterdir()}
    (marked,) = read_standoff(labels / f"marked{SUFFIX}", ["Học_sinh ăn kem ."])
    assert [one.head for one in marked.analyses] == [1, 0, -1, -2]

    options = {"output": output, "calibration": tmp_path / "c.conllu", "steps": 3, "trees": TRAIN}
    options |= {"config": ROOT / "configs/fast.cfg", "tokenizer": BUNDLED, "vectors": BUNDLED}
    weights, save = [], student._save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    def watched(nlp, *rest):
        weights.append(nlp.get_pipe("biaffine_parser").model.to_bytes())
        return train(nlp, *rest)

    monkeypatch.setattr(student, "STEPS_PER_SAVE", 2)
    monkeypatch.setattr(student, "train", watched)
    with monkeypatch.context() as patch:
        patch.setattr(student, "_save", save_and_stop)
        assert call(student.main, labels, dev=TRAIN, batch_words=200, **options) == 130
    saved = (output / "biaffine_parser/model").read_bytes()
    assert call(student.main, labels, dev=TRAIN, batch_words=200, **options) == 0
    assert "Continuing from step 2" in capsys.readouterr().out and weights[0] != weights[1] == saved


@pytest.mark.parametrize("source", ["written", "marked"])
def test_the_committed_labels_fit_the_committed_text(source):
    folder = ROOT / "bundle/labels/teacher"
    texts = Texts(None, None, ROOT / "assets/written", None).read(source)
    assert len(list(read_standoff(folder / f"{source}{SUFFIX}", texts))) > 500
    assert sum((folder / f"{name}{SUFFIX}").stat().st_size for name in SOURCES) < 8e6


@pytest.mark.parametrize("marks", [False, True])
def test_a_restored_word_can_have_rows_of_its_own(nlp, marks):
    doc = Doc(nlp.vocab, words=["sách", "sach"])
    doc[1].norm_ = "sách"
    (rows,) = embed("WORD", 8, mark_restored=marks).initialize(X=[doc]).predict([doc])
    assert np.array_equal(*rows) != marks
