"""Correcting, below the page."""

import os
import statistics
import unicodedata

import pytest
from helpers import TRAIN, examples
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError
from serving import corrector_for, in_thread

import spacy_biaffine
from spacy_biaffine.annotations.entities import read_tags
from spacy_biaffine.errors import InputError, InputWarning
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.server.correcting.edits import Edit
from spacy_biaffine.server.correcting.saved import SavedSentences
from spacy_biaffine.server.refusals import Refused

EDITS = TypeAdapter(Edit)
THREE = "Chim bay cao. Học sinh ko đọc sách ở Hà Nội. Trời mưa."


class Tab:
    """Does what the page does."""

    def __init__(self, corrector, name="tab"):
        self.corrector, self.name = corrector, name

    def next(self, skipped=()):
        self.offer = self.corrector.offer(self.name, skipped)
        self.view = self.offer and self.offer.view
        return self

    @property
    def words(self):
        return [word for sentence in self.view.document.sentences for word in sentence.words]

    @property
    def sentences(self):
        return [sentence.text for sentence in self.view.document.sentences]

    def edit(self, kind, word, **values):
        edit = EDITS.validate_python({"kind": kind, "word": word, **values})
        self.view = self.corrector.change(self.name, self.view.draft, edit)
        return self.words

    def accept(self):
        self.corrector.accept(self.view.draft, self.view.checksum)
        return self

    def counts(self):
        progress = self.corrector.progress()
        return progress.done, progress.left


@pytest.fixture
def output(tmp_path):
    return tmp_path / "corrected.conllu"


@pytest.fixture
def start(served_nlp, output):
    def start(text=THREE, name="input.txt", nlp=served_nlp, **options):
        (source := output.with_name(name)).write_text(text, encoding="utf-8")
        return Tab(corrector_for(nlp, source, output, **options)).next()

    return start


def test_distinct_sentences_come_least_certain_first_and_short_ones_last(start):
    texts = [sentence.text() for sentence in read_treebank(TRAIN)[:6]] + [
        "Xe máy nó hỏng quá trời."
    ]
    tab, seen = start("text\n" + "\n".join(["Ờ qwz.", *texts, *texts]), "reviews.csv"), []
    while tab.view:
        assert tab.counts() == (len(seen), 8 - len(seen))
        seen.append((statistics.fmean(word.arc_prob for word in tab.words), tab.sentences[0]))
        tab.accept().next()
    assert seen.pop()[1] == "Ờ qwz." and sorted(text for _, text in seen) == sorted(texts)
    assert all(a[0] <= b[0] + 0.001 for a, b in zip(seen, seen[1:], strict=False))


def test_an_untouched_sentence_is_parsed_as_in_its_text(start, served_nlp):
    tab = start("hoc sinh ko doc sach trong thu vien")
    assert [(w.lemma, w.dep, w.arc_prob) for w in tab.words] == [
        (t.lemma_, t.dep_.lower(), round(t._.arc_prob, 3)) for t in served_nlp(tab.sentences[0])
    ]


def test_one_correction_mends_the_rest_and_the_newest_wins(start):
    tab = start("Học sinh đọc sách trong thư viện.")
    assert tab.words[1].head == 0
    words = tab.edit("arc", 2, head=2)
    assert words[2].head == 0 and words[1].head != 0
    tab.edit("arc", 0, head=1, dep="chủ_ngữ")
    tab.edit("arc", 1, head=4)
    words = tab.edit("arc", 4, head=0)  # It would close a cycle.
    assert (words[4].head, words[0].head, words[0].dep) == (1, 2, "chủ_ngữ") and words[1].head != 5
    words = tab.edit("arc", 3, head=3)
    assert [word.id for word in words if not word.head] == [4]
    for word in range(6):
        words = tab.edit("release", word)
    assert words[1].head == 0


def test_every_kind_of_change_reaches_the_file_and_training(start, output, nlp):
    tab = start("Bác sĩ Nam ko đọc sách ở Hà Nội.")
    assert [word.text for word in tab.words][:4] == ["Bác sĩ", "Nam", "ko", "đọc"]
    tab.edit("split-word", 0, at=3)
    tab.edit("join-words", 4)
    tab.edit("reading", 3, reading="chẳng")
    tab.edit("tags", 2, pos="PROPN", tag="NNP")
    tab.edit("entity", 0, last=2, label="PER")
    tab.edit("entity", 6, last=6)
    tab.edit("arc", 2, head=0, dep="flat:name")
    shown = tab.accept().words
    (saved,) = read_treebank(output)
    assert [row[1] for row in saved.rows] == "Bác,sĩ,Nam,ko,đọc sách,ở,Hà Nội,.".split(",")
    assert [(int(row[6]), row[7]) for row in saved.rows] == [(w.head, w.dep) for w in shown]
    assert saved.rows[2][3:5] + saved.rows[2][6:8] == ["PROPN", "NNP", "1", "flat:name"]
    assert saved.rows[3][2] == "chẳng" and "CorrectForm=chẳng" in saved.rows[3][9]
    assert read_tags(saved) == ["B-PER", "I-PER", "I-PER", *"OOOOO"]
    assert saved.metadata("text") == "Bác sĩ Nam ko đọc sách ở Hà Nội."
    assert saved.metadata("source").endswith("input.txt:1")
    assert sorted(os.listdir(output.parent)) == ["corrected.conllu", "input.txt"]
    assert examples(nlp, output)[0].predicted[3].norm_ == "chẳng"


