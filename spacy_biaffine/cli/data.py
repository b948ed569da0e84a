"""Commands that prepare training data."""

import itertools
import random
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.conllu import STYLE, UNKNOWN, XPOS, Sentence
from ..formats.files import STANDARD_STREAM, open_output
from ..formats.penn import COMMENT
from ..formats.sdp import HEADER, format_sdp
from ..formats.treebanks import read_treebank, recognise
from ..training.assets import ASSETS, fetch
from .options import add_command, add_encoding_option, add_model_options, load_model, positive
from .progress import progress_bar


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "fetch", fetch_assets)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--folder", type=Path, default=Path("assets"), help="default: assets")

    parser = add_command(commands, "convert", convert)
    parser.add_argument("inputs", nargs="+", metavar="TREEBANK", help="files or folders")
    parser.add_argument("--output", "-o", nargs="+", type=Path, required=True, metavar="PATH")
    parser.add_argument("--split", metavar="RATIO", help="such as 7:1:2, a number for each output")
    parser.add_argument("--without-xpos", action="store_true", help="blank the XPOS column")
    parser.add_argument("--style", metavar="NAME", help="mark it as annotated in another style")
    add_encoding_option(parser)

    parser = add_command(commands, "convert-story", convert_story)
    parser.add_argument("story", type=Path, metavar="STORY")
    parser.add_argument("--like", required=True, metavar="TREEBANK", help="mask what this lacks")
    parser.add_argument("--output", "-o", nargs=2, type=Path, required=True, metavar="PATH")

    parser = add_command(commands, "segment", segment)
    parser.add_argument("inputs", nargs="+", type=Path, metavar="TEXT", help="files or folders")
    parser.add_argument("--output", "-o", default=STANDARD_STREAM, metavar="PATH")

    parser = add_command(commands, "label", label)
    parser.add_argument("texts", nargs="+", type=Path, metavar="SEGMENTED")
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--words", type=positive, default=1_000_000, help="how many to label")
    parser.add_argument(
        "--exclude", nargs="+", default=[], metavar="TREEBANK", help="never take these sentences"
    )
    parser.add_argument("--like", metavar="TREEBANK", help="prefer text with a similar vocabulary")
    add_model_options(parser)


def fetch_assets(arguments: Namespace) -> None:
    """Download and verify those of the paths that are public data. Others must exist."""
    known = {(arguments.folder / asset.path).resolve(): asset for asset in ASSETS}
    for path in arguments.paths:
        if asset := known.get(path.resolve()):
            print(f"Verified {fetch(asset, arguments.folder)}")
        elif not path.exists():
            raise InputError(f"{path}: no such file, and it is not one that can be downloaded.")


def _write(sentences: list[Sentence], path: Path) -> None:
    """In the format that the suffix names, or else as CoNLL-U."""
    kind = recognise(path.name, "", is_treebank=True)
    texts = list(map(str, sentences))
    if kind == "sdp":
        frames = any(sentence.format != "sdp2014" for sentence in sentences)
        texts = [f"{HEADER}\n"] * frames + [
            format_sdp(sentence, sentence.metadata("sent_id") or str(number), frames=frames)
            for number, sentence in enumerate(sentences, start=1)
        ]
    elif kind == "brackets":
        if bare := next((s for s in sentences if s.metadata(COMMENT) is None), None):
            raise InputError(f"{bare.source}:{bare.first_line}: the sentence has no brackets.")
        texts = [f"{sentence.metadata(COMMENT)}\n" for sentence in sentences]
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_output(path) as file:
        file.writelines(texts)


def convert(arguments: Namespace) -> None:
    """Check treebanks and write them clean, merged or split: CoNLL-U, .sdp or .ptb."""
    ratio = arguments.split or "1"
    shares = (
        list(map(int, ratio.split(":"))) if re.fullmatch(r"[1-9]\d*(:[1-9]\d*)*", ratio) else []
    )
    if len(shares) != len(arguments.output):
        raise InputError("Give one output, or --split with a positive number for each output.")
    sentences = [s for path in arguments.inputs for s in read_treebank(path, arguments.encoding)]
    if arguments.without_xpos:
        for row in (row for sentence in sentences for row in sentence.rows):
            row[XPOS] = UNKNOWN
    for sentence in sentences if arguments.style else ():
        sentence.set_metadata(STYLE, " ".join(arguments.style.split()))
    order = random.Random(0).sample(range(len(sentences)), len(sentences))
    ends = [len(order) * end // sum(shares) for end in itertools.accumulate(shares, initial=0)]
    for path, (start, end) in zip(arguments.output, itertools.pairwise(ends), strict=True):
        _write([sentences[index] for index in sorted(order[start:end])], path)
        print(f"{path}: {end - start:,} sentences")


def convert_story(arguments: Namespace) -> None:
    """Clean the story that comes with VTB's source, and write its train and dev parts."""
    from ..training.story import read_story

    story = read_story(arguments.story, read_treebank(arguments.like))
    for path, sentences in zip(arguments.output, (story.train, story.dev), strict=True):
        _write(sentences, path)
        print(f"{path}: {len(sentences):,} sentences")
    print(f"Left out {story.left_out:,} sentences that are not trees.")


def segment(arguments: Namespace) -> None:
    """Write raw text as normalised sentences, one a line, with `_` inside words."""
    from ..training.raw_text import format_segmented, read_passages, segment_passages

    passages = (passage for path in arguments.inputs for passage in read_passages(path))
    with open_output(arguments.output) as file:
        on_screen = arguments.output == STANDARD_STREAM
        sentences = progress_bar(
            segment_passages(passages), unit=" sentences", output_on_screen=on_screen
        )
        file.writelines(f"{format_segmented(words)}\n" for words in sentences)


def label(arguments: Namespace) -> None:
    """Have a teacher pipeline label segmented text. Run it again to continue."""
    from ..training.distillation import SENTENCES_PER_SHARD, label_shards, select_sentences

    nlp = load_model(arguments)
    held_out = [sentence for path in arguments.exclude for sentence in read_treebank(path)]
    like = read_treebank(arguments.like) if arguments.like else []
    sentences = select_sentences(arguments.texts, held_out, arguments.words, like)
    if not sentences:
        raise InputError(f"{arguments.texts[0]}: no whole sentences of prose found.")
    print(
        f"Labelling {len(sentences):,} sentences, {sum(map(len, sentences)):,} words.", flush=True
    )
    with progress_bar(total=len(sentences), unit=" sentences") as bar:
        for shard in label_shards(nlp, sentences, arguments.output):
            bar.write(f"Wrote {shard}")
            bar.update(min(bar.total, (int(shard.stem) + 1) * SENTENCES_PER_SHARD) - bar.n)
