import functools
import hashlib
import http.server
import io
import random
import shutil
import threading

import numpy as np
import pytest
import spacy
import torch
from helpers import (
    INPUTS,
    SAMPLE,
    TRAIN,
    assert_trees,
    blank_parser,
    block,
    examples,
    from_config,
    small_model,
    train,
)
from spacy.tokens import Doc
from spacy.training.loop import train as run_training

from spacy_biaffine import InputError
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.packaging.assets import ASSETS, Asset
from spacy_biaffine.packaging.downloads import fetch
from spacy_biaffine.training import distillation
from spacy_biaffine.training.augmenting import basic as augmenters
from spacy_biaffine.training.corpus import batch_by_length, mixed_corpus, treebank_corpus
from spacy_biaffine.training.optimizer import adam
from spacy_biaffine.training.raw_text import match_key

FEATURES = "components.biaffine_parser.model.features.feature.feature"
SMALL = {"paths.silver": str(TRAIN), f"{FEATURES}.without": ["vectors"]}
SMALL[f"{FEATURES}.features.spelling.rows"] = 8000
CONLL_X = """\
1\tHọc_sinh\t_\t_\tN\t_\t2\tsub\t_\t_
2\tđọc\t_\t_\tV\t_\t0\troot\t_\t_
3\tsách\t_\tN\t_\t_\t2\tdob
4\t!\t_\t_\t!\t_\t_\t_\t_\t_
"""


def augmented(augmenter, path=INPUTS / "conllu/clean.conllu"):
    random.seed(0)
    return list(treebank_corpus(path, augmenter)(spacy.blank("xx")))


@pytest.mark.parametrize(
    "name, text",
    [
        ("lower_case", "học sinh đọc sách . "),
        ("upper_case", "HỌC SINH ĐỌC SÁCH . "),
        ("no_diacritics", "Hoc sinh doc sach . "),
        ("no_final_stop", "Học sinh đọc sách "),
        ("typed_punctuation", "Học sinh đọc sách. "),
    ],
)
def test_augmenters_change_the_text_and_keep_the_tree(name, text):
    make = spacy.registry.augmenters.get(f"spacy_biaffine.{name}.v1")
    example = augmented(make(1.0))[0]
    assert example.predicted.text == example.reference.text == text
    assert [(t.head.i, t.dep_) for t in example.reference][:3] == [
        (1, "nsubj"),
        (1, "ROOT"),
        (1, "obj"),
    ]
    assert augmented(make(0.0))[0].text == "Học sinh đọc sách . "


def test_joined_sentences_are_one_tree():
    doc = augmented(augmenters.joined_sentences(1.0))[1].reference
    assert doc.text == "Chim bay , học sinh đọc sách . "
    assert [t.head.i for t in doc] == [1, 1, 4, 4, 1, 4, 1] and doc[4].dep_ == "conj"


def test_noisy_tags_have_about_the_error_rate():
    data = augmented(augmenters.noisy_tags(0.3), TRAIN)
    wrong = [
        p.pos != r.pos
        for e in data
        for p, r in zip(e.predicted, e.reference, strict=True)
        if not r.is_punct
    ]
    assert 0.2 < np.mean(wrong) < 0.4


def test_batches_hold_every_example_once():
    data = examples(spacy.blank("xx"))
    batches = list(batch_by_length(50, 25)(data))
    assert sorted(id(e) for batch in batches for e in batch) == sorted(map(id, data))
    assert max(sum(map(len, batch)) for batch in batches) < 75


def test_the_optimizer_equals_torch_and_has_two_rates():
    optimizer = adam(0.1, 0.001, grad_clip=0.0)
    for name, rate in (("root", 0.1), ("transformer.weight", 0.001)):
        weights, expected = np.ones(3, "f"), torch.ones(3)
        reference = torch.optim.AdamW([expected], rate, betas=(0.9, 0.99))
        for gradient in np.random.default_rng(0).normal(size=(4, 3)).astype("f"):
            expected.grad = torch.tensor(gradient)
            reference.step()
            weights, _ = optimizer((1, name), weights, gradient)
        np.testing.assert_allclose(weights, expected, rtol=1e-5)


