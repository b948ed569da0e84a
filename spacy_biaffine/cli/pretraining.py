"""Commands for what is learned before the parser: word boundaries, word vectors and ELMo."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..formats.conllu import FORM
from ..formats.files import open_output
from ..formats.treebanks import read_treebank
from .options import add_command, positive

_POOR_COVERAGE = 0.8


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "train-tokenizer", train_tokenizer)
    parser.add_argument("treebank", metavar="TREEBANK")
    parser.add_argument("output", type=Path, metavar="FILE")
    parser.add_argument("--text", type=Path, metavar="SEGMENTED", help="to learn names from")

    parser = add_command(commands, "train-vectors", train_vectors)
    parser.add_argument("text", type=Path, metavar="SEGMENTED")
    parser.add_argument("output", type=Path, metavar="FILE")
    parser.add_argument("--width", type=positive, default=100)
    parser.add_argument("--epochs", type=positive, default=5)
    parser.add_argument("--min-count", type=positive, default=5)

    parser = add_command(commands, "convert-vectors", convert_vectors)
    parser.add_argument(
        "vectors", type=Path, metavar="FILE", help="word2vec, fastText .vec or GloVe"
    )
    parser.add_argument("output", type=Path, metavar="FOLDER")
    parser.add_argument("--max-words", type=positive, default=0, help="keep the first so many")
    parser.add_argument("--width", type=positive, default=0, help="reduce to this width by PCA")
    parser.add_argument("--treebank", help="report how much of it the vectors cover")
    parser.add_argument("--lang", default="vi", help="of the pipeline that will use them")

    parser = add_command(commands, "train-elmo", train_elmo)
    parser.add_argument("text", type=Path, metavar="SEGMENTED")
    parser.add_argument("output", type=Path, metavar="FOLDER")
    parser.add_argument("--width", type=positive, default=64, help="of each direction's output")
    parser.add_argument("--words", type=positive, default=2_000_000, help="how many to train on")


def train_tokenizer(arguments: Namespace) -> None:
    """Learn corrections that move pyvi's word boundaries toward a treebank's."""
    from ..text.corrections import Corrections
    from ..training.corrections import count_capitals, learn_weights
    from ..training.raw_text import read_segmented

    sentences = read_treebank(arguments.treebank)
    corrections = Corrections()
    if arguments.text:
        count_capitals(read_segmented(arguments.text), corrections)
    learn_weights(([row[FORM] for row in sentence.words] for sentence in sentences), corrections)
    with open_output(arguments.output) as file:
        json.dump(corrections.to_json(), file, ensure_ascii=False)


def train_vectors(arguments: Namespace) -> None:
    """Train word2vec vectors on segmented text."""
    from ..training import vectors

    vectors.train_vectors(
        arguments.text,
        arguments.output,
        width=arguments.width,
        epochs=arguments.epochs,
        min_count=arguments.min_count,
        workers=os.cpu_count() or 1,
    )


def convert_vectors(arguments: Namespace) -> None:
    """Convert a vectors file into a folder for `paths.vectors`."""
    from ..training.vectors import coverage, load_vectors

    sentences = read_treebank(arguments.treebank) if arguments.treebank else []
    nlp = load_vectors(
        arguments.vectors, lang=arguments.lang, max_words=arguments.max_words, width=arguments.width
    )
    arguments.output.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(arguments.output)
    print("{:,} vectors of width {}.".format(*nlp.vocab.vectors.shape))
    if sentences:
        shares = coverage(nlp.vocab, [row[FORM] for s in sentences for row in s.words])
        print("Coverage: " + ", ".join(f"{share:.1%} of {name}" for name, share in shares.items()))
        if shares["words"] < _POOR_COVERAGE or shares.get("compounds", 1) < _POOR_COVERAGE / 2:
            print(
                "Warning: the vectors cover the treebank poorly. Were they trained on "
                "word-segmented text of this language?",
                file=sys.stderr,
            )


def train_elmo(arguments: Namespace) -> None:
    """Pre-train a small ELMo on segmented text."""
    from ..training.elmo import pretrain_elmo

    pretrain_elmo(arguments.text, arguments.output, width=arguments.width, words=arguments.words)
