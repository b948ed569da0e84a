"""The `parse` command."""

import itertools
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..annotations.entities import has_entity_tags
from ..annotations.items import Item, Rejected
from ..annotations.sentence import Sentence
from ..errors import InputError
from ..io.inputs import Reader
from ..io.reading import STANDARD_STREAM, list_files, total_size
from ..io.treebanks import suffix_of
from ..io.writing import check_outputs, is_same, open_output
from ..jobs import runners
from ..jobs.parsing import parse_to_file, parse_to_folder
from ..jobs.shards import REJECTED, describe_input, describe_job, is_own_file, open_shards
from ..jobs.worker import Description, Job, describe
from ..progress import progress
from ..render.outputs import OUTPUT_FORMATS
from ..render.rows import OTHER_ROWS
from ..render.suffixes import choose_format
from ..tasks.registry import TASKS
from .commands import add_command, tell
from .options import (
    Encoding,
    GpuId,
    InputFormat,
    ModelName,
    NoRestore,
    PrecisionName,
    TextField,
    WordsFile,
    choice,
    flag,
    model_choice,
    needs_given_tags,
    output_option,
    positive,
    refuse_together,
)

_SOME_REJECTED = 3
_NEEDED_TASKS = {name: task.name for task in TASKS.values() for name in task.own_formats}


def add_commands(app: typer.Typer) -> None:
    add_command(app, "parse", parse)


def _find_files(names: list[str], output: str) -> list[Path]:
    files = []
    for name in names:
        found = list_files(name)
        if Path(name).is_dir():
            # A run must not read what it, or the run that it continues, wrote.
            found = [file for file in found if not is_own_file(file, Path(output))]
            if not found:
                raise InputError(f"{name}: the folder has no files to parse.")
        elif name != STANDARD_STREAM and not Path(name).exists():
            raise InputError(f"{name}: No such file or directory")
        files += found
    return files


def _check_output(job: Job, output: str, names: list[str], reader: Reader) -> None:
    """Only CoNLL-U may be parsed in place, since only it is still whole afterwards."""
    is_whole = job.output_format == "conllu" and not job.least_certain
    named = [Path(name) for name in names]
    kept = [p for p in named if is_whole and p.is_file() and is_same(Path(output), p)]
    kept = [path for path in kept if reader.reads_as_conllu(path)]
    check_outputs([output], inputs=[path for path in named if path not in kept])


def _choose_runner(scheduler: str | None, processes: int) -> AbstractContextManager[runners.Runner]:
    if scheduler:
        return runners.on_dask(scheduler)
    return runners.in_processes(processes) if processes > 1 else runners.in_this_process()


def _choose_format(name: str | None, first: object, model: Description) -> str:
    if name:
        if name in _NEEDED_TASKS and _NEEDED_TASKS[name] not in model.tasks:
            raise InputError(
                f"--format {name} needs a pipeline that predicts {_NEEDED_TASKS[name]}."
            )
        return name
    if isinstance(first, Sentence) and _NEEDED_TASKS.get(first.format) in model.tasks:
        return first.format
    return TASKS[model.tasks[0]].default_format if len(model.tasks) == 1 else "conllu"


def _check_kept_arcs(items: Iterable[Item | Rejected]) -> Iterator[Item | Rejected]:
    for item in items:
        if not isinstance(item, Sentence | Rejected):
            raise InputError(f"{item.place}: --keep-arcs needs CoNLL-U, and this is text.")
        yield item


