"""Fetch the public conversation, questions, law, English and words, and write each as plain lines.

Usage: everyday_text.py FOLDER
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from spacy_biaffine.io.reading import read_text, split_lines
from spacy_biaffine.io.treebanks import read_treebank
from spacy_biaffine.io.writing import check_outputs, open_output
from spacy_biaffine.packaging.downloads import ASSETS, fetch


def asset(name: str) -> Path:
    return fetch(next(asset for asset in ASSETS if asset.path.endswith(name)), Path("assets"))


def lines(name: str) -> list[str]:
    return [line for line in split_lines(read_text(asset(name))) if line.strip()]


def genres() -> dict[str, Iterable[str]]:
    articles = json.loads(asset("xquad.vi.json").read_bytes())["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    talpco = "".join(read_text(asset("data_vie-token.txt"))).split("<EOS>")
    events = map(json.loads, lines("test.vi.jsonl"))
    return {
        "conversation": [
            *(line.split("\t")[2] for line in lines("vie_sentences.tsv.bz2")),
            *(event[key] for event in events for key in ("premise", "choice1", "choice2")),
        ],
        "questions": [pair["question"] for paragraph in paragraphs for pair in paragraph["qas"]],
        "law": [*lines("bo-luat-dan-su.txt"), *lines("bo-luat-lao-dong.txt")],
        "words": [w for line in lines("words.txt") if ":" not in (w := json.loads(line)["text"])],
        # For tests only. Each block is a number, then a word on each line.
        "talpco": [block.split(maxsplit=1)[1] for block in talpco if block.strip()],
        "english": [s.text() for s in read_treebank(asset("en_ewt-ud-train.conllu"))],
    }


def main(folder: str) -> None:
    for name, texts in genres().items():
        check_outputs([path := Path(folder, f"{name}.raw.txt")], make_folders=True)
        with open_output(path) as file:
            # A blank line keeps each text from running into the next.
            file.writelines(" ".join(text.split()) + "\n\n" for text in texts)


if __name__ == "__main__":
    main(*sys.argv[1:])
