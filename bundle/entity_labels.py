"""Join the stand-off entity labels with their text. See labels/entities/README.md."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from entity_sources import SOURCES, normalise, read_candidates

from spacy_biaffine.annotations.entities import entity_text, read_entities
from spacy_biaffine.annotations.sentence import FORM, Sentence, has_space_after
from spacy_biaffine.errors import InputError
from spacy_biaffine.io.reading import read_lines

FOLDER = Path(__file__).parent / "labels" / "entities"
# In that folder: what a transformer labelled, and the second labelling of some sentences.
TAUGHT, SECOND = "teacher/labels.tsv", "second"
LABELS = ("PER", "LOC", "ORG", "DATE", "TIME", "MONEY")
Span = tuple[int, int, str]


class Labelled(NamedTuple):
    text: str
    spans: list[Span]
    source: str
    split: str


def checksum(text: str) -> str:
    return hashlib.sha256(normalise(text).encode()).hexdigest()[:12]


def split_of(text: str) -> str:
    return "train" if int(checksum(text), 16) % 8 else "held-out"


def is_dev(sentence: Labelled) -> bool:
    """A part of the training labels that nothing learns from, for choosing among models."""
    return int(checksum(sentence.text), 16) % 16 == 1


def format_row(source: str, text: str, spans: list[Span], split: str = "") -> str:
    written = " ".join(f"{start}:{end}:{label}" for start, end, label in spans)
    return f"{source}\t{checksum(text)}\t{split or split_of(text)}\t{written or '-'}\n"


def as_labelled(sentence: Sentence) -> Labelled:
    words = [row[FORM] + " " * has_space_after(row) for row in sentence.words]
    spans = []
    for entity in read_entities(sentence):
        start = sum(map(len, words[: entity.start]))
        spans.append((start, start + len(entity_text(sentence, entity)), entity.label))
    return Labelled("".join(words).rstrip(), spans, sentence.source, "train")


def _parse_row(line: str, place: str) -> tuple[str, str, str, list[Span]]:
    try:
        source, key, split, written = line.split("\t")
        parts = [span.split(":") for span in written.split() if span != "-"]
        return source, key, split, [(int(start), int(end), label) for start, end, label in parts]
    except ValueError:
        raise InputError(f"{place}: expected a source, a checksum, a split and spans.") from None


def read_labelled(assets: Path, labels: Path = FOLDER) -> Iterator[Labelled]:
    """`labels` is a stand-off file, or a folder of them. The text is fetched into `assets`."""
    texts: dict[str, dict[str, str]] = {}
    for path in sorted(labels.glob("*.tsv")) if labels.is_dir() else [labels]:
        for number, line in enumerate(read_lines(path), 1):
            if not line.strip():
                continue
            place = f"{path}:{number}"
            source, key, split, spans = _parse_row(line, place)
            if source not in SOURCES:
                raise InputError(f"{place}: {source!r} is not one of {', '.join(SOURCES)}.")
            if source not in texts:
                texts[source] = {checksum(text): text for text in read_candidates(source, assets)}
            if key not in texts[source]:
                raise InputError(
                    f"{place}: no sentence of {source} has the checksum {key}. "
                    "Undo any change to this line, or to how entity_sources.py reads that source."
                )
            yield Labelled(texts[source][key], spans, source, split)
