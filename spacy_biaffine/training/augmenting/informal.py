"""Augmenters that turn edited sentences into reviews and chat. The trees stay right."""

import random
from functools import partial

from ...annotations.docs import Tree
from ...annotations.entities import OUTSIDE
from ..corpus import Augmenter
from .basic import augment

_EMOJI = "😍 😂 👍 ❤️ 😭 🙂 😡 :) :)) :( =)) ^^ <3 :D".split()
# English as it is mixed into Vietnamese, by the tag of the word that it replaces.
_LOANWORDS = {
    "VERB": "ship order check review test update share like post book cancel inbox fix comment "
    "download upload setup feedback follow block search confirm copy reset call sale unbox decor",
    "NOUN": "shop size app view menu link file team deal game email voucher combo clip video "
    "shipper resort laptop form style code deadline fan sale review ship order comment bill wifi",
    "ADJ": "ok oke hot cute fake free nice good cool chill lag fresh",
}
_SYMBOL = "SYM"


def _in_entities(tree: Tree) -> set[int]:
    return {index for index, tag in enumerate(tree.entities) if tag not in ("", OUTSIDE)}


def _without(tree: Tree, dropped: set[int]) -> Tree:
    """The dropped words must be nobody's head."""
    kept = [index for index in range(len(tree.words)) if index not in dropped]
    numbers = {old: new for new, old in enumerate(kept)}
    tree = Tree(*([column[index] for index in kept] for column in tree.columns))
    tree.heads = [None if head is None else numbers[head] for head in tree.heads]
    return tree


def no_punctuation(level: float) -> Augmenter:
    """Drop the commas and stops, so that clauses run on."""
    return partial(augment, drop_punctuation, level)


def drop_punctuation(tree: Tree) -> Tree:
    marks = {index for index, word in enumerate(tree.words) if word in (*",;:.!?", "...")}
    marks -= {head for head in tree.heads if head is not None}
    return _without(tree, marks) if len(marks) < len(tree.words) else tree


def emoji(level: float) -> Augmenter:
    """Put emoji at the end or for a comma. UD tags them SYM, with the label `discourse`."""
    return partial(augment, add_emoji, level)


def add_emoji(tree: Tree) -> Tree:
    root = next((index for index, head in enumerate(tree.heads) if head == index), None)
    if root is None:
        return tree
    commas = [i for i, word in enumerate(tree.words) if word == "," and i not in tree.heads]
    commas = sorted(set(commas) - _in_entities(tree))
    places = [random.choice(commas)] if commas and random.random() < 0.3 else []
    if tree.words[-1] == "." and len(tree.words) - 1 not in tree.heads and random.random() < 0.8:
        places.append(len(tree.words) - 1)
    added = random.choice([0, 0, 1, 2] if places else [1, 1, 2])
    places += range(len(tree.words), len(tree.words) + added)
    tree = Tree(*(column + column[-1:] * added for column in tree.columns))
    for place in places:
        tree.words[place] = tree.lemmas[place] = random.choice(_EMOJI)
        tree.upos[place], tree.xpos[place] = _SYMBOL, tree.xpos[place] and _SYMBOL
        tree.heads[place], tree.labels[place], tree.spaces[place] = root, "discourse", True
        if tree.entities:
            tree.entities[place] = tree.entities[place] and OUTSIDE
    return tree


def loanwords(level: float) -> Augmenter:
    """Replace a verb, a noun or an adjective by an English word of the same tag."""
    return partial(augment, borrow_a_word, level)


def borrow_a_word(tree: Tree) -> Tree:
    places = [
        index
        for index, (tag, label) in enumerate(zip(tree.upos, tree.labels, strict=True))
        if tag in _LOANWORDS and label in ("ROOT", "conj", "nsubj", "obj", "xcomp", "amod")
    ]
    if places := sorted(set(places) - _in_entities(tree)):
        place = random.choice(places)
        word = random.choice(_LOANWORDS[tree.upos[place]].split())
        tree.words[place] = word.capitalize() if tree.words[place][0].isupper() else word
    return tree


def number_formats(level: float) -> Augmenter:
    """Write a number or a date in another of the ways that people do."""
    return partial(augment, rewrite_numbers, level)


def rewrite_numbers(tree: Tree) -> Tree:
    kept = _in_entities(tree)
    for index, (word, tag) in enumerate(zip(tree.words, tree.upos, strict=True)):
        if tag == "NUM" and word[0].isdigit() and index not in kept:
            if tree.entities:
                tree.entities[index] = ""  # It may now be a date or a price.
            tree.words[index] = _some_number(is_quantity=tree.labels[index] == "nummod")
    return tree


def _some_number(is_quantity: bool) -> str:
    day, month, amount = random.randint(1, 28), random.randint(1, 12), random.randint(1, 999)
    year, mark = random.randint(1990, 2040), random.choice("./-")
    amounts = [f"{amount}k", f"{day}tr", f"{day}tr{month % 10}", f"{amount}.000", f"{day},{month}"]
    dates = [f"{day}{mark}{month}{mark}{year}", f"{day:02}{mark}{month:02}{mark}{year}"]
    times = [f"{month}h", f"{month}h{day + 10}", f"{month}:{day:02}", f"{day}/{month}"]
    return random.choice(amounts if is_quantity else [*amounts, *dates * 2, *times])
