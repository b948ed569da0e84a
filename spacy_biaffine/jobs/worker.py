"""What runs where the model is: load it once, then parse and render batches."""

import copy
import hashlib
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .. import __version__, load
from ..errors import InputError
from ..formats.conllu import Sentence
from ..formats.files import file_checksum, list_files
from ..formats.inputs import Item, Rejected
from ..formats.outputs import OUTPUT_FORMATS

if TYPE_CHECKING:
    from spacy.language import Language

    from ..pipeline.annotating import Annotator


@dataclass(frozen=True)
class ModelChoice:
    name: str | None
    precision: str | None
    gpu_id: int

    def load(self) -> "Language":
        if self.gpu_id >= 0:
            from thinc.api import require_gpu

            try:
                require_gpu(self.gpu_id)
            except ValueError as error:
                raise InputError(f"GPU {self.gpu_id} cannot be used: {error}") from None
        return load(self.name, precision=self.precision)


@dataclass(frozen=True)
class Description:
    # Of "trees", "graphs" and "brackets", those that the pipeline predicts.
    tasks: list[str]
    # Tags that a component reads, and none predicts.
    missing_tags: list[str]
    keeps_arcs: bool
    checksum: str | None


@dataclass(frozen=True)
class Job:
    model: ModelChoice
    # Differs from run to run, so that a long-lived worker never uses an earlier run's model.
    run: str
    # Whether the model's files must be identified, and if so what they were found to be.
    identify: bool
    checksum: str | None = None
    output_format: str = "conllu"
    keep_tags: bool = False
    keep_arcs: bool = False
    probabilities: bool = False


@dataclass
class Result:
    # As the output format rendered them.
    texts: list[str] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    sentences: int = 0
    words: int = 0


# A Dask worker may have several threads, and a pipeline's memory zones are not theirs to share.
_lock = threading.Lock()
_loaded: dict[str, tuple["Annotator", Description]] = {}


def _model_checksum(nlp: "Language") -> str:
    files = (file for file in list_files(Path(nlp.path or "")) if file.suffix != ".pyc")
    return hashlib.sha256("".join([__version__, *map(file_checksum, files)]).encode()).hexdigest()


def _load(job: Job) -> tuple["Annotator", Description]:
    from ..pipeline.annotating import Annotator
    from ..pipeline.inspection import missing_tags, tasks_of

    if job.run not in _loaded:
        unload()
        nlp = job.model.load()
        checksum = _model_checksum(nlp) if job.identify else None
        keeps_arcs = "biaffine_parser" in nlp.pipe_factories.values()
        description = Description(tasks_of(nlp), missing_tags(nlp), keeps_arcs, checksum)
        _loaded[job.run] = Annotator(nlp), description
    return _loaded[job.run]


def unload() -> None:
    while _loaded:
        _loaded.popitem()[1][0].close()


def describe(job: Job) -> Description:
    with _lock:
        return _load(job)[1]


def parse_batch(job: Job, batch: list[Item | Rejected]) -> Result:
    with _lock:
        annotator, description = _load(job)
        if description.checksum != job.checksum:
            raise InputError("The workers have different models or versions. Give all the same.")
        annotator.keep_tags, annotator.keep_arcs = job.keep_tags, job.keep_arcs
        annotator.probabilities = job.probabilities
        result = Result(rejected=[item for item in batch if isinstance(item, Rejected)])
        _parse(job, annotator, [item for item in batch if not isinstance(item, Rejected)], result)
        return result


def _parse(job: Job, annotator: "Annotator", items: list[Item], result: Result) -> None:
    """Halve a batch that fails until the bad items stand alone."""
    try:
        # Parsing fills a Sentence in, which must not become constraints for a second try.
        documents = annotator(copy.deepcopy(items) if job.keep_arcs else items)
    except InputError as error:
        if len(items) == 1:
            result.rejected.append(_reject(items[0], str(error)))
            return
        for half in (items[: len(items) // 2], items[len(items) // 2 :]):
            _parse(job, annotator, half, result)
        return
    for parsed in documents:
        result.texts += OUTPUT_FORMATS[job.output_format].render(parsed)
        result.sentences += len(parsed.sentences)
        result.words += sum(len(sentence.words) for sentence in parsed.sentences)


def _reject(item: Item, reason: str) -> Rejected:
    if isinstance(item, Sentence):
        place, content = f"{item.source}:{item.first_line}", str(item)
    else:
        place, content = item.place, item.text
    has_place = reason.startswith(place.rpartition(":")[0] + ":")
    return Rejected(reason if has_place else f"{place}: {reason}", content)
