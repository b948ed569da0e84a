"""The `export` and `package` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import __version__, load
from ..errors import InputError
from ..io.treebanks import read_treebank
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
    slim: Annotated[bool, flag("--slim", "Leave out torch: it parses, but cannot train")] = False,
) -> None:
    """Build a pipeline's wheel, and the plugin's wheel to install with it."""
    import build  # noqa: F401  Without it, say so before any work.

    from ..packaging import wheels
    from ..pipeline.loading import weight_shims

    wheels.check_wheels(output, name, slim=slim)
    settings: Any = {"name": name, "plugin": wheels.SLIM_PLUGIN if slim else wheels.PLUGIN}
    if model is None:
        # With a version of its own, pip lets a user's trained wheel take its place.
        say(
            wheels.build_thin_wheel(output, version=version or f"{__version__}+bundled", **settings)
        )
    else:
        nlp = load(model)
        shims = (shim for component in nlp.component_names for shim in weight_shims(nlp, component))
        if slim and (
            "transformer" in nlp.pipe_factories.values() or not all(s.runtime for s in shims)
        ):
            raise InputError(f"{model}: this pipeline needs torch, so it cannot go with --slim.")
        say(wheels.build_pipeline_wheel(nlp, output, version=version or __version__, **settings))
    say(wheels.build_plugin_wheel(output, slim=slim))


def export(
    model: str,
    output: Annotated[Path, typer.Argument(help="A new folder, or one with just a pipeline")],
    trim: Annotated[
        Path | None, typer.Option(help="Trim the encoder's vocabulary for this segmented text")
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
    from ..training.fit_probabilities import calibrate_parser

    exporting.check_export(output)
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
