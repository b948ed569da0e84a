"""The `parse` command."""

import itertools
import os
import sys
import uuid
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.conllu import Sentence
from ..formats.files import STANDARD_STREAM, bytes_read, file_checksum, list_files, open_output
from ..formats.inputs import INPUT_FORMATS, Item, Reader, Rejected
from ..formats.outputs import OUTPUT_FORMATS
from ..jobs import runners
from ..jobs.corpus import parse_to_file, parse_to_folder
from ..jobs.shards import REJECTED, ShardFolder
from ..jobs.worker import Description, Job, describe
from .options import (
    add_command,
    add_encoding_option,
    add_model_options,
    model_choice,
    positive,
    warn_of_missing_tags,
)
from .progress import progress_bar

_SOME_REJECTED = 3
_NEEDED_TASKS = {"sdp": "graphs", "sdp2014": "graphs", "brackets": "brackets"}


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "parse", parse)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="files or folders (default: standard input)")
    add("--output", "-o", default=STANDARD_STREAM, metavar="PATH", help="a file, or FOLDER/")
    add("--format", choices=OUTPUT_FORMATS, help="default: conllu, or as graphs and brackets came")
    add("--input-format", choices=INPUT_FORMATS, help="default: what a file looks like, else text")
    add("--text-field", metavar="NAME", help="of JSON Lines records (default: text)")
    add("--keep-tags", action="store_true", help="use an annotated file's own tags")
    add("--keep-arcs", action="store_true", help="keep the heads and labels that are filled in")
    add("--probabilities", action="store_true", help="add ArcProb to CoNLL-U's MISC")
    add_encoding_option(parser)
    add_model_options(parser)
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--n-process", type=positive, default=1, metavar="N")
    place.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--shard-size", type=positive, default=1_000_000, metavar="CHARACTERS")


def _find_files(names: list[str], output: str) -> list[Path]:
    files = []
    for name in names:
        found = list_files(name)
        if Path(name).is_dir():
            # A run must not read what it, or the run that it continues, wrote.
            target = Path(output).resolve()
            found = [file for file in found if not file.resolve().is_relative_to(target)]
            if not found:
                raise InputError(f"{name}: the folder has no files outside the output.")
        elif name != STANDARD_STREAM and not Path(name).exists():
            raise InputError(f"{name}: No such file or directory")
        files += found
    return files


def _choose_runner(arguments: Namespace) -> AbstractContextManager[runners.Runner]:
    if arguments.scheduler:
        return runners.on_dask(arguments.scheduler)
    if arguments.n_process > 1:
        return runners.in_processes(arguments.n_process)
    return runners.in_this_process()


def _choose_format(arguments: Namespace, first: object, model: Description) -> str:
    if name := arguments.format:
        if name in _NEEDED_TASKS and _NEEDED_TASKS[name] not in model.tasks:
            raise InputError(
                f"--format {name} needs a pipeline that predicts {_NEEDED_TASKS[name]}."
            )
        return name
    if isinstance(first, Sentence) and _NEEDED_TASKS.get(first.format) in model.tasks:
        return first.format
    return "brackets" if model.tasks == ["brackets"] else "conllu"


def _check_kept_arcs(items: Iterable[Item | Rejected]) -> Iterator[Item | Rejected]:
    for item in items:
        if not isinstance(item, Sentence | Rejected):
            raise InputError(f"{item.place}: --keep-arcs needs CoNLL-U, and this is text.")
        yield item


def parse(arguments: Namespace) -> int:
    """Parse text, and write CoNLL-U or another format."""
    files = _find_files(arguments.files or [STANDARD_STREAM], arguments.output)
    is_stream = arguments.output == STANDARD_STREAM
    to_folder = not is_stream and (
        arguments.output[-1:] in ("/", os.sep) or Path(arguments.output).is_dir()
    )
    are_regular = all(file.is_file() and str(file) != STANDARD_STREAM for file in files)
    if to_folder and not are_regular:
        raise InputError("A run into a folder reads its input again to continue. Give it files.")
    reader = Reader(arguments.input_format, arguments.encoding, arguments.text_field, to_folder)
    items = reader.read_files(files)
    with ExitStack() as stack:
        if not to_folder:
            output = stack.enter_context(open_output(arguments.output))
        total = sum(file.stat().st_size for file in files) if are_regular else None
        start = bytes_read()
        first = list(itertools.islice(items, 1))
        items = itertools.chain(first, items)
        if arguments.keep_arcs:
            items = _check_kept_arcs(items)
        runner = stack.enter_context(_choose_runner(arguments))
        job = _plan(arguments, runner, first[0] if first else None, to_folder)
        bar = stack.enter_context(progress_bar(total=total, unit="B", output_on_screen=is_stream))

        def advance() -> None:
            bar.update(bytes_read() - start - bar.n)

        if not to_folder:
            parse_to_file(runner, job, items, output, advance)
            return 0
        options = asdict(replace(job, run="", checksum=None)) | asdict(reader)
        identity = {
            "input": [[str(file), file_checksum(file)] for file in files],
            "model": [job.checksum, job.model.precision],
            "options": options | {"model": None, "shard_size": arguments.shard_size},
        }
        folder = ShardFolder(Path(arguments.output), OUTPUT_FORMATS[job.output_format], identity)
        totals = parse_to_folder(runner, job, items, folder, arguments.shard_size, advance)
    summary = "{sentences:,} sentences and {words:,} words in {shards:,} shards, "
    summary += "{skipped:,} of them from an earlier run. Records set aside: {rejected:,}"
    where = f", in {folder.path / REJECTED}" if totals["rejected"] else ""
    print(f"{summary.format_map(totals)}{where}.", file=sys.stderr)
    return _SOME_REJECTED if totals["rejected"] else 0


def _plan(arguments: Namespace, runner: runners.Runner, first: object, to_folder: bool) -> Job:
    job = Job(model_choice(arguments), uuid.uuid4().hex, to_folder or bool(arguments.scheduler))
    # One request for each process, so that they load the model at the same time.
    model = [runner.submit(describe, job) for _ in range(arguments.n_process)][0].result()
    if not arguments.keep_tags:
        warn_of_missing_tags(model.missing_tags)
    if arguments.keep_arcs and not model.keeps_arcs:
        raise InputError("--keep-arcs needs a pipeline with a biaffine_parser.")
    output_format = _choose_format(arguments, first, model)
    return replace(
        job,
        checksum=model.checksum,
        output_format=output_format,
        keep_tags=arguments.keep_tags,
        keep_arcs=arguments.keep_arcs,
        probabilities=arguments.probabilities or output_format in ("tree", "html"),
    )
