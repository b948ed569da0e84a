"""The `export` and `package` commands."""

from pathlib import Path
from typing import Annotated

import typer

from .. import __version__, load
from ..errors import InputError
from ..io.treebanks import read_treebank
from ..io.writing import is_same
from ..training.raw_text import read_segmented
from .commands import add_command, say
from .options import ModelName, choice, flag, output_option


def add_commands(app: typer.Typer) -> None:
    add_command(app, "package", package)
    add_command(app, "export", export)


def package(
    model: ModelName = None,
    output: Annotated[Path, output_option("A folder")] = Path("packages"),
    name: Annotated[str, typer.Option(help="The wheel is LANGUAGE_NAME")] = "biaffine",
    version: Annotated[str | None, typer.Option(help="Of the pipeline's wheel")] = None,
) -> None:
    """Build a pipeline's wheel, and the plugin's wheel to install with it."""
    from ..packaging import wheels

    wheels.check_wheels(output, name)
    if model is None:
        # With a version of its own, pip lets a user's trained wheel take its place.
        say(wheels.build_thin_wheel(output, name=name, version=version or f"{__version__}+bundled"))
    else:
        nlp = load(model)
        say(wheels.build_pipeline_wheel(nlp, output, name=name, version=version))
    say(wheels.build_plugin_wheel(output))


def export(
    model: str,
    output: Annotated[Path, typer.Argument(help="A new folder, or one with just a pipeline")],
    trim: Annotated[
        Path | None,
        typer.Option(help="Trim the encoder's vocabulary, but for the words of this file"),
    ] = None,
    half: Annotated[bool, flag("--half", "Round the weights to float16")] = False,
    calibrate: Annotated[
        str | None, typer.Option(metavar="TREEBANK", help="Fit arc_prob to this held-out data")
    ] = None,
    precision: Annotated[
        str | None, choice(["int8", "float32"], "--precision", help="What it then loads with")
    ] = None,
    card: Annotated[Path | None, typer.Option(help="A model card in Markdown")] = None,
    licence: Annotated[str | None, typer.Option("--license")] = None,
) -> None:
    """Save a trained pipeline smaller, with its licence and without local paths."""
    from ..packaging import exporting
    from ..training.adapting.calibrating import calibrate_parser

    exporting.check_export(output)
    if (half or trim) and is_same(output, Path(model)):
        raise InputError(f"{output}: is also the input, whose weights would be lost. Name another.")
    if card and not card.is_file():
        raise InputError(f"--card: no file {card}.")
    nlp = load(model, precision=precision)
    if precision:
        exporting.keep_precision(nlp, precision)
    if trim:
        exporting.trim_encoders(nlp, (word for words in read_segmented(trim) for word in words))
    if half:
        exporting.round_to_half(nlp)
    if calibrate:
        calibrate_parser(nlp, read_treebank(calibrate))
    exporting.export_pipeline(nlp, output, card=card, licence=licence)
