"""Entities as a tag for each word: `B-PER`, `I-PER`, `O`, or "" where it is unknown."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import InputError
from .sentence import FORM, MISC, Sentence, has_space_after, misc_value, set_misc_value

# The key of a word's tag in MISC.
ENTITY = "NER"
OUTSIDE = "O"
# Files may also mark an entity's last word (E or L) and an entity of one word (S or U).
TAG_PATTERN = re.compile(r"O|([BIESLU])[-_]([^\s|]+)")


class Entity(NamedTuple):
    # Words count from 0, and `end` is the one after the last.
    start: int
    end: int
    label: str


def entities_of(tags: Iterable[str]) -> list[Entity]:
    """An `I-` that continues nothing starts an entity, as when its first word was dropped."""
    entities: list[Entity] = []
    for word, tag in enumerate(tags):
        if label := tag[2:]:
            if tag[0] == "I" and entities and entities[-1][1:] == (word, label):
                entities[-1] = entities[-1]._replace(end=word + 1)
            else:
                entities.append(Entity(word, word + 1, label))
    return entities


def tags_of(entities: Iterable[Entity], length: int) -> list[str]:
    tags = [OUTSIDE] * length
    for start, end, label in entities:
        tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    return tags


def read_tags(sentence: Sentence) -> list[str]:
    """Each word's tag. A bad tag or sequence is refused with its place."""
    tags: list[str] = []
    open_label = None
    for row in sentence.words:
        tag = misc_value(row, ENTITY) if ENTITY in row[MISC] else None
        if tag is None or tag == OUTSIDE:
            tags.append(tag or "")
            open_label = None
            continue
        if not (match := TAG_PATTERN.fullmatch(tag)):
            raise InputError(
                f"{sentence.place(row)}: {tag!r} is not an entity tag such as B-PER, I-PER or O."
            )
        part, label = match.groups()
        if (continues := part in "IEL") and label != open_label:
            raise InputError(
                f"{sentence.place(row)}: {tag} continues no {label} entity. "
                f"An entity's first word has B-{label}."
            )
        tags.append(f"{'I' if continues else 'B'}-{label}")
        open_label = label if part in "BI" else None
    return tags


def write_tags(sentence: Sentence, tags: Sequence[str]) -> None:
    for row, tag in zip(sentence.words, tags, strict=True):
        set_misc_value(row, ENTITY, tag or None)


def read_entities(sentence: Sentence) -> list[Entity]:
    return entities_of(read_tags(sentence))


def has_entity_tags(sentences: Iterable[Sentence]) -> bool:
    return any(misc_value(row, ENTITY) for sentence in sentences for row in sentence.words)


def entity_text(sentence: Sentence, entity: Entity) -> str:
    rows = sentence.words[entity.start : entity.end]
    return "".join(row[FORM] + " " * has_space_after(row) for row in rows).strip()
