"""What several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import load

if TYPE_CHECKING:
    from spacy.language import Language


def add_command(commands: Any, name: str, run: Callable[[Namespace], None]) -> ArgumentParser:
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


def load_model(arguments: Namespace) -> "Language":
    if arguments.gpu_id >= 0:
        from thinc.api import require_gpu

        from ..errors import InputError

        try:
            require_gpu(arguments.gpu_id)
        except ValueError as error:
            raise InputError(f"GPU {arguments.gpu_id} cannot be used: {error}") from None
    return load(arguments.model, precision=arguments.precision)


def positive(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise ArgumentTypeError(f"{value!r} is not a positive whole number")
    return int(value)
