"""Fetch the smaller public texts, and write each that the folder lacks as plain lines.

everyday.txt   conversation and questions
comments.txt   comments from social media, as they were typed
commands.txt   commands to an assistant
law.txt        the civil and labour codes
english.txt    what the restorer must leave alone
words.txt      a word list
held-out.txt   sentences that are scored on, and that no step may learn from
"""

import json
from collections.abc import Iterator
from pathlib import Path

from entity_sources import read_candidates

from spacy_biaffine.cli.main import run_script
from spacy_biaffine.io.reading import read_lines, read_text
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.io.writing import open_output
from spacy_biaffine.packaging.assets import ASSETS
from spacy_biaffine.packaging.downloads import fetch


def _asset(assets: Path, name: str) -> Path:
    return fetch(next(asset for asset in ASSETS if asset.path.endswith(name)), assets)


def _lines(assets: Path, name: str) -> Iterator[str]:
    return filter(str.strip, read_lines(_asset(assets, name)))


def everyday(assets: Path) -> Iterator[str]:
    yield from (line.split("\t")[2] for line in _lines(assets, "vie_sentences.tsv.bz2"))
    yield from _lines(assets, "common-voice.txt")
    for event in map(json.loads, _lines(assets, "test.vi.jsonl")):
        yield from (event[key] for key in ("premise", "choice1", "choice2"))
    for article in json.loads(_asset(assets, "xquad.vi.json").read_bytes())["data"]:
        yield from (pair["question"] for part in article["paragraphs"] for pair in part["qas"])


def comments(assets: Path) -> Iterator[str]:
    return read_candidates("vihos", assets)


def commands(assets: Path) -> Iterator[str]:
    return read_candidates("massive", assets)


def law(assets: Path) -> Iterator[str]:
    for name in ("bo-luat-dan-su.txt", "bo-luat-lao-dong.txt"):
        yield from _lines(assets, name)


def english(assets: Path) -> Iterator[str]:
    return (s.text() for s in read_treebank(_asset(assets, "en_ewt-ud-train.conllu")))


def words(assets: Path) -> Iterator[str]:
    headwords = (json.loads(line)["text"] for line in _lines(assets, "words.txt"))
    return (word for word in headwords if ":" not in word)  # Those are templates.


def held_out(assets: Path) -> Iterator[str]:
    """TALPCo. Each block is a number, then a word on each line."""
    blocks = "".join(read_text(_asset(assets, "data_vie-token.txt"))).split("<EOS>")
    return (block.split(maxsplit=1)[1] for block in blocks if block.strip())


def main(folder: Path, assets: Path) -> None:
    for read in (everyday, comments, commands, law, english, words, held_out):
        if not (path := folder / f"{read.__name__.replace('_', '-')}.txt").exists():
            with open_output(path, make_folders=True) as file:
                file.writelines(" ".join(text.split()) + "\n" for text in read(assets))


if __name__ == "__main__":
    run_script(main)
