"""Build wheels with `build` and setuptools, without a network.

The plugin is on no index, and a checkout may not be at hand. So each wheel's source tree is laid
out in a temporary folder, from the installed package and what its distribution declares.
"""

import configparser
import importlib.metadata
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import srsly
from packaging.requirements import Requirement
from spacy.language import Language

from .. import __version__
from ..errors import InputError
from ..io.saved_tokenizer import BUNDLED
from ..io.writing import check_outputs, replacing
from .exporting import export_pipeline

PLUGIN, SLIM_PLUGIN = "spacy-biaffine", "spacy-biaffine-slim"
# Only training, packaging and transformers need these.
_NOT_IN_SLIM = {"torch", "transformers", "spacy-transformers", "pyvi", "pooch"}
_NOT_IN_SLIM |= {"python-crfsuite", "build", "wheel", "setuptools"}
_THIN_MODULE = '''"""The pipeline that is bundled with spacy-biaffine."""

from spacy_biaffine import load

__all__ = ["load"]
'''


def _build(source: Path, output: Path) -> Path:
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", str(source)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        cause = (result.stderr or result.stdout).strip().splitlines()[-1:]
        raise InputError(f"`python -m build` failed: {''.join(cause)}")
    (wheel,) = (source / "dist").iterdir()
    with replacing(output / wheel.name, make_folders=True) as temporary:
        shutil.copyfile(wheel, temporary)
    return output / wheel.name


def _write_project(source: Path, readme: str, sections: dict[str, dict[str, Any]]) -> None:
    setup = configparser.ConfigParser(interpolation=None)
    setup.optionxform = str  # type: ignore[assignment, method-assign]
    sections["metadata"] |= {
        "long_description": "file: README.md",
        "long_description_content_type": "text/markdown",
    }
    for name, settings in sections.items():
        setup[name] = {
            key: value if isinstance(value, str) else "\n" + "\n".join(value)
            for key, value in settings.items()
        }
    with (source / "setup.cfg").open("w", encoding="utf-8") as file:
        setup.write(file)
    (source / "README.md").write_text(readme, encoding="utf-8")
    (source / "pyproject.toml").write_text(
        '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
    )


def check_wheels(output: Path, name: str, *, slim: bool) -> None:
    if not (name.isascii() and name.isidentifier()):
        raise InputError(f"The name {name!r} must consist of ASCII letters, digits and _.")
    check_outputs([output / "wheel"], make_folders=True)
    other = (PLUGIN if slim else SLIM_PLUGIN).replace("-", "_")
    if found := next(output.glob(f"{other}-*.whl"), None):
        raise InputError(f"{found}: the full and the slim wheel clash. Choose another --output.")


def build_pipeline_wheel(
    nlp: Language, output: Path, *, name: str, version: str, plugin: str
) -> Path:
    """The wheel `LANG_name`. Later releases of the plugin load it, so it has no upper pin."""
    from spacy.cli.package import get_third_party_dependencies, package

    card = Path(nlp.path or "", "README.md")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        pipeline = folder / "pipeline"
        export_pipeline(nlp, pipeline, card=card if card.is_file() else None, licence=None)
        others = get_third_party_dependencies(nlp.config, exclude=["spacy", "spacy_biaffine"])
        others = [need for need in others if not need.replace("_", "-").startswith(PLUGIN)]
        meta = {**nlp.meta, "requirements": [f"{plugin}>={__version__}", *others]}
        srsly.write_json(pipeline / "meta.json", meta)
        package(pipeline, folder, name=name, version=version, create_sdist=False)
        (source,) = folder.glob("*/setup.py")
        # spaCy adds a second requirement on the plugin, pinned to its minor version.
        for path in source.parent.rglob("meta.json"):
            srsly.write_json(path, {**meta, "name": name, "version": version})
        return _build(source.parent, output)


def build_thin_wheel(output: Path, *, name: str, version: str, plugin: str) -> Path:
    """The wheel `vi_name`, which only gives the bundled pipeline a name."""
    with tempfile.TemporaryDirectory() as temporary:
        source, package = Path(temporary), f"vi_{name}"
        (source / package).mkdir()
        (source / package / "__init__.py").write_text(_THIN_MODULE)
        licence = srsly.read_json(BUNDLED / "meta.json")["license"]  # type: ignore[call-overload, index]
        sections: dict[str, dict[str, Any]] = {
            "metadata": {"name": package, "version": version, "license": licence},
            "options": {"packages": package, "install_requires": [f"{plugin}>={__version__}"]},
            "options.entry_points": {"spacy_models": [f"{package} = {package}"]},
        }
        _write_project(source, (BUNDLED / "README.md").read_text(encoding="utf-8"), sections)
        return _build(source, output)


def _requirements(installed: Any, slim: bool) -> dict[str, list[str]]:
    """By extra. Those that are always needed are under ""."""
    groups = defaultdict(list)
    for line in installed.requires:
        need, _, extra = line.partition("; extra == ")
        is_heavy = Requirement(need).name in _NOT_IN_SLIM
        if extra or not (slim and is_heavy):
            groups[extra.strip("\"'")].append(need)
    return groups


def build_plugin_wheel(output: Path, *, slim: bool) -> Path:
    try:
        installed: Any = importlib.metadata.distribution(PLUGIN)
    except importlib.metadata.PackageNotFoundError:
        raise InputError(f"Wheels are built from {PLUGIN} itself, not the slim install.") from None
    declared, requirements = installed.metadata, _requirements(installed, slim)
    entry_points = defaultdict(list)
    for point in installed.entry_points:
        entry_points[point.group].append(f"{point.name} = {point.value}")
    with tempfile.TemporaryDirectory() as temporary:
        source, ignored = Path(temporary), shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(__file__).parent.parent, source / "spacy_biaffine", ignore=ignored)
        # In a checkout they lie outside the package's folder.
        configs = source / "spacy_biaffine/configs"
        shutil.copytree(
            str(files("spacy_biaffine.configs")), configs, ignore=ignored, dirs_exist_ok=True
        )
        licence = next(file for file in installed.files if file.name == "LICENSE")
        (source / "LICENSE").write_text(licence.read_text(), encoding="utf-8")
        sections: dict[str, dict[str, Any]] = {
            "metadata": {
                "name": SLIM_PLUGIN if slim else PLUGIN,
                "version": __version__,
                "description": declared["Summary"],
                "license": declared["License"],
                "license_files": declared.get_all("License-File"),
                "classifiers": declared.get_all("Classifier"),
            },
            "options": {
                "packages": "find:",
                "python_requires": declared["Requires-Python"],
                "install_requires": requirements.pop(""),
            },
            "options.extras_require": dict(requirements),
            "options.package_data": {"spacy_biaffine": "**/*"},
            "options.entry_points": dict(entry_points),
        }
        _write_project(source, declared["Description"] or "", sections)
        return _build(source, output)
