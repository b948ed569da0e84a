"""spaCy's table of scores, and between its rows the progress and the time left."""

import sys
from collections.abc import Callable
from typing import IO, Any

from spacy.language import Language
from spacy.training.loggers import console_logger

from ..progress import progress

_Logger = tuple[Callable[[dict[str, Any] | None], None], Callable[[], None]]


def progress_logger() -> Callable[..., _Logger]:
    return _set_up


def _set_up(nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr) -> _Logger:
    log_scores, finalize = console_logger()(nlp, stdout, stderr)
    settings = nlp.config.interpolate()["training"]
    # A continued run is told only of the steps that are left.
    done = settings["optimizer"].get("first_step", 0)
    total = done + settings["max_steps"] + 1 if settings["max_steps"] else None
    shown = progress("Training", total, unit="steps", done=done)

    def log_step(info: dict[str, Any] | None) -> None:
        if info is not None:
            shown.clear()
            log_scores(info)
            stdout.flush()
        shown.update()

    def finish() -> None:
        shown.close()
        finalize()

    return log_step, finish
