"""The slots that people marked in MASSIVE's commands."""

import re
from collections.abc import Iterator
from pathlib import Path

import openpyxl
from entity_labels import Labelled
from entity_sources import asset_path, normalise

# The labels that a slot's entity may have. A time slot often holds a day, and the reverse.
LABELS_OF_SLOT = {
    "date": ("DATE", "TIME"),
    "time": ("TIME", "DATE"),
    "timeofday": ("TIME",),
    "place_name": ("LOC",),
    "person": ("PER",),
    "artist_name": ("PER", "ORG"),
    "business_name": ("ORG", "LOC"),
}
_SLOT = re.compile(r"\[ ?(\w+) ?: ?([^\]]*?) ?\]")


def split_slots(marked: str) -> tuple[str, list[tuple[int, int, str]]]:
    text, *rest = _SLOT.split(marked)
    spans = []
    for kind, value, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        spans.append((len(text), len(text) + len(value), kind))
        text += value + after
    return text, spans


def read_slots(assets: Path) -> Iterator[Labelled]:
    """The spans have the slots' names. Ids divisible by 10 are held out."""
    sheet = openpyxl.load_workbook(asset_path(assets, "en-vi-VN.xlsx")).active
    for number, _, marked in sheet.iter_rows(min_row=2, values_only=True):
        split = "train" if int(number) % 10 else "held-out"
        yield Labelled(*split_slots(normalise(str(marked))), "massive", split)
