"""Write the workers' results as one file."""

from collections import Counter
from collections.abc import Iterable
from typing import IO

from ..formats.inputs import Rejected
from ..formats.outputs import OutputFormat
from ..formats.parsed import NUMBER
from .worker import Result


def write_results(
    output: IO[str], output_format: OutputFormat, results: Iterable[Result], first_number: int = 1
) -> tuple[Counter[str], list[Rejected]]:
    counts: Counter[str] = Counter()
    rejected = []
    output.write(output_format.header)
    for result in results:
        for number, text in enumerate(result.texts, start=first_number + counts["texts"]):
            output.write(text.replace(NUMBER, str(number)))
        rejected += result.rejected
        counts.update(texts=len(result.texts), sentences=result.sentences, words=result.words)
    output.write(output_format.footer)
    counts["rejected"] = len(rejected)
    return counts, rejected
