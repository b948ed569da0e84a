"""Make a narrower copy of a pipeline from configs/fast.cfg, and teach it with soft targets.

The teacher reads each sentence clean, and the copy often reads it spoiled.
"""

import copy
import hashlib
import json
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from lessons import lessons
from narrowing import narrow_network
from soft_targets import batch_lessons, distil
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed

import spacy_biaffine
from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.cli.options import output_option, positive
from spacy_biaffine.io.reading import file_checksum, list_files
from spacy_biaffine.io.resumable import read_manifest
from spacy_biaffine.io.writing import replacing_folder
from spacy_biaffine.layers.module_feature import shim_of
from spacy_biaffine.packaging.exporting import check_export, pipeline_files
from spacy_biaffine.pipeline.inspection import blocks_of
from spacy_biaffine.pipeline.loading import clear_caches, set_precision
from spacy_biaffine.progress import progress
from spacy_biaffine.training.corpus import treebank_corpus
from spacy_biaffine.training.distillation import select_sentences
from spacy_biaffine.training.optimizer import adam
from spacy_biaffine.training.raw_text import read_all, read_except

PARSER = "biaffine_parser"
LABEL_SCORER = {
    "@architectures": "spacy_biaffine.DiagonalBiAF.v1",
    "width": 64,
    "dropout": "${options.dropout}",
}
BATCH_WORDS = 1600
STEPS_PER_SAVE = 1000
_SAMPLE_SENTENCES = 1500


def narrowed(path: Path, sample: list[list[str]], width: int, units: int) -> Language:
    wide, nlp = (spacy_biaffine.load(path, precision="float32") for _ in range(2))
    model = copy.deepcopy(nlp.get_pipe_config(PARSER)["model"])
    projected, encoder = model["features"]["feature"], model["encoder"]
    projected["width"] = width
    for name in ("bare", "shape"):
        projected["feature"]["features"][name]["mark_restored"] = True
    encoder["layers"] = [f"lstm {units}" if "lstm" in name else name for name in encoder["layers"]]
    model["label_scorer"] = LABEL_SCORER
    # Soft targets need no dropout. The saved config keeps it, for fine-tuning.
    nlp.get_pipe_config(PARSER)["model"] = model
    config = copy.deepcopy(dict(nlp.config.interpolate()["components"][PARSER]))
    for block in blocks_of(config):
        block.update({"dropout": 0.0} if "dropout" in block else {})
    old: Any = wide.get_pipe(PARSER)
    setup = nlp.config["initialize"]["components"][PARSER]
    new: Any = nlp.replace_pipe(PARSER, config.pop("factory"), config=config)
    nlp.config["initialize"]["components"][PARSER] = setup
    nlp.get_pipe_config(PARSER)["model"] = model
    doc = Doc(nlp.vocab, words=sample[0])
    new.initialize(lambda: [Example(doc, doc)], labels=old.label_data)
    (old_features, old_linear), (features, linear) = (
        parser.model.layers[0].layers[0].layers for parser in (old, new)
    )
    for source, target in zip(old_features.layers, features.layers, strict=True):
        if source.shims:
            shim_of(target).module.load_state_dict(shim_of(source).module.state_dict())
    docs = [Doc(wide.vocab, words=words) for words in sample]
    networks = shim_of(old.model).module, shim_of(new.model).module
    projection = narrow_network(*networks, lambda: old.predict(docs)).numpy()
    linear.set_param("W", np.ascontiguousarray(projection.T @ old_linear.get_param("W")))
    linear.set_param("b", old_linear.get_param("b") @ projection)
    clear_caches(nlp)
    set_precision(nlp, "float32")
    return nlp


def _fingerprint(paths: list[Path], settings: list[float]) -> str:
    checksums = [file_checksum(file) for path in paths for file in list_files(path)]
    return hashlib.sha256(json.dumps([checksums, settings]).encode()).hexdigest()


def _save(nlp: Language, output: Path, fingerprint: str, step: int) -> None:
    nlp.meta["compression"] = {"fingerprint": fingerprint, "step": step}
    with replacing_folder(output, pipeline_files, "a pipeline") as draft:
        nlp.to_disk(draft)


def main(
    wide: Path,
    output: Annotated[Path, output_option()],
    text: Annotated[Path, typer.Option(help="A large segmented text")],
    edited: Annotated[Path, typer.Option(help="A treebank, which the chosen text resembles")],
    everyday: Annotated[list[Path], typer.Option()],
    labelled: Annotated[Path, typer.Option(help="Trees to make informal")],
    exclude: Annotated[list[Path], typer.Option()],
    dev: Annotated[Path, typer.Option()],
    second_teacher: Annotated[Path | None, typer.Option(help="With the same labels")] = None,
    words: Annotated[int, positive()] = 5_000_000,
    steps: Annotated[int, positive()] = 15_000,
    width: Annotated[int, positive()] = 128,
    units: Annotated[int, positive()] = 62,
    learn_rate: float = 0.002,
) -> None:
    """Run it again to continue."""
    check_export(output)
    sources = [wide, *filter(None, [second_teacher])]
    inputs = [*sources, text, edited, *everyday, labelled, *exclude]
    fingerprint = _fingerprint(inputs, [words, steps, width, units, learn_rate])
    saved = (read_manifest(output / "meta.json") or {}).get("compression", {})
    done = saved["step"] if saved.get("fingerprint") == fingerprint else 0
    # A continued run must not draw the same sentences again.
    fix_random_seed(done)
    teachers = [spacy_biaffine.load(path, precision="int8") for path in sources]
    prose = select_sentences([text], read_all(exclude), words, read_all([edited]))
    prose += read_except([edited], exclude) * 2
    stream = lessons(teachers[0], prose, read_except(everyday, exclude), labelled, len(teachers))
    nlp = narrowed(wide, [one.words for one in islice(stream, _SAMPLE_SENTENCES)], width, units)
    if done:
        say(f"Continuing from step {done}.")
        student: Any = nlp.get_pipe(PARSER)
        student.from_disk(output / PARSER, exclude=["vocab"])
    optimizer = adam(learn_rate, steps=steps - done, first_step=done, warmup_steps=30)
    batches = islice(batch_lessons(stream, BATCH_WORDS), steps - done)
    with progress("Compressing", steps, unit="steps", done=done) as shown:
        for step, loss in enumerate(distil(nlp, teachers, batches, optimizer), done + 1):
            shown.update()
            if step % STEPS_PER_SAVE == 0 or step == steps:
                score = nlp.evaluate(list(treebank_corpus(dev)(nlp)))["conll_las"]
                shown.clear()
                say(f"Step {step}: loss {loss:.4f}, dev LAS {100 * score:.2f}")
                _save(nlp, output, fingerprint, step)


if __name__ == "__main__":
    run_script(main)
