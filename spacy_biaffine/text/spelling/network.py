"""Score what each syllable may stand for, from its neighbours."""

import numpy as np

from ...serialization import Arrays
from ..convolution import convolve, find_rows
from .successions import agree, score_successions, succession_keys

# The first forms stand for all that the vocabulary lacks.
KINDS = EDGE, WORD, NUMBER, SYMBOL = "<edge>", "<word>", "<number>", "<symbol>"
LOWER, TITLE, UPPER = range(3)
# The rows of these tables are int8, with a scale each.
TABLES = "forms", "pairs", "readings"
# So many of the network's likeliest readings are weighed against their neighbours.
_FINALISTS = 4


def kind_of(form: str) -> str:
    return WORD if form[:1].isalpha() else NUMBER if form[:1].isdigit() else SYMBOL


def case_of(form: str) -> int:
    return UPPER if len(form) > 1 and form.isupper() else TITLE if form[:1].isupper() else LOWER


def pair_keys(bare: np.ndarray) -> np.ndarray:
    """Of each form without its diacritics and the one before it. Form 0 is the edge."""
    return succession_keys(np.append(0, bare[:-1]), bare)


def list_candidates(starts: np.ndarray, forms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[form, candidate]: places in the list of all candidates, and which of them are real."""
    first, end = starts[forms, None], starts[forms + 1, None]
    places = first + np.arange((end - first).max(initial=1))
    return places, places < end


def score_readings(arrays: Arrays, forms: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """[position, 3]: the likeliest reading's form, the likeliest but for the typed one, and the
    chance that the typed one is meant. Nothing is seen across the edge, which is form 0."""
    edges = (forms == 0).nonzero()[0]
    gaps = edges if len(edges) else None

    def look_up(table: str, rows: np.ndarray) -> np.ndarray:
        return arrays[table][rows] * arrays[f"{table}.scale"][rows, None]

    bare = arrays["bare"][forms]
    pairs = look_up("pairs", find_rows(arrays["pair_keys"], pair_keys(bare)))
    inputs = look_up("forms", forms) + look_up("forms", bare), pairs, arrays["cases"][cases]
    outputs = convolve(np.concatenate(inputs, axis=1), arrays, gaps) @ arrays["output"]
    places, is_real = list_candidates(arrays["starts"], forms)
    real = places[is_real]
    readings = look_up("readings", arrays["candidates"][real])
    scores = np.full(places.shape, -np.inf, np.float32)
    scores[is_real] = (
        np.einsum("ij,ij->i", readings, outputs[is_real.nonzero()[0]]) + arrays["bias"][real]
    )
    columns = np.argsort(-scores, axis=1, kind="stable")[:, :_FINALISTS]
    rows = np.arange(len(forms))
    finalists = arrays["candidates"][(places * is_real)[rows[:, None], columns]]
    own = scores[rows[:, None], columns] + arrays["priors"][finalists]
    links = score_successions(arrays, finalists)
    if gaps is not None:
        links[(forms[1:] == 0) | (forms[:-1] == 0)] = 0
    chances = agree(own, links)
    best = finalists[rows, chances.argmax(axis=1)]
    # A form's first candidate is itself.
    rival = finalists[rows, np.where(columns == 0, -1, chances).argmax(axis=1)]
    is_alone = is_real.sum(axis=1) == 1
    return np.column_stack(
        [best, np.where(is_alone, best, rival), (chances * (columns == 0)).sum(axis=1)]
    )
