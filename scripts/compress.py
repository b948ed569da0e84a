"""Make a narrower copy of a pipeline from configs/fast.cfg, and teach it with soft targets.

The teachers are that pipeline and a second small one of another shape. Together they parse edited
text better than either. They read each sentence clean, and the student often reads it spoiled.
"""

import argparse
import copy
import random
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed

import spacy_biaffine
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.layers.module_feature import shim_of
from spacy_biaffine.pipeline.inspection import blocks_of
from spacy_biaffine.pipeline.loading import clear_caches, set_precision
from spacy_biaffine.text.chat import SPELLINGS
from spacy_biaffine.text.normalize import strip_diacritics
from spacy_biaffine.training import augmenters, informal
from spacy_biaffine.training.corpus import treebank_corpus
from spacy_biaffine.training.distillation import select_sentences
from spacy_biaffine.training.narrowing import narrow_network
from spacy_biaffine.training.optimizer import adam
from spacy_biaffine.training.raw_text import read_except
from spacy_biaffine.training.soft_targets import Lesson, batch_lessons, distil

PARSER = "biaffine_parser"
LABEL_SCORER = {
    "@architectures": "spacy_biaffine.DiagonalBiAF.v1",
    "width": 64,
    "dropout": "${options.dropout}",
}
BATCH_WORDS = 1600
# For each kind of text: its share of the sentences, and the second teacher's say.
# That one knows only edited text.
KINDS = {"edited": (0.5, 0.45), "everyday": (0.25, 0.15), "informal": (0.25, 0.0)}
INFORMAL = {
    "a": augmenters.joined_sentences(0.25),
    "b": informal.loanwords(0.2),
    "c": informal.number_formats(0.6),
    "d": informal.emoji(0.15),
    "e": informal.no_punctuation(0.4),
    "f": augmenters.no_final_stop(0.3),
}
CHAT = {meant: [typed for typed, m in SPELLINGS if m == meant] for _, meant in SPELLINGS}


def _as_chat(word: str) -> str:
    return random.choice(CHAT[word]) if word in CHAT and random.random() < 0.6 else word


def spoil(words: list[str]) -> tuple[list[str], bool]:
    """The words as someone might type them, and whether to restore them."""
    case: Any = random.choices([str, str.lower, str.title, str.upper], [84, 13.5, 1.5, 1])[0]
    spelling, is_restored = random.choices(
        [(str, False), (strip_diacritics, True), (strip_diacritics, False)]
        + [(_as_chat, True), (_as_chat, False)],
        [76, 20, 1, 1.5, 1.5],
    )[0]
    return [spelling(case(word)) or word for word in words], is_restored


def swapped(docs: Iterable[Doc]) -> Iterator[list[str]]:
    """With some words replaced by earlier ones in the same role, since everyday text is scarce."""
    earlier: dict[tuple[str, str], str] = {}
    for doc in docs:
        words = [token.text for token in doc]
        for token in doc:
            if token.pos_ in ("NOUN", "VERB", "ADJ") and token.is_lower:
                if random.random() < 0.15:
                    words[token.i] = earlier.get((token.pos_, token.dep_), token.text)
                earlier[token.pos_, token.dep_] = token.text
        yield words


def endless(read: Callable[[], Iterable[list[str]]]) -> Iterator[list[str]]:
    for _ in count():
        yield from read()


def shuffled(sentences: list[list[str]]) -> Iterator[list[str]]:
    return endless(lambda: random.sample(sentences, len(sentences)))


def lessons(nlp: Language, arguments: argparse.Namespace) -> Iterator[Lesson]:
    held_out = [sentence for path in arguments.exclude for sentence in read_treebank(path)]
    like = list(read_treebank(arguments.like))
    edited = select_sentences([arguments.text], held_out, arguments.words, like)
    edited += read_except(arguments.edited, arguments.exclude) * 4
    labelled = treebank_corpus(arguments.labelled, augmenters.chain(INFORMAL), shuffle=True)
    sources = {
        "edited": shuffled(edited),
        "everyday": shuffled(read_except(arguments.everyday, arguments.exclude)),
        "informal": endless(lambda: swapped(example.reference for example in labelled(nlp))),
    }
    while True:
        (kind,) = random.choices(list(KINDS), [share for share, _ in KINDS.values()])
        words, say = next(sources[kind]), KINDS[kind][1]
        yield Lesson(words, *spoil(words), (1 - say, say))


def narrowed(path: str, sample: list[list[str]], width: int, units: int) -> Language:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teachers", nargs=2)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--text", type=Path, required=True, help="A large segmented text")
    parser.add_argument("--like", type=Path, required=True, help="Prefer text like this treebank")
    parser.add_argument("--labelled", type=Path, required=True, help="Trees to make informal")
    for name in ("--edited", "--everyday", "--exclude", "--dev"):
        parser.add_argument(name, type=Path, nargs="+", required=True)
    parser.add_argument("--words", type=int, default=5_000_000)
    parser.add_argument("--steps", type=int, default=15_000)
    parser.add_argument("--width", type=int, default=128)
    parser.add_argument("--units", type=int, default=62)
    parser.add_argument("--learn-rate", type=float, default=0.002)
    parser.add_argument("--done", type=int, default=0, help="Continue the output from this step")
    arguments = parser.parse_args()
    done, left = arguments.done, arguments.steps - arguments.done
    if not 0 <= done < arguments.steps:
        parser.error("--done must be from 0 to below --steps.")
    if done and not (arguments.output / PARSER).is_dir():
        parser.error(f"--done needs a checkpoint, and {arguments.output} has none.")

    # A continued run must not draw the same sentences again.
    fix_random_seed(done)
    teachers = [spacy_biaffine.load(path, precision="int8") for path in arguments.teachers]
    stream = lessons(teachers[0], arguments)
    sample = [lesson.words for lesson in islice(stream, 1500)]
    nlp = narrowed(arguments.teachers[0], sample, arguments.width, arguments.units)
    if done:
        student: Any = nlp.get_pipe(PARSER)
        student.from_disk(arguments.output / PARSER, exclude=["vocab"])
    optimizer = adam(arguments.learn_rate, steps=left, first_step=done, warmup_steps=30)
    batches = islice(batch_lessons(stream, BATCH_WORDS), left)
    losses, start = [], time.monotonic()
    for step, loss in enumerate(distil(nlp, teachers, batches, optimizer), done + 1):
        losses.append(loss)
        if step % max(1, min(arguments.steps // 3, 1000)) == 0 or step == arguments.steps:
            scores = [nlp.evaluate(list(treebank_corpus(path)(nlp))) for path in arguments.dev]
            las = " ".join(f"{100 * found['conll_las']:.2f}" for found in scores)
            seconds = time.monotonic() - start
            print(
                f"{step} steps, {seconds:.0f} s: loss {np.mean(losses):.4f}, LAS {las}", flush=True
            )
            losses.clear()
            nlp.to_disk(arguments.output)


if __name__ == "__main__":
    main()
