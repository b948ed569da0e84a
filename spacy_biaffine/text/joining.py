"""Score and decide, for each syllable, whether it joins the one before it."""

from collections.abc import Sequence
from typing import NamedTuple

from .normalize import normalize_syllable
from .pyvi_weights import CrfWeights

# A score that no other evidence outweighs.
CERTAIN = 1e4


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


def describe_syllable(text: str, weights: CrfWeights) -> Syllable:
    norm = normalize_syllable(text)
    lower = norm.lower()
    weight = weights.features.get

    def score(position: str) -> float:
        return (
            weight(f"{position}word.lower():{lower}", 0.0)
            + weight(f"{position}word.istitle()", 0.0) * norm.istitle()
            + weight(f"{position}word.isupper()", 0.0) * norm.isupper()
        )

    own = score("") + weight("bias", 0.0) + weight("word.isdigit()", 0.0) * norm.isdigit()
    can_join = norm[:1].isalpha() and norm.replace("-", "").replace("'", "").isalnum()
    return Syllable(
        text, norm, lower, own, score("-1:"), score("+1:"), can_join, norm[:1].isupper()
    )


def score_joins(syllables: Sequence[Syllable], weights: CrfWeights) -> list[float]:
    """pyvi's emission score for joining, less that for starting a word."""
    lexicon, weight = weights.lexicon, weights.features
    ends_pair, starts_pair = weight["-1:word.bi_gram()"], weight["+1:word.bi_gram()"]
    ends_triple, starts_triple = weight["-2:word.tri_gram()"], weight["+2:word.tri_gram()"]
    scores = [syllable.own_score for syllable in syllables]
    previous_pair = ""
    for index in range(1, len(syllables)):
        left, right = syllables[index - 1], syllables[index]
        scores[index] += left.next_score
        scores[index - 1] += right.previous_score
        pair = f"{left.lower} {right.lower}"
        if pair in lexicon:
            scores[index] += ends_pair
            scores[index - 1] += starts_pair
        if f"{previous_pair} {right.lower}" in lexicon:
            scores[index] += ends_triple
            scores[index - 2] += starts_triple
        previous_pair = pair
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
