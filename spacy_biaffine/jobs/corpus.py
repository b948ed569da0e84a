"""Take the input through a runner into a file or a folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import IO

from ..errors import InputError
from ..formats.batches import batch_items
from ..formats.inputs import Item, Rejected
from ..formats.outputs import OUTPUT_FORMATS
from .runners import Runner
from .shards import ShardFolder, split_shards
from .worker import Job, Result, parse_batch
from .writing import write_results

# Called after each batch.
Progress = Callable[[], None]


def parse_to_file(
    runner: Runner, job: Job, items: Iterable[Item | Rejected], output: IO[str], progress: Progress
) -> None:
    """The first bad record stops the run."""

    def results() -> Iterator[Result]:
        for _, result in runner.map(parse_batch, ((0, (job, b)) for b in batch_items(items))):
            if result.rejected:
                raise InputError(result.rejected[0].reason)
            progress()
            yield result

    write_results(output, OUTPUT_FORMATS[job.output_format], results())


def parse_to_folder(
    runner: Runner,
    job: Job,
    items: Iterable[Item | Rejected],
    folder: ShardFolder,
    shard_size: int,
    progress: Progress,
) -> Counter[str]:
    """Write the missing shards. Returns the counts of all, earlier runs' included."""
    # Those of finished shards, and None for shards that are still to be written.
    receipts: list[Counter[str] | None] = []

    def calls() -> Iterator[tuple[int, tuple[Job, list[Item | Rejected]]]]:
        for shard, batch in split_shards(items, shard_size):
            if shard == len(receipts):
                receipts.append(folder.receipt(shard))
            if receipts[shard] is None:
                yield shard, (job, batch)

    def watch(group: Iterable[tuple[int, Result]]) -> Iterator[Result]:
        for _, result in group:
            progress()
            yield result

    totals: Counter[str] = Counter()

    def skip_to(shard: int) -> None:
        for receipt in receipts[totals["shards"] : shard]:
            totals.update(receipt, shards=1, skipped=1)

    for shard, group in groupby(runner.map(parse_batch, calls()), key=lambda pair: pair[0]):
        skip_to(shard)
        totals.update(folder.write(shard, watch(group), totals["texts"] + 1), shards=1)
    skip_to(len(receipts))
    folder.finish()
    return totals
