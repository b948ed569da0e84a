"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..annotations.items import Rejected
from ..annotations.sentence import LEMMA, UNKNOWN, UPOS, XPOS, Sentence
from ..io.inputs import INPUT_FORMATS
from ..io.word_lists import read_word_list
from ..jobs.worker import ModelChoice
from ..tasks.registry import TASKS
from .commands import tell


def choice(names: Iterable[str], *flags: str, help: str = "") -> Any:
    """An option that takes one of the `names`."""
    known = list(names)

    def check(value: str) -> str:
        if value and value not in known:
            raise typer.BadParameter(f"{value!r} is not one of {', '.join(known)}.")
        return value

    return typer.Option(*flags, parser=check, metavar="|".join(known), help=help)


def flag(name: str, help: str = "") -> Any:
    return typer.Option(name, help=help)


def positive(help: str = "") -> Any:
    return typer.Option(min=1, metavar="N", help=help)


def output_option(help: str = "") -> Any:
    return typer.Option("--output", "-o", metavar="PATH", help=help)


ModelName = Annotated[
    str | None,
    typer.Option("--model", metavar="NAME_OR_PATH", help="Default: the bundled pipeline"),
]
PrecisionName = Annotated[
    str | None, choice(["int8", "mixed", "float32"], "--precision", help="Default: the pipeline's")
]
GpuId = Annotated[int, typer.Option("--gpu-id", help="-1 is the CPU")]
Encoding = Annotated[
    str | None, typer.Option("--encoding", help="Such as cp1258. Default: Unicode")
]
WordsFile = Annotated[
    Path | None,
    typer.Option("--words", metavar="FILE", help="On each line a word, `a | b` or `typed = meant`"),
]
NoRestore = Annotated[
    bool, flag("--no-restore", "Do not restore diacritics or expand chat spellings")
]
TextField = Annotated[
    str | None,
    typer.Option("--text-field", metavar="NAME", help="The column or field with the text"),
]
InputFormat = Annotated[
    str | None, choice(INPUT_FORMATS, "--input-format", help="Default: what a file looks like")
]
TaskName = Annotated[str | None, choice(TASKS, "--task", help="Default: what the files have")]
AsJson = Annotated[bool, flag("--json", "Print JSON")]


def model_choice(
    name: str | None,
    precision: str | None,
    gpu_id: int,
    words: Path | None = None,
    no_restore: bool = False,
    no_entities: bool = False,
) -> ModelChoice:
    return ModelChoice(
        name,
        precision,
        gpu_id,
        read_word_list(words) if words else None,
        not no_restore,
        not no_entities,
    )


def refuse_together(flags: dict[str, Any]) -> None:
    if len(given := [name for name, value in flags.items() if value]) > 1:
        raise typer.BadParameter(f"{given[0]} cannot go with {given[1]}.")


def needs_given_tags(missing: list[str], first: object) -> bool:
    """Whether the pipeline reads tags that it does not predict. The input must then have them."""
    if not missing or first is None or isinstance(first, Rejected):
        return False
    rows = first.words if isinstance(first, Sentence) else []
    if all(row[column] == UNKNOWN for row in rows for column in (LEMMA, UPOS, XPOS)):
        tell(
            f"Warning: the pipeline reads {' and '.join(missing)}, which it does not predict and "
            "the input lacks, so it will parse poorly. Give it a tagged file."
        )
        return False
    return True
