"""The `export` and `package` commands."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from .. import __version__, load
from .options import add_command


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "package", package)
    parser.add_argument("--model", metavar="NAME_OR_PATH", help="default: the bundled pipeline")
    parser.add_argument("--output", "-o", type=Path, default=Path("packages"), metavar="FOLDER")
    parser.add_argument("--name", default="biaffine", help="the wheel is LANGUAGE_NAME")
    parser.add_argument("--version", default=__version__)

    parser = add_command(commands, "export", export)
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("output", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--trim", type=Path, metavar="SEGMENTED", help="trim the encoder's vocabulary for this text"
    )
    parser.add_argument("--half", action="store_true", help="round the weights to float16")
    parser.add_argument(
        "--calibrate", metavar="TREEBANK", help="fit arc_prob to this held-out data"
    )
    parser.add_argument("--card", type=Path, help="a model card in Markdown")
    parser.add_argument("--license")


def package(arguments: Namespace) -> None:
    """Build a pipeline's wheel, and the plugin's wheel to install with it."""
    from ..training.wheels import build_pipeline_wheel, build_plugin_wheel

    nlp = load(arguments.model)
    arguments.output.mkdir(parents=True, exist_ok=True)
    print(
        build_pipeline_wheel(nlp, arguments.output, name=arguments.name, version=arguments.version)
    )
    print(build_plugin_wheel(arguments.output))


def export(arguments: Namespace) -> None:
    """Save a trained pipeline smaller, with its licence and without local paths."""
    from ..formats.treebanks import read_treebank
    from ..training.calibration import calibrate_parser
    from ..training.export import export_pipeline, round_to_half, trim_encoders

    nlp = load(arguments.model)
    if arguments.trim:
        trim_encoders(nlp, arguments.trim)
    if arguments.half:
        round_to_half(nlp)
    if arguments.calibrate:
        calibrate_parser(nlp, read_treebank(arguments.calibrate))
    export_pipeline(nlp, arguments.output, card=arguments.card, licence=arguments.license)
