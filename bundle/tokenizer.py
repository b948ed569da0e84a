"""Train the word boundaries and the restorer, and save them as a pipeline's tokenizer."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_biaffine.cli.main import run_script
from spacy_biaffine.cli.options import output_option
from spacy_biaffine.cli.pretraining import train_boundaries, train_restorer
from spacy_biaffine.io.writing import check_outputs, replacing
from spacy_biaffine.text.segmenter import Segmenter
from spacy_biaffine.text.spelling.restorer import Restorer
from spacy_biaffine.text.words.boundary_model import BoundaryModel


def main(
    plain: Path,
    output: Annotated[Path, output_option()],
    gold: Annotated[Path, typer.Option()],
    written: Annotated[Path, typer.Option()],
    words: Annotated[Path, typer.Option()],
    exclude: Annotated[list[Path], typer.Option()],
    steps: Annotated[int, typer.Option()],
    epochs: Annotated[int, typer.Option()],
) -> None:
    """`plain` holds the texts as pyvi's weights segment them."""
    text, everyday, law, english = (
        plain / f"{name}.txt" for name in ("text", "everyday", "law", "english")
    )
    boundaries, restorer = output / "boundaries", output / "restorer"
    check_outputs([boundaries, restorer], make_folders=True)
    output.mkdir(parents=True, exist_ok=True)
    right = [gold, *sorted(written.glob("*.txt"))]
    train_boundaries(right, boundaries, [text, everyday, law], words, exclude, steps)
    # A file that is named twice counts twice.
    general, stressed = [text, law, english, english], [everyday, *right, *right]
    train_restorer(general, restorer, stressed, words, exclude, epochs)
    segmenter = Segmenter(
        BoundaryModel.from_bytes(boundaries.read_bytes()),
        Restorer.from_bytes(restorer.read_bytes()),
    )
    with replacing(output / "tokenizer") as draft:
        draft.write_bytes(segmenter.to_bytes())


if __name__ == "__main__":
    run_script(main)
