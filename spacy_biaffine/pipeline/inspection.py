"""What a loaded pipeline predicts, and what it needs to be given."""

from collections.abc import Iterator
from typing import Any

from spacy.language import Language

from ..tasks.protocol import Task
from ..tasks.registry import TASKS, TASKS_BY_FACTORY


def tasks_of(nlp: Language) -> list[Task]:
    metas = [nlp.get_pipe_meta(name) for name in nlp.pipe_names]
    return [task for task in TASKS.values() if any(map(task.is_predicted_by, metas))]


def finds_entities(nlp: Language) -> bool:
    """The tree parser's factory declares them, whether or not it has learned any."""
    return any(
        getattr(pipe, "entity_labels", "doc.ents" in nlp.get_pipe_meta(name).assigns)
        for name, pipe in nlp.pipeline
    )


def keeps_fixed_arcs(nlp: Language) -> bool:
    tasks = (TASKS_BY_FACTORY.get(nlp.pipe_factories[name]) for name in nlp.pipe_names)
    return any(task and task.keeps_fixed_arcs for task in tasks)


def _embedded(block: dict[str, Any]) -> Iterator[str]:
    if block.get("@architectures") == "spacy_biaffine.Embed.v1":
        yield block["attribute"]
    for key, child in block.items():
        if key == "features" and block.get("without"):
            child = {name: value for name, value in child.items() if name not in block["without"]}
        if isinstance(child, dict):
            yield from _embedded(child)


def missing_tags(nlp: Language) -> list[str]:
    """Of POS, TAG and LEMMA, those that a feature reads before any component sets them."""
    components = nlp.config.interpolate()["components"]
    unset, missing = {"POS", "TAG", "LEMMA"}, set()
    for name in nlp.pipe_names:
        missing |= unset.intersection(_embedded(components[name]))
        declared = [a.removeprefix("token.").upper() for a in nlp.get_pipe_meta(name).assigns]
        unset -= set(getattr(nlp.get_pipe(name), "assigned_tags", declared))
    return sorted(missing)


def blocks_of(section: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The section and all inside it."""
    yield section
    for value in section.values():
        if isinstance(value, dict):
            yield from blocks_of(value)
