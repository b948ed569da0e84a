"""Augmenters that make clean treebank sentences look like real text.

Each changes a share `level` of the examples, and expects one sentence in each.
"""

import random
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

from ...annotations.docs import Tree
from ...text.sentences.typing_style import find_opening_quotes, typed_spaces
from ...text.spelling.spoiling import spoil
from ..corpus import Augmenter, make_example


def augment(
    change: Callable[[Tree], Tree], level: float, nlp: Language, example: Example
) -> Iterator[Example]:
    if len(example.reference) and random.random() < level:
        example = rebuild(nlp, example, change(Tree.from_doc(example.reference)))
    yield example


def rebuild(nlp: Language, example: Example, tree: Tree) -> Example:
    """Graphs and brackets follow a new spelling, but not a new length: that change is skipped."""
    groups = example.reference.spans
    if groups and len(tree.words) != len(example.reference):
        return example
    has_tags = any(map(example.predicted.has_annotation, ("POS", "TAG", "LEMMA")))
    changed = make_example(nlp.vocab, tree, keep_tags=has_tags)
    doc = changed.reference
    for name, spans in groups.items():
        doc.spans[name] = [Span(doc, span.start, span.end, span.label) for span in spans]
    return changed


def _respell(habit: str, tree: Tree) -> Tree:
    return replace(tree, words=spoil(tree.words, habit))


def _with_habit(habit: str, level: float) -> Augmenter:
    return partial(augment, partial(_respell, habit), level)


def lower_case(level: float) -> Augmenter:
    return _with_habit("lowercase", level)


def upper_case(level: float) -> Augmenter:
    return _with_habit("uppercase", level)


def title_case(level: float) -> Augmenter:
    return _with_habit("title-case", level)


def no_diacritics(level: float) -> Augmenter:
    return _with_habit("no-diacritics", level)


def chat_spellings(level: float) -> Augmenter:
    """Type words as chat does, for the times that the restorer leaves them so."""
    return _with_habit("chat", level)


def typed_punctuation(level: float) -> Augmenter:
    """Attach punctuation, and half of the time use curly quotes and the ellipsis character."""
    return partial(augment, _type_punctuation, level)


def _type_punctuation(tree: Tree) -> Tree:
    words = tree.words
    if random.random() < 0.5:
        opening = find_opening_quotes(words)
        curled = {"...": "…", '"': "”"}
        words = ["“" if i in opening else curled.get(word, word) for i, word in enumerate(words)]
    return replace(tree, words=words, spaces=typed_spaces(tree.words))


def no_final_stop(level: float) -> Augmenter:
    return partial(augment, drop_final_stop, level)


def _has_free_final_stop(tree: Tree) -> bool:
    last = len(tree.words) - 1
    return last > 0 and tree.words[last] in (".", "!", "?") and last not in tree.heads


def drop_final_stop(tree: Tree) -> Tree:
    return Tree(*(column[:-1] for column in tree.columns)) if _has_free_final_stop(tree) else tree


def joined_sentences(level: float, label: str = "conj", max_length: int = 80) -> Augmenter:
    """Append the previous sentence after a comma, to give a short treebank long sentences."""
    previous: list[Example] = []

    def join(nlp: Language, example: Example) -> Iterator[Example]:
        if previous and random.random() < level:
            first, second = (Tree.from_doc(e.reference) for e in (example, previous[0]))
            if can_join(first, second, max_length):
                example = rebuild(nlp, example, join_trees(first, second, label))
        previous[:] = [example]
        yield example

    return join


def _root(tree: Tree) -> int | None:
    return next((index for index, head in enumerate(tree.heads) if head == index), None)


def can_join(first: Tree, second: Tree, max_length: int) -> bool:
    is_short = len(first.words) + len(second.words) <= max_length
    return is_short and all(
        _has_free_final_stop(t) and _root(t) is not None for t in (first, second)
    )


def join_trees(first: Tree, second: Tree, label: str) -> Tree:
    size = len(first.words)
    shifted = replace(
        second, heads=[None if head is None else head + size for head in second.heads]
    )
    tree = Tree(*(left + right for left, right in zip(first.columns, shifted.columns, strict=True)))
    first_root, second_root = _root(first), size + (_root(second) or 0)
    tree.words[size - 1] = tree.lemmas[size - 1] = ","
    if tree.xpos[size - 1] == first.words[-1]:
        tree.xpos[size - 1] = ","
    if tree.upos[size] != "PROPN" and not tree.words[size].isupper():
        tree.words[size] = tree.words[size][0].lower() + tree.words[size][1:]
    tree.heads[size - 1], tree.heads[second_root], tree.heads[-1] = (
        second_root,
        first_root,
        first_root,
    )
    tree.labels[second_root] = label
    return tree


def noisy_tags(error_rate: float) -> Augmenter:
    """Give the parser gold tags with about a tagger's share of errors. Put this one last.

    A tagger that is being trained makes far fewer errors on its training set than on new text.
    """
    return partial(_add_noisy_tags, error_rate)


def _add_noisy_tags(error_rate: float, nlp: Language, example: Example) -> Iterator[Example]:
    tags = example.reference.to_array(["POS", "TAG"])
    words = [token.i for token in example.reference if not token.is_punct]
    noisy = tags.copy()
    for word in words:
        # A wrong tag is another word's, so common tags are the common errors.
        if random.random() < error_rate and (
            others := [w for w in words if (tags[w] != tags[word]).any()]
        ):
            noisy[word] = tags[random.choice(others)]
    if len(example.predicted) == len(noisy):
        example.predicted.from_array(["POS", "TAG"], noisy)
    yield example


def for_some(share: float, augmenter: Callable) -> Augmenter:
    """Apply the augmenter to the same share of the sentences in every epoch, and to no others."""
    return partial(_for_some, share, augmenter)


def _for_some(
    share: float, augmenter: Augmenter, nlp: Language, example: Example
) -> Iterator[Example]:
    is_chosen = zlib.crc32(example.reference.text.encode()) < share * 2**32
    yield from augmenter(nlp, example) if is_chosen else [example]


def chain(augmenters: dict[str, Any]) -> Augmenter:
    """Apply named augmenters one after another, in the order of their names."""
    return partial(_chain, [augmenters[name] for name in sorted(augmenters)])


def _chain(augmenters: list[Augmenter], nlp: Language, example: Example) -> Iterator[Example]:
    examples = [example]
    for augmenter in augmenters:
        examples = [changed for example in examples for changed in augmenter(nlp, example)]
    yield from examples
