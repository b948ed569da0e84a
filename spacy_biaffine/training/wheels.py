"""Build a pipeline's wheel and the plugin's own, without a network."""

import importlib.metadata
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import srsly
from spacy.cli.package import get_third_party_dependencies, package
from spacy.language import Language

from .. import __version__
from ..errors import InputError
from .export import export_pipeline

_DISTRIBUTION = "spacy-biaffine"
_WHEEL_FILE = (
    "Wheel-Version: 1.0\nGenerator: spacy-biaffine\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
)


def _run_module(*arguments: object) -> None:
    command = [sys.executable, "-m", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        cause = (result.stderr or result.stdout).strip().splitlines()[-1:]
        raise InputError(f"`python -m {arguments[0]}` failed: {''.join(cause)}")


def build_pipeline_wheel(nlp: Language, output: Path, *, name: str, version: str) -> Path:
    """The wheel `LANG_name`. Later releases of the plugin load it, so it has no upper pin."""
    if not (name.isascii() and name.isidentifier()):
        raise InputError(f"The name {name!r} must consist of ASCII letters, digits and _.")
    card = Path(nlp.path or "", "README.md")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        pipeline = folder / "pipeline"
        export_pipeline(nlp, pipeline, card=card if card.is_file() else None, licence=None)
        others = get_third_party_dependencies(nlp.config, exclude=["spacy", "spacy_biaffine"])
        others = [need for need in others if not need.replace("_", "-").startswith(_DISTRIBUTION)]
        meta = {**nlp.meta, "requirements": [f"{_DISTRIBUTION}>={__version__}", *others]}
        srsly.write_json(pipeline / "meta.json", meta)
        package(pipeline, folder, name=name, version=version, create_sdist=False)
        (source,) = folder.glob("*/setup.py")
        # spaCy adds a second requirement on the plugin, pinned to its minor version.
        for path in source.parent.rglob("meta.json"):
            srsly.write_json(path, {**meta, "name": name, "version": version})
        _run_module(
            "build", "--wheel", "--no-isolation", "--outdir", folder / "dist", source.parent
        )
        (wheel,) = (folder / "dist").iterdir()
        return Path(shutil.move(wheel, output / wheel.name))


def build_plugin_wheel(output: Path) -> Path:
    """Pack the installed plugin again, since no index has it and a checkout may not be at hand."""
    installed = importlib.metadata.distribution(_DISTRIBUTION)
    stem = f"spacy_biaffine-{installed.version}"
    licence = next((file for file in installed.files or () if file.name == "LICENSE"), None)
    files = {
        "METADATA": installed.read_text("METADATA") or installed.read_text("PKG-INFO"),
        "entry_points.txt": installed.read_text("entry_points.txt"),
        "licenses/LICENSE": licence and licence.read_text(),
        "WHEEL": _WHEEL_FILE,
    }
    with tempfile.TemporaryDirectory() as folder:
        source = Path(__file__).parent.parent
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(source, Path(folder, source.name), ignore=ignored)
        for name, content in files.items():
            path = Path(folder, f"{stem}.dist-info", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(str(content or ""), encoding="utf-8")
        _run_module("wheel", "pack", folder, "--dest-dir", output)
    return output / f"{stem}-py3-none-any.whl"
