"""Write `text/words/pyvi_weights.json` from the installed pyvi."""

import codecs
import json
import pickle
import re
import tempfile
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import pycrfsuite

from spacy_biaffine.text.normalize import normalize_word
from spacy_biaffine.text.words.pyvi_weights import PYVI_TABLES, CrfWeights

_WEIGHT = re.compile(r"^  \(([01])\) (.+) --> ([BI])_W: (\S+)$", re.MULTILINE)


class _ModelReader(pickle.Unpickler):
    """Reads pyvi's model without running any of its code."""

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


def read_pyvi() -> CrfWeights:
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
    return CrfWeights(features, frozenset(lexicon), transitions).respelled(normalize_word)


if __name__ == "__main__":
    tables = json.dumps(read_pyvi().to_json(), ensure_ascii=False, separators=(",", ":"))
    PYVI_TABLES.write_text(tables, encoding="utf-8")
