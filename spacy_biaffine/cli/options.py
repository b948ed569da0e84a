"""What several commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..jobs.worker import ModelChoice

if TYPE_CHECKING:
    from spacy.language import Language


def add_command(commands: Any, name: str, run: Callable[[Namespace], int | None]) -> ArgumentParser:
    parser = commands.add_parser(
        name, help=run.__doc__, description=run.__doc__, allow_abbrev=False
    )
    parser.set_defaults(run=run)
    return parser


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="NAME_OR_PATH", help="a pipeline (default: the bundled one)"
    )
    parser.add_argument(
        "--precision", choices=["int8", "mixed", "float32"], help="default: the pipeline's own"
    )
    parser.add_argument("--gpu-id", type=int, default=-1, help="default: -1, the CPU")


def add_encoding_option(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", help="such as cp1258 (default: UTF-8, or as a BOM says)")


def model_choice(arguments: Namespace) -> ModelChoice:
    name = arguments.model
    # A worker elsewhere has another working folder.
    if name and getattr(arguments, "scheduler", None) and Path(name).is_dir():
        name = str(Path(name).resolve())
    return ModelChoice(name, arguments.precision, arguments.gpu_id)


def load_model(arguments: Namespace) -> "Language":
    return model_choice(arguments).load()


def warn_of_missing_tags(tags: list[str]) -> None:
    if tags:
        print(
            f"Warning: the pipeline reads {' and '.join(tags)}, which it does not predict, so it "
            "will parse poorly. Give it a tagged file with --keep-tags.",
            file=sys.stderr,
        )


def positive(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise ArgumentTypeError(f"{value!r} is not a positive whole number")
    return int(value)
