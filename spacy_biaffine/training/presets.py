"""The shipped configs, filled in for the data that a user has."""

import warnings
from pathlib import Path
from typing import Any

from spacy.util import dot_to_object, load_config
from thinc.api import Config

from ..errors import InputError, InputWarning
from ..io.saved_tokenizer import BUNDLED
from ..pipeline.inspection import blocks_of

# Features that need a file, and the setting that names it.
_NEEDS = {"spacy_biaffine.StaticVectors.v1": "vectors", "spacy_biaffine.Elmo.v1": "elmo"}
_ENCODERS = ("spacy_biaffine.Transformer.v1", "spacy_biaffine.SharedTransformer.v1")
_FULL_SCORER_WIDTH = 96
_BUNDLED_IN_CHECKOUT = "spacy_biaffine/bundled"


def presets_folder() -> Path:
    """A wheel has it inside the package, and a checkout beside it."""
    package = BUNDLED.parent
    holder = package if (package / "configs").is_dir() else package.parent
    return holder / "configs"


def preset_path(name: str) -> Path:
    return presets_folder() / f"{name}.cfg"


def make_config(
    path: Path, overrides: dict[str, Any], *, encoder: str = "", scorer: str = ""
) -> Config:
    """Features and corpora whose files are not given are left out."""
    try:
        config = load_config(path, overrides=overrides)
    except Exception as error:  # Reading, parsing and overriding each fail in their own way.
        raise InputError(f"{path}: {' '.join(str(error).split())[:300]}") from None
    paths = config.get("paths", {})
    # The configs name it as it lies in a checkout.
    paths.update(
        {key: str(BUNDLED) for key, value in paths.items() if value == _BUNDLED_IN_CHECKOUT}
    )
    if "silver" in paths and not paths["silver"] and "gold_share" in config["corpora"]["train"]:
        config["corpora"]["train"]["gold_share"] = 1.0
    for block in list(blocks_of(config["components"])):
        kind = block.get("@architectures")
        if encoder and kind in _ENCODERS:
            block["name"] = encoder
        if scorer and kind == "spacy_biaffine.Parser.v1":
            for role in ("arc_scorer", "label_scorer"):
                if block[role]["@architectures"] == "spacy_biaffine.DiagonalBiAF.v1":
                    # The others have a square matrix for each label.
                    block[role]["width"] = _FULL_SCORER_WIDTH
                block[role]["@architectures"] = f"spacy_biaffine.{scorer}.v1"
                if scorer != "BiAF":
                    block[role].pop("offsets", None)
        if kind == "spacy_biaffine.Concatenate.v1":
            _leave_out_missing(block, config)
    return config


def _leave_out_missing(block: dict[str, Any], config: Config) -> None:
    without = block.get("without") or []
    if isinstance(without, str):  # A variable, such as ${options.without}.
        without = dot_to_object(config, without[2:-1])
    needs = {name: _NEEDS.get(f.get("@architectures")) for name, f in block["features"].items()}
    missing = [n for n, key in needs.items() if key and not config["paths"].get(key)]
    for name in sorted(set(missing) - set(without)):
        message = f"Without --paths.{needs[name]}, the feature {name!r} is left out."
        warnings.warn(message, InputWarning, 1)
        block["without"] = without = [*without, name]
