"""Group the items of the input into units of work."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from ..annotations.items import Item, Passage, Rejected
from ..annotations.sentence import FORM, Sentence

BATCH_CHARACTERS = 50_000
# Every record costs memory and time, however short its text.
_SMALLEST_SIZE = 20

Record = TypeVar("Record", bound=Item | Rejected)


def size_of(item: Item | Rejected) -> int:
    """About its characters of text."""
    if isinstance(item, Sentence):
        size = sum(len(row[FORM]) + 1 for row in item.rows)
    else:
        size = len(item.text if isinstance(item, Passage) else item.content)
        size += len(getattr(item, "fields", None) or ())
    return max(size, _SMALLEST_SIZE)


def batch_items(
    items: Iterable[Record], characters: int = BATCH_CHARACTERS
) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
