"""Component factories. spaCy imports this for every pipeline, so it loads nothing else early."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Config, Model

DEFAULT_MAX_LENGTH = 150
_TAGS = ["token.pos", "token.tag"]

# spaCy merges a default block into a given one of the same architecture, so the default features
# must not be a Concatenate block: they would be added to everybody's own.
_DEFAULT_MODEL = """
[model]
@architectures = "spacy_biaffine.Parser.v1"

[model.features]
@architectures = "spacy_biaffine.WordAndCharacters.v1"

[model.encoder]
@architectures = "spacy_biaffine.BiLSTM.v1"

[model.arc_scorer]
@architectures = "spacy_biaffine.AOI.v1"
width = 256

[model.label_scorer]
@architectures = "spacy_biaffine.AOI.v1"
width = 64
"""


def _parser_defaults(scorer: str) -> dict[str, Any]:
    return {
        "model": Config().from_str(_DEFAULT_MODEL)["model"],
        "tags": [],
        "max_length": DEFAULT_MAX_LENGTH,
        "scorer": {"@scorers": f"spacy_biaffine.{scorer}.v1"},
    }


@Language.factory(
    "biaffine_parser",
    assigns=["token.head", "token.dep", "token.is_sent_start", "doc.sents", "doc.ents", *_TAGS],
    default_config={
        **_parser_defaults("parser_scorer"),
        "joint_heads": 0,
        "valid_ud": False,
        "entities": False,
    },
    default_score_weights={"conll_uas": 0.0, "conll_las": 1.0, "dep_uas": None, "dep_las": None},
)
def make_parser(
    nlp: Language,
    name: str,
    model: Model,
    tags: list[str],
    max_length: int,
    scorer: Callable | None,
    joint_heads: int,
    valid_ud: bool = False,
    entities: bool = False,
) -> Any:
    from ..tasks.trees.task import TreeTask
    from .parser import BiaffineParser

    task = TreeTask(joint_heads, valid_ud)
    return BiaffineParser(
        nlp.vocab,
        model,
        name,
        task=task,
        tags=tags,
        max_length=max_length,
        scorer=scorer,
        entities=entities,
    )


@Language.factory(
    "biaffine_graph_parser",
    assigns=["doc.spans", *_TAGS],
    default_config={**_parser_defaults("graph_scorer"), "connected": None},
    default_score_weights={"graph_uf": 0.0, "graph_lf": 1.0},
)
def make_graph_parser(
    nlp: Language,
    name: str,
    model: Model,
    tags: list[str],
    max_length: int,
    scorer: Callable | None,
    connected: bool | None,
) -> Any:
    from ..tasks.graphs.task import GraphTask
    from .parser import BiaffineParser

    task = GraphTask(connected)
    return BiaffineParser(
        nlp.vocab, model, name, task=task, tags=tags, max_length=max_length, scorer=scorer
    )


@Language.factory(
    "biaffine_constituency_parser",
    assigns=["doc.spans", *_TAGS],
    default_config=_parser_defaults("bracket_scorer"),
    default_score_weights={"bracket_lp": 0.0, "bracket_lr": 0.0, "bracket_lf": 1.0},
)
def make_constituency_parser(
    nlp: Language,
    name: str,
    model: Model,
    tags: list[str],
    max_length: int,
    scorer: Callable | None,
) -> Any:
    from ..tasks.brackets.task import BracketTask
    from .parser import BiaffineParser

    task = BracketTask()
    return BiaffineParser(
        nlp.vocab, model, name, task=task, tags=tags, max_length=max_length, scorer=scorer
    )


@Language.factory(
    "vi_sentencizer",
    assigns=["token.is_sent_start", "doc.sents"],
    default_config={"max_length": DEFAULT_MAX_LENGTH, "run_ons": True},
)
def make_sentencizer(nlp: Language, name: str, max_length: int, run_ons: bool) -> Any:
    from .sentencizer import VietnameseSentencizer

    return VietnameseSentencizer(name, max_length, nlp.tokenizer if run_ons else None)


@Language.factory("vi_lemmatizer", assigns=["token.lemma"])
def make_lemmatizer(nlp: Language, name: str) -> Any:
    from .lemmatizer import VietnameseLemmatizer

    return VietnameseLemmatizer(name)


@Language.factory("vi_morphology", assigns=["token.morph"], requires=["token.pos", "token.head"])
def make_morphology(nlp: Language, name: str) -> Any:
    from .morphology import VietnameseMorphology

    return VietnameseMorphology(nlp.vocab, name)
