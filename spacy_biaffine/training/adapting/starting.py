"""Start `spacy train` from a trained pipeline."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from ...pipeline.loading import load_pipeline, set_entities
from ...tasks.entities.docs import ENTITY_KEY
from ..checkpoints import resume
from ..corpus import treebank_labels


def _has_recogniser(nlp: Language) -> bool:
    """Then the data's entities are meant for that one."""
    return not {"ner", "beam_ner"}.isdisjoint(nlp.pipe_factories.values())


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
                labels = treebank_labels(train, nlp.pipe_factories[name]) or {}
                entities = labels.pop(ENTITY_KEY, [])
                if entities and not _has_recogniser(nlp):
                    set_entities(nlp, True)
                added = add_labels(labels | {ENTITY_KEY: entities})
                print(f"{name}: {added} new labels and tags.")
                # It was fitted to the old weights and the old treebank. Entities change neither.
                if not entities or set().union(*labels.values()) - {"ROOT"}:
                    getattr(pipe, "cfg", {}).pop("calibration", None)
        resume(checkpoint)(nlp)

    return after_init
