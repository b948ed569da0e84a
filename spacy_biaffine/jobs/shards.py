"""An output folder that a run can continue.

A shard is finished when its receipt is there and has its size. The receipt is written last.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.batches import BATCH_CHARACTERS, Record, batch_items, size_of
from ..formats.files import open_output
from ..formats.json_lines import dump_line
from ..formats.outputs import OutputFormat
from .worker import Result
from .writing import write_results

REJECTED = "rejected"
_STATE = ".job"


def split_shards(items: Iterable[Record], characters: int) -> Iterator[tuple[int, list[Record]]]:
    """Batches, each with the number of its shard."""
    shard = size = 0
    for batch in batch_items(items, min(characters, BATCH_CHARACTERS)):
        yield shard, batch
        size += sum(map(size_of, batch))
        if size >= characters:
            shard, size = shard + 1, 0


class ShardFolder:
    def __init__(self, path: Path, output_format: OutputFormat, identity: dict[str, Any]) -> None:
        """`identity` has all that decides the output, by what to call it if it changed."""
        self.path = path
        self.format = output_format
        manifest = path / _STATE / "identity.json"
        if manifest.exists():
            saved = _read_json(manifest) or {}
            if changed := [key for key, value in identity.items() if saved.get(key) != value]:
                raise InputError(
                    f"{path}: the {' and the '.join(changed)} changed since this folder was "
                    "begun. Delete it, or choose another."
                )
        elif any(path.glob("part-*")):
            raise InputError(f"{path}: holds parts that this command did not write.")
        else:
            manifest.parent.mkdir(parents=True, exist_ok=True)
            with open_output(manifest) as file:
                json.dump(identity, file)
        for unfinished in [*path.glob(".part-*.part"), *path.glob("*/.part-*.part")]:
            unfinished.unlink(missing_ok=True)
        (path / "_SUCCESS").unlink(missing_ok=True)

    def _file(self, shard: int, folder: str = "", suffix: str = "") -> Path:
        return self.path / folder / f"part-{shard:06}{suffix or self.format.suffix}"

    def receipt(self, shard: int) -> Counter[str] | None:
        """The counts of a finished shard."""
        receipt, file = _read_json(self._file(shard, _STATE, ".json")), self._file(shard)
        is_whole = receipt and file.is_file() and file.stat().st_size == receipt.get("bytes")
        return Counter(receipt) if is_whole else None

    def write(self, shard: int, results: Iterable[Result], first_number: int) -> Counter[str]:
        with ExitStack() as stack:
            output = stack.enter_context(open_output(self._file(shard)))
            counts, rejected = write_results(output, self.format, results, first_number)
            if rejected:
                (self.path / REJECTED).mkdir(exist_ok=True)
                file = stack.enter_context(open_output(self._file(shard, REJECTED, ".jsonl")))
                file.writelines(dump_line(vars(record)) + "\n" for record in rejected)
        counts["bytes"] = self._file(shard).stat().st_size
        with open_output(self._file(shard, _STATE, ".json")) as file:
            json.dump(counts, file)
        return counts

    def finish(self) -> None:
        (self.path / "_SUCCESS").touch()


def _read_json(path: Path) -> dict[str, Any] | None:
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return value if isinstance(value, dict) else None
