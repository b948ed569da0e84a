"""Every failure is answered with one message, as `{"detail": ...}`."""

import logging
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ..errors import InputError

_LONGEST_PLACE = 100


class Refused(HTTPException):
    """`code` lets the page say the message in its own language."""

    def __init__(self, status: int, message: str, code: str | None = None) -> None:
        super().__init__(status, message)
        self.code = code

    def response(self) -> JSONResponse:
        body = {"detail": self.detail} | ({"code": self.code} if self.code else {})
        return JSONResponse(body, self.status_code)


def invalid_body(errors: Sequence[Mapping[str, Any]]) -> Refused:
    """From pydantic's errors, without the values that they quote."""
    error = errors[0]
    if error["type"] == "json_invalid":
        return Refused(400, f"The body is not JSON in UTF-8: {error['ctx']['error']}.")
    place = ".".join(str(part) for part in error["loc"] if part != "body")[:_LONGEST_PLACE]
    cause = error["msg"].removeprefix("Value error, ")
    return Refused(422, f"{place or 'The body'}: {cause[:1].lower()}{cause[1:]}.")


def unforeseen(error: Exception) -> Refused:
    """Log where it happened, and not its message, which may quote the text."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    fault = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    logging.getLogger("uvicorn.error").error("A request failed: %s", fault)
    return Refused(500, f"The server failed on this request: {fault}.")


async def refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        error = invalid_body(error.errors())
    return (error if isinstance(error, Refused) else Refused(422, str(error))).response()


HANDLERS: dict[Any, Any] = dict.fromkeys([Refused, RequestValidationError, InputError], refuse)
