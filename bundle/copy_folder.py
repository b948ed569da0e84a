"""Copy a folder's files into another, on any system."""

import shutil
from pathlib import Path

from spacy_biaffine.cli.main import run_script


def main(source: Path, target: Path) -> None:
    shutil.copytree(source, target, dirs_exist_ok=True)


if __name__ == "__main__":
    run_script(main)
