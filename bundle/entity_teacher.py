"""Teach the entity labels to a head over a frozen transformer, and have it label more text."""

import hashlib
import json
import random
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import safetensors.torch
from entity_labels import Labelled, Span, format_row, is_dev, read_labelled
from entity_slots import LABELS_OF_SLOT, read_slots
from entity_sources import read_candidates
from entity_training import (
    OUTPUT_LABELS,
    Encoded,
    covered_words,
    encode,
    find_spans,
    fit,
    score_words,
    span_f1,
)
from spacy.language import Language
from thinc.api import fix_random_seed
from typer import Option

import spacy_biaffine
from spacy_biaffine.annotations.sentence import Sentence
from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.cli.options import output_option, positive
from spacy_biaffine.io.reading import file_checksum
from spacy_biaffine.io.resumable import resumable_folder
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.io.writing import open_output, replacing
from spacy_biaffine.layers.transformer_feature import transformer_feature
from spacy_biaffine.nn.entity_head import EntityHead
from spacy_biaffine.tasks.entities.tagging import PARTS, output_count, output_of
from spacy_biaffine.training.gold.overlap import HeldOut
from spacy_biaffine.training.raw_text import match_key

# Of the syllables that are labelled, as long as a source lasts.
_SHARES = {"news": 28, "wikipedia": 27, "massive": 17, "ntrex": 14, "vihos": 8, "flores": 6}
_PLAIN_SHARE, _LONGEST = 0.2, 70
_SENTENCES_PER_SHARD = 1000
# What a slot that people marked adds to the scores of its labels.
_SLOT_BONUS = 2.5
_HEAD = dict(width=160, layers=["convolution 1", "lstm 80", "convolution 1"], rows=8000)


def _as_sentence(text: str) -> Sentence:
    return Sentence([["1", piece] for piece in re.findall(r"\w+", text)])


def _may_have_entities(text: str) -> bool:
    return any(char.isupper() or char.isdigit() for char in text[1:])


def choose_texts(
    assets: Path, labelled: list[Labelled], commands: list[Labelled], test_trees: list[Sentence]
) -> list[Labelled]:
    """Every start of the list has the sources in their shares. A command's spans are its slots."""
    generator = random.Random(0)
    unseen = [text.text for text in labelled if text.split != "train" or is_dev(text)]
    held_out = HeldOut([*test_trees, *map(_as_sentence, unseen)])
    taken = {match_key([t.text]) for t in labelled + [c for c in commands if c.split != "train"]}
    slots = {c.text: [s for s in c.spans if s[2] in LABELS_OF_SLOT] for c in commands}
    ranked = []
    for source, share in _SHARES.items():
        texts = list(read_candidates(source, assets))
        generator.shuffle(texts)
        chosen = []
        for text in texts:
            spans = slots.get(text, []) if source == "massive" else []
            is_wanted = spans or _may_have_entities(text) or generator.random() < _PLAIN_SHARE
            if is_wanted and text.count(" ") < _LONGEST and (key := match_key([text])) not in taken:
                taken.add(key)
                if not held_out.repeat(_as_sentence(text)):
                    chosen.append(Labelled(text, spans, source, "train"))
        ranks = accumulate((text.text.count(" ") + 1) / share for text in chosen)
        ranked += zip(ranks, chosen, strict=True)
    return [text for _, text in sorted(ranked)]


def _new_head(data: Encoded) -> EntityHead:
    widths = dict(state_width=data.states.shape[1], feature_width=data.features.shape[1])
    return EntityHead(**widths, output_count=output_count(len(OUTPUT_LABELS)), **_HEAD)


def _train(nlp: Language, feature: Any, labelled: list[Labelled], epochs: int, path: Path) -> None:
    texts = [text for text in labelled if text.split == "train"]
    gold, dev = ([text for text in texts if is_dev(text) == part] for part in (False, True))
    data, check = encode(nlp, gold, feature), encode(nlp, dev, feature)
    head = _new_head(data)

    def report(epoch: int) -> None:
        say(
            f"Epoch {epoch}: dev F1 {span_f1(dev, find_spans(score_words(head, check), check)):.1f}"
        )

    fit(head, data, epochs=epochs, batch_words=600, learn_rate=0.003, after_epoch=report)
    with replacing(path) as temporary:
        safetensors.torch.save_file(head.state_dict(), temporary)


def favour_slots(scores: np.ndarray, offsets: np.ndarray, slots: list[Span]) -> None:
    """Slots have other edges and also hold common nouns, so they sway the teacher and no more."""
    for start, end, kind in covered_words(offsets, slots):
        for label in LABELS_OF_SLOT[kind]:
            first = output_of(OUTPUT_LABELS.index(label), 0)
            scores[start:end, first : first + len(PARTS)] += _SLOT_BONUS


def _label(nlp: Language, feature: Any, weights: Path, texts: list[Labelled]) -> Iterator[str]:
    data = encode(nlp, texts, feature)
    head = _new_head(data).eval()
    head.load_state_dict(safetensors.torch.load_file(weights))
    scores = score_words(head, data)
    for text, *parts in zip(texts, data.by_text(scores), data.by_text(data.offsets), strict=True):
        favour_slots(*parts, text.spans)
    for text, spans in zip(texts, find_spans(scores, data), strict=True):
        yield format_row(text.source, text.text, spans, split="train")


def main(
    model: Path,
    output: Annotated[Path, output_option("A file of stand-off labels")],
    labels: Annotated[Path, Option()],
    assets: Annotated[Path, Option()],
    exclude: Annotated[Path, Option(help="Trees whose sentences are left out")],
    work: Annotated[Path, Option(help="A folder for the teacher and its finished shards")],
    encoder: str = "FacebookAI/xlm-roberta-base",
    layers: Annotated[int, positive()] = 8,
    epochs: Annotated[int, positive()] = 12,
    shards: Annotated[int, positive(f"Of {_SENTENCES_PER_SHARD:,} sentences")] = 16,
) -> None:
    """Run it again to continue, also with more shards."""
    fix_random_seed(0)
    nlp, labelled = spacy_biaffine.load(model), list(read_labelled(assets, labels))
    texts = choose_texts(assets, labelled, list(read_slots(assets)), read_treebank(exclude))
    feature = transformer_feature(encoder, layers, 0, 6, precision="int8", bands=2).initialize()
    identity = {
        "parser": file_checksum(model / "biaffine_parser/model"),
        "teacher": [encoder, layers, epochs],
        "text": hashlib.sha256(json.dumps([labelled, texts]).encode()).hexdigest(),
    }
    starts = range(0, len(texts), _SENTENCES_PER_SHARD)[:shards]
    paths = [work / f"{number:03}.tsv" for number in range(len(starts))]
    with resumable_folder(work, work / ".manifest.json", identity, "*.tsv"):
        if not (weights := work / "head.safetensors").exists():
            _train(nlp, feature, labelled, epochs, weights)
        for path, start in zip(paths, starts, strict=True):
            if not path.exists():
                part = texts[start : start + _SENTENCES_PER_SHARD]
                with open_output(path) as file:
                    file.writelines(_label(nlp, feature, weights, part))
                say(f"Wrote {path}")
    with open_output(output, make_folders=True) as file:
        file.writelines(path.read_text(encoding="utf-8") for path in paths)


if __name__ == "__main__":
    run_script(main)
