"""Train the word boundaries, the restorer and the sentence breaker: a pipeline's tokenizer."""

from pathlib import Path
from typing import Annotated

import typer
from breaker import train_breaker
from breaker_text import read_sources

from spacy_biaffine.cli.main import run_script
from spacy_biaffine.cli.options import output_option
from spacy_biaffine.cli.pretraining import train_boundaries, train_restorer
from spacy_biaffine.io.reading import read_lines
from spacy_biaffine.io.saved_tokenizer import read_segmenter
from spacy_biaffine.io.writing import check_outputs, open_output, replacing
from spacy_biaffine.text.segmenter import Segmenter
from spacy_biaffine.text.segmenting import format_segmented, segment_text
from spacy_biaffine.text.spelling.restorer import Restorer
from spacy_biaffine.text.words.boundary_model import BoundaryModel


def write_chat(files: list[Path], output: Path) -> None:
    segmenter = Segmenter()
    with open_output(output) as file:
        for line in (line for path in files for line in read_lines(path)):
            sentences = segment_text(segmenter, line.replace(" | ", " "))
            file.writelines(format_segmented(words) + "\n" for words in sentences)


def main(
    plain: Path,
    output: Annotated[Path, output_option()],
    gold: Annotated[Path, typer.Option()],
    written: Annotated[Path, typer.Option()],
    texts: Annotated[Path, typer.Option()],
    exclude: Annotated[list[Path], typer.Option()],
    steps: Annotated[int, typer.Option()],
    epochs: Annotated[int, typer.Option()],
    breaker_steps: Annotated[int, typer.Option()],
    source: Annotated[Path | None, typer.Option()] = None,
) -> None:
    """`plain` holds the texts as pyvi's weights segment them, and `texts` the smaller ones raw.

    A pipeline in `source` gives the word boundaries, and the restorer to continue from.
    """
    text, everyday, law, english = (
        plain / f"{name}.txt" for name in ("text", "everyday", "law", "english")
    )
    words, comments, commands = (texts / f"{n}.txt" for n in ("words", "comments", "commands"))
    boundaries, restorer, chat = (output / name for name in ("boundaries", "restorer", "chat.txt"))
    check_outputs([boundaries, restorer, chat], make_folders=True)
    output.mkdir(parents=True, exist_ok=True)
    marked, remarks = sorted(written.glob("*.txt")), sorted(written.glob("remarks/*.txt"))
    right = [gold, *marked]
    if source:
        joiner = read_segmenter(source).joiner
    else:
        train_boundaries(right, boundaries, [text, everyday, law], words, exclude, steps)
        joiner = BoundaryModel.from_bytes(boundaries.read_bytes())
    # A file that is named twice counts twice.
    write_chat([comments, comments, commands, *remarks], chat)
    general, stressed = [text, law, english, english], [everyday, *right, *right]
    train_restorer(general, restorer, stressed, words, exclude, epochs, [chat], source)
    segmenter = Segmenter(joiner, Restorer.from_bytes(restorer.read_bytes()))
    sources = read_sources(segmenter, plain, texts, gold, written, exclude)
    segmenter.breaker = train_breaker(sources, breaker_steps)
    with replacing(output / "tokenizer") as draft:
        draft.write_bytes(segmenter.to_bytes())


if __name__ == "__main__":
    run_script(main)
