"""The weights of pyvi's word segmentation CRF, as plain tables.

The CRF has two labels, "starts a word" and "joins the previous syllable", so one number for each
feature is enough: how much it favours joining. Summing these is several times faster than pyvi's
own feature dictionaries, and lets other evidence be added before decoding.
"""

import codecs
import pickle
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import pycrfsuite

from .normalize import normalize_word, strip_diacritics

_WEIGHT = re.compile(r"^  \(([01])\) (.+) --> ([BI])_W: (\S+)$", re.MULTILINE)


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


class _ModelReader(pickle.Unpickler):
    """Reads pyvi's model without scikit-learn, whose import would double the loading time."""

    class Holder:
        """Stands in for every class in the file."""

        def __init__(self, *arguments: object) -> None:
            pass

        def __setstate__(self, state: object) -> None:
            self.state = state

    def find_class(self, module: str, name: str) -> Any:
        # Python 3 pickled the model's bytes as a call of `encode`.
        return codecs.encode if (module, name) == ("_codecs", "encode") else self.Holder


def _dump_model() -> str:
    with (files("pyvi") / "models" / "pyvi3.pkl").open("rb") as file:
        model = _ModelReader(file).load().state["modelfile"].state["__FILE_RESOURCE_DATA__"]
    tagger = pycrfsuite.Tagger()
    # crfsuite's own parser of this dump fails on a feature that holds a newline.
    with tagger.open_inmemory(model), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "weights.txt")
        tagger.dump(str(path))
        return path.read_text(encoding="utf-8")


@cache
def load_pyvi_weights() -> CrfWeights:
    features: dict[str, float] = defaultdict(float)
    moves = {}
    for is_transition, name, label, weight in _WEIGHT.findall(_dump_model()):
        if is_transition == "1":
            moves[name[0] + label] = float(weight)
        else:
            features[name] += float(weight) if label == "I" else -float(weight)
    words = (files("pyvi") / "models" / "words.txt").read_bytes().decode().split("\n")
    lexicon = {word for word in words if word.count(" ") in (1, 2) and word.islower()}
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
