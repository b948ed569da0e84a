import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import spacy
from spacy.training.initialize import init_nlp
from thinc.api import fix_random_seed
from weasel.util import load_project_config

from spacy_biaffine.text.normalize import normalize_word
from spacy_biaffine.training.corpus import treebank_corpus
from spacy_biaffine.training.optimizer import adam

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests/inputs"
SAMPLE = ROOT / "assets/sample"
TRAIN = SAMPLE / "train.conllu"


def read_project(folder=ROOT, overrides=None):
    """Load a copy: loading makes the project's folders, which parallel workers would race for."""
    with tempfile.TemporaryDirectory() as scratch:
        # One level down, since a project may name folders beside its own.
        copy = Path(scratch, "project")
        copy.mkdir()
        shutil.copy(folder / "project.yml", copy)
        return load_project_config(copy, overrides=overrides or {})


def analysis(doc):
    """Tags, heads and labels, with whitespace tokens left aside."""
    words = [token for token in doc if not token.is_space]
    numbers = {token.i: number for number, token in enumerate(words)}
    return [(t.pos_, t.tag_, numbers[t.head.i], t.dep_) for t in words]


def assert_trees(doc):
    for sentence in doc.sents:
        (root,) = [token for token in sentence if token.head == token]
        assert [token.i for token in sentence if token.dep_ == "ROOT"] == [root.i]
        assert sorted(token.i for token in root.subtree) == [token.i for token in sentence]


def examples(nlp, path=TRAIN, limit=0):
    return list(treebank_corpus(path, limit=limit)(nlp))


def train(nlp, data, steps, learn_rate=0.01):
    optimizer = adam(learn_rate, learn_rate / 5, steps=steps)
    for _ in range(steps):
        nlp.update(data, sgd=optimizer)
        optimizer.step_schedules()
    return nlp


def block(name, /, **settings):
    return {"@architectures": f"spacy_biaffine.{name}.v1", **settings}


def small_model(scorer="BiAF", **changes):
    return {
        "dropout": 0.0,
        "encoder": block("BiLSTM", width=32, depth=1, dropout=0.0, recurrent_dropout=0.0),
        "arc_scorer": block(scorer, width=32, dropout=0.0),
        "label_scorer": block(scorer, width=16, dropout=0.0),
        **changes,
    }


def blank_parser(model=None, limit=8, factory="biaffine_parser", path=TRAIN, **config):
    fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.add_pipe(factory, config={"model": model or small_model(), **config})
    data = examples(nlp, path, limit)
    nlp.initialize(lambda: data)
    return nlp, data


def from_config(name, **overrides):
    paths = {"paths.train": str(TRAIN), "paths.dev": str(SAMPLE / "dev.conllu")}
    config = spacy.util.load_config(ROOT / "configs" / name, overrides=paths | overrides)
    if "paths.vectors" not in overrides and "source" not in config["paths"]:
        config["paths"]["vectors"] = None
    return init_nlp(config)


def python(*arguments, check=True, **options):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, **options)
    assert not check or result.returncode == 0, (result.stdout + result.stderr)[-3000:].decode()
    return result


def words(doc):
    return [normalize_word(token.text) for token in doc if not token.is_space]


def sentences(doc):
    return [sentence.text.strip() for sentence in doc.sents if words(sentence)]


def assert_same_parse(nlp, text, clean):
    doc, expected = nlp(text), nlp(clean)
    assert doc.text == text
    assert (words(doc), analysis(doc)) == (words(expected), analysis(expected))


def messages(errors):
    """The lines of a process's standard error, without those of progress."""
    return [line for line in errors.decode().splitlines() if not re.search(r" in \d+:\d\d", line)]
