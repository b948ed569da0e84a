"""Turn a training run's output into a pipeline to hand to others."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from .. import __version__
from ..errors import require_torch
from ..io.resumable import read_manifest
from ..io.writing import check_folder, replacing_folder
from ..layers.transformer_feature import TRANSFORMER_LAYER
from ..pipeline.inspection import blocks_of
from ..pipeline.loading import clear_caches, walk_layers, weight_shims
from ..tasks.registry import TASKS_BY_FACTORY

# What the plugin supports. spaCy would pin the very release that saved the pipeline.
SPACY_VERSIONS = ">=3.8.0,<4.0.0"
_PIPELINE = "a pipeline"
# These need no strings but their labels. Another component might.
_FACTORIES_WITHOUT_STRINGS = {
    *TASKS_BY_FACTORY,
    *("vi_sentencizer", "vi_lemmatizer", "vi_morphology"),
    *("transformer", "tok2vec", "tagger", "morphologizer"),
}


def trim_encoders(nlp: Language, words: Iterable[str]) -> None:
    """The `words`, and those that have vectors, keep their pieces."""
    require_torch()
    from .trimming import trim_vocabulary

    layers = [layer for layer in walk_layers(nlp) if layer.name == TRANSFORMER_LAYER]
    kept = {*words, *(nlp.vocab.strings[key] for key in nlp.vocab.vectors.key2row)}
    for layer in layers:
        if sizes := trim_vocabulary(layer, kept):
            print(f"Trimmed the encoder's vocabulary from {sizes[0]:,} to {sizes[1]:,} pieces.")


def round_to_half(nlp: Language) -> None:
    """Round torch weights to float16 values, which are saved in half the space."""
    for shim in (shim for name in nlp.component_names for shim in weight_shims(nlp, name)):
        if shim.is_built:
            for weights in shim.module.parameters():
                weights.data = weights.data.half().float()
            shim.adopt(shim.module, **shim.cfg)
    clear_caches(nlp)


def keep_precision(nlp: Language, precision: str) -> None:
    for block in blocks_of(nlp.config["components"]):
        if "precision" in block:
            block["precision"] = precision


def forget_training_run(config: Any) -> None:
    """Remove local paths and checkpoint state, and the reduced precision of a run's evaluations."""
    config["paths"] = dict.fromkeys(config["paths"])
    training = config["training"]
    if resumed := training["before_update"]:
        if resumed.get("@callbacks") == "spacy_biaffine.save_checkpoint.v1":
            training["max_steps"], training["before_update"] = resumed["steps"], None
            training["optimizer"]["first_step"] = 0
    optimizer = training["optimizer"]
    if optimizer.get("@optimizers") == "spacy_biaffine.Adam.v1" and optimizer.get("steps"):
        # A number here would hold `nlp.update` at the start of the schedule.
        optimizer["steps"] = "${training.max_steps}"
    for block in blocks_of(config["components"]):
        if block.get("precision") == "mixed":
            block["precision"] = "float32"
        if isinstance(block.get("name"), str) and Path(block["name"]).is_absolute():
            block["name"] = Path(block["name"]).name


def _saved_meta(folder: Path) -> dict[str, Any]:
    is_saved = (folder / "config.cfg").is_file() and (folder / "vocab").is_dir()
    return (is_saved and read_manifest(folder / "meta.json")) or {}


def pipeline_files(folder: Path) -> set[str]:
    """What saving the pipeline in this folder wrote. Nothing, if there is none."""
    meta = _saved_meta(folder)
    own = {"config.cfg", "meta.json", "tokenizer", "vocab", "README.md"}
    return own | set(meta.get("components", ())) if meta else set()


def vectors_files(folder: Path) -> set[str]:
    """Likewise, for a pipeline that holds vectors and nothing else."""
    meta = _saved_meta(folder)
    is_vectors = meta.get("vectors", {}).get("vectors") and not meta.get("components")
    return pipeline_files(folder) - {"README.md"} if is_vectors else set()


def check_export(output: Path) -> None:
    check_folder(output, pipeline_files, _PIPELINE)


def export_pipeline(nlp: Language, output: Path, *, card: Path | None, licence: str | None) -> None:
    """Without a `card`, one that the folder has is kept."""
    forget_training_run(nlp.config)
    nlp.meta.update(name="biaffine", version=__version__, performance={})
    nlp.meta["spacy_version"] = SPACY_VERSIONS
    nlp.meta["description"] = nlp.meta["description"] or "A dependency parser and tagger."
    nlp.meta["license"] = licence or nlp.meta["license"]
    with replacing_folder(output, pipeline_files, _PIPELINE) as draft:
        if card or (output / "README.md").is_file():
            shutil.copyfile(card or output / "README.md", draft / "README.md")
        nlp.to_disk(draft)
        if set(nlp.pipe_factories.values()) <= _FACTORIES_WITHOUT_STRINGS:
            # The string store has every word that training saw.
            needed = {nlp.vocab.strings[key] for key in nlp.vocab.vectors.key2row}
            needed.update(*nlp.pipe_labels.values())
            (draft / "vocab/strings.json").write_bytes(srsly.json_dumps(sorted(needed)).encode())
