"""Take the input through a runner into a file or a folder."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import IO

from ..annotations.items import Item, Rejected
from ..errors import InputError
from ..io.batches import batch_items
from ..render.outputs import OUTPUT_FORMATS
from .results import least_certain, write_results
from .runners import Runner
from .shards import ShardFolder, split_shards
from .worker import Job, Result, parse_batch


def parse_to_file(
    runner: Runner, job: Job, items: Iterable[Item | Rejected], output: IO[str]
) -> Counter[str]:
    """The first bad record stops the run."""

    def results() -> Iterator[Result]:
        for _, result in runner.map(parse_batch, ((0, (job, b)) for b in batch_items(items))):
            if result.rejected:
                raise InputError(result.rejected[0].reason)
            yield result

    chosen = least_certain(results(), job.least_certain) if job.least_certain else results()
    return write_results(output, OUTPUT_FORMATS[job.output_format], chosen)[0]


def parse_to_folder(
    runner: Runner,
    job: Job,
    items: Iterable[Item | Rejected],
    folder: ShardFolder,
    shard_size: int,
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

    totals: Counter[str] = Counter()

    def skip_to(shard: int) -> None:
        for receipt in receipts[totals["shards"] : shard]:
            totals.update(receipt, shards=1, skipped=1)

    for shard, group in groupby(runner.map(parse_batch, calls()), key=lambda pair: pair[0]):
        for finished in range(totals["shards"], shard):
            folder.skip(finished)
        skip_to(shard)
        totals.update(
            folder.write(shard, (result for _, result in group), totals["texts"] + 1), shards=1
        )
    skip_to(len(receipts))
    folder.finish()
    return totals
