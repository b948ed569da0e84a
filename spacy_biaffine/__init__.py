"""A Vietnamese dependency parser for spaCy."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language

__version__ = "0.3.0"
__all__ = ["InputError", "load", "register_extensions", "segment"]


def load(
    name: str | Path | None = None,
    *,
    precision: str | None = None,
    entities: bool = True,
    **options: Any,
) -> "Language":
    """Load the bundled pipeline, or another by package name or path.

    `precision` is "int8", "mixed" or "float32". Without `entities`, the parser leaves `doc.ents`
    alone. Other options go to `spacy.load`.
    """
    from .pipeline.loading import load_pipeline

    return load_pipeline(name, precision=precision, entities=entities, **options)


def segment(text: str) -> list[list[str]]:
    """The sentences of `text` as normalised words, by the bundled tokenizer. It needs no model."""
    from .io.saved_tokenizer import bundled_segmenter
    from .text.segmenting import segment_text

    return list(segment_text(bundled_segmenter(), text))


def register_extensions() -> None:
    """Make `token._.arc_prob`, `doc._.graph` and the rest readable without loading a pipeline."""
    from .annotations import extensions

    extensions.register_extensions()
