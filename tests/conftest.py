import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import spacy_biaffine
from spacy_biaffine.cli.main import run

ROOT = Path(__file__).parent.parent
sys.path[:0] = [str(ROOT / folder) for folder in ("scripts", "bundle", "benchmarks")]

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_configure():
    """The workers fill the cores, and OpenMP's threads crawl when they must share one."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def no_progress_lines(monkeypatch):
    """Or what a command prints would depend on the machine's speed."""
    monkeypatch.setattr("spacy_biaffine.progress.SECONDS_BETWEEN_LINES", 1e6)


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A tiny parser that knows the sample, behind the tokenizer that users get."""
    config = {"nlp.tokenizer.@tokenizers": "spacy_biaffine.VietnameseTokenizer.v2"}
    tiny = ROOT / "tests/release/37883ce/trees"
    nlp = spacy_biaffine.load(tiny, config=config, exclude=["tokenizer"])
    nlp.tokenizer.add_words(["trà sữa trân châu"])
    nlp.add_pipe("vi_morphology")
    nlp.to_disk(path := tmp_path_factory.mktemp("model"))
    return path


@pytest.fixture(scope="session")
def nlp(model):
    return spacy_biaffine.load(model)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SPACY_BIAFFINE_DATA"):
        pytest.skip("needs the real data: set SPACY_BIAFFINE_DATA")
    return Path(os.environ["SPACY_BIAFFINE_DATA"])


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from tiny_encoder import write_tiny_encoder

    folder = tmp_path_factory.mktemp("encoder")
    write_tiny_encoder((ROOT / "assets/sample/text.txt").read_text(encoding="utf-8"), folder)
    return folder


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Returns its output, or with `fails` its one-line message."""

    def call(*arguments, fails=False):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        output, call.errors = capsys.readouterr()
        assert status == int(fails), call.errors
        if fails:
            assert call.errors.count("\n") == 1
        return call.errors if fails else output

    return call


@pytest.fixture(autouse=True)
def seeded():
    """What a test draws must not depend on the tests that its worker ran before it."""
    from thinc.api import fix_random_seed  # Only now: it imports torch, which counts its threads.

    fix_random_seed(0)
