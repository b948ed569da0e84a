"""Narrowing a small pipeline, and teaching it with soft targets."""

import compress
import numpy as np
import pytest
from helpers import SAMPLE, TRAIN, analysis, examples, from_config, train
from soft_targets import Lesson, batch_lessons, distil, lesson_loss
from spacy.tokens import Doc
from thinc.api import fix_random_seed

import spacy_biaffine
from spacy_biaffine.cli.main import run, script_app
from spacy_biaffine.layers.word_features import embed
from spacy_biaffine.pipeline.loading import set_precision
from spacy_biaffine.training.optimizer import adam

MODEL = "components.biaffine_parser.model"


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    changes = {
        f"{MODEL}.features.feature.width": 48,
        f"{MODEL}.features.feature.feature.without": ["vectors"],
        f"{MODEL}.encoder.layers": ["convolution 1", "lstm 16"],
    }
    nlp = from_config("fast.cfg", **changes, **{"paths.silver": str(TRAIN)})
    train(nlp, examples(nlp, limit=20), 60).to_disk(path := tmp_path_factory.mktemp("wide"))
    return path


@pytest.fixture(scope="module")
def sample(nlp):
    return [[token.text for token in example.reference] for example in examples(nlp, limit=20)]


def parses(nlp, sample):
    """Rows of the tags, the head and the label."""
    parser = nlp.get_pipe("biaffine_parser")
    docs = parser.pipe(Doc(nlp.vocab, words=words) for words in sample)
    return np.array([word for doc in docs for word in analysis(doc)])


def test_at_the_same_width_narrowing_is_a_rotation_that_changes_no_score(wide, sample):
    def scores(nlp):
        model, words = nlp.get_pipe("biaffine_parser").model, sample[0]
        (features,) = model.layers[0].predict([Doc(nlp.vocab, words=words)])
        with model.shims[0].running(is_train=False) as network:
            found = network.score(features[None], np.array([len(words)]), None, fenceposts=False)
            return np.concatenate([array.ravel() for array in (found.arcs(), *found.tags())])

    before = scores(spacy_biaffine.load(wide, precision="float32"))
    after = scores(compress.narrowed(wide, sample, width=48, units=16))
    assert np.ptp(before) > 5
    # Clipping and the ridge term leave a little.
    np.testing.assert_allclose(after, before, atol=0.2)


def test_a_narrowed_network_keeps_most_heads_and_soft_targets_teach_it_the_rest(wide, sample):
    fix_random_seed(0)
    teacher, student = spacy_biaffine.load(wide), compress.narrowed(wide, sample, 12, 4)
    wanted = parses(teacher, sample)
    before = parses(student, sample) == wanted
    assert before[:, 2].mean() > 0.6 and before.all(axis=1).mean() < 0.9
    lessons = [Lesson(words, words, False, [1.0]) for words in sample]
    losses = list(distil(student, [teacher], [lessons] * 60, adam(0.005, steps=60)))
    assert losses[-1] < losses[0] / 5
    assert (parses(student, sample) == wanted).all(axis=1).mean() > 0.95


def test_each_teacher_counts_as_much_as_its_say(wide, sample):
    student, same = spacy_biaffine.load(wide, precision="float32"), spacy_biaffine.load(wide)
    other = compress.narrowed(wide, sample, 8, 2)
    set_precision(other, "int8")

    def loss(say):
        lessons = [Lesson(words, words, False, [1 - say, say]) for words in sample]
        return lesson_loss(student, [same, other], lessons, is_train=False)

    assert 0 <= loss(0) < 0.002 and 0.02 < loss(0.5) < loss(1)


def test_batches_hold_every_lesson_once_within_their_size(sample):
    lessons = [Lesson(words, words, False, [number]) for number, words in enumerate(sample)]
    batches = list(batch_lessons(lessons, 40))
    assert sorted(sum(batches, []), key=lambda lesson: lesson.weights) == lessons
    assert all(len(batch) * max(len(one.words) for one in batch) <= 40 for batch in batches)


def test_the_script_saves_a_narrower_pipeline_and_continues_it(wide, tmp_path, monkeypatch, capsys):
    files = {name: TRAIN for name in ("labelled", "edited", "everyday", "dev")}
    files |= {"text": SAMPLE / "text.txt", "exclude": SAMPLE / "dev.conllu", "output": tmp_path}
    options = files | {"second-teacher": wide, "steps": 3, "words": 200, "width": 32, "units": 12}
    arguments = [str(wide), *(f"--{name}={value}" for name, value in options.items())]
    weights, save = [], compress._save

    def save_and_stop(nlp, *place):
        save(nlp, *place)
        raise KeyboardInterrupt

    def watched(student, *rest):
        weights.append(student.get_pipe("biaffine_parser").model.to_bytes())
        return distil(student, *rest)

    monkeypatch.setattr(compress, "STEPS_PER_SAVE", 2)
    monkeypatch.setattr(compress, "_SAMPLE_SENTENCES", 100)
    monkeypatch.setattr(compress, "distil", watched)
    with monkeypatch.context() as patch:
        patch.setattr(compress, "_save", save_and_stop)
        assert run(arguments, script_app(compress.main)) == 130
    saved = (tmp_path / "biaffine_parser/model").read_bytes()
    assert run(arguments, script_app(compress.main)) == 0
    assert "Continuing from step 2" in capsys.readouterr().out and weights[0] != weights[1] == saved
    nlp = spacy_biaffine.load(tmp_path)
    model = nlp.config["components"]["biaffine_parser"]["model"]
    assert model["encoder"]["layers"] == ["convolution 1", "lstm 12"]
    assert model["precision"] == "int8" and nlp.config["initialize"]["components"]
    assert nlp.evaluate(examples(nlp, limit=20))["conll_uas"] > 0.6


@pytest.mark.parametrize("marks", [False, True])
def test_a_restored_word_can_have_rows_of_its_own(nlp, marks):
    doc = Doc(nlp.vocab, words=["sách", "sach"])
    doc[1].norm_ = "sách"
    (rows,) = embed("WORD", 8, mark_restored=marks).initialize(X=[doc]).predict([doc])
    assert np.array_equal(*rows) != marks
