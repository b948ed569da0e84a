"""The endless stream of sentences that the student learns from, spoiled as people spoil them."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from grafting import Grafter
from recutting import recut
from spacy.util import minibatch
from teacher_standoff import Analysis, Taught
from torch.utils.data import DataLoader, IterableDataset

from spacy_biaffine.annotations.docs import Tree
from spacy_biaffine.layers.words import batch_by_area
from spacy_biaffine.text.segmenter import Segmenter
from spacy_biaffine.text.spelling.spoiling import draw_habit, spoil
from spacy_biaffine.training.augmenting import basic, informal

_LONGEST_JOINED = 50
_SENTENCES_PER_CALL, _SENTENCES_PER_SORT = 500, 6000
_CASES = {"lowercase": 0.135, "title-case": 0.015, "uppercase": 0.01}
_SPELLINGS = {"no-diacritics": 0.2, "chat": 0.03}
# How often the tokenizer reads each: a user can turn restoring off, or give a Doc of words.
_TOKENIZED = {"none": 0.95, "no-diacritics": 0.95, "chat": 0.5}


class Lesson(NamedTuple):
    typed: list[str]
    # By word: what the tokenizer reads it as, rightly or not.
    readings: dict[int, str]
    analyses: list[Analysis]


class Entry(NamedTuple):
    sentence: Taught
    is_edited: bool


def as_tree(sentence: Taught) -> Tree:
    words, analyses = sentence
    upos, xpos, offsets, labels, *_ = map(list, zip(*analyses, strict=True))
    heads = [index + offset for index, offset in enumerate(offsets)]
    blank = [""] * len(words)
    return Tree(list(words), [True] * len(words), blank, upos, xpos, heads, labels, list(blank))


def as_taught(tree: Tree) -> Taught:
    offsets = [0 if head is None else head - index for index, head in enumerate(tree.heads)]
    return Taught(tree.words, list(map(Analysis, tree.upos, tree.xpos, offsets, tree.labels)))


def _end_with_comma(tree: Tree) -> Tree:
    """As a remark does that was cut from a chain."""
    if tree.words[-1] == ".":
        tree.words[-1], tree.xpos[-1] = ",", tree.xpos[-1] and ","
    return tree


# Each change, and its chance in edited and in other text.
_CHANGES: list[tuple[Callable[[Tree], Tree], float, float]] = [
    (informal.borrow_a_word, 0.03, 0.08),
    (informal.rewrite_numbers, 0.1, 0.3),
    (informal.add_emoji, 0.01, 0.05),
    (informal.drop_punctuation, 0.05, 0.15),
    (basic.drop_final_stop, 0.04, 0.12),
    (_end_with_comma, 0.01, 0.05),
]
_JOINED, _GRAFTED = 0.06, 0.45


def _chained(first: Taught, second: Taught) -> Taught:
    trees = as_tree(first), as_tree(second)
    if not basic.can_join(*trees, _LONGEST_JOINED):
        return first
    root = next(index for index, one in enumerate(second.analyses) if not one.head)
    has_subject = any(
        head == root and "subj" in label.partition(":")[0]
        for head, label in zip(trees[1].heads, trees[1].labels, strict=True)
    )
    return as_taught(basic.join_trees(*trees, "parataxis" if has_subject else "conj"))


def _changed(entry: Entry, other: Entry, grafter: Grafter) -> Taught:
    """The rivals are kept unless words come or go."""
    sentence = grafter(entry.sentence) if random.random() < _GRAFTED else entry.sentence
    if not (entry.is_edited or other.is_edited) and random.random() < _JOINED:
        sentence = _chained(sentence, other.sentence)
    for change, in_edited, elsewhere in _CHANGES:
        if random.random() < (in_edited if entry.is_edited else elsewhere):
            tree = change(as_tree(sentence))
            changed = as_taught(tree)
            is_same = [one[:4] for one in changed.analyses] == [
                one[:4] for one in sentence.analyses
            ]
            sentence = Taught(tree.words, sentence.analyses) if is_same else changed
    return sentence


def _typed(entry: Entry, other: Entry, grafter: Grafter) -> tuple[Taught, bool]:
    """The sentence as someone types it, and whether it goes through the tokenizer."""
    words, analyses = _changed(entry, other, grafter)
    case, spelling = draw_habit(_CASES), draw_habit(_SPELLINGS)
    is_clean = entry.is_edited and case == spelling == "none"
    is_read = not is_clean and random.random() < _TOKENIZED[spelling]
    return Taught(spoil(words, case, spelling), analyses), is_read


def lessons(entries: Sequence[Entry], segmenter: Segmenter) -> Iterator[Lesson]:
    # Edited text and the rest each keep their own phrases.
    grafters = Grafter(), Grafter()
    while True:
        for part in minibatch(random.sample(entries, len(entries)), _SENTENCES_PER_CALL):
            typed = [_typed(one, random.choice(entries), grafters[one.is_edited]) for one in part]
            texts = (" ".join(sentence.words) for sentence, is_read in typed if is_read)
            found = iter(segmenter.split_all(texts))
            for sentence, is_read in typed:
                if is_read and (cut := recut(sentence, (tokens := next(found)).words)):
                    yield Lesson(cut.words, tokens.readings, cut.analyses)
                else:
                    yield Lesson(sentence.words, {}, sentence.analyses)


def batch_lessons(stream: Iterator[Lesson], words: int) -> Iterator[list[Lesson]]:
    """Batches of about so many words and of similar lengths, in random order."""
    for chunk in minibatch(stream, _SENTENCES_PER_SORT):
        batches = list(batch_by_area([len(lesson.typed) for lesson in chunk], words))
        for number in np.random.permutation(len(batches)):
            yield [chunk[index] for index in batches[number]]


@dataclass
class _Batches(IterableDataset):
    entries: Sequence[Entry]
    segmenter: Segmenter
    words: int

    def __iter__(self) -> Iterator[list[Lesson]]:
        return batch_lessons(lessons(self.entries, self.segmenter), self.words)


def prepared_batches(
    entries: Sequence[Entry], segmenter: Segmenter, words: int
) -> Iterable[list[Lesson]]:
    """Another process makes them while the student learns. torch's seed decides which."""
    batches = _Batches(entries, segmenter, words)
    return DataLoader(batches, batch_size=None, num_workers=1, collate_fn=list, prefetch_factor=60)
