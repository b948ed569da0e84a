"""Commands for what is learned before the parser: word boundaries, word vectors and ELMo."""

from pathlib import Path
from typing import Annotated

import typer

from ..annotations.sentence import FORM
from ..errors import InputError
from ..io.saved_tokenizer import read_segmenter
from ..io.treebanks import read_treebank
from ..io.word_lists import read_word_list
from ..io.writing import check_kind, check_outputs, replacing, replacing_folder
from ..runtime.threads import usable_cores
from ..text.normalize import normalize_word
from ..text.words.pyvi_weights import load_pyvi_weights
from ..training.raw_text import read_except
from .commands import add_command, say, tell
from .options import output_option, positive

_POOR_COVERAGE = 0.8
_PACKED = rb".{1,2}format_version"
Excluded = Annotated[
    list[Path] | None,
    typer.Option("--exclude", metavar="TEXT...", help="Never take sentences that match these"),
]
WordList = Annotated[Path | None, typer.Option(metavar="FILE", help="A word on each line")]
Segmented = Annotated[Path, typer.Argument(help="Segmented text")]


def add_commands(app: typer.Typer) -> None:
    add_command(app, "train-boundaries", train_boundaries)
    add_command(app, "train-restorer", train_restorer)
    add_command(app, "train-vectors", train_vectors)
    add_command(app, "convert-vectors", convert_vectors)
    add_command(app, "train-elmo", train_elmo)


def train_boundaries(
    gold: Annotated[list[Path], typer.Argument(help="CoNLL-U, or text with the right words")],
    output: Annotated[Path, output_option()],
    text: Annotated[list[Path], typer.Option(metavar="TEXT...", help="From segment --plain")],
    words: WordList = None,
    exclude: Excluded = None,
    steps: Annotated[int, positive()] = 1500,
) -> None:
    """Train the word boundaries of VietnameseTokenizer.v2."""
    from ..training.tokenizing import boundaries as fit_boundaries

    check_outputs([output], inputs=[*gold, *text, *(exclude or ()), *filter(None, [words])])
    check_kind(output, _PACKED, "a file from train-boundaries")
    word_list = _read_words(words)
    sentences, raw = (read_except(paths, exclude or ()) for paths in (gold, text))
    _write_bytes(
        output, fit_boundaries.train_boundaries(sentences, raw, word_list, steps).to_bytes()
    )


def train_restorer(
    texts: Annotated[list[Path], typer.Argument(help="Segmented text or CoNLL-U")],
    output: Annotated[Path, output_option()],
    stress: Annotated[
        list[Path] | None, typer.Option(metavar="TEXT...", help="More, of the kind to do well on")
    ] = None,
    words: WordList = None,
    exclude: Excluded = None,
    epochs: Annotated[int, positive()] = 8,
    chat: Annotated[
        list[Path] | None, typer.Option(metavar="TEXT...", help="Informal text, as it was typed")
    ] = None,
    source: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Continue from this pipeline's restorer")
    ] = None,
) -> None:
    """Learn to restore diacritics and chat spellings, from text that is spelled well."""
    from ..training.tokenizing import restorer as fit_restorer

    given = [*texts, *(stress or ()), *(chat or ()), *(exclude or ())]
    check_outputs([output], inputs=[*given, *filter(None, [words, source])])
    check_kind(output, _PACKED, "a file from train-restorer")
    start = read_segmenter(source).restorer if source else None
    if source and not start:
        raise InputError(f"{source}: its tokenizer has no restorer to continue from.")
    word_list = [*_read_words(words), *load_pyvi_weights().lexicon]
    general, stressed, informal = (
        read_except(paths or (), exclude or ()) for paths in (texts, stress, chat)
    )
    restorer = fit_restorer.train_restorer(
        general, stressed, word_list, epochs, say, chat=informal, start=start
    )
    _write_bytes(output, restorer.to_bytes())


def _read_words(path: Path | None) -> list[str]:
    return list(map(normalize_word, read_word_list(path).words if path else ()))


def _write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def train_vectors(
    text: Segmented,
    output: Path,
    width: Annotated[int, positive()] = 100,
    epochs: Annotated[int, positive()] = 5,
    min_count: Annotated[int, positive()] = 5,
) -> None:
    """Train word2vec vectors on segmented text."""
    from ..training.pretraining import vectors

    check_outputs([output], inputs=[text])
    check_kind(output, rb"\d+ \d+\n", "a word2vec file")
    workers = usable_cores()
    vectors.train_vectors(
        text, output, width=width, epochs=epochs, min_count=min_count, workers=workers
    )


def convert_vectors(
    vectors: Annotated[Path, typer.Argument(help="word2vec, fastText .vec or GloVe")],
    output: Annotated[Path, typer.Argument(help="A folder")],
    max_words: Annotated[int | None, positive("Keep the first so many")] = None,
    width: Annotated[int | None, positive("Reduce to this width by PCA")] = None,
    treebank: Annotated[str | None, typer.Option(help="Report how much of it they cover")] = None,
    lang: Annotated[str, typer.Option(help="Of the pipeline that will use them")] = "vi",
) -> None:
    """Convert a vectors file into a folder for `paths.vectors`."""
    from ..packaging.exporting import vectors_files
    from ..training.pretraining.vectors import coverage, load_vectors, save_vectors

    sentences = read_treebank(treebank) if treebank else []
    with replacing_folder(output, vectors_files, "converted vectors") as draft:
        nlp = load_vectors(vectors, lang=lang, max_words=max_words or 0, width=width or 0)
        save_vectors(nlp, draft)
    say("{:,} vectors of width {}.".format(*nlp.vocab.vectors.shape))
    if sentences:
        shares = coverage(nlp.vocab, [row[FORM] for s in sentences for row in s.words])
        say("Coverage: " + ", ".join(f"{share:.1%} of {name}" for name, share in shares.items()))
        if shares["words"] < _POOR_COVERAGE or shares.get("compounds", 1) < _POOR_COVERAGE / 2:
            tell(
                "Warning: the vectors cover the treebank poorly. Were they trained on "
                "word-segmented text of this language?"
            )


def train_elmo(
    text: Segmented,
    output: Annotated[Path, typer.Argument(help="A folder")],
    width: Annotated[int, positive("Of each direction's output")] = 64,
    words: Annotated[int, positive("How many to train on")] = 2_000_000,
) -> None:
    """Pre-train a small ELMo on segmented text."""
    from ..training.pretraining.elmo import pretrain_elmo

    pretrain_elmo(text, output, width=width, words=words)