def parse(
    files: Annotated[list[str] | None, typer.Argument(help="Default: standard input")] = None,
    output: Annotated[str, output_option("A file, or FOLDER/")] = STANDARD_STREAM,
    output_format: Annotated[
        str | None, choice(OUTPUT_FORMATS, "--format", help="Default: by the output's suffix")
    ] = None,
    rows: Annotated[str, choice(["words", *OTHER_ROWS], "--rows", help="Of a table")] = "words",
    input_format: InputFormat = None,
    text_field: TextField = None,
    words: WordsFile = None,
    no_restore: NoRestore = False,
    no_entities: Annotated[bool, flag("--no-entities", "Do not look for entities")] = False,
    keep_tags: Annotated[bool, flag("--keep-tags", "Use an annotated file's own tags")] = False,
    keep_arcs: Annotated[bool, flag("--keep-arcs", "Keep the heads and labels given")] = False,
    probabilities: Annotated[bool, flag("--probabilities", "Add ArcProb to MISC")] = False,
    least_certain: Annotated[
        int | None, positive("Write only so many sentences, to correct")
    ] = None,
    encoding: Encoding = None,
    model: ModelName = None,
    precision: PrecisionName = None,
    gpu_id: GpuId = -1,
    n_process: Annotated[int, positive()] = 1,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of Dask")] = None,
    shard_size: Annotated[int, positive("In characters")] = 1_000_000,
) -> int:
    """Parse text, and write CoNLL-U or another format."""
    refuse_together({"--n-process": n_process > 1, "--scheduler": scheduler})
    names = files or [STANDARD_STREAM]
    paths = _find_files(names, output)
    is_stream = output == STANDARD_STREAM
    to_folder = not is_stream and (output[-1:] in ("/", os.sep) or Path(output).is_dir())
    total = total_size(paths)
    if to_folder and total is None:
        raise InputError("A run into a folder reads its input again to continue. Give it files.")
    if not (to_folder or is_stream):
        asked, output_format = output_format, choose_format(output, output_format)
        if not asked and output_format == "json" and rows in OTHER_ROWS:
            output_format = rows
    # A worker elsewhere has another working folder.
    if model and scheduler and Path(model).is_dir():
        model = str(Path(model).resolve())
    job = Job(
        model_choice(model, precision, gpu_id, words, no_restore, no_entities),
        uuid.uuid4().hex,
        identify=to_folder or bool(scheduler),
        output_format=output_format or "",
        keep_tags=keep_tags,
        keep_arcs=keep_arcs,
        probabilities=probabilities or bool(least_certain),
        rows=rows,
        least_certain=least_certain or 0,
    )
    _check_job(job, output, to_folder)
    reader = Reader(input_format, encoding, text_field, to_folder)
    described = describe_input(Path(output), paths) if to_folder else []
    with ExitStack() as stack:
        if not to_folder:
            check_outputs([output], inputs=[words] if words else [])
            _check_output(
                replace(job, output_format=output_format or "conllu"), output, names, reader
            )
            stream = stack.enter_context(open_output(output))
        bar = stack.enter_context(progress("Parsing", total, unit="bytes", shares_screen=is_stream))
        items = reader.read_files(paths, [name for name, _ in described], bar.update)
        first = list(islice(items, 1))
        items = itertools.chain(first, items)
        if keep_arcs:
            items = _check_kept_arcs(items)
        runner = stack.enter_context(_choose_runner(scheduler, n_process))
        job = _plan(job, runner, n_process, first[0] if first else None)
        bar.unpause()  # Loading the model says nothing of the time that is left.
        if to_folder:
            identity = {"input": described} | describe_job(job, reader, shard_size)
            shards = open_shards(Path(output), OUTPUT_FORMATS[job.output_format], identity)
            totals = parse_to_folder(runner, job, items, stack.enter_context(shards), shard_size)
        else:
            # The model may have chosen another format.
            _check_output(job, output, names, reader)
            totals = parse_to_file(runner, job, items, stream)
    if totals["empty"]:
        tell(f"Records without any word, which this format cannot hold: {totals['empty']:,}.")
    if to_folder:
        summary = "{sentences:,} sentences and {words:,} words in {shards:,} shards, "
        summary += "{skipped:,} of them from an earlier run. Records set aside: {rejected:,}"
        where = f", in {Path(output, REJECTED)}" if totals["rejected"] else ""
        tell(f"{summary.format_map(totals)}{where}.")
    return _SOME_REJECTED if totals["rejected"] else 0


def _check_job(job: Job, output: str, to_folder: bool) -> None:
    if job.output_format == "xlsx" and not (to_folder or suffix_of(output) == ".xlsx"):
        raise InputError("--format xlsx needs --output FILE.xlsx, or a folder.")
    if job.rows not in ("words", *OUTPUT_FORMATS[job.output_format or "conllu"].render_rows):
        raise InputError("--rows is for --format csv, tsv and xlsx.")
    if job.least_certain and (to_folder or job.output_format not in ("", "conllu", "tree", "html")):
        raise InputError("--least-certain writes one file of conllu, tree or html.")


def _plan(job: Job, runner: runners.Runner, processes: int, first: object) -> Job:
    """Settle what depends on the model."""
    # One request for each process, so that they load the model at the same time.
    model = [runner.submit(describe, job) for _ in range(processes)][0].result()
    job = replace(job, keep_tags=needs_given_tags(model.missing_tags, first) or job.keep_tags)
    for option, is_asked in (
        ("--keep-arcs", job.keep_arcs),
        ("--least-certain", job.least_certain),
    ):
        if is_asked and not model.keeps_arcs:
            raise InputError(f"{option} needs a pipeline with a biaffine_parser.")
    is_tagged = isinstance(first, Sentence) and has_entity_tags([first])
    if "entities" in (job.rows, job.output_format) and not (model.finds_entities or is_tagged):
        raise InputError("Rows of entities need a pipeline that finds them, without --no-entities.")
    name = _choose_format(job.output_format, first, model)
    probabilities = job.probabilities or OUTPUT_FORMATS[name].needs_probabilities
    return replace(job, checksum=model.checksum, output_format=name, probabilities=probabilities)
