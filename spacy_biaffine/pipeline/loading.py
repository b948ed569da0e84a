"""Load pipelines, with one clear error for whatever can be wrong with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import Model

from ..errors import InputError
from ..layers.shim import ModuleShim
from ..layers.transformer import LAYER_NAME

BUNDLED = Path(__file__).parent.parent / "bundled"


def load_pipeline(
    name: str | Path | None, *, precision: str | None = None, **options: Any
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
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except Exception as error:  # Each of spaCy's readers fails in its own way.
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise InputError(
            f"{source}: the pipeline is damaged, or needs a newer or another package: {cause}"
        ) from error
    if precision is not None:
        set_precision(nlp, precision)
    return nlp


def walk_layers(nlp: Language) -> Iterator[Model]:
    for _, component in nlp.components:
        if isinstance(model := getattr(component, "model", None), Model):
            yield from model.walk()


def set_precision(nlp: Language, precision: Any) -> None:
    """Set how the transformers and the parsers compute their predictions."""
    for layer in walk_layers(nlp):
        if layer.name in (LAYER_NAME, "biaffine_parser"):
            shim = layer.shims[0]
            assert isinstance(shim, ModuleShim)
            shim.set_precision(precision)
