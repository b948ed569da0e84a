import json
import os
import re
import shlex
import shutil
import sys
import tomllib
import zipfile
from importlib.metadata import Distribution, distribution
from pathlib import Path

import pytest
import spacy
import typer
from helpers import INPUTS, ROOT, python, read_project
from spacy.cli._util import parse_config_overrides

import spacy_biaffine
from spacy_biaffine.cli.commands import without_quotes
from spacy_biaffine.cli.main import build_app

OFFLINE = {**os.environ, "HF_HUB_OFFLINE": "1", "PIP_NO_INDEX": "1"}
PARSE = """
import spacy, spacy_biaffine
doc = spacy.load("vi_biaffine")("Học sinh đọc sách.")
print(spacy_biaffine.__file__, *(f"{token.head.i}:{token.dep_}" for token in doc))
"""


def names(requirements):
    return {re.match(r"[\w-]+", need)[0] for need in requirements if "extra" not in need}


def parse_with(path):
    return [f"{t.head.i}:{t.dep_}" for t in spacy_biaffine.load(path)("Học sinh đọc sách.")]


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
    shutil.copytree(ROOT / "spacy_biaffine", tmp_path / "spacy_biaffine")
    # This checkout hides the installed package, so the wheel must not take configs from that.
    (tmp_path / "configs/own.cfg").touch()
    python("-m", "spacy", "project", "run", "smoke", cwd=tmp_path, env=OFFLINE)
    assert json.loads((tmp_path / "metrics/smoke.json").read_text())["raw"]["total"]["LAS"] > 35
    expected = parse_with(tmp_path / "training/smoke/pipeline")
    assert parse_from_wheels(tmp_path / "packages/smoke", tmp_path / "site") == expected
    assert expected[:2] == ["1:nsubj", "1:ROOT"]
    assert (tmp_path / "site/spacy_biaffine/configs/own.cfg").is_file()
    needs = Distribution.at(next((tmp_path / "site").glob("vi_*.dist-info"))).requires
    assert {"spacy-biaffine", "torch", "transformers", "spacy-transformers"} <= names(needs)
    (packaged,) = (tmp_path / "site").glob("vi_biaffine/*/transformer/model")
    assert (
        packaged.read_bytes()
        == (tmp_path / "training/smoke/pipeline/transformer/model").read_bytes()
    )


def test_the_bundled_pipeline_gets_a_thin_wheel(cli, tmp_path):
    thin, plugin = cli("package", "--output", tmp_path / "dist").split()
    assert parse_from_wheels(tmp_path / "dist", site := tmp_path / "site") == parse_with(None)
    assert Path(thin).stat().st_size < 10_000
    pipeline, package = (
        Distribution.at(next(site.glob(f"{n}*.dist-info"))) for n in ("vi_", "spacy_")
    )
    assert pipeline.requires == [f"{package.name}>={spacy_biaffine.__version__}"]
    assert "model-labelled" in pipeline.read_text("METADATA")
    assert package.metadata["License"] == "MIT AND CC-BY-SA-4.0"
    needs = names(package.requires)
    assert {"spacy", "onnxruntime"} <= needs
    assert not needs & {"torch", "transformers", "spacy-transformers", "pyvi", "gensim"}
    assert len(package.entry_points) == len(distribution("spacy-biaffine").entry_points)
    assert (site / "spacy_biaffine/configs/fine-tune.cfg").is_file()
    described = python("-m", "spacy", "info", cwd=site, env={**OFFLINE, "PYTHONPATH": str(site)})
    assert f"vi_biaffine ({pipeline.version})" in described.stdout.decode()
    checkout = ROOT / "distributions/vi_biaffine"
    declared = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
    assert declared["version"] == pipeline.version
    first, second = (
        json.loads((f / "vi_biaffine/meta.json").read_text()) for f in (checkout, site)
    )
    assert first == second
    assert (checkout / "vi_biaffine/__init__.py").read_text() == (
        site / "vi_biaffine/__init__.py"
    ).read_text()


