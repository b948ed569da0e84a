"""Carry a tree over to other word boundaries, as a tokenizer's mistakes make them."""

from bisect import bisect_right
from itertools import accumulate

from teacher_standoff import Analysis, Taught

# The pieces of these are `flat`, and those of other words a `compound`.
_HEADLESS = "PROPN", "NUM", "X", "SYM"


def _letters(words: list[str]) -> list[str]:
    return ["".join(word.split()) for word in words]


def _depth(analyses: list[Analysis], word: int) -> int:
    depth = 0
    while offset := analyses[word].head:
        word, depth = word + offset, depth + 1
    return depth


def _piece_label(whole: Analysis) -> str:
    return "punct" if whole.upos == "PUNCT" else "flat" if whole.upos in _HEADLESS else "compound"


def recut(sentence: Taught, tokens: list[str]) -> Taught | None:
    """The tree over `tokens`, or None unless they spell its words.

    A word lives on in the token that has its first letter. Where a token has several, the one
    nearest to the root speaks for it, which makes no cycle. A later piece hangs from that token.
    """
    old, new, analyses = _letters(sentence.words), _letters(tokens), sentence.analyses
    if old == new:
        return Taught(tokens, analyses)
    if "".join(old) != "".join(new) or not all(old + new):
        return None
    old_starts, new_starts = ([0, *accumulate(map(len, side[:-1]))] for side in (old, new))
    homes = [bisect_right(new_starts, start) - 1 for start in old_starts]
    deepest_first = sorted(range(len(old)), key=lambda word: (-_depth(analyses, word), -word))
    speakers = {homes[word]: word for word in deepest_first}

    def analyse(token: int) -> Analysis:
        if (word := speakers.get(token)) is None:
            word = bisect_right(old_starts, new_starts[token]) - 1
            one = analyses[word]
            return Analysis(one.upos, one.xpos, homes[word] - token, _piece_label(one))
        one = analyses[word]
        head, rival = (homes[word + offset] - token for offset in (one.head, one.other_head))
        keeps_rival = rival != head and bool(rival) == bool(one.other_head)
        return one._replace(head=head, other_head=rival, head_parts=one.head_parts * keeps_rival)

    return Taught(tokens, list(map(analyse, range(len(tokens)))))
