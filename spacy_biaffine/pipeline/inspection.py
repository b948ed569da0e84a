"""What a loaded pipeline predicts, and what it needs to be given."""

from collections.abc import Iterator
from typing import Any

from spacy.language import Language

TASKS_BY_FACTORY = {"biaffine_graph_parser": "graphs", "biaffine_constituency_parser": "brackets"}


def tasks_of(nlp: Language) -> list[str]:
    metas = [nlp.get_pipe_meta(name) for name in nlp.pipe_names]
    trees = ["trees"] * any("token.head" in meta.assigns for meta in metas)
    return trees + [
        task for key, task in TASKS_BY_FACTORY.items() if any(m.factory == key for m in metas)
    ]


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
        unset -= {a.removeprefix("token.").upper() for a in nlp.get_pipe_meta(name).assigns}
        unset -= set(components[name].get("tags", ()))
    return sorted(missing)
