"""Score and decide, for each syllable, whether it joins the one before it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..normalize import normalize_syllable
from .pyvi_weights import CrfWeights

# A score that no other evidence outweighs.
CERTAIN = 1e4
# A BoundaryModel reads so many numbers of a syllable, after its key.
TRAITS = 8


class Syllable(NamedTuple):
    text: str
    norm: str
    lower: str
    # Its evidence for the join before it, for the next join, and for the previous one.
    own_score: float
    next_score: float
    previous_score: float
    can_join: bool
    is_capitalised: bool
    # What a BoundaryModel reads of it.
    traits: bytes = b""


def describe_syllable(text: str, weights: CrfWeights) -> Syllable:
    return Syllable(*syllable_fields(text, weights))


def syllable_fields(
    text: str, weights: CrfWeights
) -> tuple[str, str, str, float, float, float, bool, bool]:
    norm = normalize_syllable(text)
    lower = norm.lower()
    weight = weights.features.get
    own = weight(f"word.lower():{lower}", 0.0) + weight("bias", 0.0)
    after = weight(f"-1:word.lower():{lower}", 0.0)
    before = weight(f"+1:word.lower():{lower}", 0.0)
    if not norm.islower():
        for test in ("word.istitle()",) * norm.istitle() + ("word.isupper()",) * norm.isupper():
            own += weight(test, 0.0)
            after += weight(f"-1:{test}", 0.0)
            before += weight(f"+1:{test}", 0.0)
        if norm.isdigit():
            own += weight("word.isdigit()", 0.0)
    can_join = norm.isalpha() or (
        norm[:1].isalpha() and norm.replace("-", "").replace("'", "").isalnum()
    )
    return text, norm, lower, own, after, before, can_join, norm[:1].isupper()


def may_join(left: Syllable, right: Syllable) -> bool:
    """No word has a symbol in it, or a capital after a syllable without one."""
    return left.can_join and right.can_join and left.is_capitalised >= right.is_capitalised


def score_joins(syllables: Sequence[Syllable], weights: CrfWeights) -> list[float]:
    """pyvi's emission score for joining, less that for starting a word."""
    lexicon, openings, weight = weights.lexicon, weights.openings, weights.features
    ends_pair, starts_pair = weight["-1:word.bi_gram()"], weight["+1:word.bi_gram()"]
    ends_triple, starts_triple = weight["-2:word.tri_gram()"], weight["+2:word.tri_gram()"]
    scores = [syllable.own_score for syllable in syllables]
    for index, (left, right) in enumerate(pairwise(syllables), start=1):
        scores[index] += left.next_score
        scores[index - 1] += right.previous_score
        if (pair := f"{left.lower} {right.lower}") not in openings:
            continue
        if pair in lexicon:
            scores[index] += ends_pair
            scores[index - 1] += starts_pair
        if index + 1 < len(syllables) and f"{pair} {syllables[index + 1].lower}" in lexicon:
            scores[index + 1] += ends_triple
            scores[index - 1] += starts_triple
    return scores


def decode_joins(scores: Sequence[float], weights: CrfWeights) -> list[bool]:
    """Viterbi for two labels: only the lead of "joins" over "starts a word" is carried along."""
    (start_start, start_join), (join_start, join_join) = weights.transitions
    leads = []
    lead = -CERTAIN
    for score in scores[1:]:
        leads.append(lead)
        to_join, to_start = lead + join_join, lead + join_start
        lead = (
            score
            + (to_join if to_join > start_join else start_join)
            - (to_start if to_start > start_start else start_start)
        )
    joins = [lead > 0]
    before_join, before_start = start_join - join_join, start_start - join_start
    for lead in reversed(leads):
        joins.append(lead > (before_join if joins[-1] else before_start))
    return joins[::-1]