def test_readings_follow_splits_and_joins(start):
    tab = start("hoc sinh ko doc sach")
    assert [word.reading for word in tab.edit("split-word", 0, at=4)][:2] == ["học", None]
    assert tab.edit("join-words", 1)[1].reading == "sinh không"
    assert tab.edit("reading", 1, reading=" ")[1].reading is None


def test_a_pipeline_without_entities_claims_none_until_the_user_marks_one(start, nlp, output):
    tab = start("Chim bay cao. Lan đọc sách.", nlp=nlp).accept().next()
    tab.edit("entity", 0, last=0, label="PER")
    tab.accept()
    assert list(map(read_tags, read_treebank(output))) == [[""] * 4, ["B-PER", "O", "O", "O"]]


def test_sentences_are_split_and_joined_and_no_word_is_saved_twice(start, output):
    tab = start()
    while not tab.sentences[0].startswith("Học"):
        tab.next([tab.offer.name])
    tab.edit("arc", 0, head=0)
    tab.edit("join-sentences", 0, side="after")
    tab.edit("split-sentence", 4)
    assert tab.sentences == ["Học sinh ko đọc sách", "ở Hà Nội. Trời mưa."]
    with pytest.raises(InputError, match="An arc cannot reach into another sentence"):
        tab.edit("arc", 0, head=5)
    assert tab.accept().counts() == (2, 1) and tab.next().sentences == ["Chim bay cao."]
    assert not (tab.view.joins_before or tab.view.joins_after)
    with pytest.raises(InputError, match="No sentence after"):
        tab.edit("join-sentences", 0, side="after")
    assert not tab.accept().next().view
    assert sorted(" ".join(s.text() for s in read_treebank(output))) == sorted(THREE)


def test_another_models_sentences_continue_around_the_saved_ones(start, model, output):
    start("text\nChim bay cao. Trời mưa.", "input.csv").accept()
    whole = spacy_biaffine.load(model, exclude=["vi_sentencizer"])
    tab = start("text\nMẹ nấu cơm.\nChim bay cao. Trời mưa.", "input.csv", whole)
    while tab.view:
        tab.accept().next()
    assert sorted(s.text() for s in read_treebank(output)) == [
        "Chim bay cao.",
        "Mẹ nấu cơm.",
        "Trời mưa.",
    ]


def test_an_annotated_file_keeps_its_words_and_on_request_its_trees(start):
    rows = [
        "1\tChim bay\t_\tX\tZ\t_\t2\tvocative\t_\tNER=B-ORG",
        "2\tcao\t_\t_\t_\t_\t0\troot\t_\t_",
    ]
    first = start("\n".join(rows), "gold.conllu").view.document
    assert [entity.text for entity in first.entities] == ["Chim bay"]
    assert first.sentences[0].words[0].dep != "vocative"
    word = start("\n".join(rows), "gold.conllu", keep=True).words[0]
    assert (word.text, word.pos, word.tag, word.head, word.dep) == (
        "Chim bay",
        "X",
        "Z",
        2,
        "vocative",
    )


index = st.integers(0, 11)
any_edit = st.one_of(
    st.fixed_dictionaries({"kind": st.just(kind), "word": index, **values})
    for kind, values in [
        ("arc", {"head": index}),
        ("arc", {"head": index, "dep": st.just("obj")}),
        ("entity", {"last": index, "label": st.sampled_from(["PER", "LOC", None])}),
        ("reading", {"reading": st.sampled_from(["", "xe máy"])}),
        ("split-word", {"at": st.integers(1, 4)}),
        ("join-words", {}),
        ("split-sentence", {}),
        ("join-sentences", {"side": st.sampled_from(["before", "after"])}),
    ]
)
BY_THE_USER = "no word|another sentence|between two|end before|left to join|with letters|visible"


