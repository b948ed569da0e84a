"""Fetch and verify the public data that the workflows train on."""

import hashlib
import http.client
import os
import shutil
import tarfile
import urllib.request
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..formats.files import file_checksum, replacing

DATA_VARIABLE = "SPACY_BIAFFINE_DATA"
_TIMEOUT_SECONDS = 60


def read_articles(archive: Path) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the files in the archive's `viwiki` folder."""
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                folder, _, name = member.name.rpartition("/")
                if folder.split("/")[-1] == "viwiki" and (file := tar.extractfile(member)):
                    yield name, file.read()
    except (tarfile.TarError, EOFError, zlib.error, OSError):
        raise InputError(f"{archive}: not a readable tar archive. Fetch it again.") from None


def articles_checksum(archive: Path) -> str:
    """GitHub's archives are not stable byte for byte, so this covers the articles alone."""
    digests = sorted(hashlib.sha256(content).digest() for _, content in read_articles(archive))
    return hashlib.sha256(b"".join(digests)).hexdigest()


@dataclass(frozen=True)
class Asset:
    path: str
    url: str
    sha256: str
    checksum: Callable[[Path], str] = file_checksum

    def matches(self, path: Path) -> bool:
        try:
            return self.checksum(path) == self.sha256
        except InputError:
            return False


_UD = "https://raw.githubusercontent.com/UniversalDependencies"


def _vtb(split: str, sha256: str) -> Asset:
    name = f"vi_vtb-ud-{split}.conllu"
    commit = "4216d3aed0fa8a11d61284df0776a8a17d7fe6aa"
    return Asset(f"vtb/{name}", f"{_UD}/UD_Vietnamese-VTB/{commit}/{name}", sha256)


def _ewt(split: str, sha256: str) -> Asset:
    name = f"en_ewt-ud-{split}.conllu"
    commit = "15d613d8447b3478787d4c278730a1e48a945efb"
    return Asset(f"graphs/{name}", f"{_UD}/UD_English-EWT/{commit}/{name}", sha256)


ASSETS = [
    _vtb("train", "1df180722db99b724f7368aca50597133bee28606de3394cd8d12a57da89978d"),
    _vtb("dev", "0b779257b9225575b3b30e15d64cc4ef9945a77f8cceb9f92d794b483a2752dd"),
    _vtb("test", "abc1b0ea98661bbb494a8c0da123ba2fe1a3ef71322c380fe66468884d9b4285"),
    _ewt("train", "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b"),
    _ewt("dev", "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6"),
    _ewt("test", "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd"),
    Asset(
        "raw/corpus.viwiki.tar.gz",
        "https://github.com/undertheseanlp/corpus.viwiki/archive/"
        "0b727cc0461e1de6435d4ec70c99dc86253e56d8.tar.gz",
        "cdb1831ff6e79a0d23981063a54b63064dadf403083e9ab150edf5c024888387",
        articles_checksum,
    ),
    Asset(
        "raw/newstest2019-ref.vie.txt",
        "https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/"
        "8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.vie.txt",
        "dd5d16cf246da57f5ccb7490ae13b8df428e7cb53e17fa04552406d657abfe3c",
    ),
]


def fetch(asset: Asset, folder: Path) -> Path:
    """Put a verified copy of `asset` under `folder`, unless one is already there."""
    target = folder / asset.path
    if target.is_file() and asset.matches(target):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    local = os.environ.get(DATA_VARIABLE)
    source = Path(local, asset.path) if local else asset.url
    remedy = (
        f"Download {asset.url}, save it as {asset.path} inside a folder, "
        f"and set {DATA_VARIABLE} to that folder."
    )
    with replacing(target) as temporary:
        try:
            if isinstance(source, Path):
                shutil.copyfile(source, temporary)
            else:
                with urllib.request.urlopen(source, timeout=_TIMEOUT_SECONDS) as response:
                    temporary.write_bytes(response.read())
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Could not fetch {source}: {cause}. {remedy}") from None
        if not asset.matches(temporary):
            raise InputError(f"{source} has the wrong checksum. {remedy}")
    return target
