"""Dispatch commands, and turn every foreseeable failure into one line."""

import io
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from .. import __version__
from ..errors import NEEDS_TRAIN_EXTRA, TRAIN_EXTRA, InputError
from . import analyze, data, distribute, evaluate, gold, parse, pretraining, serve, train
from .commands import add_command, new_app, say, tell, without_quotes

_PROGRAM = "spacy-biaffine"


def _print_version(is_asked: bool) -> None:
    if is_asked:
        say(__version__)
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """A Vietnamese dependency parser."""


def build_app() -> typer.Typer:
    app = new_app()
    app.callback()(_root)
    for module in (parse, serve, evaluate, train, analyze, distribute, data, gold, pretraining):
        module.add_commands(app)
    return app


def run(argv: Sequence[str] | None = None, app: typer.Typer | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = without_quotes(sys.argv[1:] if argv is None else argv)
    try:
        typer.main.get_command(app or build_app()).main(
            arguments, _PROGRAM, windows_expand_args=False
        )
    except SystemExit as end:
        return int(end.code or 0)
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in TRAIN_EXTRA:
            raise
        return _fail(NEEDS_TRAIN_EXTRA)
    return 0


def _fail(message: str) -> int:
    tell(f"{_PROGRAM}: {message}")
    return 1


def script_app(function: Callable[..., object]) -> typer.Typer:
    app = new_app()
    add_command(app, function.__name__, function)
    return app


def run_script(function: Callable[..., object]) -> None:
    """Run a workflow's script with the arguments and the messages of a command."""
    main(script_app(function))


def main(app: typer.Typer | None = None) -> None:
    # Exit through the `finally` blocks, which remove unfinished output.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    sys.exit(run(app=app))
