"""Dispatch commands, and turn every foreseeable failure into one line."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import InputError
from . import analyze, data, evaluate, packaging, parse, pretraining

_PROGRAM = "spacy-biaffine"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=_PROGRAM, description="A Vietnamese dependency parser.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (parse, evaluate, analyze, packaging, data, pretraining):
        module.add_commands(commands)
    return parser


def run(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = build_parser().parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # Python flushes standard output once more when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except InputError as error:
        print(f"{_PROGRAM}: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"{_PROGRAM}: {place}{error.strerror or error}", file=sys.stderr)
        return 1


def main() -> None:
    # Exit through the `finally` blocks, which remove unfinished output.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    sys.exit(run())
