"""The `serve` command."""

import gc
import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..io.inputs import Reader
from ..io.reading import STANDARD_STREAM, list_files, total_size
from ..io.writing import is_same
from ..jobs.worker import ModelChoice
from ..progress import progress
from .commands import add_command, say, tell
from .options import (
    Encoding,
    GpuId,
    InputFormat,
    ModelName,
    NoRestore,
    PrecisionName,
    TextField,
    WordsFile,
    flag,
    model_choice,
    output_option,
)

if TYPE_CHECKING:
    from spacy.language import Language

    from ..server.correcting.passages import Candidate

_NEEDS_EXTRA = (
    'serve needs the serve extra: pip install ".[serve]" in a checkout, or '
    'pip install "WHEEL[serve]".'
)
_HOST_NAME = re.compile(r"[\w.-]+")
_ORIGIN = re.compile(r"[a-z-]+://[^/\s*]+")


def add_commands(app: typer.Typer) -> None:
    add_command(app, "serve", serve)


def _names(option: str, values: list[str] | None, form: re.Pattern[str], like: str) -> list[str]:
    names = [value.lower().removesuffix("/") for value in values or ()]
    for name in names:
        if not form.fullmatch(name):
            raise InputError(f"{option} {name}: give something like {like}.")
    return names


def _find_files(names: list[str], output: Path) -> list[Path]:
    files = []
    for name in names:
        if name != STANDARD_STREAM and not (name and Path(name).exists()):
            raise InputError(f"--correct: no such file or folder: {name}")
        # The corrections may lie in the folder, and the same command must still continue.
        is_folder = Path(name).is_dir()
        files += [file for file in list_files(name) if not (is_folder and is_same(output, file))]
    return files


def _load(choice: ModelChoice, is_correcting: bool) -> "Language":
    from ..pipeline.inspection import keeps_fixed_arcs, missing_tags, tasks_of

    nlp = choice.load()
    if "trees" not in [task.name for task in tasks_of(nlp)]:
        raise InputError(f"{choice.name}: serve needs a pipeline that predicts trees.")
    if is_correcting and not keeps_fixed_arcs(nlp):
        raise InputError(f"{choice.name}: --correct needs a pipeline with a biaffine_parser.")
    if missing := " and ".join(missing_tags(nlp)):
        tell(f"Warning: the pipeline reads {missing} and predicts none, so it will parse poorly.")
    try:
        # This also does the work that loading leaves for the first parse.
        nlp("a b")
    except Exception as error:
        raise InputError(f"{choice.name}: the pipeline cannot parse: {error}") from None
    return nlp


def _rank(nlp: "Language", reader: Reader, files: list[Path], **kept: bool) -> "list[Candidate]":
    from ..server.correcting.passages import rank_sentences

    with progress("Parsing", total_size(files), unit="bytes") as bar:
        return rank_sentences(nlp, reader.read_files(files, (), bar.update), **kept)


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME...", help="Other names of this server")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL...", help="Sites whose pages may call /parse")
    ] = None,
    max_body: Annotated[int, typer.Option(min=1, metavar="BYTES", help="Of a request")] = 1_000_000,
    model: ModelName = None,
    words: WordsFile = None,
    no_restore: NoRestore = False,
    no_entities: Annotated[bool, flag("--no-entities", "Do not look for entities")] = False,
    precision: PrecisionName = None,
    gpu_id: GpuId = -1,
    correct: Annotated[
        list[str] | None, typer.Option(metavar="FILE...", help="Text whose parses to correct")
    ] = None,
    output: Annotated[Path | None, output_option("The CoNLL-U file for the corrections")] = None,
    input_format: InputFormat = None,
    text_field: TextField = None,
    encoding: Encoding = None,
    keep_tags: Annotated[bool, flag("--keep-tags", "Start from a CoNLL-U file's tags")] = False,
    keep_arcs: Annotated[bool, flag("--keep-arcs", "Start from its heads and labels")] = False,
) -> None:
    """Parse over HTTP, with a page to try the parser and to correct its parses."""
    if not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise InputError(_NEEDS_EXTRA)
    if correct and not output:
        raise InputError("--correct needs --output FILE.conllu, for the corrected sentences.")
    for_correcting = {
        "--output": output,
        "--input-format": input_format,
        "--encoding": encoding,
        "--text-field": text_field,
        "--keep-tags": keep_tags,
        "--keep-arcs": keep_arcs,
    }
    for option, value in for_correcting.items():
        if value and not correct:
            raise InputError(f"{option} is for --correct FILE.")
    hosts = _names("--allow-host", allow_host, _HOST_NAME, "parser.example.org, without a port")
    origins = _names("--allow-origin", allow_origin, _ORIGIN, "https://example.org, without a path")
    files = _find_files(correct, output) if correct and output else []
    choice = model_choice(model, precision, gpu_id, words, no_restore, no_entities)

    from ..server.correcting.saved import SavedSentences
    from ..server.listening import address_of, is_public, listen, make_server

    saved = output and SavedSentences(output, [*files, *filter(None, [words])])
    with listen(host, port) as listener:
        from ..server.app import create_app
        from ..server.correcting.corrector import Corrector
        from ..server.guard import Access

        nlp, corrector = _load(choice, bool(correct)), None
        if saved:
            reader = Reader(input_format, encoding, text_field)
            candidates = _rank(nlp, reader, files, keep_tags=keep_tags, keep_arcs=keep_arcs)
            if not candidates:
                raise InputError(f"{', '.join(correct or [])}: no sentences found.")
            corrector = Corrector(nlp, candidates, saved)
            state = corrector.progress()
            say(f"Sentences in {output}: {state.done:,}. Left to correct: {state.left:,}.")
        if is_public(listener):
            risk = "read the text and write corrections" if correct else "use the parser"
            tell(f"Warning: there is no password, so whoever can reach this port can {risk}.")
        # The guard knows addresses and localhost by itself.
        hosts += [] if re.fullmatch(r"localhost|[\d.]+|.*:.*", host) else [host.lower()]
        access = Access(max_body, tuple(hosts), tuple(origins), is_public(listener))
        name = Path(model).resolve().name if model else f"{nlp.lang}_{nlp.meta['name']}"
        server = make_server(create_app(nlp, name, access, corrector))
        # Or each full collection would walk through all that was loaded.
        gc.freeze()
        say(f"Serving {name} at {address_of(listener)} until Ctrl+C.")
        server.run([listener])