def test_averaged_weights_are_used_and_put_back():
    nlp, data = blank_parser()
    optimizer = adam(0.05, average_decay=0.99)
    for _ in range(3):
        nlp.update(data, sgd=optimizer)
    current = nlp.to_bytes()
    with nlp.use_params(optimizer.averages):
        assert nlp.to_bytes() != current
    assert nlp.to_bytes() == current


@pytest.mark.parametrize("config", ["fast.cfg", "transformer.cfg"])
def test_conll_x_without_upos_and_with_its_own_labels(tmp_path, tiny_encoder, config):
    (tmp_path / "train.conll").write_text(CONLL_X, encoding="utf-8")
    overrides = (
        SMALL
        if config == "fast.cfg"
        else {
            "components.transformer.model.name": str(tiny_encoder),
            "components.biaffine_parser.model.features.without": ["vectors"],
        }
    )
    nlp = from_config(config, **overrides, **{"paths.train": str(tmp_path / "train.conll")})
    doc = train(nlp, examples(nlp, tmp_path / "train.conll"), 40, 0.005)("Học sinh đọc sách!")
    assert [(t.tag_, t.dep_) for t in doc][:3] == [("N", "sub"), ("V", "ROOT"), ("N", "dob")]
    assert_trees(doc)


def test_an_interrupted_run_continues(tmp_path, monkeypatch):
    checkpoint = tmp_path / "checkpoint"
    settings = {
        "training.max_steps": 6,
        "training.eval_frequency": 2,
        "training.batcher.words": 50,
        "training.batcher.buffer": 40,
    }
    start = functools.partial(
        from_config, "fast.cfg", **SMALL, **settings, **{"paths.checkpoint": str(checkpoint)}
    )
    update, seen = spacy.Language.update, []

    def update_or_interrupt(nlp, *arguments, **options):
        seen.append(nlp.get_pipe("biaffine_parser").model.to_bytes())
        if len(seen) == 6:
            raise KeyboardInterrupt
        return update(nlp, *arguments, **options)

    monkeypatch.setattr(spacy.Language, "update", update_or_interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_training(start(), stdout=io.StringIO())
    assert start(**{"system.seed": 1}).config["training"]["optimizer"]["first_step"] == 0
    resumed, _ = run_training(start(), stdout=io.StringIO())
    # Steps 0 to 5, then 4 to 6 from the weights that step 4 began with.
    assert len(seen) == 9 and seen[6] == seen[4] != seen[0]
    assert not checkpoint.exists()
    # What is saved says how it was trained, and not how the last part of the run was.
    assert (
        resumed.config["training"]["max_steps"] == 6
        and not resumed.config["training"]["before_update"]
    )


def test_a_split_shares_out_every_sentence_once(cli, tmp_path):
    paths = [tmp_path / name for name in "abc"]
    cli("convert", TRAIN, "--split", "7:1:2", "-o", *paths)
    parts = [list(map(str, read_treebank(path))) for path in paths]
    assert list(map(len, parts)) == [28, 4, 8]
    assert sorted(sum(parts, [])) == sorted(map(str, read_treebank(TRAIN)))


def test_labelling_resumes_and_leaves_out_held_out_sentences(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(distillation, "SENTENCES_PER_SHARD", 15)
    text, silver = tmp_path / "text.txt", tmp_path / "silver"
    cli("segment", SAMPLE / "text.txt", "-o", text)
    with text.open("a", encoding="utf-8") as file:
        file.write("toi muon_hoc nau an !\n")  # A held-out sentence, typed another way.
    command = ["label", text, "-o", silver, "--exclude", SAMPLE / "dev.conllu", "--like", TRAIN]
    cli(*command)
    first = list(map(str, read_treebank(silver)))
    keys = [{match_key(r[1] for r in s.words) for s in read_treebank(p)} for p in (silver, TRAIN)]
    assert len(first) > 30 and keys[0] <= keys[1]
    (silver / "00001.conllu").unlink()
    assert cli(*command).count("Wrote") == 1
    assert list(map(str, read_treebank(silver))) == first
    assert "the text changed" in cli(*command, "--words", 20, fails=True)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("SPACY_BIAFFINE_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "served").write_bytes(b"data")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_downloads_are_verified(server, tmp_path):
    checksum = hashlib.sha256(b"data").hexdigest()
    with pytest.raises(InputError, match="404.*SPACY_BIAFFINE_DATA"):
        fetch(Asset("a/file", f"{server}/missing", checksum), tmp_path)
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(Asset("a/file", f"{server}/served", "0"), tmp_path)
    assert not list((tmp_path / "a").iterdir())
    assert fetch(Asset("a/file", f"{server}/served", checksum), tmp_path).read_bytes() == b"data"
    (tmp_path / "a/file").write_bytes(b"my edits")
    with pytest.raises(InputError, match="not the published file"):
        fetch(Asset("a/file", f"{server}/served", checksum), tmp_path)
    assert (tmp_path / "a/file").read_bytes() == b"my edits"


def test_the_real_data_matches_its_checksums(data, cli, tmp_path):
    paths = [tmp_path / asset.path for asset in ASSETS]
    assert cli("fetch", *paths, "--folder", tmp_path).count("Verified") == len(paths)


def test_the_mixed_corpus_has_its_share_of_gold():
    random.seed(0)
    gold, silver = (lambda nlp: ["gold"] * 3), (lambda nlp: ["silver"] * 1000)
    mixed = list(mixed_corpus(gold, silver, 0.6)(None))
    assert mixed.count("silver") == 1000 and 0.55 < mixed.count("gold") / len(mixed) < 0.65
    assert list(mixed_corpus(gold, silver, 1.0)(None)) == ["gold"] * 3


def test_the_optimizer_updates_the_array_where_thinc_would_copy_it(monkeypatch):
    # As under Apple's MPS, where a numpy array is moved to the device.
    monkeypatch.setattr("spacy_biaffine.training.optimizer.xp2torch", torch.tensor)
    weights, _ = adam(0.1, weight_decay=0.0)((1, "root"), np.ones(3, "f"), np.ones(3, "f"))
    np.testing.assert_allclose(weights, 0.9, rtol=1e-5)


def test_a_marked_style_is_learned_apart(cli, tmp_path):
    clean = INPUTS / "conllu/clean.conllu"
    (other := tmp_path / "other.conllu").write_bytes(clean.read_bytes().replace(b"obj", b"obl"))
    cli("convert", other, "--style", "mine", "-o", other)
    shutil.copy(clean, tmp_path)
    features = {name: block("Embed", attribute=name, width=8) for name in ("WORD", "STYLE")}
    nlp, data = blank_parser(
        small_model(features=block("Concatenate", features=features)), 0, path=tmp_path
    )
    assert train(nlp, data, 80).evaluate(data)["conll_las"] == 1
    assert nlp(Doc(nlp.vocab, words=["Học sinh", "đọc", "sách", "."]))[2].dep_ == "obj"


def test_only_some_sentences_ever_change():
    augmenter = augmenters.for_some(0.3, augmenters.upper_case(0.5))
    corpus, nlp = treebank_corpus(TRAIN, augmenter), spacy.blank("xx")
    random.seed(0)
    epochs = [{e.text for e in corpus(nlp) if e.text.isupper()} for _ in range(20)]
    assert 5 < len(set().union(*epochs)) < 20 and epochs[0] != epochs[1]


def test_a_log_shows_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr("spacy_biaffine.progress.SECONDS_BETWEEN_LINES", 1e-9)
    settings = {"training.max_steps": 3, "training.batcher.buffer": 40}
    run_training(from_config("fast.cfg", **SMALL, **settings), stdout=io.StringIO())
    lines = [line for line in capsys.readouterr().err.split("\n") if line.startswith("Training")]
    assert [line.split()[1] for line in lines[-3:]] == ["50%", "75%", "100%"]
    assert all(line.endswith(" left") for line in lines)
