"""Train the small pipeline, at its final width, on the teacher's labels and on trees."""

import gc
import hashlib
import json
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import typer
from lessons import Entry, as_taught, prepared_batches
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import fix_random_seed
from student_training import train
from teacher_opinions import PARSER
from teacher_sources import SOURCES, Texts
from teacher_standoff import SUFFIX, Taught, read_standoff

from spacy_biaffine.annotations.docs import Tree
from spacy_biaffine.annotations.sentence import STYLE, Sentence
from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.cli.options import output_option, positive
from spacy_biaffine.io.reading import file_checksum, list_files
from spacy_biaffine.io.resumable import read_manifest
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.io.writing import replacing_folder
from spacy_biaffine.packaging.exporting import check_export, pipeline_files
from spacy_biaffine.progress import progress
from spacy_biaffine.render.outputs import write_treebanks
from spacy_biaffine.text.normalize import normalize_word
from spacy_biaffine.training.corpus import treebank_corpus
from spacy_biaffine.training.gold.splitting import split_at_random
from spacy_biaffine.training.presets import make_config
from spacy_biaffine.training.raw_text import match_key, read_all

BATCH_WORDS = 2400
STEPS_PER_SAVE = 1000
_DROPOUT = 0.025
_CALIBRATION_SHARES = (85, 15)
# How often a pass reads each source, if not once.
_COPIES = {"gold": 3, "restyled": 2, "trees": 4, "written": 2, "marked": 2}
_EDITED = "gold", "restyled", "text", "law"


def _from_treebank(sentences: list[Sentence]) -> Iterator[Taught]:
    trees = map(Tree.from_sentence, sentences)
    return (as_taught(tree) for tree in trees if None not in tree.heads)


def _entries(parts: dict[str, Iterator[Taught]], held_out: list[list[str]]) -> list[Entry]:
    taken, entries = set(map(match_key, held_out)), []
    normalize = lru_cache(maxsize=200_000)(lambda word: sys.intern(normalize_word(word) or word))
    for source, part in parts.items():
        found = (Taught(list(map(normalize, words)), analyses) for words, analyses in part)
        kept = [sentence for sentence in found if match_key(sentence.words) not in taken]
        entries += [Entry(one, source in _EDITED) for one in kept] * _COPIES.get(source, 1)
        say(f"{source}: {len(kept):,} sentences, {sum(len(one.words) for one in kept):,} words")
    return entries


def _fingerprint(paths: list[Path], settings: list[object]) -> str:
    checksums = [file_checksum(file) for path in paths for file in list_files(path)]
    return hashlib.sha256(json.dumps([checksums, settings]).encode()).hexdigest()


def _save(nlp: Language, output: Path, fingerprint: str, step: int) -> None:
    nlp.meta["student"] = {"fingerprint": fingerprint, "step": step}
    with replacing_folder(output, pipeline_files, "a pipeline") as draft:
        nlp.to_disk(draft)


def main(
    labels: Path,
    output: Annotated[Path, output_option()],
    calibration: Annotated[Path, typer.Option(help="Gets gold trees that it never learns")],
    config: Annotated[Path, typer.Option()],
    tokenizer: Annotated[Path, typer.Option()],
    vectors: Annotated[Path, typer.Option()],
    text: Annotated[Path, typer.Option()],
    texts: Annotated[Path, typer.Option()],
    written: Annotated[Path, typer.Option()],
    gold: Annotated[Path, typer.Option()],
    trees: Annotated[Path, typer.Option(help="Of informal text")],
    dev: Annotated[Path, typer.Option()],
    exclude: Annotated[list[Path], typer.Option()],
    steps: Annotated[int, positive()],
    batch_words: Annotated[int, positive()] = BATCH_WORDS,
    learn_rate: float = 0.008,
    matrix_rate: float = 0.02,
) -> None:
    """Run it again to continue."""
    check_export(output)
    inputs = [labels, config, tokenizer / "tokenizer", vectors / "vocab", gold, trees, *exclude]
    fingerprint = _fingerprint(inputs, [steps, batch_words, learn_rate, matrix_rate])
    saved = (read_manifest(output / "meta.json") or {}).get("student", {})
    done = saved["step"] if saved.get("fingerprint") == fingerprint else 0
    own = [sentence for sentence in read_treebank(gold) if not sentence.metadata(STYLE)]
    kept, unseen = split_at_random(own, _CALIBRATION_SHARES)
    write_treebanks([(calibration, unseen)])
    sources = Texts(text, texts, written, gold)
    parts = {"gold": _from_treebank(kept), "trees": _from_treebank(read_treebank(trees))}
    parts |= {
        name: read_standoff(labels / f"{name}{SUFFIX}", sources.read(name)) for name in SOURCES
    }
    entries = _entries(parts, read_all([*exclude, calibration]))

    paths = {"train": gold, "dev": dev, "tokenizer": tokenizer, "vectors": vectors}
    settings = make_config(config, {f"paths.{key}": str(path) for key, path in paths.items()})
    # So much text needs little dropout. The saved config keeps its own, for fine-tuning.
    dropout, settings["options"]["dropout"] = settings["options"]["dropout"], _DROPOUT
    nlp = init_nlp(settings)
    nlp.config["options"]["dropout"] = dropout
    parser: Any = nlp.get_pipe(PARSER)
    learned = {one[:4] for entry in entries for one in entry.sentence.analyses}
    upos, xpos, _, relations = zip(*learned, strict=True)
    parser.add_labels({"POS": upos, "TAG": xpos, "DEP": relations})
    if done:
        say(f"Continuing from step {done}.")
        parser.from_disk(output / PARSER, exclude=["vocab"])
    # A continued run must not draw the same sentences again.
    fix_random_seed(done)
    # The collector would walk through all the entries again and again.
    gc.freeze()
    tokenizing: Any = nlp.tokenizer
    batches = prepared_batches(entries, tokenizing.segmenter, batch_words)
    losses = train(nlp, batches, range(done, steps), learn_rate, matrix_rate)
    with progress("Training", steps, unit="steps", done=done) as shown:
        for step, loss in enumerate(losses, done + 1):
            shown.update()
            if step % STEPS_PER_SAVE == 0 or step == steps:
                score = nlp.evaluate(list(treebank_corpus(dev)(nlp)))["conll_las"]
                shown.clear()
                say(f"Step {step}: loss {loss:.4f}, dev LAS {100 * score:.2f}")
                _save(nlp, output, fingerprint, step)


if __name__ == "__main__":
    run_script(main)
