"""Write the workers' results as one file."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO

from ..annotations.items import Rejected
from ..render.outputs import OutputFormat
from ..render.sentence_ids import SentenceIds
from .worker import Result


def write_results(
    output: IO[str],
    output_format: OutputFormat,
    results: Iterable[Result],
    first_number: int = 1,
    ids: SentenceIds | None = None,
) -> tuple[Counter[str], list[Rejected]]:
    counts: Counter[str] = Counter()
    rejected = []

    def texts() -> Iterator[str]:
        for result in results:
            yield from result.texts
            rejected.extend(result.rejected)
            counts.update(texts=len(result.texts), sentences=result.sentences, words=result.words)
            counts["empty"] += 0 if output_format.keeps_empty_records else result.empty

    output_format.write(output, texts(), first_number, ids)
    counts["rejected"] = len(rejected)
    return counts, rejected


def least_certain(results: Iterable[Result], count: int) -> Iterator[Result]:
    """The `count` distinct sentences of lowest confidence, the least certain first."""
    kept: dict[str, tuple[float, str]] = {}
    for result in results:
        for (confidence, words), text in zip(result.confidences, result.texts, strict=True):
            kept.setdefault(words, (confidence, text))
        if len(kept) > 2 * count:
            kept = dict(heapq.nsmallest(count, kept.items(), key=lambda item: item[1]))
    yield Result([text for _, text in heapq.nsmallest(count, kept.values())])
