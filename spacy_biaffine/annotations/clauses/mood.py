"""Which words deny, and which ask."""

from collections.abc import Iterator

from ...text.grammar_words import (
    DENIED_BY_DAU,
    INTERROGATIVES,
    MAKE_INDEFINITE,
    ONLY,
    QUESTION_PARTICLES,
    is_negator,
)
from .tree import VERBAL, ClauseTree

# So many words may stand between a negator and what it denies: "chưa bao giờ được ăn".
_REACH = 3
_BETWEEN = ("ADV", "AUX", "PRON", "PART", "DET")
_ENDS = ("PUNCT", "PART", "SYM", "INTJ")


def is_question_particle(tree: ClauseTree, word: int) -> bool:
    is_last = word + 1 == len(tree) or tree.tags[word + 1] in _ENDS
    is_particle = tree.forms[word] in QUESTION_PARTICLES and tree.tags[word] != "NOUN"
    return word > 0 and is_last and is_particle


def _denies(tree: ClauseTree, word: int) -> bool:
    first, _, rest = tree.forms[word].partition(" ")
    following = tree.form(word + 1)
    if first == "đâu":
        is_place = tree.has(word, "case") or tree.relations[word] in ("obj", "obl")
        return (rest or following) in DENIED_BY_DAU and not is_place
    # "hông" is also the hip, and "k" a thousand.
    is_noun = tree.tags[word] in ("NOUN", "NUM") and first in ("hông", "k", "kg", "chả", "không")
    if is_noun or not is_negator(tree.forms[word]) or is_question_particle(tree, word):
        return False
    return not (following in ONLY and tree.tags[word + 1] != "VERB")


def _denied(tree: ClauseTree, negator: int) -> int:
    """The word that a negator is about."""
    head = tree.heads[negator]
    if head < 0 or (
        tree.tags[negator] in VERBAL and tree.relations[negator] not in ("advmod", "aux")
    ):
        return negator
    if head > negator and (tree.tags[head] in ("VERB", "ADJ") or tree.has(head, "cop")):
        if tree.relations[head] != "advmod" or tree.heads[head] < head:
            return head
    for word in range(negator + 1, min(len(tree), negator + 2 + _REACH)):
        if tree.tags[word] in ("VERB", "ADJ") and tree.heads[word] not in range(word + 1, word + 3):
            return word
        if tree.tags[word] not in (*_BETWEEN, "VERB", "ADJ"):
            break
    # "ngủ không được" and "không phải là" hang it from another modifier.
    is_modifier = tree.tags[head] in (*_BETWEEN, "ADJ") and tree.heads[head] >= 0
    return tree.heads[head] if is_modifier and not tree.has(head, "cop", "nsubj") else head


def find_denials(tree: ClauseTree) -> Iterator[tuple[int, int]]:
    """Each negator, and the word that it denies."""
    for word in range(len(tree)):
        if _denies(tree, word):
            yield word, _denied(tree, word)
        elif tree.forms[word] == "đâu" and tree.relations[word] == "discourse":
            # "có biết gì đâu" denies, and in "không biết đâu" it only insists.
            head = tree.heads[word]
            before = tree.form(head - 1), tree.form(head - 2)
            if "có" in (*before[:1], tree.form(head)) and not any(map(is_negator, before)):
                yield word, head


def asks(tree: ClauseTree, word: int) -> bool:
    """Whether it is an interrogative that means no "any" or "some"."""
    form, following = tree.forms[word], tree.form(word + 1)
    if form == "mấy":
        # Before most nouns it means "a few".
        return following in ("giờ", "tuổi", "") or tree.tags[word + 1] in _ENDS
    is_pronoun = tree.tags[word] not in ("NOUN", "PROPN", "PART") or " " in form
    is_any = not MAKE_INDEFINITE.isdisjoint([following, tree.form(word + 2)][: 1 + (form != "sao")])
    return form in INTERROGATIVES and is_pronoun and not is_any
