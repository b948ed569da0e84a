"""An output folder that a run can continue.

A shard is finished when its receipt is there and has its size. The receipt is written last.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any

from ..io.batches import BATCH_CHARACTERS, Record, batch_items, size_of
from ..io.conllu import read_conllu
from ..io.inputs import Reader
from ..io.reading import file_checksum
from ..io.resumable import read_manifest, resumable_folder
from ..io.writing import open_output
from ..render.json_lines import dump_line
from ..render.outputs import OutputFormat
from ..render.sentence_ids import SentenceIds
from .results import write_results
from .worker import Job, Result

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


def _manifest(folder: Path) -> Path:
    return folder / _STATE / "identity.json"


def is_own_file(file: Path, folder: Path) -> bool:
    """Whether a run into this folder wrote it."""
    is_inside = folder.resolve() in (file.resolve().parent, file.resolve().parent.parent)
    is_named_so = file.name == "_SUCCESS" or file.name.startswith("part-")
    return is_inside and is_named_so and _manifest(folder).exists()


def describe_input(folder: Path, files: list[Path]) -> list[list[str]]:
    """Each file's name and checksum. The same files keep the names that the folder began with."""
    described = [[str(file), file_checksum(file)] for file in files]
    saved = (read_manifest(_manifest(folder)) or {}).get("input")

    def without_folders(entries: Any) -> list[tuple[str, str]]:
        return [(Path(name).name, checksum) for name, checksum in entries]

    with suppress(TypeError, ValueError):
        if without_folders(saved) == without_folders(described):
            return list(saved or ())
    return described


def describe_job(job: Job, reader: Reader, shard_size: int) -> dict[str, object]:
    """All but the input that decides the output."""
    names = "output_format", "keep_tags", "keep_arcs", "probabilities", "rows"
    options = {name: getattr(job, name) for name in names} | asdict(reader)
    words = job.model.words
    return {
        "version": job.version,
        "model": [job.checksum, job.model.precision, job.model.entities],
        "options": options | {"restores": job.model.restores, "shard_size": shard_size},
        "word list": words and json.dumps(astuple(words)),
    }


@contextmanager
def open_shards(
    path: Path, output_format: OutputFormat, identity: dict[str, Any]
) -> Iterator["ShardFolder"]:
    with resumable_folder(path, _manifest(path), identity, "part-*"):
        (path / "_SUCCESS").unlink(missing_ok=True)
        yield ShardFolder(path, output_format)


@dataclass
class ShardFolder:
    path: Path
    format: OutputFormat
    ids: SentenceIds = field(default_factory=SentenceIds)

    def _file(self, shard: int, folder: str = "", suffix: str = "") -> Path:
        return self.path / folder / f"part-{shard:06}{suffix or self.format.suffix}"

    def receipt(self, shard: int) -> Counter[str] | None:
        """The counts of a finished shard."""
        receipt, file = read_manifest(self._file(shard, _STATE, ".json")), self._file(shard)
        is_whole = receipt and file.is_file() and file.stat().st_size == receipt.get("bytes")
        return Counter(receipt) if is_whole else None

    def skip(self, shard: int) -> None:
        """Later shards must not repeat the ids of a finished one."""
        for sentence in read_conllu(self._file(shard)) if self.format.has_ids else ():
            self.ids.note(sentence.metadata("sent_id"))

    def write(self, shard: int, results: Iterable[Result], first_number: int) -> Counter[str]:
        with ExitStack() as stack:
            output = stack.enter_context(open_output(self._file(shard)))
            counts, rejected = write_results(output, self.format, results, first_number, self.ids)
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
