"""The items of an input, before and after parsing."""

from dataclasses import dataclass
from typing import Any

from .sentence import Sentence

# Workers do not know a sentence's number, so they leave this for it. No input holds a NUL.
NUMBER = "\0"
# The key of an arc's probability in MISC.
PROBABILITY = "ArcProb"
# UD's key in MISC for the spelling that was meant.
READING = "CorrectForm"


@dataclass
class Passage:
    text: str
    # "text": any number of sentences. "lines": one sentence. "tokens": one, already segmented.
    kind: str
    place: str
    # A record's fields, and which of them holds the text.
    fields: dict[str, Any] | None = None
    text_field: str = ""
    # The file's name, on its first passage when there are several files.
    document: str | None = None
    # Of a record that is already segmented. They may hold spaces.
    words: list[str] | None = None

    @property
    def given_words(self) -> list[str]:
        return self.text.split() if self.words is None else self.words

    @property
    def other_fields(self) -> dict[str, Any]:
        return {key: value for key, value in (self.fields or {}).items() if key != self.text_field}


@dataclass
class Rejected:
    """A record that cannot be parsed. The reason starts with its place."""

    reason: str
    content: str = ""


Item = Passage | Sentence


@dataclass
class Parsed:
    # The Doc, if the sentences came from one.
    doc: Any
    sentences: list[Sentence]
    # None if the item was an annotated file's sentence.
    passage: Passage | None
