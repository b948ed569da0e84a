"""Join the model-labelled trees with the fetched text, and write them as CoNLL-U.

train.conllu      nine tenths of the texts
held-out.conllu   the tenth whose checksum is divisible by 10
with-gold.conllu  the trees of `--gold`, and then the first file's
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from entity_sources import SOURCES, read_candidates
from tree_check import read_checked, refuse, tree_faults
from tree_notation import Tree, placed_lines
from tree_standoff import checksum, read_standoff

from spacy_biaffine.annotations.items import READING
from spacy_biaffine.annotations.sentence import (
    COLUMNS,
    DEPREL,
    FORM,
    HEAD,
    ID,
    UNKNOWN,
    UPOS,
    Sentence,
    set_misc_value,
)
from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.io.saved_tokenizer import BUNDLED, read_segmenter
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.render.outputs import write_treebanks
from spacy_biaffine.text.normalize import normalize_word
from spacy_biaffine.text.segmenter import Segmenter
from spacy_biaffine.training.distillation import MODEL_LABELLED
from spacy_biaffine.training.raw_text import match_key, read_all

_CLOSING = re.compile(r"[.,;:!?…%)\]”]|[.!?]+")
_OPENING = ("(", "[", "“")


class Labelled(NamedTuple):
    source: str
    # The checksum of the whole text, which may have other sentences.
    key: str
    tree: Tree
    # For each word but the last, whether a space follows.
    spaces: list[bool]

    def is_held_out(self) -> bool:
        return int(self.key, 16) % 10 == 0


def written(labels: Path) -> Iterator[Labelled]:
    """The notation has no spaces, so punctuation is set as it usually is."""
    for _, trees in read_checked(sorted(labels.glob("written-*.txt"))):
        key = checksum(" ".join(word.form for tree in trees for word in tree))
        for tree in trees:
            spaces = [
                word.form not in _OPENING and not _CLOSING.fullmatch(after.form)
                for word, after in zip(tree, tree[1:], strict=False)
            ]
            yield Labelled("model-written", key, tree, spaces)


def fetched(labels: Path, assets: Path) -> Iterator[Labelled]:
    paths = sorted(labels.glob("*.tsv"))
    sources = {line.partition("\t")[0] for path in paths for _, line in placed_lines(path)}
    texts = {
        (source, checksum(text)): text
        for source in sources & SOURCES.keys()
        for text in read_candidates(source, assets)
    }
    faults = []
    for path in paths:
        for place, source, text, tree, spans in read_standoff(path, texts):
            faults += [f"{place}: {fault}" for fault in tree_faults([tree])]
            spaces = [text[end] == " " for _, end in spans[:-1]]
            yield Labelled(source, checksum(text), tree, spaces)
    refuse(faults)


def _sentence(number: int, item: Labelled, segmenter: Segmenter) -> Sentence:
    """With the tokenizer's readings, so that a parser learns from what it will be given."""
    readings = segmenter.read_words([normalize_word(word.form) for word in item.tree])
    rows = []
    for index, (word, space) in enumerate(zip(item.tree, [*item.spaces, True], strict=True)):
        row = [UNKNOWN] * len(COLUMNS)
        row[ID], row[FORM], row[UPOS] = str(index + 1), word.form, word.tag
        row[HEAD], row[DEPREL] = str(word.head), word.label
        set_misc_value(row, READING, readings.get(index))
        set_misc_value(row, "SpaceAfter", None if space else "No")
        rows.append(row)
    sentence = Sentence(rows, [f"# sent_id = {item.source}-{item.key}-{number}", MODEL_LABELLED])
    sentence.set_metadata("text", sentence.text())
    return sentence


def main(
    labels: Path,
    output: Path,
    assets: Annotated[Path, typer.Option()],
    tokenizer: Annotated[Path, typer.Option(help="A pipeline, for its restorer")] = BUNDLED,
    gold: Annotated[Path | None, typer.Option()] = None,
    exclude: Annotated[list[Path] | None, typer.Option(help="Sentences not to learn")] = None,
) -> None:
    items = [*written(labels), *fetched(labels, assets)]
    segmenter = read_segmenter(tokenizer)
    taken = set(map(match_key, read_all(exclude or [])))
    parts: dict[str, list[Sentence]] = {"train": [], "held-out": []}
    # Held-out texts first: a short sentence of one may occur in another text too.
    for item in sorted(items, key=Labelled.is_held_out, reverse=True):
        key = match_key(word.form for word in item.tree)
        if item.is_held_out():
            taken.add(key)
        elif key in taken:
            continue
        part = parts["held-out" if item.is_held_out() else "train"]
        part.append(_sentence(len(part) + 1, item, segmenter))
    if gold:
        parts["with-gold"] = read_treebank(gold) + parts["train"]
    write_treebanks([(output / f"{name}.conllu", part) for name, part in parts.items()])
    for name, part in parts.items():
        say(f"{name}: {len(part):,} trees, {sum(len(tree.rows) for tree in part):,} words")


if __name__ == "__main__":
    run_script(main)
