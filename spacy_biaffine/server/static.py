"""Serve the page from the package."""

from pathlib import Path

from fastapi import APIRouter, Response

from .refusals import Refused

_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    # The browser then loads nothing from outside, and runs no script that is not one of the files.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def page_routes() -> APIRouter:
    router, folder = APIRouter(include_in_schema=False), Path(__file__).with_name("page")
    files = {
        path.relative_to(folder).as_posix(): (path.read_bytes(), _MEDIA_TYPES[path.suffix])
        for path in folder.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }

    @router.get("/page/{name:path}")
    async def file(name: str) -> Response:
        if name not in files:
            raise Refused(404, "The page has no such file.")
        content, media_type = files[name]
        return Response(content, headers=_HEADERS, media_type=media_type)

    @router.get("/")
    async def index() -> Response:
        return await file("index.html")

    return router
