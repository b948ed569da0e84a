"""Store the trees of a sheet's texts without any of the text. See labels/trees/README.md."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from tree_check import read_checked
from tree_notation import Span, Tree, Word, align, placed_lines, read_sheet, tidy

from spacy_biaffine import InputError
from spacy_biaffine.cli.commands import say
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.io.writing import check_outputs, open_output

_HEADER = "# Model-labelled trees: source, checksum, offsets, tags, heads, labels\n"


def checksum(text: str) -> str:
    return hashlib.sha256(tidy(text).encode()).hexdigest()[:12]


def _rows(source: str, text: str, trees: list[Tree]) -> Iterator[str]:
    for tree, spans in zip(trees, align(trees, text), strict=True):
        _, *columns = (" ".join(map(str, column)) for column in zip(*tree, strict=True))
        offsets = " ".join(f"{start}-{end}" for start, end in spans)
        yield "\t".join([source, checksum(text), offsets, *columns]) + "\n"


def read_standoff(
    path: Path, texts: dict[tuple[str, str], str]
) -> Iterator[tuple[str, str, str, Tree, list[Span]]]:
    """The place, source, text, tree and offsets of each row. `texts` go by source and checksum."""
    for place, line in placed_lines(path):
        try:
            source, key, *columns = line.split("\t")
            text, tree, spans = texts[source, key], [], []
            for offsets, tag, head, label in zip(*map(str.split, columns), strict=True):
                start, end = map(int, offsets.split("-"))
                if not 0 <= start < end <= len(text) or int(head) < 0:
                    raise ValueError
                spans.append((start, end))
                tree.append(Word(text[start:end], tag, int(head), label))
            if not tree:
                raise ValueError
        except KeyError:
            raise InputError(f"{place}: {source} has no text with the checksum {key}.") from None
        except ValueError:
            raise InputError(f"{place}: this is not a row of stand-off trees.") from None
        yield place, source, text, tree, spans


def main(sheet: Path, answers: list[Path], output: Annotated[Path, typer.Option()]) -> None:
    """Nothing is written unless every answer passes the check."""
    check_outputs([output], inputs=[sheet, *answers])
    texts = read_sheet(sheet)
    entries = read_checked(answers, texts)
    with open_output(output) as file:
        file.write(_HEADER)
        for number, trees in entries:
            file.writelines(_rows(*texts[number], trees))
    say(f"Wrote {output}: {len(entries):,} of the sheet's {len(texts):,} texts")


if __name__ == "__main__":
    run_script(main)
