"""Commands that prepare data."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..annotations.items import Passage
from ..annotations.sentence import FORM, STYLE, UNKNOWN, XPOS, Sentence
from ..errors import InputError
from ..io.inputs import Reader
from ..io.reading import STANDARD_STREAM, list_files, total_size
from ..io.saved_tokenizer import BUNDLED, read_segmenter
from ..io.treebanks import read_treebank, recognise
from ..io.word_lists import read_word_list
from ..io.writing import check_outputs, open_output
from ..packaging.downloads import fetch_if_public
from ..progress import progress
from ..render.outputs import write_treebanks
from ..render.suffixes import check_suffix
from ..text.normalize import move_tone_to_second_vowel, normalize_word
from ..text.segmenter import Segmenter
from ..text.segmenting import format_segmented, segment_text
from ..training.gold.splitting import split_at_random
from ..training.raw_text import read_passages
from .commands import add_command, say
from .options import (
    Encoding,
    GpuId,
    InputFormat,
    ModelName,
    NoRestore,
    PrecisionName,
    TextField,
    WordsFile,
    flag,
    model_choice,
    output_option,
    positive,
    refuse_together,
)


def add_commands(app: typer.Typer) -> None:
    add_command(app, "fetch", fetch_assets)
    add_command(app, "convert", convert)
    add_command(app, "segment", segment)
    add_command(app, "label", label)


def fetch_assets(paths: list[Path], folder: Path = Path("assets")) -> None:
    """Download and verify those of the paths that are public data. Others must exist."""
    for path in paths:
        if fetch_if_public(path, folder):
            say(f"Verified {path}")


def _write(paths: Sequence[Path], parts: Sequence[list[Sentence]]) -> None:
    outputs = list(zip(paths, parts, strict=True))
    write_treebanks(outputs)
    say(*(f"{path}: {len(sentences):,} sentences" for path, sentences in outputs))


def convert(
    treebanks: Annotated[list[str], typer.Argument(help="Files or folders")],
    output: Annotated[list[Path], output_option("One or several")],
    split: Annotated[str, typer.Option(metavar="RATIO", help="Such as 7:1:2")] = "1",
    without_xpos: Annotated[bool, flag("--without-xpos", "Blank the XPOS column")] = False,
    style: Annotated[str, typer.Option(metavar="NAME", help="Mark another annotation style")] = "",
    encoding: Encoding = None,
) -> None:
    """Check treebanks and write them clean, merged or split: CoNLL-U, .sdp or .ptb."""
    is_ratio = re.fullmatch(r"[1-9]\d{0,8}(:[1-9]\d{0,8})*", split)
    if not is_ratio or len(shares := list(map(int, split.split(":")))) != len(output):
        raise InputError("Give one output, or --split with a positive number for each output.")
    check_outputs(output, make_folders=True)
    sentences = [sentence for path in treebanks for sentence in read_treebank(path, encoding)]
    # An input may only be replaced by a file that still holds all of it.
    is_whole = len(output) == 1 and not without_xpos and {s.format for s in sentences} == {"conllu"}
    if not is_whole or recognise(output[0].name, "", is_treebank=True) not in (None, "conllu"):
        check_outputs(output, inputs=treebanks, make_folders=True)
    for sentence in sentences:
        for row in sentence.rows if without_xpos else ():
            row[XPOS] = UNKNOWN
        if style:
            sentence.set_metadata(STYLE, " ".join(style.split()))
    _write(output, split_at_random(sentences, shares))


def _sentences(segmenter: Segmenter, passage: Passage) -> Iterable[list[str]]:
    if passage.kind == "tokens":
        return [list(filter(None, map(normalize_word, passage.given_words)))]
    return segment_text(segmenter, passage.text, run_ons=passage.kind != "lines")


def segment(
    texts: Annotated[list[Path] | None, typer.Argument(help="Default: standard input")] = None,
    output: Annotated[str, output_option()] = STANDARD_STREAM,
    model: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Default: the bundled pipeline")
    ] = None,
    plain: Annotated[
        bool, flag("--plain", "Use pyvi's weights alone, and restore nothing")
    ] = False,
    phobert: Annotated[bool, flag("--phobert", "Write hoà and not hòa, as PhoBERT has it")] = False,
    words: WordsFile = None,
    no_restore: NoRestore = False,
    input_format: InputFormat = None,
    text_field: TextField = None,
    encoding: Encoding = None,
) -> None:
    """Write text as normalised sentences, one a line, with `_` inside words."""
    refuse_together({"--model": model, "--plain": plain})
    sources = texts or [Path(STANDARD_STREAM)]
    check_suffix(output, [], "plain text")
    check_outputs([output], inputs=[*sources, *filter(None, [words])], make_folders=True)
    segmenter = Segmenter() if plain else read_segmenter(model or BUNDLED)
    segmenter.restores = not no_restore
    if words:
        read_word_list(words).teach(segmenter)
    reader = Reader(input_format, encoding, text_field)
    files = [file for path in sources for file in list_files(path)]
    on_screen = output == STANDARD_STREAM
    shown = progress("Segmenting", total_size(files), unit="bytes", shares_screen=on_screen)
    with open_output(output, make_folders=True) as file, shown:
        for passage in (p for path in files for p in read_passages(path, reader, shown.update)):
            lines = map(format_segmented, _sentences(segmenter, passage))
            if text := ("\n" if passage.kind == "text" else " ").join(lines):
                file.write((move_tone_to_second_vowel(text) if phobert else text) + "\n")


def _forms(treebank: str) -> list[list[str]]:
    return [[row[FORM] for row in sentence.words] for sentence in read_treebank(treebank)]


def label(
    texts: Annotated[list[Path], typer.Argument(help="Segmented text")],
    output: Annotated[Path, output_option("A folder")],
    words: Annotated[int, positive("How many to label")] = 1_000_000,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="TREEBANK...", help="Never take these sentences")
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="TREEBANK", help="Prefer text with a similar vocabulary")
    ] = None,
    model: ModelName = None,
    precision: PrecisionName = None,
    gpu_id: GpuId = -1,
) -> None:
    """Have a teacher pipeline label segmented text. Run it again to continue."""
    from ..training.distillation import label_shards, select_sentences

    nlp = model_choice(model, precision, gpu_id).load()
    held_out = [forms for path in exclude or () for forms in _forms(path)]
    sentences = select_sentences(texts, held_out, words, _forms(like) if like else [])
    if not sentences:
        raise InputError(f"{texts[0]}: no whole sentences of prose found.")
    say(f"Labelling {len(sentences):,} sentences, {sum(map(len, sentences)):,} words.")
    for shard in label_shards(nlp, sentences, output):
        say(f"Wrote {shard}")
