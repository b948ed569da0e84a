"""The routes that the page uses for correcting. They may change with it."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from .corrector import Corrector, Offer, Progress, View
from .drafts import Draft
from .edits import Edit


class _FromTab(BaseModel):
    # A name that the tab gave itself.
    tab: str = Field(max_length=100)


class AskNext(_FromTab):
    skipped: set[str] = set()


class AskChange(_FromTab):
    draft: Draft
    # Without one, the draft is parsed as it is.
    edit: Edit | None = None


class Accepted(BaseModel):
    draft: Draft
    checksum: str


def correcting_routes(corrector: Corrector) -> APIRouter:
    router = APIRouter(prefix="/corrections", tags=["correcting"])

    @router.get("")
    def progress() -> Progress:
        return corrector.progress()

    @router.post("/next")
    def next_sentence(asked: AskNext) -> Offer | None:
        return corrector.offer(asked.tab, asked.skipped)

    @router.post("/change")
    def change(asked: AskChange) -> View:
        return corrector.change(asked.tab, asked.draft, asked.edit)

    @router.post("/accept")
    def accept(accepted: Accepted) -> Progress:
        corrector.accept(accepted.draft, accepted.checksum)
        return corrector.progress()

    @router.post("/take-back")
    def take_back(accepted: Accepted) -> Progress:
        corrector.take_back(accepted.draft)
        return corrector.progress()

    return router
