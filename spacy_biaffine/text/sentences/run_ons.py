"""Decide where run-on text breaks, from the breaker's scores and the writer's care."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from ..markup import is_line_tag, is_tag
from ..syllables import is_vietnamese_syllable
from .boundaries import ends_with_mark
from .breaker import LINE_END, Breaker, Run

# A text is careful if this share of its words is in sentences with a final mark. In what reads
# like a review they must also have a capital, and be short.
_CAREFUL_SHARE, _LIKE_A_REVIEW = 0.7, 0.1
_LONGEST_CAREFUL, _LONGEST_EDITED = 20, 120
_THRESHOLD = -0.3
# So many line ends on each side vote on whether the lines are wrapped, with at most these log odds.
_VOTERS, _VOTE = 4, 3.0
_OPENERS = frozenset("([{\"'")
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_EITHER_BRACKET = frozenset([*_BRACKETS, *_BRACKETS.values()])
_LONGEST_ASIDE = 12


def is_careful(breaker: Breaker, runs: Sequence[Run]) -> bool:
    """Whether the writer's own marks are to be trusted."""
    enough = _CAREFUL_SHARE * sum(len(run.words) for run in runs)
    marked = [words for words, _ in runs if len(words) <= _LONGEST_EDITED and ends_with_mark(words)]
    short = (w for w in marked if len(w) <= _LONGEST_CAREFUL and not w[0][0].islower())
    if sum(map(len, short)) >= enough:
        return True
    return sum(map(len, marked)) >= enough and breaker.review_odds(runs) < _LIKE_A_REVIEW


def find_breaks(breaker: Breaker, texts: Sequence[Sequence[Run]]) -> Iterator[list[int]]:
    """For each run of each text, the words past its first that start a sentence."""
    care = [is_careful(breaker, runs) for runs in texts]
    asked = [
        run
        for runs, careful in zip(texts, care, strict=True)
        for run in runs
        if _is_in_doubt(run, careful)
    ]
    answers = iter(breaker(asked) if asked else ())
    for runs, careful in zip(texts, care, strict=True):
        scores = {i: next(answers) for i, run in enumerate(runs) if _is_in_doubt(run, careful)}
        if any(LINE_END in runs[index].gaps[:-1] for index in scores):
            _weigh_line_ends(runs, scores, careful)
        for index, run in enumerate(runs):
            yield list(_choose(run, scores[index])) if index in scores else []


def _is_in_doubt(run: Run, careful: bool) -> bool:
    return LINE_END in run.gaps[:-1] if careful else len(run.words) > 2


def _weigh_line_ends(runs: Sequence[Run], scores: dict[int, np.ndarray], careful: bool) -> None:
    """Lines are wrapped together or not at all, so each line end hears its neighbours."""
    places = [
        (index, word + 1)
        for index, run in enumerate(runs)
        for word, gap in enumerate(run.gaps)
        if gap == LINE_END and (word + 1 < len(run.gaps) or index + 1 < len(runs))
    ]
    own = [
        scores[index][word] if index in scores and word < len(scores[index]) else _VOTE
        for index, word in places
    ]
    sums = [0.0, *accumulate(np.clip(own, -_VOTE, _VOTE).tolist())]
    if careful:
        for row in scores.values():
            row[:] = -np.inf
    for place, (index, word) in enumerate(places):
        if index in scores and word < len(scores[index]):
            first, end = max(0, place - _VOTERS), min(len(places), place + _VOTERS + 1)
            others = sums[end] - sums[place + 1] + sums[place] - sums[first]
            scores[index][word] = own[place] + others / max(2, end - first - 1)


def _opens(word: str) -> bool:
    return word in _OPENERS or bool(is_tag(word) and word[1] != "/" and not is_line_tag(word))


def _is_held_together(run: Run, word: int) -> bool:
    """Whether a word lies in a short pair of brackets, or after the dot of `os.path`."""
    words, gaps = run
    if word > 1 and words[word - 1] == "." and not (gaps[word - 2] or gaps[word - 1]):
        sides = words[word - 2].rpartition(" ")[2], words[word].partition(" ")[0]
        is_foreign = not any(is_vietnamese_syllable(side.lower()) for side in sides)
        if is_foreign and words[word].islower():
            return True
    closer = next((w for w in words[word : word + _LONGEST_ASIDE] if w in _EITHER_BRACKET), "")
    for index in range(word - 1, max(0, word - _LONGEST_ASIDE) - 1, -1) if closer else ():
        if words[index] in _EITHER_BRACKET:
            # An aside that is set apart may be a sentence of its own.
            opens_sentence = index == word - 1 and index > 0 and gaps[index - 1]
            return words[index] == _BRACKETS.get(closer) and not opens_sentence
    return False


def _choose(run: Run, scores: np.ndarray) -> Iterator[int]:
    """Two neighbours are mostly two guesses at one break, so only the likelier counts."""
    words, gaps = run
    last = 0
    for word in (scores > _THRESHOLD).nonzero()[0].tolist():
        rival = scores[max(0, word - 1) : word + 2].max()
        if gaps[word - 1] != LINE_END and (scores[word] < rival or _is_held_together(run, word)):
            continue
        if words[word][0].isalnum() and any(w[0].isalnum() for w in words[last:word]):
            last = word
            while _opens(words[last - 1]) and not gaps[last - 1]:
                last -= 1
            yield last
