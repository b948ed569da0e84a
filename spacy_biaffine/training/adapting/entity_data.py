"""Make a user's sentences teach the entities that they have, and unteach no others."""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

from spacy.language import Language

from ...annotations.entities import (
    OUTSIDE,
    has_entity_tags,
    read_entities,
    read_tags,
    write_tags,
)
from ...annotations.sentence import FORM, MISC, UNKNOWN, Sentence, tag_of
from ...errors import InputError, InputWarning
from ...evaluation.entities import labels_in
from ...evaluation.protocols import parse_gold_words
from ...io.saved_tokenizer import bundled_segmenter
from ...pipeline.inspection import missing_tags
from ...pipeline.loading import load_pipeline
from ...tasks.registry import TASKS
from ...tasks.scoring import bare_characters
from ...text.normalize import space_underscores
from ...text.segmenting import segment_text


def has_entities_alone(sentence: Sentence) -> bool:
    """Also true of a sentence with no annotation at all."""
    if any(task.scoring.is_in([sentence]) for task in TASKS.values()):
        return False
    return has_entity_tags([sentence]) or all(tag_of(row) == UNKNOWN for row in sentence.words)


def check_parts(train: list[Sentence], dev: list[Sentence], *, has_source: bool) -> None:
    """Dev must be able to judge what will be learned."""
    if all(map(has_entities_alone, train)):
        if not has_source:
            raise InputError(
                f"{train[0].source}: has no trees, which a new parser needs. For entities, give a "
                "folder that has both, or fine-tune a pipeline."
            )
        if not labels_in(train) or not labels_in(dev):
            part, lack = (
                (dev, "dev has no entities")
                if labels_in(train)
                else (train, "no trees or entities found")
            )
            raise InputError(f"{part[0].source}: {lack}.")
    elif all(map(has_entities_alone, dev)):
        raise InputError(f"{dev[0].source}: dev has no trees, though the training data has.")
    elif labels_in(train) and not labels_in(dev):
        warnings.warn("Dev has no entities, so those are learned unchecked.", InputWarning, 1)


def prepare_entities(
    source: str | None, parts: list[list[Sentence]]
) -> tuple[list[list[Sentence]], list[Sentence]]:
    """Train and dev as they are scored, and train as it is learned."""
    parts = list(map(as_words, parts))
    return parts, with_known_entities(load_pipeline(source), parts[0]) if source else parts[0]


def as_words(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Sentences with entities alone keep just those, so that nothing else learns from them.

    If their file has a syllable to a line, they get the words that the head will meet in text.
    """
    in_words = {
        sentence.source
        for sentence in sentences
        if any(" " in space_underscores(row[FORM]) for row in sentence.words)
    }
    return [
        _rebuilt(sentence, joins=sentence.source not in in_words)
        if has_entities_alone(sentence)
        else sentence
        for sentence in sentences
    ]


def _rebuilt(sentence: Sentence, joins: bool) -> Sentence:
    rows, tags = sentence.words, read_tags(sentence)
    forms = [row[FORM] for row in rows]
    starts = list(range(len(rows)))
    if joins:
        words = chain.from_iterable(segment_text(bundled_segmenter(), " ".join(forms)))
        word_starts = set(accumulate(map(len, map(bare_characters, words))))
        offsets = list(accumulate(map(len, map(bare_characters, forms)), initial=0))
        # No word reaches over an entity's edge.
        starts = [
            i
            for i in starts
            if not i
            or offsets[i] in word_starts
            or not (tags[i].startswith("I-") or tags[i] == tags[i - 1] in ("", OUTSIDE))
        ]
    joined = [
        [str(number), " ".join(forms[start:end]), *[UNKNOWN] * 7, rows[end - 1][MISC]]
        for number, (start, end) in enumerate(pairwise([*starts, len(rows)]), start=1)
    ]
    write_tags(rebuilt := replace(sentence, rows=joined), [tags[start] for start in starts])
    return rebuilt


def with_known_entities(source: Language, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Copies that also have what `source` finds where they are silent.

    They are silent on words without a tag, and on labels that they never use.
    """
    copies, used = copy.deepcopy(list(sentences)), labels_in(sentences)
    known = {name for _, pipe in source.pipeline for name in getattr(pipe, "entity_labels", ())}
    if not known:
        return copies
    parses = parse_gold_words(source, sentences, keep_tags=bool(missing_tags(source)))
    for sentence, parse in zip(copies, parses, strict=True):
        tags, found = read_tags(sentence), read_tags(parse)
        for start, end, label in read_entities(parse):
            if label in known and set(tags[start:end]) <= (
                {""} if label in used else {"", OUTSIDE}
            ):
                tags[start:end] = found[start:end]
        # The source cannot know that a word is outside an entity of a new label.
        if used <= known:
            tags = [
                tag or OUTSIDE * (other == OUTSIDE) for tag, other in zip(tags, found, strict=True)
            ]
        write_tags(sentence, tags)
    return copies
