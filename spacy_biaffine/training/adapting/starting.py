"""Start `spacy train` from a trained pipeline."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from ...pipeline.loading import load_pipeline
from ..checkpoints import resume
from ..corpus import treebank_labels


def fine_tune(
    source: str, train: str | None, checkpoint: str | None = None
) -> Callable[[Language], None]:
    """For `[initialize.after_init]`: take `source`'s tokenizer, and add the labels of `train`.

    spaCy does not initialise sourced components, so they would never learn a new label.
    `checkpoint` is as for `resume`.
    """

    def after_init(nlp: Language) -> None:
        tokenizer: Any = nlp.tokenizer
        original: Any = load_pipeline(source, exclude=nlp.component_names).tokenizer
        tokenizer.from_bytes(original.to_bytes())
        # Sourced components are disabled while spaCy initialises the others.
        for name, pipe in nlp.components:
            if add_labels := getattr(pipe, "add_labels", None):
                added = add_labels(treebank_labels(train, nlp.pipe_factories[name]) or {})
                print(f"{name}: {added} new labels and tags.")
                # It was fitted to the old weights and the old treebank.
                getattr(pipe, "cfg", {}).pop("calibration", None)
        resume(checkpoint)(nlp)

    return after_init
