"""Count what `text/spelling/successions.py` reads. The weights were fitted on the dev sets."""

import numpy as np

from ...serialization import Arrays
from ...text.spelling.network import KINDS
from ...text.spelling.successions import STEP, association, succession_keys
from .restorer_text import Text

_KEPT = 380_000
# How often the stressed text counts.
_STRESS = 10
# Added for two syllables that stand together in a listed word.
_LISTED = 1.0
# A reading's prior rises with its log count in the stressed text, and falls with that in all.
_PRIOR_STRESSED, _PRIOR_ALL = 0.55, -0.23
# The network's scores are scaled by this, since the counts repeat much of what it knows.
NETWORK_WEIGHT = 0.53


def _pairs(text: Text) -> np.ndarray:
    return succession_keys(text.forms[:-1], text.forms[1:])


def count_successions(general: Text, stressed: Text, words: Text, tables: Arrays) -> Arrays:
    size = len(tables["bare"])
    text = sum([stressed] * _STRESS, general)
    form_counts = np.bincount(text.forms, minlength=size) + 0.5
    rates = form_counts / np.sqrt(form_counts.sum())
    listed = np.unique(_pairs(words)[np.minimum(words.forms[:-1], words.forms[1:]) >= len(KINDS)])
    keys, counts = np.unique(np.append(_pairs(text), listed), return_counts=True)
    is_listed = np.isin(keys, listed)
    first, second = keys >> 16, keys & 0xFFFF
    scores = association(counts - is_listed, rates[first] * rates[second]) + _LISTED * is_listed
    # Two forms without rivals never have to be weighed, and an edge is never read.
    choices = np.diff(tables["starts"])
    has_rivals = np.zeros(size, bool)
    has_rivals[tables["candidates"][(choices > 1).repeat(choices)]] = True
    useful = np.flatnonzero((has_rivals[first] | has_rivals[second]) & (first > 0) & (second > 0))
    kept = np.sort(
        useful[np.lexsort([-scores[useful], -counts[useful], ~is_listed[useful]])][:_KEPT]
    )
    # With the foreign sentences, or "the" and "so" would lose to the syllables that they spell.
    foreign = general.select(np.flatnonzero(general.is_foreign(tables["bare"])))
    wanted = stressed + foreign if len(stressed.forms) else general
    stressed_counts = np.bincount(wanted.forms, minlength=size)
    return {
        # The first row stands for all others.
        "succession_keys": np.pad(keys[kept], (1, 0)),
        "successions": np.pad(np.rint(scores[kept] / STEP).clip(-127, 127), (1, 0)).astype(np.int8),
        "rates": rates,
        "priors": _PRIOR_STRESSED * np.log1p(stressed_counts) + _PRIOR_ALL * np.log(form_counts),
    }
