"""What runs where the model is: load it once, then parse and render batches."""

import copy
import gc
import hashlib
import statistics
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .. import __version__, load
from ..annotations.items import PROBABILITY, Item, Parsed, Rejected
from ..annotations.sentence import Sentence, misc_value
from ..errors import InputError
from ..io.reading import file_checksum, list_files
from ..io.word_lists import WordList
from ..render.outputs import OUTPUT_FORMATS

if TYPE_CHECKING:
    from spacy.language import Language

    from ..pipeline.annotating import Annotator


@dataclass(frozen=True)
class ModelChoice:
    name: str | None
    precision: str | None
    gpu_id: int
    words: WordList | None = None
    restores: bool = True
    entities: bool = True

    def load(self) -> "Language":
        from ..pipeline.loading import use_gpu

        use_gpu(self.gpu_id)
        nlp = load(self.name, precision=self.precision, entities=self.entities)
        segmenter = getattr(nlp.tokenizer, "segmenter", None)
        if self.words:
            if not segmenter:
                raise InputError("--words needs a pipeline with the Vietnamese tokenizer.")
            self.words.teach(segmenter)
        if segmenter and not self.restores:
            segmenter.restores = False
        return nlp


@dataclass(frozen=True)
class Description:
    # The names of the tasks that the pipeline predicts.
    tasks: list[str]
    # Tags that a component reads, and none predicts.
    missing_tags: list[str]
    keeps_arcs: bool
    checksum: str | None
    finds_entities: bool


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
    # What a spreadsheet has a row for: words, clauses or entities.
    rows: str = "words"
    # If not 0, only so many sentences are wanted.
    least_certain: int = 0
    version: str = field(default=__version__)


@dataclass
class Result:
    # As the output format rendered them.
    texts: list[str] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    sentences: int = 0
    words: int = 0
    # Records without a word.
    empty: int = 0
    # For each text, if the job asks for the least certain: its confidence and its words.
    confidences: list[tuple[float, str]] = field(default_factory=list)


# Shorter sentences teach too little to be worth correcting.
_SHORTEST_TO_CORRECT = 4

# A Dask worker may have several threads, and the Annotator keeps a job's options.
_lock = threading.Lock()
_loaded: dict[str, tuple["Annotator", Description]] = {}


def _model_checksum(nlp: "Language") -> str:
    files = (file for file in list_files(Path(nlp.path or "")) if file.suffix != ".pyc")
    return hashlib.sha256("".join(map(file_checksum, files)).encode()).hexdigest()


def _load(job: Job) -> tuple["Annotator", Description]:
    from ..pipeline.annotating import Annotator
    from ..pipeline.inspection import finds_entities, keeps_fixed_arcs, missing_tags, tasks_of

    if job.run not in _loaded:
        unload()
        nlp = job.model.load()
        checksum = _model_checksum(nlp) if job.identify else None
        try:
            # A fault that shows on any text is the model's, and must not set the records aside.
            nlp("a b")
        except Exception as error:
            source = job.model.name or nlp.path
            raise InputError(f"{source}: the pipeline cannot parse: {error}") from None
        tasks = [task.name for task in tasks_of(nlp)]
        description = Description(
            tasks, missing_tags(nlp), keeps_fixed_arcs(nlp), checksum, finds_entities(nlp)
        )
        _loaded[job.run] = Annotator(nlp), description
        # Or each full collection would walk through all that was imported, a tenth of the time.
        gc.freeze()
    return _loaded[job.run]


def unload() -> None:
    while _loaded:
        _loaded.popitem()[1][0].close()
        gc.unfreeze()


def describe(job: Job) -> Description:
    with _lock:
        return _load(job)[1]


def parse_batch(job: Job, batch: list[Item | Rejected]) -> Result:
    with _lock:
        annotator, description = _load(job)
        if (description.checksum, __version__) != (job.checksum, job.version):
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
    chosen = OUTPUT_FORMATS[job.output_format]
    render = chosen.render_rows.get(job.rows, chosen.render)
    for parsed in documents:
        result.empty += not parsed.sentences and getattr(parsed.passage, "fields", None) is not None
        if job.least_certain:
            _keep_candidates(parsed, result)
        result.texts += render(parsed)
        result.sentences += len(parsed.sentences)
        result.words += sum(len(sentence.words) for sentence in parsed.sentences)


def _keep_candidates(parsed: Parsed, result: Result) -> None:
    """A sentence's confidence is the mean probability of its arcs."""
    parsed.sentences = [s for s in parsed.sentences if len(s.words) >= _SHORTEST_TO_CORRECT]
    for sentence in parsed.sentences:
        chances = [float(misc_value(row, PROBABILITY) or 1) for row in sentence.words]
        confidence = statistics.fmean(chances)
        sentence.set_metadata("confidence", f"{confidence:.3f}")
        if parsed.passage:
            sentence.set_metadata("source", " ".join(parsed.passage.place.split()))
        result.confidences.append((confidence, sentence.text()))
    parsed.passage = None


def _reject(item: Item, reason: str) -> Rejected:
    if isinstance(item, Sentence):
        place, content = f"{item.source}:{item.first_line}", str(item)
    else:
        place, content = item.place, item.text
    has_place = reason.startswith(place.rpartition(":")[0] + ":")
    return Rejected(reason if has_place else f"{place}: {reason}", content)
