"""The public files that the benchmarks read."""

from pathlib import Path

from spacy_biaffine.packaging.assets import ASSETS
from spacy_biaffine.packaging.downloads import fetch


def asset(name: str) -> Path:
    """The first whose path has `name` in it, fetched if it is missing."""
    return fetch(next(asset for asset in ASSETS if name in asset.path), Path("assets"))
