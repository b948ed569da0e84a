"""Have a teacher label text of every genre, as one stand-off file for each source."""

import multiprocessing
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from teacher_opinions import PARSER, opinions
from teacher_sources import SEGMENTED, SOURCES, Texts
from teacher_standoff import SUFFIX, format_row
from tree_standoff import checksum

from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.cli.options import GpuId, model_choice, output_option, positive
from spacy_biaffine.io.reading import file_checksum, read_text
from spacy_biaffine.io.resumable import resumable_folder
from spacy_biaffine.io.writing import open_output
from spacy_biaffine.layers.module_feature import shim_of
from spacy_biaffine.progress import tracked
from spacy_biaffine.training.distillation import is_prose, take_new
from spacy_biaffine.training.raw_text import match_key, read_all

TEXTS_PER_SHARD, _TEXTS_PER_CALL = 1000, 250
_SHORTEST, _LONGEST = 2, 120
_SYLLABLE = re.compile(r"[^\W_]+|[^\w\s]")

Shard = tuple[Path, str, list[str]]


def _syllables(text: str) -> list[str]:
    return list(map(sys.intern, _SYLLABLE.findall(text)))


def choose(texts: Iterable[str], taken: set[str], limit: float, like: Counter[str]) -> list[str]:
    """About `limit` syllables of texts whose keys are not `taken`, which gains theirs.

    With `like`, they are prose, and those with a vocabulary like that are preferred.
    """
    generator = random.Random(0)
    candidates = [(text, _syllables(text)) for text in texts]
    candidates = [pair for pair in candidates if _SHORTEST <= len(pair[1]) <= _LONGEST]
    generator.shuffle(candidates)
    if like:
        candidates = [(text, parts) for text, parts in candidates if is_prose(parts)]
    places = take_new([parts for _, parts in candidates], taken, limit, like, generator)
    return [candidates[place][0] for place in places]


@cache
def _teacher(model: Path, gpu_id: int) -> Language:
    nlp = model_choice(str(model), "int8" if gpu_id < 0 else None, gpu_id).load()
    # Unlike the transformer, an ensemble of BiLSTMs is slower in int8.
    parser: Any = nlp.get_pipe(PARSER)
    if not shim_of(parser.model).has_array_form:
        shim_of(parser.model).set_precision("mixed")
    tokenizer: Any = nlp.tokenizer
    # Whoever gives whole sentences needs the trees of chained clauses too.
    tokenizer.segmenter.breaker = None
    return nlp


def _doc(nlp: Language, source: str, text: str) -> Doc:
    if source not in SEGMENTED:
        return nlp.make_doc(text)
    words, tokenizer = text.split(), nlp.tokenizer
    doc = Doc(nlp.vocab, words=words, sent_starts=[True] + [False] * (len(words) - 1))
    return tokenizer.restore(doc)  # type: ignore[attr-defined]


def _rows(nlp: Language, source: str, texts: list[str]) -> Iterator[str]:
    for part in minibatch(sorted(texts, key=len), _TEXTS_PER_CALL):
        docs = {text: _doc(nlp, source, text) for text in part}
        if docs := {text: doc for text, doc in docs.items() if not doc.to_array("IS_SPACE").any()}:
            yield from map(format_row, docs, opinions(nlp, list(docs.values())))


def _label(model: Path, gpu_id: int, shard: Shard) -> None:
    path, source, texts = shard
    with open_output(path) as file:
        file.writelines(_rows(_teacher(model, gpu_id), source, texts))


def _label_all(
    label: Callable[[Shard], None], shards: list[Shard], processes: int
) -> Iterator[None]:
    """A worker predicts on one thread, and this process on all."""
    if processes == 1:
        yield from map(label, shards)
        return
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        yield from pool.imap_unordered(label, shards)


def main(
    model: Path,
    output: Annotated[Path, output_option()],
    work: Annotated[Path, typer.Option(help="Where the shards wait")],
    text: Annotated[Path, typer.Option()],
    texts: Annotated[Path, typer.Option()],
    written: Annotated[Path, typer.Option()],
    gold: Annotated[Path, typer.Option()],
    exclude: Annotated[list[Path], typer.Option()],
    text_syllables: Annotated[int, positive()],
    command_syllables: Annotated[int, positive()] = 80_000,
    law_syllables: Annotated[int, positive()] = 25_000,
    processes: Annotated[int, positive()] = 1,
    gpu_id: GpuId = -1,
) -> None:
    """Run it again to continue."""
    sources, taken = Texts(text, texts, written, gold), set(map(match_key, read_all(exclude)))
    like = Counter(_syllables(" ".join(map(" ".join, read_all([gold]))).lower()))
    limits = {"text": text_syllables, "commands": command_syllables, "law": law_syllables}
    shards: list[Shard] = []
    for source in reversed(SOURCES):
        wanted = like if source == "text" else Counter()
        chosen = choose(sources.read(source), taken, limits.get(source, float("inf")), wanted)
        say(f"{source}: {len(chosen):,} texts")
        for number, part in enumerate(minibatch(chosen, TEXTS_PER_SHARD)):
            shards.append(
                (work / f"{source}-{number}-{checksum(' '.join(part))}.tsv", source, part)
            )
    identity = {"teacher": [file_checksum(path) for path in sorted(model.glob("*/model"))]}
    with resumable_folder(work, work / ".manifest.json", identity, "*.tsv"):
        missing = [shard for shard in shards if not shard[0].exists()]
        done = _label_all(partial(_label, model, gpu_id), missing, processes)
        list(tracked("Labelling", done, unit="shards", total=len(missing)))
    for source in SOURCES:
        with open_output(output / f"{source}{SUFFIX}", make_folders=True) as file:
            for path in (path for path, name, _ in shards if name == source):
                file.writelines(read_text(path))


if __name__ == "__main__":
    run_script(main)
