"""Component factories. spaCy imports this for every pipeline, so it loads nothing else early."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Config, Model

DEFAULT_MAX_LENGTH = 150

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
@architectures = "spacy_biaffine.BiAF.v1"
width = 256

[model.label_scorer]
@architectures = "spacy_biaffine.BiAF.v1"
width = 64
"""


@Language.factory(
    "biaffine_parser",
    assigns=["token.head", "token.dep", "token.is_sent_start", "doc.sents"],
    default_config={
        "model": Config().from_str(_DEFAULT_MODEL)["model"],
        "tags": [],
        "max_length": DEFAULT_MAX_LENGTH,
        "scorer": {"@scorers": "spacy_biaffine.parser_scorer.v1"},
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
) -> Any:
    from .parser import BiaffineParser

    return BiaffineParser(nlp.vocab, model, name, tags=tags, max_length=max_length, scorer=scorer)


@Language.factory(
    "vi_sentencizer",
    assigns=["token.is_sent_start", "doc.sents"],
    default_config={"max_length": DEFAULT_MAX_LENGTH},
)
def make_sentencizer(nlp: Language, name: str, max_length: int) -> Any:
    from .sentencizer import VietnameseSentencizer

    return VietnameseSentencizer(name, max_length)


@Language.factory("vi_lemmatizer", assigns=["token.lemma"])
def make_lemmatizer(nlp: Language, name: str) -> Any:
    from .lemmatizer import VietnameseLemmatizer

    return VietnameseLemmatizer(name)
