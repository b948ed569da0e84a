import json
import os
import re
import shutil
import zipfile

import pytest
from helpers import ROOT, python
from weasel.util import load_project_config

from spacy_biaffine.cli.main import build_parser
from spacy_biaffine.pipeline.loading import BUNDLED

OFFLINE = {**os.environ, "HF_HUB_OFFLINE": "1", "PIP_NO_INDEX": "1"}
PARSE = """
import spacy, spacy_biaffine
doc = spacy.load("vi_biaffine")("Học sinh đọc sách.")
print(spacy_biaffine.__file__, *(token.head.i for token in doc))
"""


def parse_from_wheels(wheels, site):
    """Unpack the wheels as an installer would, and load the pipeline by name."""
    for wheel in wheels.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(site)
    output = python("-c", PARSE, cwd=site, env={**OFFLINE, "PYTHONPATH": str(site)}).stdout.decode()
    assert output.startswith(str(site))
    return output.split()[-4:]


def test_the_smoke_workflow_goes_from_nothing_to_a_wheel(tmp_path):
    for name in ("configs", "scripts", "assets/sample"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "project.yml", tmp_path)
    python("-m", "spacy", "project", "run", "smoke", cwd=tmp_path, env=OFFLINE)
    assert json.loads((tmp_path / "metrics/smoke.json").read_text())["raw"]["total"]["LAS"] > 35
    assert len(parse_from_wheels(tmp_path / "packages/smoke", tmp_path / "site")) == 4


def test_the_bundled_pipeline_becomes_a_wheel(cli, tmp_path):
    cli("package", "--output", tmp_path / "dist")
    assert parse_from_wheels(tmp_path / "dist", tmp_path / "site") == ["1", "1", "1", "1"]
    (metadata,) = (tmp_path / "site").glob("vi_biaffine-*/METADATA")
    text = metadata.read_text(encoding="utf-8")
    assert re.findall("Requires-Dist: (.*)", text) == ["spacy-biaffine>=0.1.0"]
    assert "CC BY-SA 4.0" in text and "model-labelled" in text


def test_the_bundled_pipeline_is_at_most_20_mb():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*")) <= 20_000_000


@pytest.mark.parametrize("command", load_project_config(ROOT)["commands"], ids=lambda c: c["name"])
def test_every_step_names_real_options_and_files(command):
    import shlex

    import spacy
    from spacy.cli._util import parse_config_overrides

    for line in command["script"]:
        words = shlex.split(line)
        if words[2] == "spacy_biaffine":
            assert build_parser().parse_args(words[3:]).run
        elif words[2:4] == ["spacy", "train"]:
            overrides = parse_config_overrides(words[words.index("--gpu-id") + 2 :])
            config = spacy.util.load_config(ROOT / words[4])
            for key in overrides:
                spacy.util.dot_to_object(config, key)
        else:
            assert words[2] == "spacy" or (ROOT / words[1]).is_file()


def test_the_plugin_costs_other_pipelines_nothing():
    code = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    loaded = set(python("-c", code).stdout.decode().split())
    assert "spacy_biaffine.pipeline.factories" in loaded
    assert not loaded & {"pyvi", "onnxruntime", "spacy_biaffine.pipeline.parser"}
