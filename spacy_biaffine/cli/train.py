"""The `train` and `init-config` commands."""

import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import load
from ..annotations.entities import write_tags
from ..annotations.sentence import Sentence
from ..errors import InputError, require_torch
from ..io.reading import STANDARD_STREAM
from ..io.resumable import exclusive
from ..io.treebanks import read_treebank
from ..io.writing import open_output
from ..render.outputs import write_treebanks
from .commands import add_command, say
from .options import Encoding, GpuId, choice, flag, output_option, positive

_PRESETS = ("fine-tune", "fast", "transformer", "joint", "aoi")
_NAMED_FILES = [
    f"paths.{name}" for name in "silver vectors tokenizer boundaries restorer elmo".split()
]

Preset = Annotated[str, choice(_PRESETS, "--preset", help="One of the shipped configs")]
Source = Annotated[
    str, typer.Option("--source", help="The pipeline to fine-tune. Default: the bundled one")
]
Steps = Annotated[int | None, positive("Default: the config's")]
Encoder = Annotated[str, typer.Option("--encoder", help="A Hugging Face name or a folder")]
Scorer = Annotated[str, choice(["BiAF", "AOI"], "--scorer", help="Default: the config's")]


def add_commands(app: typer.Typer) -> None:
    # Anything else, such as --system.seed 1, overrides the config.
    settings = {"allow_extra_args": True, "ignore_unknown_options": True}
    add_command(app, "train", train, **settings)
    add_command(app, "init-config", init_config, **settings)


def _overrides(context: typer.Context, source: str, steps: int | None) -> dict[str, Any]:
    from spacy.cli._util import parse_config_overrides

    for argument in context.args:
        if argument.startswith("--") and "." not in argument.partition("=")[0]:
            raise typer.BadParameter(
                f"No such option: {argument!r}. An override is --SECTION.NAME."
            )
    overrides = parse_config_overrides(list(context.args))
    for key, value in overrides.items():
        if key in _NAMED_FILES and value:
            _require(f"--{key}", value)
    if source:
        overrides["paths.source"] = str(load(source).path)
    return overrides | ({"training.max_steps": steps} if steps else {})


def _require(option: str, path: object) -> None:
    if not Path(str(path)).exists():
        raise InputError(f"{option}: no such file or folder: {path}")


def _read(path: str, encoding: str | None, no_entities: bool) -> list[Sentence]:
    sentences = read_treebank(path, encoding)
    for sentence in sentences if no_entities else ():
        write_tags(sentence, [""] * len(sentence.words))
    return sentences


def init_config(
    context: typer.Context,
    output: Annotated[str, typer.Argument(help="A .cfg file, or - to print it")],
    preset: Preset = "fine-tune",
    source: Source = "",
    steps: Steps = None,
    encoder: Encoder = "",
    scorer: Scorer = "",
    force: Annotated[bool, flag("--force", "Replace the file if it exists")] = False,
) -> None:
    """Write a config for `spacy train`, which then needs --paths.train and --paths.dev."""
    from ..training.presets import make_config, preset_path

    if output != STANDARD_STREAM and Path(output).exists() and not force:
        raise InputError(f"{output}: exists. Give --force to replace it.")
    overrides = _overrides(context, source, steps)
    config = make_config(preset_path(preset), overrides, encoder=encoder, scorer=scorer)
    with open_output(output) as file:
        print(config.to_str(interpolate=False), file=file)


def train(
    context: typer.Context,
    treebank: Annotated[str, typer.Argument(metavar="TRAIN", help="A file or a folder")],
    output: Annotated[Path, output_option("The folder for the pipeline")],
    dev: Annotated[str | None, typer.Option(help="Default: a tenth of TRAIN, held out")] = None,
    preset: Preset = "fine-tune",
    config: Annotated[Path | None, typer.Option(help="Your own, in place of a preset")] = None,
    source: Source = "",
    steps: Steps = None,
    encoder: Encoder = "",
    scorer: Scorer = "",
    run_only: Annotated[
        bool, flag("--run-only", "Leave spaCy's model-best and model-last, and do no more")
    ] = False,
    no_entities: Annotated[bool, flag("--no-entities", "Ignore the files' entity tags")] = False,
    gpu_id: GpuId = -1,
    encoding: Encoding = None,
) -> None:
    """Train a pipeline, by default from the bundled one. Run it again to continue."""
    require_torch()
    from ..evaluation.entities import labels_in
    from ..packaging.exporting import check_export
    from ..training.adapting.entity_data import check_parts, prepare_entities
    from ..training.adapting.finishing import hold_out, warn_if_small
    from ..training.presets import make_config, preset_path
    from ..training.running import finish_pipeline, run_training

    for option, path in (("TRAIN", treebank), ("--dev", dev), ("--config", config)):
        if path is not None:
            _require(option, path)
    if not run_only:
        check_export(output)
    sentences = _read(treebank, encoding, no_entities)
    parts = [sentences, _read(dev, encoding, no_entities)] if dev else hold_out(sentences)
    run = output if run_only else output.resolve().with_name(f".{output.resolve().name}.run")
    paths = {
        "train": run / ".train.conllu",
        "dev": run / ".dev.conllu",
        "checkpoint": run / "checkpoint",
    }
    overrides = {f"paths.{name}": str(path) for name, path in paths.items()}
    overrides |= _overrides(context, source, steps)
    settings = make_config(config or preset_path(preset), overrides, encoder=encoder, scorer=scorer)
    start = settings["paths"].get("source")
    if start and Path(start).resolve() == output.resolve():
        raise InputError(f"{output}: is also the source, which would be lost. Name another folder.")
    check_parts(*parts, has_source=bool(start))
    if labels_in(parts[1]):
        settings["training"].setdefault("score_weights", {}).setdefault("ents_f", 0.5)
    if not dev:
        say(f"Holding out {len(parts[1]):,} of {len(sentences):,} sentences as dev.")
    warn_if_small(parts[1])
    with exclusive(output, run / ".lock"):
        parts, lessons = prepare_entities(start, parts)
        write_treebanks([(paths["train"], lessons), (paths["dev"], parts[1])])
        run_training(settings, run, gpu_id)
        if run_only:
            return
        outcomes = finish_pipeline(run, start, parts[0], parts[1], output)
    shutil.rmtree(run)
    for outcome in outcomes:
        say(outcome.table(), *filter(None, [outcome.note]))
    if losses := [loss for outcome in outcomes for loss in outcome.losses]:
        raise InputError(
            f"Nothing was saved, since training made the pipeline worse on dev: "
            f"{', and '.join(losses)}. Check the annotation in {treebank}, or give more."
        )
    say(f"Saved the pipeline in {output}.")
