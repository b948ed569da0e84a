"""Parse in threads, so that the event loop stays free, and batch the requests that wait."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from spacy.language import Language

from .answers import answer_all
from .refusals import Refused
from .schemas import ParseRequest

# In characters. A longer request takes the other lane, where it keeps no short one waiting.
LONGEST_SHORT = 5_000
MOST_WAITING = 20_000_000
_BATCH_SIZE = 20_000
# Every text costs time, however short it is.
_SMALLEST_SIZE = 50
# A memory zone outlasts its batch, since spaCy needs time to learn the common words again.
_STRINGS_PER_ZONE = 30_000
_IDLE_SECONDS = 1.0


@dataclass
class _Job:
    request: ParseRequest
    size: int
    answer: asyncio.Future[bytes]


class _Lane(threading.Thread):
    """Takes whatever has arrived as its next batch, so a lone request waits for nothing."""

    def __init__(self, nlp: Language) -> None:
        super().__init__(daemon=True)
        self._nlp = nlp
        # None ends the thread.
        self.jobs: SimpleQueue[_Job | None] = SimpleQueue()
        # The size of the unanswered jobs. Only the event loop touches it.
        self.waiting = 0

    def run(self) -> None:
        strings = self._nlp.vocab.strings
        while first := self.jobs.get():
            with self._nlp.memory_zone():
                limit, batch = len(strings) + _STRINGS_PER_ZONE, self._fill([first])
                while batch:
                    loop = batch[0].answer.get_loop()
                    loop.call_soon_threadsafe(_deliver, batch, self._answer(batch))
                    batch = self._fill([]) if len(strings) < limit else []
            del first

    def _fill(self, batch: list[_Job]) -> list[_Job]:
        size = sum(job.size for job in batch)
        with suppress(Empty):
            while size < _BATCH_SIZE:
                if (job := self.jobs.get(block=not batch, timeout=_IDLE_SECONDS)) is None:
                    self.jobs.put(None)
                    break
                batch.append(job)
                size += job.size
        return batch

    def _answer(self, batch: list[_Job]) -> list[bytes | Exception]:
        try:
            return list(answer_all(self._nlp, [job.request for job in batch]))
        except Exception as error:  # One request's failure must not be the others'.
            return [error] if len(batch) == 1 else [self._answer([job])[0] for job in batch]


def _deliver(batch: list[_Job], answers: list[bytes | Exception]) -> None:
    for job, answer in zip(batch, answers, strict=True):
        if job.answer.cancelled():
            continue
        if isinstance(answer, Exception):
            job.answer.set_exception(answer)
        else:
            job.answer.set_result(answer)


class Batcher:
    def __init__(self, nlp: Language) -> None:
        self._longest_text = nlp.max_length
        self._short, self._long = _Lane(nlp), _Lane(nlp)

    @contextmanager
    def running(self) -> Iterator[None]:
        for lane in (self._short, self._long):
            lane.start()
        try:
            yield
        finally:
            for lane in (self._short, self._long):
                lane.jobs.put(None)
                lane.join()

    async def answer(self, request: ParseRequest) -> bytes:
        sizes = [max(len(text), _SMALLEST_SIZE) for text in request.all_texts]
        if max(sizes, default=0) > self._longest_text:
            raise Refused(413, f"A text has over {self._longest_text:,} characters. Split it.")
        job = _Job(request, sum(sizes), asyncio.get_running_loop().create_future())
        lane = self._short if job.size <= LONGEST_SHORT else self._long
        if lane.waiting > MOST_WAITING:
            raise Refused(503, "Too much text is waiting to be parsed. Try again later.")
        lane.waiting += job.size
        lane.jobs.put(job)
        try:
            return await job.answer
        finally:
            lane.waiting -= job.size
