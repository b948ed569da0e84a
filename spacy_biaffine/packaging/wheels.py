"""Build wheels with `build` and setuptools, without a network.

The plugin is on no index, and a checkout may not be at hand. So each wheel's source tree is laid
out in a temporary folder, from the installed package and what its distribution declares.
"""

import configparser
import hashlib
import importlib.metadata
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import srsly
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from spacy.language import Language

from .. import __version__
from ..errors import InputError
from ..io.reading import file_checksum, list_files
from ..io.saved_tokenizer import BUNDLED
from ..io.writing import check_outputs, replacing
from ..layers.transformer_feature import TRANSFORMER_LAYER
from ..pipeline.loading import walk_layers, weight_shims
from ..training.presets import presets_folder
from .exporting import SPACY_VERSIONS, export_pipeline

PLUGIN = "spacy-biaffine"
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


def check_wheels(output: Path, name: str) -> None:
    if not (name.isascii() and name.isidentifier()):
        raise InputError(f"The name {name!r} must consist of ASCII letters, digits and _.")
    check_outputs([output / "wheel"], make_folders=True)


def _name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def _requirements() -> dict[str, list[str]]:
    """The plugin's, by extra. Those that are always needed are under ""."""
    groups = defaultdict(list)
    for line in importlib.metadata.requires(PLUGIN) or ():
        need, _, extra = line.partition("; extra == ")
        groups[extra.strip("\"'")].append(need)
    return groups


def _heavy_requirements(nlp: Language) -> list[str]:
    """What of the train extra this pipeline needs in order to parse."""
    shims = (shim for name in nlp.component_names for shim in weight_shims(nlp, name))
    needs = set() if all(shim.has_array_form for shim in shims) else {"torch"}
    if any(layer.name == TRANSFORMER_LAYER for layer in walk_layers(nlp)):
        needs.add("transformers")
    if "transformer" in nlp.pipe_factories.values():
        needs |= {"torch", "transformers", "spacy-transformers"}
    return [need for need in _requirements()["train"] if _name(need) in needs]


def _version_of(pipeline: Path) -> str:
    """Differs with the weights, or pip would keep an installed wheel that was trained earlier."""
    checksums = "".join(map(file_checksum, list_files(pipeline)))
    return f"{__version__}+m{hashlib.sha256(checksums.encode()).hexdigest()[:8]}"


def build_pipeline_wheel(nlp: Language, output: Path, *, name: str, version: str | None) -> Path:
    """The wheel `LANG_name`. Later releases of the plugin load it, so it has no upper pin."""
    from spacy.cli.package import get_third_party_dependencies, package

    card = Path(nlp.path or "", "README.md")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        pipeline = folder / "pipeline"
        export_pipeline(nlp, pipeline, card=card if card.is_file() else None, licence=None)
        earlier = [] if version else list(output.glob(f"{nlp.lang}_{name}-*+m????????-*.whl"))
        version = version or _version_of(pipeline)
        others = get_third_party_dependencies(nlp.config, exclude=["spacy", "spacy_biaffine"])
        own = [f"{PLUGIN}>={__version__}", *_heavy_requirements(nlp)]
        others = [need for need in others if _name(need) not in map(_name, own)]
        meta = {**nlp.meta, "requirements": own + others}
        srsly.write_json(pipeline / "meta.json", meta)
        package(pipeline, folder, name=name, version=version, create_sdist=False)
        (source,) = folder.glob("*/setup.py")
        # spaCy adds a second requirement on the plugin, pinned to its minor version.
        for path in source.parent.rglob("meta.json"):
            srsly.write_json(path, {**meta, "name": name, "version": version})
        wheel = _build(source.parent, output)
    # It takes their place, so that `pip install *.whl` finds one version.
    for path in set(earlier) - {wheel}:
        path.unlink()
    return wheel


def build_thin_wheel(output: Path, *, name: str, version: str) -> Path:
    """The wheel `vi_name`, which only gives the bundled pipeline a name."""
    with tempfile.TemporaryDirectory() as temporary:
        source, package = Path(temporary), f"vi_{name}"
        (source / package).mkdir()
        (source / package / "__init__.py").write_text(_THIN_MODULE)
        # `spacy info` and `spacy validate` read this from every installed pipeline.
        meta = {"lang": "vi", "name": name, "version": version, "spacy_version": SPACY_VERSIONS}
        srsly.write_json(source / package / "meta.json", meta)
        licence = json.loads((BUNDLED / "meta.json").read_bytes())["license"]
        sections: dict[str, dict[str, Any]] = {
            "metadata": {"name": package, "version": version, "license": licence},
            "options": {"packages": package, "install_requires": [f"{PLUGIN}>={__version__}"]},
            "options.package_data": {package: "meta.json"},
            "options.entry_points": {"spacy_models": [f"{package} = {package}"]},
        }
        _write_project(source, (BUNDLED / "README.md").read_text(encoding="utf-8"), sections)
        return _build(source, output)


def build_plugin_wheel(output: Path) -> Path:
    installed: Any = importlib.metadata.distribution(PLUGIN)
    declared, requirements = installed.metadata, _requirements()
    entry_points = defaultdict(list)
    for point in installed.entry_points:
        entry_points[point.group].append(f"{point.name} = {point.value}")
    with tempfile.TemporaryDirectory() as temporary:
        source, ignored = Path(temporary), shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(__file__).parent.parent, source / "spacy_biaffine", ignore=ignored)
        # In a checkout they lie outside the package's folder.
        configs = source / "spacy_biaffine/configs"
        shutil.copytree(presets_folder(), configs, ignore=ignored, dirs_exist_ok=True)
        licence = next(file for file in installed.files if file.name == "LICENSE")
        (source / "LICENSE").write_text(licence.read_text(), encoding="utf-8")
        sections: dict[str, dict[str, Any]] = {
            "metadata": {
                "name": PLUGIN,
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
