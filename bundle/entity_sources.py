"""The sentences that entity labels may stand on.

Labels find their sentence by its checksum, so a change to what a source yields loses them. For
that reason nothing here uses the package's tokenizer or sentence splitter.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

import openpyxl

from spacy_biaffine.packaging.assets import ASSETS, EARLIER_BATCHES, FLORES, VTB, read_articles
from spacy_biaffine.packaging.downloads import fetch

_ARTICLE_HEAD, _ARTICLE_LINES = 400, 12


def asset_path(assets: Path, name: str) -> Path:
    return fetch(next(asset for asset in ASSETS if asset.path.endswith(name)), assets)


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig").split("\n")


def as_typed(spaced: str) -> str:
    """Attach the punctuation that the treebank sets apart."""
    text = spaced.replace("LBKT", "(").replace("RBKT", ")")
    text = re.sub(r'" ([^"]*) "', r'"\1"', text)
    text = re.sub(r" (?=[,.;:!?…%)\]”](?!\w))|(?<=[(\[“]) ", "", text)
    return text.replace(" / ", "/")


def news(assets: Path) -> Iterator[str]:
    """Some of these overlap the test sets: choose only among those that the parser trains on."""
    for asset in (VTB["train"], VTB["dev"], *EARLIER_BATCHES):
        for block in "\n".join(_lines(fetch(asset, assets))).split("\n\n"):
            yield as_typed(" ".join(re.findall(r"^\d+\t([^\t]+)", block, re.MULTILINE)))


def split_paragraph(paragraph: str) -> Iterator[str]:
    """Cut at a full stop that follows a lower-case letter or a digit and precedes a capital."""
    start = 0
    for stop in re.finditer(r"(\w)[)\"”]?\. (?=(\w))", paragraph):
        if not stop[1].isupper() and stop[2].isupper():
            yield paragraph[start : stop.end()]
            start = stop.end()
    yield paragraph[start:]


def wikipedia(assets: Path) -> Iterator[str]:
    """The opening of each article that names Vietnam at its start."""
    for _, content in read_articles(asset_path(assets, "corpus.viwiki.tar.gz")):
        article = content.decode("utf-8", errors="replace")
        if "Việt Nam" in article[:_ARTICLE_HEAD]:
            for paragraph in article.split("\n")[:_ARTICLE_LINES]:
                yield from split_paragraph(paragraph)


def ntrex(assets: Path) -> Iterator[str]:
    yield from _lines(asset_path(assets, "newstest2019-ref.vie.txt"))


def flores(assets: Path) -> Iterator[str]:
    for asset in FLORES:
        with fetch(asset, assets).open(encoding="utf-8", newline="") as file:
            yield from (row["text"] for row in csv.DictReader(file, delimiter="\t"))


def vihos(assets: Path) -> Iterator[str]:
    """Whole comments. Those with spans are abuse."""
    with asset_path(assets, "vihos-train.csv").open(encoding="utf-8", newline="") as file:
        yield from (row["content"] for row in csv.DictReader(file) if row["index_spans"] == "[]")


def massive(assets: Path) -> Iterator[str]:
    """Commands. Ids divisible by 10 are a test set."""
    sheet = openpyxl.load_workbook(asset_path(assets, "en-vi-VN.xlsx")).active
    rows = sheet.iter_rows(min_row=2, values_only=True)
    return (str(command) for number, command, _ in rows if int(number) % 10)


SOURCES: dict[str, Callable[[Path], Iterator[str]]] = {
    read.__name__: read for read in (news, wikipedia, ntrex, flores, vihos, massive)
}


def normalise(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_candidates(source: str, assets: Path) -> Iterator[str]:
    """In NFC, with single spaces."""
    return filter(None, map(normalise, SOURCES[source](assets)))
