"""What the page can ask for while correcting."""

import hashlib
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

from pydantic import BaseModel, Field
from spacy.language import Language

from ...annotations.sentence import Sentence
from ..documents import describe_document
from ..refusals import Refused
from ..schemas import Document
from .drafts import Draft
from .edits import Edit, Surroundings
from .offers import Offers
from .passages import Candidate, ParsedPassage
from .reparsing import parse_draft, to_sentences
from .saved import Origin, SavedSentences

_CONTEXT_CHARACTERS = 160


class Progress(BaseModel):
    file: str
    file_key: str = Field(description="Tells this output from others of the same name.")
    done: int
    left: int


class View(BaseModel):
    draft: Draft
    document: Document = Field(description="Its words are the draft's, in order.")
    checksum: str = Field(description="Of what accepting it would save.")
    place: str
    before: str
    after: str
    joins_before: bool
    joins_after: bool


class Offer(BaseModel):
    name: str = Field(description="For the list of skipped sentences.")
    view: View


def _checksum(*parts: object) -> str:
    return hashlib.sha256("".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


class Corrector:
    def __init__(self, nlp: Language, candidates: list[Candidate], saved: SavedSentences) -> None:
        self._nlp, self._saved, self._offers = nlp, saved, Offers(candidates, saved)
        self._lock = threading.Lock()

    @contextmanager
    def _working(self) -> Iterator[None]:
        try:
            with self._lock, self._nlp.memory_zone():
                self._saved.refresh()
                yield
        except OSError as error:
            message = f"{self._saved.path}: {error.strerror}. Nothing was saved."
            raise Refused(507, message) from None

    def progress(self) -> Progress:
        with self._working():
            path, done, left = self._saved.path, self._saved.count, self._offers.count_left()
        return Progress(file=path.name, file_key=_checksum(path.resolve()), done=done, left=left)

    def offer(self, tab: str, skipped: Collection[str]) -> Offer | None:
        with self._working():
            if not (found := self._offers.next_for(tab, skipped)):
                return None
            return Offer(name=found[0], view=self._view(tab, found[1]))

    def change(self, tab: str, draft: Draft, edit: Edit | None) -> View:
        with self._working():
            return self._view(tab, edit.apply(draft, self._around(draft)) if edit else draft)

    def accept(self, draft: Draft, checksum: str) -> None:
        with self._working():
            sentences = self._sentences(draft)
            if _checksum(*sentences) != checksum:
                message = "The model has changed, and with it this parse. Look at it again."
                raise Refused(409, message, "parse-changed")
            if not self._saved.add(Origin(draft.passage, *draft.span), sentences):
                message = "This sentence is saved already, and stays as it was saved."
                raise Refused(409, message, "saved-already")

    def take_back(self, draft: Draft) -> None:
        with self._working():
            if not self._saved.take_back(self._sentences(draft)):
                message = "The file has changed since that sentence was saved, so it stays there."
                raise Refused(409, message, "not-last")

    def _passage(self, draft: Draft) -> ParsedPassage:
        if not (passage := self._offers.passage(draft.passage)):
            raise Refused(409, "The input no longer has this sentence.", "not-in-input")
        draft.check(passage.text)
        return passage

    def _sentences(self, draft: Draft) -> list[Sentence]:
        passage = self._passage(draft)
        return to_sentences(parse_draft(self._nlp, draft, passage.text), draft, passage)

    def _around(self, draft: Draft) -> Surroundings:
        passage, (start, end) = self._passage(draft), draft.span
        is_open = partial(self._saved.is_open, passage.key)
        segmenter = getattr(self._nlp.tokenizer, "segmenter", None)
        return Surroundings(
            passage.text,
            passage.words_before(start, is_open),
            passage.words_after(end, is_open),
            segmenter.read_words if segmenter else lambda words: {},
        )

    def _view(self, tab: str, draft: Draft) -> View:
        passage, around, (start, end) = self._passage(draft), self._around(draft), draft.span
        doc = parse_draft(self._nlp, draft, passage.text)
        self._offers.hold(tab, draft)
        return View(
            draft=draft,
            document=Document(**describe_document(doc, doc.text)),
            checksum=_checksum(*to_sentences(doc, draft, passage)),
            place=passage.place,
            before=passage.text[max(start - _CONTEXT_CHARACTERS, 0) : start].strip(),
            after=passage.text[end : end + _CONTEXT_CHARACTERS].strip(),
            joins_before=bool(around.before),
            joins_after=bool(around.after),
        )
