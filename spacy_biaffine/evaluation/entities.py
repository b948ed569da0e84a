"""Exact-span scores of entities. They go by characters, so the two sides' words may differ."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate

from ..annotations.entities import Entity, entities_of, read_entities, read_tags
from ..annotations.sentence import FORM, Sentence
from ..errors import InputError
from ..tasks.scoring import Counts, bare_characters


class _Text:
    """Sentences end to end, with offsets that count no spaces."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.starts: list[int] = []
        self.entities: set[Entity] = set()
        # The characters of words without a tag.
        self.unknown: set[int] = set()
        pieces, end = [], 0
        for sentence in sentences:
            words, tags = [bare_characters(r[FORM]) for r in sentence.words], read_tags(sentence)
            edges = list(accumulate(map(len, words), initial=end))
            self.entities |= {
                Entity(edges[s], edges[e], label) for s, e, label in entities_of(tags)
            }
            for word in (word for word, tag in enumerate(tags) if not tag):
                self.unknown.update(range(edges[word], edges[word + 1]))
            self.starts.append(end)
            pieces += words
            end = edges[-1]
        self.text = "".join(pieces)

    def describe(self, offset: int) -> str:
        sentence = self.sentences[max(0, bisect_right(self.starts, offset) - 1)]
        place = f"{sentence.source or 'the parse'}:{sentence.first_line}"
        return f"{place} has {self.text[offset : offset + 20]!r}"


def labels_in(sentences: Sequence[Sentence]) -> set[str]:
    return {entity.label for sentence in sentences for entity in read_entities(sentence)}


def count_spans(
    gold: Collection[Entity], system: Collection[Entity], labels: Collection[str]
) -> dict[str, Counts]:
    """For each of the `labels`. Others do not count."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for entity in gold:
        counts[entity.label] += Counts(entity in system, 1, 0)
    for entity in system:
        counts[entity.label].system += 1
    return {label: counts[label] for label in sorted(labels)}


def count_entities(
    gold: Sequence[Sentence], system: Sequence[Sentence], labels: Collection[str]
) -> dict[str, Counts]:
    """An entity on a word that has no gold tag does not count."""
    expected, found = _Text(gold), _Text(system)
    if expected.text != found.text:
        offset = len(os.path.commonprefix([expected.text, found.text]))
        raise InputError(
            f"The two texts differ: {expected.describe(offset)}, but {found.describe(offset)}."
        )
    judged = {e for e in found.entities if expected.unknown.isdisjoint(range(e.start, e.end))}
    return count_spans(expected.entities, judged, labels)


def entity_scores(counts: Counts) -> dict[str, float]:
    """Percentages."""
    return {
        "P": round(100 * counts.correct / (counts.system or 1), 2),
        "R": round(100 * counts.correct / (counts.gold or 1), 2),
        "F1": round(counts.f1, 2),
    }
