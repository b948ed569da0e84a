"""The parts of VietnameseTokenizer.v2, trained here on the sample and the written sentences."""

import numpy as np
import pytest
import spacy
import torch
from helpers import ROOT, SAMPLE, TRAIN, analysis, assert_trees, words
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

import spacy_biaffine
from spacy_biaffine.cli.main import run
from spacy_biaffine.errors import InputError
from spacy_biaffine.nn.convolution import Convolutions
from spacy_biaffine.text import convolution
from spacy_biaffine.text.normalize import strip_diacritics
from spacy_biaffine.text.spelling.chat import is_emoji
from spacy_biaffine.text.spelling.restorer import Restorer
from spacy_biaffine.text.words import ngrams
from spacy_biaffine.text.words.chunks import ChunkReader, code_points
from spacy_biaffine.text.words.fine_pieces import split_finely
from spacy_biaffine.text.words.joining import describe_syllable, score_joins
from spacy_biaffine.text.words.pyvi_weights import load_pyvi_weights
from spacy_biaffine.training.raw_text import read_except, read_segmented
from spacy_biaffine.training.tokenizing import boundaries as fit_boundaries
from spacy_biaffine.training.tokenizing.count_ngrams import count_ngrams

WRITTEN = sorted(ROOT.glob("assets/written/*.txt"))
PROSE = " ".join((SAMPLE / "text.txt").read_text(encoding="utf-8").split())
V2 = {"nlp.tokenizer.@tokenizers": "spacy_biaffine.VietnameseTokenizer.v2"}


