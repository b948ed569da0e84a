"""The weights of pyvi's word segmentation CRF, as plain tables.

The CRF has two labels, "starts a word" and "joins the previous syllable", so one number for each
feature is enough: how much it favours joining. Summing these is several times faster than pyvi's
own feature dictionaries, and lets other evidence be added before decoding.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..normalize import strip_diacritics

PYVI_TABLES = Path(__file__).with_suffix(".json")
_CREDIT = Path(__file__).with_name("PYVI_LICENSE")


@dataclass(frozen=True)
class CrfWeights:
    features: dict[str, float]
    # Words of two or three syllables, lower-cased and with spaces.
    lexicon: frozenset[str]
    # Indexed by whether the previous syllable joins, and whether this one does.
    transitions: tuple[tuple[float, float], tuple[float, float]]

    @cached_property
    def openings(self) -> frozenset[str]:
        """The first two syllables of each word in the lexicon."""
        return frozenset(" ".join(word.split()[:2]) for word in self.lexicon)

    @cached_property
    def without_diacritics(self) -> "CrfWeights":
        return self.respelled(strip_diacritics)

    def respelled(self, respell: Callable[[str], str]) -> "CrfWeights":
        """Keyed by another spelling. Syllables that fall together share their mean weight."""
        merged = defaultdict(list)
        for name, weight in self.features.items():
            template, separator, syllable = name.partition("():")
            merged[template + separator + respell(syllable)].append(weight)
        features = {name: sum(values) / len(values) for name, values in merged.items()}
        return CrfWeights(features, frozenset(map(respell, self.lexicon)), self.transitions)

    def to_json(self) -> dict[str, Any]:
        return {
            "licence": _CREDIT.read_text(encoding="utf-8"),
            "features": self.features,
            "lexicon": sorted(self.lexicon),
            "transitions": self.transitions,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "CrfWeights":
        (a, b), (c, d) = saved["transitions"]
        return cls(saved["features"], frozenset(saved["lexicon"]), ((a, b), (c, d)))


@cache
def load_pyvi_weights() -> CrfWeights:
    """The tables that `scripts/pyvi_tables.py` took from pyvi."""
    return CrfWeights.from_json(json.loads(PYVI_TABLES.read_bytes()))
