"""The routes of the service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from pydantic import ValidationError
from spacy.language import Language

from .. import __version__
from .answers import MEDIA_TYPES
from .batching import Batcher
from .correcting.corrector import Corrector
from .correcting.routes import correcting_routes
from .guard import Access, Guard
from .labels import Labels, labels_of
from .refusals import HANDLERS, invalid_body
from .schemas import Document, Health, ParseRequest, Refusal
from .static import page_routes

_REFUSALS = {
    400: "The body is not JSON.",
    403: "A foreign Host or Origin.",
    413: "The body or a text is too long.",
    422: "A field is missing, unknown or of the wrong type.",
    503: "Too much text is waiting.",
}
_PARSE_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "A document for `text`, a list of them for `texts`, or CoNLL-U.",
        "content": {"text/plain": {"schema": {"type": "string"}}},
    },
    **{status: {"description": text, "model": Refusal} for status, text in _REFUSALS.items()},
}
_PARSE_BODY = {
    "required": True,
    "content": {"application/json": {"schema": ParseRequest.model_json_schema()}},
}


def create_app(nlp: Language, name: str, access: Access, corrector: Corrector | None) -> FastAPI:
    batcher, known_labels = Batcher(nlp), labels_of(nlp)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with batcher.running():
            yield

    app = FastAPI(
        title="spacy-biaffine",
        version=__version__,
        lifespan=lifespan,
        exception_handlers=HANDLERS,
        generate_unique_id_function=lambda route: route.name,
        # These pages load their scripts from outside.
        docs_url=None,
        redoc_url=None,
        # An exporter in the environment would get error messages, which may quote the text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, access=access)
    if access.origins:
        app.add_middleware(CORSMiddleware, allow_origins=access.origins, allow_methods=["POST"])

    @app.post(
        "/parse",
        response_model=Document | list[Document],
        responses=_PARSE_RESPONSES,
        openapi_extra={"requestBody": _PARSE_BODY},
    )
    async def parse(request: Request) -> Response:
        """Parse one text or several."""
        # Read here, which is quicker than FastAPI's way and forgives a missing Content-Type.
        try:
            asked = ParseRequest.model_validate_json(await request.body())
        except ValidationError as error:
            raise invalid_body(error.errors()) from None
        return Response(await batcher.answer(asked), media_type=MEDIA_TYPES[asked.format])

    @app.get("/health")
    async def health() -> Health:
        """Name the model."""
        return Health(
            model=name,
            model_version=nlp.meta["version"],
            version=__version__,
            correcting=corrector is not None,
        )

    @app.get("/labels")
    async def labels() -> Labels:
        """List the labels and tags, with their meanings."""
        return known_labels

    app.include_router(page_routes())
    if corrector:
        app.include_router(correcting_routes(corrector))
    return app
