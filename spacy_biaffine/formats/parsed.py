"""One parsed item of the input, as the output formats take it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .conllu import Sentence
from .inputs import Passage

if TYPE_CHECKING:
    from spacy.tokens import Doc

# Workers do not know a sentence's number, so they leave this for it. No input holds a NUL.
NUMBER = "\0"
# The key of an arc's probability in MISC.
PROBABILITY = "ArcProb"


@dataclass
class Parsed:
    doc: "Doc"
    sentences: list[Sentence]
    # None if the item was an annotated file's sentence.
    passage: Passage | None
