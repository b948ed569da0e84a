"""Join the model-labelled trees with the fetched text, and write them as CoNLL-U.

train.conllu     nine tenths of the texts
held-out.conllu  the tenth whose checksum is divisible by 10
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

from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.io.writing import open_output

_CLOSING = re.compile(r"[.,;:!?…%)\]”]|[.!?]+")
_OPENING = ("(", "[", "“")


class Labelled(NamedTuple):
    source: str
    # The checksum of the whole text, which may have other sentences.
    key: str
    tree: Tree
    # For each word but the last, whether a space follows.
    spaces: list[bool]

    def text(self) -> str:
        pairs = zip(self.tree, [*self.spaces, False], strict=True)
        return "".join(word.form + " " * space for word, space in pairs)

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


def _conllu(name: str, item: Labelled) -> Iterator[str]:
    yield f"# sent_id = {name}\n# source = model-labelled\n# text = {item.text()}\n"
    for n, (word, space) in enumerate(zip(item.tree, [*item.spaces, True], strict=True), 1):
        misc = "_" if space else "SpaceAfter=No"
        yield f"{n}\t{word.form}\t_\t{word.tag}\t_\t_\t{word.head}\t{word.label}\t_\t{misc}\n"
    yield "\n"


def main(labels: Path, output: Path, assets: Annotated[Path, typer.Option()]) -> None:
    items = [*written(labels), *fetched(labels, assets)]
    for name, is_held_out in {"train": False, "held-out": True}.items():
        part = [item for item in items if item.is_held_out() == is_held_out]
        with open_output(path := output / f"{name}.conllu", make_folders=True) as file:
            for number, item in enumerate(part, 1):
                file.writelines(_conllu(f"{item.source}-{item.key}-{number}", item))
        say(f"Wrote {path}: {len(part):,} trees, {sum(len(item.tree) for item in part):,} words")


if __name__ == "__main__":
    run_script(main)
