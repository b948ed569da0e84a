"""Keep a parse within the rules that the UD validator checks at level 3."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...runtime.backend import NO_GOLD

RELATIONS = (
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis "
    "punct reparandum root vocative xcomp"
).split()
TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
PUNCT = TAGS.index("PUNCT")
_ROOT, _OBL = RELATIONS.index("root"), RELATIONS.index("obl")
# A repair can break another rule, but seldom twice.
_ROUNDS = 4


def _relations(names: str) -> np.ndarray:
    return np.isin(RELATIONS, names.split())


def _tags(names: str) -> np.ndarray:
    return np.isin(TAGS, names.split())


def _table(width: int, rows: dict[str, np.ndarray]) -> np.ndarray:
    """A row for each relation, which allows everything unless it is given."""
    return np.array([rows.get(name, np.ones(width, bool)) for name in RELATIONS])


# [relation, tag]
_SUITS = _table(
    len(TAGS),
    {
        "det": _tags("DET PRON"),
        "nummod": _tags("NUM NOUN SYM"),
        "advmod": _tags("ADV ADJ CCONJ DET PART SYM"),
        "expl": _tags("PRON DET PART"),
        "aux": _tags("AUX"),
        "cop": _tags("AUX PRON DET SYM"),
        "case": ~_tags("PROPN ADJ PRON DET NUM AUX"),
        "mark": ~_tags("NOUN PROPN ADJ PRON DET NUM AUX INTJ"),
        "cc": ~_tags("NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ"),
        "punct": _tags("PUNCT"),
    },
)
_SUITS[:, PUNCT] = _relations("punct root")
_ANYWHERE = "goeswith reparandum conj punct"
# [relation, its dependent's relation]: function words have few dependents.
_MAY_HEAD = _table(
    len(RELATIONS),
    {
        **dict.fromkeys(["mark", "case", "clf"], _relations(f"{_ANYWHERE} fixed cc advmod obl")),
        **dict.fromkeys(["aux", "cop"], _relations(f"{_ANYWHERE} fixed cc")),
        "det": _relations(
            f"{_ANYWHERE} fixed cc advmod obl det case clf flat compound discourse parataxis"
        ),
        "cc": _relations(f"{_ANYWHERE} fixed"),
        "fixed": _relations(_ANYWHERE),
        "punct": _relations("punct"),
    },
)
# [whether the head is on the right, relation]
_MAY_GO = np.array([np.ones(len(RELATIONS)), ~_relations("conj fixed flat goeswith appos")], "f")
_SUBJECTS, _OBJECTS = _relations("nsubj csubj"), _relations("obj")
_MAKE_A_CLAUSE = _relations("cop nsubj csubj")
_ARGUMENTS = _relations("nsubj obj iobj obl vocative dislocated expl nmod")
_NOMINALS = _tags("NOUN PROPN PRON")


@lru_cache(maxsize=16)
def relations_of(labels: tuple[str, ...]) -> np.ndarray | None:
    """[label, relation], with a 1 at each label's own. None unless all are UD's."""
    names = np.array([label.partition(":")[0] for label in labels])
    table = (names[:, None] == np.array(RELATIONS)).astype(np.float32)
    return table if table.any(axis=1).all() else None


def uncross_punctuation(heads: np.ndarray, scores: np.ndarray, marks: np.ndarray) -> None:
    """Give each mark whose arc crosses another the best head for which it does not.

    heads: [batch, position], changed in place. marks: rows of (sentence, position).
    """
    positions = np.arange(heads.shape[1])
    rows, words = marks.T
    # Padding hangs from ROOT and lies beyond every word, so it crosses nothing.
    for row, word in marks[_crosses(heads[rows], words, heads[rows, words])].tolist():
        tree = heads[row]
        if not tree[word] or word in tree or not _crosses(tree[None], word, tree[word])[0]:
            continue
        is_free = ~_crosses(tree[None], word, positions) & np.isfinite(scores[row, word])
        is_free[0] = is_free[words[rows == row]] = False
        if is_free.any():
            tree[word] = np.where(is_free, scores[row, word], -np.inf).argmax()


def _crosses(heads: np.ndarray, words: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Whether the arc between each word and its target crosses one in its row of `heads`."""
    low, high = (pick(words, targets).reshape(-1, 1) for pick in (np.minimum, np.maximum))
    # Narrow integers are several times quicker.
    kind = np.min_scalar_type(heads.shape[1])
    low, high, heads = low.astype(kind), high.astype(kind), heads.astype(kind)
    positions = np.arange(heads.shape[1], dtype=kind)
    first, last = np.minimum(positions, heads), np.maximum(positions, heads)
    enters = (first < low) & (low < last) & (last < high)
    return (enters | (low < first) & (first < high) & (high < last)).any(axis=1)


@dataclass
class Labelling:
    """Words that lie end to end, with their heads settled."""

    # [word]: its head's index, or its own for a root.
    heads: np.ndarray
    # [word, relation] and [word, tag]. These are used up.
    relation_chances: np.ndarray
    tag_chances: np.ndarray
    # [word]: a relation that the user fixed, or NO_GOLD.
    fixed: np.ndarray

    def choose(self) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest relations and tags, where each that breaks a rule gives way to the next."""
        words = np.arange(len(self.heads))
        chances = self.relation_chances
        chances *= _MAY_GO.take(self.heads > words, axis=0)
        settled = np.where(self.heads == words, _ROOT, self.fixed)
        is_free = settled == NO_GOLD
        relations = np.where(is_free, chances.argmax(axis=1), settled)
        tags = self.tag_chances.argmax(axis=1)
        unsettled = (~_SUITS[relations, tags] & is_free).nonzero()[0]
        for _ in range(_ROUNDS):
            if len(rows := unsettled):
                joint = chances[rows, :, None].astype(float) * self.tag_chances[rows, None] * _SUITS
                best = joint.reshape(len(rows), -1).argmax(axis=1)
                # Nothing is left if the network lacks every relation that would do.
                is_left = joint.any(axis=(1, 2))
                rows, best = rows[is_left], best[is_left]
                relations[rows], tags[rows] = np.divmod(best, len(TAGS))
            unsettled = (self._faults(relations, tags, is_free) & is_free).nonzero()[0]
            if not len(unsettled):
                break
            chances[unsettled, relations[unsettled]] = 0
        return relations, tags

    def _faults(self, relations: np.ndarray, tags: np.ndarray, is_free: np.ndarray) -> np.ndarray:
        """[word]: whether its relation must change."""
        heads, above = self.heads, relations[self.heads]
        is_clause = np.zeros(len(heads), bool)
        is_clause[heads[_MAKE_A_CLAUSE[relations]]] = True
        faults = (relations == _OBL) & (_NOMINALS[tags] & _ARGUMENTS[relations] & ~is_clause)[heads]
        faults[heads[~_MAY_HEAD[above, relations]]] = True
        for kind in (_SUBJECTS, _OBJECTS):
            rivals = kind[relations].nonzero()[0]
            if len(set(heads[rivals].tolist())) < len(rivals):
                claims = self.relation_chances[rivals, relations[rivals]] + ~is_free[rivals]
                rivals = rivals[np.lexsort([-claims, heads[rivals]])]
                faults[rivals[1:][heads[rivals[1:]] == heads[rivals[:-1]]]] = True
        return faults
