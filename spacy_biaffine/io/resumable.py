"""A folder of shards that one run at a time writes, and that a later run can continue."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import InputError
from .writing import check_outputs, open_output


def read_manifest(path: Path) -> dict[str, Any] | None:
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return value if isinstance(value, dict) else None


@contextmanager
def exclusive(folder: Path, lock: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however it ends."""
    check_outputs([lock], make_folders=True)
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{folder}: another run is writing here. Wait, or choose another."
        ) from None
    with held:
        yield


@contextmanager
def resumable_folder(
    folder: Path, manifest: Path, identity: dict[str, Any], shards: str
) -> Iterator[None]:
    """`identity` has all that decides the output, by what to call it if it changed.

    `shards` is a pattern for their names.
    """
    if not manifest.exists() and (foreign := next(folder.glob(shards), None)):
        raise InputError(f"{folder}: holds {foreign.name}, which this command did not write.")
    with exclusive(folder, manifest.with_suffix(".lock")):
        if manifest.exists():
            saved = read_manifest(manifest) or {}
            if changed := [key for key, value in identity.items() if saved.get(key) != value]:
                raise InputError(
                    f"{folder}: the {' and the '.join(changed)} changed since this folder was "
                    "begun. Delete it, or choose another."
                )
        else:
            with open_output(manifest) as file:
                json.dump(identity, file)
        for unfinished in [*folder.glob(f".{shards}.part"), *folder.glob(f"*/.{shards}.part")]:
            unfinished.unlink(missing_ok=True)
        yield
