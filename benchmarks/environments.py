"""Virtual environments with other builds of this package, to measure beside the checkout."""

import subprocess
import sys
import tarfile
import tempfile
import venv
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parent.parent
RELEASE = "61f4b1f"


def _python(folder: Path) -> Path:
    return folder.resolve() / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _install(folder: Path, *requirements: object) -> None:
    venv.create(folder, clear=True, with_pip=True)
    command = [_python(folder), "-m", "pip", "install", "--quiet", *map(str, requirements)]
    subprocess.run(command, check=True)


def light_python(folder: Path) -> Path:
    """Built anew each time, since it holds a copy of the checkout."""
    _install(folder, ROOT)
    return _python(folder)


def release_python(folder: Path) -> Path:
    """With the torch that this environment has."""
    if not (finished := folder / "finished").exists():
        with tempfile.TemporaryDirectory() as source:
            archive = Path(source, "release.tar")
            subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=ROOT, check=True)
            with tarfile.open(archive) as tar:
                tar.extractall(source, filter="data")
            _install(folder, f"torch=={version('torch').partition('+')[0]}", source)
        finished.touch()
    return _python(folder)


def megabytes_on_disk(folder: Path) -> float:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sum(path.stat().st_size for path in files) / 1e6
