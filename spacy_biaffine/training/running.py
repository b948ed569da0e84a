"""Run spaCy's own training on a config, and make a pipeline of its output."""

import sys
from pathlib import Path

from confection import ConfigValidationError
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as train_loop
from thinc.api import Config

from ..annotations.sentence import Sentence
from ..errors import InputError, require_torch
from ..evaluation.entities import labels_in
from ..packaging.exporting import check_export, export_pipeline
from ..pipeline.inspection import finds_entities, keeps_fixed_arcs, tasks_of
from ..pipeline.loading import load_pipeline, use_gpu
from .adapting.blending import Blender
from .adapting.calibrating import calibrate_parser
from .adapting.entities import finish_entities
from .adapting.entity_data import has_entities_alone
from .adapting.finishing import Outcome, finish
from .adapting.scoring import Dev


def run_training(config: Config, folder: Path, gpu_id: int) -> None:
    """Write `model-last` and `model-best` into the folder, as `spacy train` does."""
    require_torch()
    use_gpu(gpu_id)
    for name in ("model-last", "model-best"):
        check_export(folder / name)
    try:
        nlp = init_nlp(config, use_gpu=gpu_id)
    except ConfigValidationError as error:
        cause = " ".join(str(error).split())[:400]
        raise InputError(f"The config is not valid: {cause}") from None
    train_loop(nlp, folder, use_gpu=gpu_id, stdout=sys.stdout, stderr=sys.stderr)


def finish_pipeline(
    run: Path, source: str | None, train: list[Sentence], dev: list[Sentence], output: Path
) -> list[Outcome]:
    """Export a run's model with a taught tokenizer and fitted probabilities, unless it lost."""
    nlp = load_pipeline(run / ("model-last" if source else "model-best"))
    original = load_pipeline(source) if source else None
    heads = Blender(nlp, original, heads_only=True) if original else None
    trees, dev_trees = ([s for s in part if not has_entities_alone(s)] for part in (train, dev))
    outcomes = [finish(nlp, original, trees, Dev(dev_trees, tasks_of(nlp)[0]))] if trees else []
    if labels_in(dev) and finds_entities(nlp):
        outcomes.append(finish_entities(nlp, original, heads, dev, learned_trees=bool(trees)))
    if not any(outcome.losses for outcome in outcomes):
        if trees and keeps_fixed_arcs(nlp):
            calibrate_parser(nlp, dev_trees)
        licence = original.meta["license"] if original else None
        export_pipeline(nlp, output, card=None, licence=licence)
    return outcomes
