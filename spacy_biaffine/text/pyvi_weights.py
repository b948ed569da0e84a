"""The weights of pyvi's word segmentation CRF, as plain tables.

The CRF has two labels, "starts a word" and "joins the previous syllable", so one number for each
feature is enough: how much it favours joining. Summing these is several times faster than pyvi's
own feature dictionaries, and lets other evidence be added before decoding.
"""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .normalize import normalize_word, strip_diacritics

_WEIGHT = re.compile(r"^  \(([01])\) (.+) --> ([BI])_W: (\S+)$", re.MULTILINE)


@dataclass(frozen=True)
class CrfWeights:
    features: dict[str, float]
    # Words of two or three syllables, lower-cased and with spaces.
    lexicon: frozenset[str]
    # Indexed by whether the previous syllable joins, and whether this one does.
    transitions: tuple[tuple[float, float], tuple[float, float]]


@cache
def load_pyvi_weights() -> CrfWeights:
    # Imported late: it pulls in scikit-learn.
    from pyvi.ViTokenizer import ViTokenizer

    # crfsuite's own parser of this dump fails on a feature that holds a newline.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "weights.txt")
        ViTokenizer.model.tagger_.dump(str(path))
        dump = path.read_text(encoding="utf-8")
    features: dict[str, float] = defaultdict(float)
    moves = {}
    for is_transition, name, label, weight in _WEIGHT.findall(dump):
        if is_transition == "1":
            moves[name[0] + label] = float(weight)
        else:
            features[name] += float(weight) if label == "I" else -float(weight)
    lexicon = {word for word in ViTokenizer.bi_grams | ViTokenizer.tri_grams if word.islower()}
    transitions = (moves["BB"], moves["BI"]), (moves["IB"], moves["II"])
    return _respell(CrfWeights(features, frozenset(lexicon), transitions), normalize_word)


@cache
def load_weights_without_diacritics() -> CrfWeights:
    return _respell(load_pyvi_weights(), strip_diacritics)


def _respell(weights: CrfWeights, respell: Callable[[str], str]) -> CrfWeights:
    """Key the tables by another spelling. Syllables that fall together share their mean weight."""
    merged = defaultdict(list)
    for name, weight in weights.features.items():
        template, separator, syllable = name.partition("():")
        merged[template + separator + respell(syllable)].append(weight)
    features = {name: sum(values) / len(values) for name, values in merged.items()}
    return CrfWeights(features, frozenset(map(respell, weights.lexicon)), weights.transitions)
