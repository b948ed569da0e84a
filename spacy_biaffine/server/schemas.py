"""What `/parse` takes and gives, as the OpenAPI schema publishes it."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MOST_TEXTS = 10_000


class ParseRequest(BaseModel):
    """Either `text` or `texts`."""

    # Pydantic would keep short strings for reuse.
    model_config = ConfigDict(extra="forbid", cache_strings=False)

    text: str | None = None
    texts: Annotated[list[str], Field(max_length=MOST_TEXTS)] | None = None
    format: Literal["json", "conllu"] = "json"
    offsets: Literal["characters", "utf-16"] = Field(
        "characters", description="What `start` and `end` count. Java and JavaScript need utf-16."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError('give either "text" or "texts"')
        if any("\0" in text for text in self.all_texts):
            raise ValueError("the text has a NUL character, so it is binary data")
        return self

    @property
    def all_texts(self) -> list[str]:
        return (self.texts or []) if self.text is None else [self.text]


class Stretch(BaseModel):
    """A part of the document's text."""

    text: str
    start: int
    end: int


class Word(Stretch):
    id: int = Field(description="From 1 in each sentence.")
    reading: str | None = Field(description="The restored spelling, if it is not the typed one.")
    lemma: str
    pos: str
    tag: str
    morph: str
    head: int = Field(description="The id of its head, or 0 for the root.")
    dep: str
    arc_prob: float | None = Field(description="The probability that head and dep are right.")


class Argument(BaseModel):
    role: str
    text: str


class Clause(BaseModel):
    subject: str | None
    predicate: str
    object: str | None
    arguments: list[Argument]
    negated: bool
    question: bool
    passive: bool
    confidence: float | None
    subject_lemma: str | None
    predicate_lemma: str
    object_lemma: str | None
    degree: str | None


class Sentence(Stretch):
    words: list[Word]
    clauses: list[Clause]


class Entity(Stretch):
    label: str


class Document(BaseModel):
    text: str
    sentences: list[Sentence]
    entities: list[Entity]


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    model: str
    model_version: str
    version: str = Field(description="Of spacy-biaffine.")
    correcting: bool


class Refusal(BaseModel):
    detail: str = Field(description="The cause, and what to do about it.")