@pytest.fixture(scope="module")
def trained(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("v2")
    parts = {name: str(folder / name) for name in ("boundaries", "restorer")}
    texts = list(map(str, [TRAIN, *WRITTEN]))
    training = ["train-boundaries", *texts, "--text", *texts, "--steps", "150"]
    assert not run([*training, "-o", parts["boundaries"]])
    training = ["train-restorer", *texts, "--stress", *texts, "--epochs", "7"]
    assert not run([*training, "-o", parts["restorer"]])
    nlp = spacy_biaffine.load(model, config=V2)
    nlp.tokenizer.initialize(**parts)
    nlp.to_disk(folder / "pipeline")
    return folder / "pipeline"


@pytest.fixture
def nlp(trained):
    return spacy.load(trained)


@pytest.fixture(scope="module")
def shared(trained):
    return spacy.load(trained)


def norms(doc):
    return " ".join(token.norm_ for token in doc)


def test_the_array_convolution_is_torchs_in_any_windows(monkeypatch):
    torch.manual_seed(0)
    module, states = Convolutions(8, depth=3).eval(), torch.randn(50, 8)
    module.bias.data.normal_()
    arrays = {f"layers.{name}": value.numpy() for name, value in module.state_dict().items()}
    monkeypatch.setattr(convolution, "_POSITIONS_PER_CALL", 7)
    ours = convolution.in_windows(
        lambda rows: convolution.convolve(states.numpy()[rows].copy(), arrays), 50, reach=3
    )
    np.testing.assert_allclose(ours, module(states, torch.ones(50)).detach(), atol=1e-4)


def test_pyvis_scores_over_arrays_are_the_plain_ones(shared):
    model, weights = shared.tokenizer.segmenter.joiner, load_pyvi_weights()
    syllables = ChunkReader(model, None)(PROSE, code_points(PROSE))
    scores = model.evidence(syllables.rows["traits"])[0].dot(model.pyvi_weights)
    plain = score_joins([describe_syllable(s.text, weights) for s in syllables], weights)
    np.testing.assert_allclose(scores, plain, atol=1e-3)


def test_runs_are_counted():
    table = count_ngrams([["Tôi", "ở", "Hòa Ga"], ["đi", "hòa", "ga", "Ga"]] * 10, ["ở hòa"])

    def facts(*run):
        key = np.array([ngrams.run_key(*run)], np.uint32)
        return table["facts"][convolution.find_rows(table["keys"], key)[0]].tolist()

    half, count, names = round(255 * 10 / 21), round(20 * np.log(21)), round(20 * np.log(11))
    assert facts("hòa", "ga") == [count, 243, 243, half, half, names, 0, 0]
    assert facts("tôi")[ngrams.CAPITALISED] == 0 and facts("ở", "hòa")[ngrams.IN_LIST]
    assert facts("ga", "đi") == facts("ga", "tôi") == [0] * 8


def test_it_learns_the_words_and_the_diacritics_of_its_text(shared):
    gold = list(read_segmented(WRITTEN[1]))
    texts = [" ".join(sentence) for sentence in gold]
    assert np.mean([words(shared.make_doc(t)) == g for t, g in zip(texts, gold, strict=True)]) > 0.9
    restored = [norms(shared.make_doc(strip_diacritics(text))) for text in texts]
    assert np.mean([r == text.lower() for r, text in zip(restored, texts, strict=True)]) > 0.7
    assert [norms(shared.make_doc(text)) for text in texts] == list(map(str.lower, texts))


@pytest.mark.parametrize(
    "typed, clean",
    [
        ("Toi muon dang ky kham benh.", "Tôi muốn đăng ký khám bệnh."),
        ("Mình ko nhận đc sp.", "Mình không nhận được sản phẩm."),
        ("Giao hàng nhanhhhh quáaa", "Giao hàng nhanh quá"),
    ],
)
def test_the_models_read_the_restored_copy(shared, typed, clean):
    doc, expected = shared(typed), shared(clean)
    assert doc.text == typed and norms(doc) == norms(expected)
    assert [t.lemma_ for t in doc] == [t.lemma_ for t in expected]
    assert [t._.arc_prob for t in doc] == [t._.arc_prob for t in expected]
    given_words = Doc(shared.vocab, words=[token.text for token in doc])
    assert analysis(shared(shared.tokenizer.restore(given_words))) == analysis(expected)
    (stored,) = DocBin(docs=[doc]).get_docs(spacy.blank("vi").vocab)
    assert norms(stored) == norms(doc)


def test_a_doubled_letter_is_stretched_in_lower_case_and_spelling_in_a_name(shared):
    text = "Phòng của ông Quinn ở Hyatt ngonn"
    assert norms(shared.make_doc(text)) == text.lower()[:-1]


def test_restoring_can_be_turned_off(trained, cli, tmp_path):
    text = "minh ko nhan duoc hang"
    off = spacy_biaffine.load(trained, config={"nlp.tokenizer.restore": False})
    assert norms(off(text)) == text
    (path := tmp_path / "a.txt").write_text(text)
    assert "\tkhông\t" in cli("parse", path, "--model", trained)
    assert "\tkhông\t" not in cli("parse", path, "--model", trained, "--no-restore")


def test_users_add_spellings_and_their_words_settle_the_diacritics(nlp, trained, cli, tmp_path):
    nlp.tokenizer.add_spellings({"Đbrr": "đã bán rất rẻ"})
    nlp.tokenizer.add_words(["gà đồi yên thế"])
    nlp.tokenizer.from_bytes(nlp.tokenizer.to_bytes())
    assert [t.norm_ for t in nlp("ga doi yen the ĐBRR")] == ["gà đồi yên thế", "đã bán rất rẻ"]
    with pytest.raises(InputError, match="one run of letters"):
        nlp.tokenizer.add_spellings({"a b": "c"})
    (text := tmp_path / "a.txt").write_text("xe ntrg", encoding="utf-8")
    (listed := tmp_path / "words.txt").write_text("ntrg = Nha Trang\n", encoding="utf-8")
    assert "\tnha trang\t" in cli("parse", text, "--model", trained, "--words", listed).lower()
    listed.write_text("xe\nn trg = a\n")
    assert "words.txt:2" in cli("parse", text, "--model", trained, "--words", listed, fails=True)


def test_teaching_overturns_a_pair_in_either_direction(nlp):
    assert words(nlp.make_doc("học sinh ăn bàn")) == ["học sinh", "ăn", "bàn"]
    taught = [["học", "sinh", "ăn bàn"]] * 3
    fit_boundaries.teach_pairs(nlp.tokenizer.segmenter.joiner, taught, 0.03)
    assert words(nlp.make_doc("học sinh ăn bàn")) == taught[0]


def test_held_out_sentences_are_left_out_however_they_are_typed(tmp_path):
    (tmp_path / "text").write_text("Mở nhạc lên .\nTắt quạt đi .\n", encoding="utf-8")
    (tmp_path / "test").write_text("mo_nhac len!\n")
    assert read_except([tmp_path / "text"], [tmp_path / "test"]) == [["Tắt", "quạt", "đi", "."]]


@pytest.mark.parametrize(
    "pieces",
    "2,5|km 128|GB 100.000|đ 7|người 30|phút 500|ml 50k 5tr 10h30 4G 51F 2nd Rolls-Royce|, Wi-Fi "
    "Jean-Paul-Marie Nga|-|Ukraine Việt|-|Mỹ NĐ-CP vui|:'( T_T ^.^ >.< @@ NSƯT.".split(),
)
def test_fine_pieces(pieces):
    assert split_finely(pieces.replace("|", "")) == pieces.split("|")


def test_what_counts_as_emoji():
    assert all(map(is_emoji, "🥲 👍🏽 ❤️ 🇻🇳 :))) =)) ^^ <3".split()))
    assert not any(map(is_emoji, ": ) © 3 # a -- XD".split()))


FRAGMENTS = [*strip_diacritics(PROSE).split()[:20], *PROSE.split()[:20], "ko", "sp", "đẹppp"]
FRAGMENTS += [*"\n.-_\u200b\u0301", "TS.", "tế-xã", "5kg", "Coca-Cola", ":))"]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.just(" ") | st.text(max_size=3), max_size=40))
def test_any_string_keeps_its_text_and_gives_trees(shared, fragments):
    for text in ("".join(fragments), " ".join(fragments)):
        doc = shared(text)
        assert doc.text == text and all(token.lemma_ and token.norm_ for token in doc)
        assert_trees(doc)


def test_a_restorer_learns_on_from_chat(cli, trained, tmp_path):
    def restored(path):
        restorer = Restorer.from_bytes(path.read_bytes())
        return restorer, restorer("bàn to quá t không ngồi".split()).get(3)

    (chat := tmp_path / "chat.txt").write_text("bàn to quá tao không ngồi\n" * 2000, "utf-8")
    options = "--chat", chat, "--source", trained, "--epochs", 4
    cli("train-restorer", TRAIN, *options, "-o", tmp_path / "restorer")
    (old, before), (new, after) = map(
        restored, [trained.parent / "restorer", tmp_path / "restorer"]
    )
    assert new.forms == old.forms and before != after == "tao"
    older = ROOT / "tests/release/37883ce/trees"
    message = cli("train-restorer", TRAIN, "--source", older, "-o", tmp_path / "x", fails=True)
    assert "no restorer" in message
