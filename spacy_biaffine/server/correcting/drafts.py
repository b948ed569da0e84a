"""A draft: a run of words in a passage, with what the user has fixed about them."""

from itertools import pairwise
from typing import Annotated

from pydantic import BaseModel, Field

from ...errors import InputError
from ...tasks.trees.validity import TAGS
from ...text.normalize import normalize_word

MOST_WORDS = 5_000

# None of these may break a line or a cell of CoNLL-U.
Label = Annotated[str, Field(pattern=r"^[^\s\p{C}]+$", max_length=100)]
Reading = Annotated[str, Field(pattern=r"^[^|\p{C}\p{Zl}\p{Zp}]*$", max_length=500)]
UniversalTag = Annotated[str, Field(pattern=f"^({'|'.join(TAGS)})$")]
EntityLabel = Annotated[str, Field(pattern=r"^[^\s|\p{C}]+$", max_length=100)]


class DraftWord(BaseModel):
    """What is None is left to the parser."""

    # Characters in the passage.
    start: int = Field(ge=0)
    end: int
    starts_sentence: bool = False
    # None means as typed.
    reading: str | None = Field(default=None, pattern=r"^[^\x00]+$")
    # The `start` of its head, which stays the same when other words are split or joined.
    head: int | None = None
    dep: Label | None = None
    pos: UniversalTag | None = None
    tag: Label | None = None
    entity: str | None = Field(default=None, pattern=r"^(O|[BI]-[^\s|\p{C}]+)$")

    def free_arc(self) -> None:
        self.head = self.dep = None


class Draft(BaseModel):
    # The key of the passage.
    passage: str = Field(pattern="^[0-9a-f]+$")
    words: list[DraftWord] = Field(min_length=1)

    @property
    def span(self) -> tuple[int, int]:
        return self.words[0].start, self.words[-1].end

    def sentences(self) -> list[list[DraftWord]]:
        starts = [i for i, word in enumerate(self.words) if word.starts_sentence or not i]
        return [self.words[start:end] for start, end in pairwise([*starts, len(self.words)])]

    def check(self, text: str) -> None:
        """Refuse words that do not spell a part of the passage's `text`."""
        if len(self.words) > MOST_WORDS:
            raise InputError(f"No more than {MOST_WORDS:,} words can be corrected at once.")
        starts, position = {word.start for word in self.words}, self.words[0].start
        for number, word in enumerate(self.words, start=1):
            is_in_order = position <= word.start < word.end <= len(text)
            if not is_in_order or normalize_word(text[position : word.start]):
                raise InputError(f"Word {number} does not follow the word before it in the text.")
            if not normalize_word(text[word.start : word.end]):
                raise InputError(f"Word {number} would have nothing visible in it.")
            if word.head is not None and word.head not in starts:
                raise InputError(f"The head of word {number} is not one of the words.")
            position = word.end
