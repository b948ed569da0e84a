"""Turn a training run's output into a pipeline to hand to others."""

import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from .. import __version__
from ..errors import InputError
from ..layers.shim import ModuleShim
from ..layers.transformer import LAYER_NAME
from ..pipeline.inspection import TASKS_BY_FACTORY
from ..pipeline.loading import walk_layers
from .raw_text import read_segmented
from .trimming import trim_vocabulary

# These need no strings but their labels. Another component might.
_FACTORIES_WITHOUT_STRINGS = {
    *("biaffine_parser", *TASKS_BY_FACTORY),
    *("vi_sentencizer", "vi_lemmatizer"),
    *("transformer", "tok2vec", "tagger", "morphologizer"),
}


def trim_encoders(nlp: Language, segmented: Path) -> None:
    layers = [layer for layer in walk_layers(nlp) if layer.name == LAYER_NAME]
    counts = (
        Counter(word for words in read_segmented(segmented) for word in words) if layers else {}
    )
    for layer in layers:
        if sizes := trim_vocabulary(layer, (word for word, count in counts.items() if count > 1)):
            print(f"Trimmed the encoder's vocabulary from {sizes[0]:,} to {sizes[1]:,} pieces.")


def round_to_half(nlp: Language) -> None:
    """Round torch weights to float16 values, which are saved in half the space."""
    for layer in walk_layers(nlp):
        for shim in layer.shims:
            if isinstance(shim, ModuleShim):
                for weights in shim.module.parameters():
                    weights.data = weights.data.half().float()


def forget_training_run(config: Any) -> None:
    """Remove local paths and checkpoint state, and the reduced precision of a run's evaluations."""
    config["paths"] = dict.fromkeys(config["paths"])
    training = config["training"]
    if resumed := training["before_update"]:
        if resumed.get("@callbacks") == "spacy_biaffine.save_checkpoint.v1":
            training["max_steps"], training["before_update"] = resumed["steps"], None
            training["optimizer"]["first_step"] = 0
    if training["optimizer"].get("@optimizers") == "spacy_biaffine.Adam.v1":
        # `nlp.resume_training` resolves no variables, and `nlp.update` advances no schedule.
        training["optimizer"].update(steps=0, warmup_steps=0, learn_rate=0.001)
    blocks = [config["components"]]
    for block in blocks:
        blocks += [value for value in block.values() if isinstance(value, dict)]
        if block.get("precision") == "mixed":
            block["precision"] = "float32"
        if isinstance(block.get("name"), str) and Path(block["name"]).is_absolute():
            block["name"] = Path(block["name"]).name


def export_pipeline(nlp: Language, output: Path, *, card: Path | None, licence: str | None) -> None:
    if output.exists() and not (output / "config.cfg").exists() and any(output.glob("*")):
        raise InputError(f"{output}: exists and is not a pipeline. Choose another folder.")
    forget_training_run(nlp.config)
    nlp.meta.update(name="biaffine", version=__version__, performance={})
    nlp.meta["description"] = nlp.meta["description"] or "A dependency parser and tagger."
    nlp.meta["license"] = licence or nlp.meta["license"]
    card_text = card.read_bytes() if card else None
    draft = output.with_name(f".{output.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    nlp.to_disk(draft)
    if set(nlp.pipe_factories.values()) <= _FACTORIES_WITHOUT_STRINGS:
        # The string store has every word that training saw.
        needed = {nlp.vocab.strings[key] for key in nlp.vocab.vectors.key2row}
        needed.update(*nlp.pipe_labels.values())
        (draft / "vocab/strings.json").write_bytes(srsly.json_dumps(sorted(needed)).encode())
    if card_text:
        (draft / "README.md").write_bytes(card_text)
    shutil.rmtree(output, ignore_errors=True)
    draft.rename(output)
