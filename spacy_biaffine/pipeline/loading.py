"""Load pipelines, with one clear error for whatever can be wrong with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import Model

from ..errors import NEEDS_TRAIN_EXTRA, InputError
from ..io.saved_tokenizer import BUNDLED
from ..layers.combining import CacheShim
from ..layers.parser_model import PARSER_LAYER
from ..layers.shim import WeightsShim
from ..layers.transformer_feature import TRANSFORMER_LAYER
from ..tasks.trees.task import TreeTask
from .saved_vectors import check_vectors


def load_pipeline(
    name: str | Path | None, *, precision: str | None = None, entities: bool = True, **options: Any
) -> Language:
    source = BUNDLED if name is None else name
    if not Path(source).exists() and not (str(source) and spacy.util.is_package(str(source))):
        raise InputError(
            f"No pipeline {str(source)!r}: it is not a folder or an installed package."
        )
    if Path(source).exists() and not spacy.util.is_package(str(source)):
        if not Path(source, "config.cfg").is_file():
            raise InputError(f"{source}: not a pipeline, or a damaged one: it has no config.cfg.")
    try:
        nlp = spacy.load(source, **options)
        if nlp.path and "vocab" not in options.get("exclude", ()):
            check_vectors(nlp)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except Exception as error:  # Each of spaCy's readers fails in its own way.
        if "factory for 'transformer'" in str(error):
            raise InputError(f"{source}: {NEEDS_TRAIN_EXTRA}") from None
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise InputError(
            f"{source}: the pipeline is damaged, or needs a newer or another package: {cause}"
        ) from error
    if precision is not None:
        set_precision(nlp, precision)
    if not entities:
        set_entities(nlp, False)
    return nlp


def set_entities(nlp: Language, is_on: bool) -> None:
    """Turn the tree parsers' entity heads on or off, in a way that saving keeps."""
    for name, parser in nlp.components:
        if nlp.pipe_factories[name] == TreeTask.factory:
            setattr(parser, "entities", is_on)  # noqa: B010
            nlp.get_pipe_config(name)["entities"] = is_on


def walk_layers(nlp: Language) -> Iterator[Model]:
    for _, component in nlp.components:
        if isinstance(model := getattr(component, "model", None), Model):
            yield from model.walk()


def weight_shims(nlp: Language, name: str) -> list[WeightsShim]:
    model = getattr(nlp.get_pipe(name), "model", None)
    layers = model.walk() if isinstance(model, Model) else ()
    return [shim for layer in layers for shim in layer.shims if isinstance(shim, WeightsShim)]


def clear_caches(nlp: Language) -> None:
    """After weights were changed by other means than an optimizer."""
    for shim in (shim for layer in walk_layers(nlp) for shim in layer.shims):
        if isinstance(shim, CacheShim):
            shim.entries.clear()


def set_precision(nlp: Language, precision: Any) -> None:
    """Set how the transformers and the parsers compute their predictions."""
    for layer in walk_layers(nlp):
        if layer.name in (TRANSFORMER_LAYER, PARSER_LAYER):
            for shim in layer.shims:
                assert isinstance(shim, WeightsShim)
                shim.set_precision(precision)


def use_gpu(gpu_id: int) -> None:
    """A negative number leaves the CPU in use."""
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise InputError(f"GPU {gpu_id} cannot be used: {error}") from None