def test_pip_takes_a_retrained_pipelines_wheel_for_another(cli, model, tmp_path):
    first, _ = cli("package", "--model", model, "-o", tmp_path).split()
    second, _ = cli(
        "package", "--model", ROOT / "tests/release/61f4b1f/trees", "-o", tmp_path
    ).split()
    assert first != second and list(tmp_path.glob("vi_*")) == [Path(second)]
    assert parse_from_wheels(tmp_path, tmp_path / "site")[1] == "1:ROOT"
    assert "torch" not in names(Distribution.at(next(tmp_path.glob("site/vi_*-info"))).requires)


def test_setup_lists_every_package():
    found = {
        ".".join(p.parent.relative_to(ROOT).parts)
        for p in ROOT.glob("spacy_biaffine/**/__init__.py")
    }
    assert found <= set((ROOT / "setup.cfg").read_text().split())


def steps():
    spaced = {"vars.train": "my files/Lan's.conllu", "vars.name": "mine"}
    for folder in (ROOT, ROOT / "experiments", ROOT / "bundle"):
        for step in read_project(folder, spaced)["commands"]:
            yield pytest.param(folder, step, id=f"{folder != ROOT and folder.name}-{step['name']}")


def is_inside(word, paths):
    return any(Path(word).is_relative_to(path) for path in paths)


@pytest.mark.parametrize("folder, step", list(steps()))
def test_every_step_names_real_options_and_files_also_on_windows(folder, step, monkeypatch):
    commands = typer.main.get_command(build_app()).commands
    for line in step["script"]:
        words = shlex.split(line)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "win32")
            assert without_quotes(shlex.split(line, posix=False)) == words
        assert "${" not in line and "files/Lan's.conllu" not in words
        if words[2] == "spacy":
            variables = {key.removeprefix("vars.") for key in parse_config_overrides(words[8:])}
            project = read_project(folder)
            assert words[5] in project["workflows"] and variables <= set(project["vars"])
            continue
        if words[2] == "spacy_biaffine":
            context = commands[words[3]].make_context(words[3], words[4:])
            config = context.params.get("config")
            for key in parse_config_overrides(context.args):
                spacy.util.dot_to_object(spacy.util.load_config(folder / config), key)
        else:
            # Only these two take the quotes off a value, and the sample's paths have none.
            script = (folder / words[1]).read_text(encoding="utf-8")
            assert '"' not in line or "run_script" in script or "without_quotes" in script
        # A step that may be skipped must notice a change in what earlier steps gave it.
        if "deps" in step:
            named = [word for word in words if word.removeprefix("../").startswith("corpus/")]
            assert [w for w in named if not is_inside(w, step["deps"] + step["outputs"])] == []


def test_the_main_project_stays_short():
    assert len((ROOT / "project.yml").read_text(encoding="utf-8").splitlines()) <= 120
    assert list(read_project()["workflows"]) == ["all", "smoke", "fine-tune"]


def test_the_papers_workflows_run(tmp_path):
    for name in ("configs", "experiments"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(INPUTS / "structures/graphs.sdp", tmp_path / "my graphs.sdp")
    files = [f"--vars.graphs_{part}=../my graphs.sdp" for part in ("train", "dev", "test")]
    narrow = "".join(
        f" --components.parser.model.{p}.width 32 --components.parser.model.{p}.dropout 0.0"
        for p in ("encoder", "arc_scorer", "label_scorer")
    )
    narrow += " --training.accumulate_gradient 1 --training.eval_frequency 60"
    narrow += " --training.optimizer.learn_rate 0.01"
    narrow += " --components.parser.model.dropout 0.0"
    python(
        "-m",
        "spacy",
        "project",
        "run",
        "graphs",
        "experiments",
        *files,
        "--vars.aoi_steps=60",
        "--vars.overrides",
        narrow,
        cwd=tmp_path,
    )
    assert json.loads((tmp_path / "metrics/vtb-graphs.json").read_text())["total"]["LF"] > 50


def test_the_plugin_costs_other_pipelines_nothing():
    code = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    loaded = set(python("-c", code).stdout.decode().split())
    assert "spacy_biaffine.pipeline.factories" in loaded
    assert not loaded & {"pyvi", "onnxruntime", "spacy_biaffine.pipeline.parser"}
