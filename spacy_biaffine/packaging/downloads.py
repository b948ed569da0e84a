"""Fetch and verify public data."""

import os
import shutil
import tempfile
from pathlib import Path

from ..errors import InputError
from ..io.writing import replacing
from ..progress import progress
from .assets import ASSETS, Asset

DATA_VARIABLE = "SPACY_BIAFFINE_DATA"
_TIMEOUT_SECONDS = 60
_RETRIES = 2


def _download(url: str, target: Path) -> None:
    import pooch

    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        # The checksum is the asset's own, since an archive's bytes are not stable.
        source = pooch.create(
            folder, "", registry={"file": None}, urls={"file": url}, retry_if_failed=_RETRIES
        )
        # pooch sets the real total, and takes a bar without any for no bar.
        with progress(f"Fetching {Path(url).name}", 1, unit="bytes") as shown:
            downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, progressbar=shown)
            shutil.move(source.fetch("file", downloader=downloader), target)


def fetch(asset: Asset, folder: Path) -> Path:
    """Put a verified copy of `asset` under `folder`, unless one is already there."""
    target = folder / asset.path
    if target.is_file():
        if not asset.matches(target):
            raise InputError(
                f"{target}: is not the published file. Rename it if the changes are yours, "
                "or delete it, and fetch again."
            )
        return target
    local = os.environ.get(DATA_VARIABLE)
    source = Path(local, asset.path) if local else asset.url
    remedy = (
        f"Download {asset.url}, save it as {asset.path} inside a folder, "
        f"and set {DATA_VARIABLE} to that folder."
    )
    with replacing(target, make_folders=True) as temporary:
        try:
            if isinstance(source, Path):
                shutil.copyfile(source, temporary)
            else:
                _download(source, temporary)
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"Could not fetch {source}: {cause}. {remedy}") from None
        if not asset.matches(temporary):
            raise InputError(f"{source} has the wrong checksum. {remedy}")
    return target


def fetch_if_public(path: Path, folder: Path) -> bool:
    """Whether `path` is an asset's place under `folder`. Any other path must exist."""
    for asset in ASSETS:
        if (folder / asset.path).resolve() == path.resolve():
            fetch(asset, folder)
            return True
    if not path.exists():
        raise InputError(f"{path}: no such file, and it is not one that can be downloaded.")
    return False
