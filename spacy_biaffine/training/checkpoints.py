"""Let `spacy train` continue an interrupted run."""

import copy
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import srsly
from spacy.language import Language
from thinc.api import Model

from ..errors import InputError
from ..io.reading import file_checksum, list_files
from ..io.writing import replacing
from ..layers.combining import FROZEN_LAYER

_MOST_STEPS_LOST = 200
_own_settings: WeakKeyDictionary[Language, Any] = WeakKeyDictionary()


def _fingerprint(nlp: Language) -> str:
    """Changes with the config and with the files that it names."""
    config = nlp.config.interpolate()
    paths = [path for key, path in config["paths"].items() if path and key != "checkpoint"]
    files = [file for path in paths for file in list_files(str(path)) if file.is_file()]
    described = json.dumps([config, list(map(file_checksum, files))], sort_keys=True, default=str)
    return hashlib.sha256(described.encode()).hexdigest()


def resume(path: str | None) -> Callable[[Language], None]:
    """For `[initialize.after_init]`: keep a checkpoint at `path`, and start from it if it is there.

    The weights and the place in the schedule are restored. Adam's moments start afresh.
    """

    def after_init(nlp: Language) -> None:
        if path is None:
            return
        fingerprint = _fingerprint(nlp)
        settings, training = nlp.config.interpolate()["training"], nlp.config["training"]
        if settings["max_steps"] < 1 or "first_step" not in settings["optimizer"]:
            raise InputError("Checkpoints need training.max_steps and spacy_biaffine.Adam.v1.")
        done = _restore(nlp, Path(path), fingerprint)
        # spaCy's loop reads its settings from the pipeline's config alone. It gets a changed
        # copy, and the pipeline gets its own back at the first step.
        _own_settings[nlp] = training
        training = nlp.config["training"] = copy.deepcopy(training)
        if done:
            training["max_steps"] = settings["max_steps"] - done
            training["optimizer"]["first_step"] = done
            training["seed"] = (settings["seed"] or 0) + done
        training["before_update"] = {
            "@callbacks": "spacy_biaffine.save_checkpoint.v1",
            "path": path,
            "fingerprint": fingerprint,
            "first_step": done,
            "steps": settings["max_steps"],
            "every": min(settings["eval_frequency"], _MOST_STEPS_LOST),
            "then": training["before_update"],
        }

    return after_init


def _restore(nlp: Language, path: Path, fingerprint: str) -> int:
    if not path.exists():
        return 0
    try:
        saved: Any = srsly.read_msgpack(path)
        is_same_run = saved["fingerprint"] == fingerprint
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: the checkpoint is damaged. Delete it to start again.") from None
    if not is_same_run:
        print(f"{path} belongs to another config or other data. Starting from the beginning.")
        return 0
    for name, weights in saved["components"].items():
        nlp.get_pipe(name).from_bytes(weights, exclude=["vocab"])  # type: ignore[attr-defined]
    print(f"Continuing from step {saved['step']} of {path}. Steps below count from there.")
    return saved["step"]


def _learns(model: Model) -> bool:
    """A frozen transformer is a gigabyte that a continued run builds again anyway."""
    if model.name == FROZEN_LAYER:
        return False
    return bool(model.param_names or model.shims) or any(map(_learns, model.layers))


def save_checkpoint(
    path: str,
    fingerprint: str,
    first_step: int,
    steps: int,
    every: int,
    then: Callable | None = None,
) -> Callable[[Language, dict[str, Any]], None]:
    """Installed by `resume`. Saves `every` so many steps, and tidies up at its end."""

    def before_update(nlp: Language, progress: dict[str, Any]) -> None:
        if nlp in _own_settings:
            nlp.config["training"] = _own_settings.pop(nlp)
        if then:
            then(nlp, progress)
        step = first_step + progress["step"]
        if step == steps:
            Path(path).unlink(missing_ok=True)
        elif step > first_step and step % every == 0:
            pipes: Any = nlp.pipeline
            weights = {
                name: pipe.to_bytes(exclude=["vocab"])
                for name, pipe in pipes
                if getattr(pipe, "is_trainable", False) and _learns(pipe.model)
            }
            with replacing(Path(path), make_folders=True) as temporary:
                saved = {"fingerprint": fingerprint, "step": step, "components": weights}
                srsly.write_msgpack(temporary, saved)

    return before_update
