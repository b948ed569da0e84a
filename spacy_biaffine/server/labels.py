"""The labels and tags that a pipeline gives, and what they mean."""

from pydantic import BaseModel, Field
from spacy.language import Language

from ..annotations.glossary import ENTITY_MEANINGS, MEANINGS
from ..tasks.trees.validity import TAGS

_KEYS_BY_FACTORY = {"parser": "DEP", "tagger": "TAG", "ner": "ENT", "entity_ruler": "ENT"}


class Labels(BaseModel):
    dep: list[str] = Field(description="Without root.")
    pos: list[str]
    tag: list[str]
    entity: list[str]
    meanings: dict[str, str] = Field(description="In English.")


def labels_of(nlp: Language) -> Labels:
    found: dict[str, set[str]] = {}
    for name, pipe in nlp.pipeline:
        factory = nlp.pipe_factories[name]
        if factory == "biaffine_parser":
            own = getattr(pipe, "label_data", {}) | {"ENT": getattr(pipe, "entity_labels", ())}
        else:
            own = {_KEYS_BY_FACTORY.get(factory, ""): getattr(pipe, "labels", ())}
        for key, labels in own.items():
            found.setdefault(key, set()).update(labels)
    dep, tag, entity = (found.get(key, set()) for key in ("DEP", "TAG", "ENT"))
    return Labels(
        dep=sorted(dep - {"ROOT", "root"}),
        pos=TAGS,
        tag=sorted(tag - {"_", "_SP"}, key=lambda name: (not name[:1].isalpha(), name)),
        # The usual ones are offered even if the pipeline finds none, so that it can learn to.
        entity=[*ENTITY_MEANINGS, *sorted(entity.difference(ENTITY_MEANINGS))],
        meanings=MEANINGS | ENTITY_MEANINGS,
    )