def test_any_edits_give_trees_that_spell_the_text(start, output):
    text = unicodedata.normalize("NFD", "Chim  bay\u200b 😀. Học\nsinh ko đọc ở Hà Nội. Trời mưa.")
    tab = start(text)

    @settings(max_examples=60)
    @given(st.lists(any_edit, min_size=5, max_size=15))
    def check(edits):
        output.unlink(missing_ok=True)
        tab.next()
        for edit in edits:
            try:
                words = tab.edit(**edit)
            except InputError as error:
                assert any(cause in str(error) for cause in BY_THE_USER.split("|"))
                continue
            if edit["kind"] == "arc":
                word, head = words[edit["word"]], words[edit["head"]]
                assert word.head == (0 if word is head else head.id)
        tab.accept()
        saved = read_treebank(output)
        assert all(sum(row[6] == "0" for row in s.rows) == 1 and read_tags(s) for s in saved)
        spelled = "".join("".join(s.text() for s in saved).split())
        assert spelled in "".join(unicodedata.normalize("NFC", text).split())

    check()


@pytest.mark.parametrize(
    "edit",
    [
        {"kind": "arc", "head": 1, "dep": "a\tb"},
        {"kind": "tags", "tag": "N\n"},
        {"kind": "tags", "pos": "THING"},
        {"kind": "reading", "reading": "a|b"},
        {"kind": "entity", "last": 0, "label": "A|B"},
    ],
)
def test_a_value_that_would_break_the_file_is_refused(edit):
    with pytest.raises(ValidationError):
        EDITS.validate_python({"word": 0, **edit})


def test_a_draft_must_fit_the_input(start, served_nlp, output):
    tab = start()
    draft = tab.view.draft.model_dump()
    with in_thread(served_nlp, tab.corrector) as client:
        for change, status, message in [
            ({"passage": "0"}, 409, "no longer has"),
            ({"words": draft["words"][::2]}, 422, "Word 2 does not follow"),
            ({"words": [{"start": 0, "end": 999}]}, 422, "Word 1 does not follow"),
            ({"words": [{"start": 0, "end": 4, "head": 7}]}, 422, "head of word 1"),
            ({"words": []}, 422, "draft.words: list should have at least 1"),
            ({}, 409, "model has changed"),
        ]:
            body = {"draft": draft | change, "checksum": "other"}
            assert message in client("/corrections/accept", body, status)["detail"]
    assert not output.exists()


def test_two_tabs_get_two_sentences_and_two_servers_overwrite_nothing(start, output):
    first, on_other_server = start(), start()
    second = Tab(first.corrector, "second").next()
    assert first.sentences == on_other_server.sentences != second.sentences
    saved = first.accept() and output.read_bytes()
    on_other_server.edit("arc", 0, head=0)
    with pytest.raises(Refused, match="saved already"):
        on_other_server.accept()
    assert output.read_bytes() == saved
    second.accept()
    assert on_other_server.next().accept().counts() == first.counts() == (3, 0)


def test_only_the_last_sentence_can_be_taken_back(start, output):
    tab = start().accept()
    earlier, saved = tab.view.draft, output.read_bytes()
    latest = tab.next().accept().view.draft
    with pytest.raises(Refused, match="stays there"):
        tab.corrector.take_back(earlier)
    tab.corrector.take_back(latest)
    assert output.read_bytes() == saved and tab.next().view.draft == latest


def test_edits_by_hand_are_kept_while_it_runs(start, output):
    tab = start().accept()
    by_hand = output.read_bytes().replace(b"\tpunct", b"\tdep").replace(b"\n", b"\r\n").rstrip()
    output.unlink()
    output.write_bytes(b"\xef\xbb\xbf" + by_hand)
    assert tab.next().accept().counts() == (2, 1) and by_hand in output.read_bytes()
    assert len(read_treebank(output)) == 2
    output.write_bytes(broken := by_hand.replace(b"\t", b" ") + b"\n")
    with pytest.raises(InputError, match="corrected.conllu:4: expected 10"):
        tab.next()
    assert output.read_bytes() == broken


def test_a_write_that_was_cut_anywhere_costs_only_its_own_sentence(start, output):
    tab = start().accept()
    first = output.read_bytes()
    both = tab.next().accept() and output.read_bytes()
    for size in range(len(first) + 1, both.rindex(b"\t")):
        output.write_bytes(both[:size])
        with pytest.warns(InputWarning, match="cut short"):
            assert SavedSentences(output, []).count == 1
        assert output.read_bytes() == first


def test_a_full_disk_leaves_the_file_whole(start, output, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    tab = start().accept().next()
    saved = output.read_bytes()
    with (
        monkeypatch.context() as patch,
        pytest.raises(Refused, match="No space.*Nothing was saved"),
    ):
        patch.setattr(os, "fsync", fail)
        tab.accept()
    assert output.read_bytes() == saved and tab.accept().counts() == (2, 1)
