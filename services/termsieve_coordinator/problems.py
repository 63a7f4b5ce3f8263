"""Every error as an RFC 9457 problem document."""

import errno
import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from redis.exceptions import RedisError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from termsieve.errors import InputError, TermsieveError

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    """Why a request failed."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause and the remedy, fit to show to a person.")


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    """The response for a failure."""
    document = Problem.model_construct(
        title=HTTPStatus(status).phrase, status=status, detail=detail
    )
    # json escapes the half of a surrogate pair that a request may have put into the detail.
    return Response(json.dumps(dict(document)), status, headers, MEDIA_TYPE)


def documented(*statuses: int | str) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI responses of a route that can fail with `statuses`."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {
        status: {
            "description": HTTPStatus(status).phrase if isinstance(status, int) else "A failure",
            "content": content,
        }
        for status in statuses
    }


def explain(error: OSError) -> str:
    """A failure of the disk, without the server's paths."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The server's disk is full. Delete datasets or jobs, or make room."
    return f"The server cannot use its data directory: {error.strerror or error}."


def answer_with_problems(app: FastAPI) -> None:
    """Replace FastAPI's error responses."""
    expected = (HTTPException, RequestValidationError, TermsieveError, OSError, RedisError)
    for kind in (*expected, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: BaseException) -> Response:
    if isinstance(error, HTTPException) and isinstance(error.__cause__, OSError):
        error = error.__cause__  # FastAPI calls a disk that fills during an upload a bad request
    match error:
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            wrong = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors()[:10])
            return problem(422, " ".join(wrong))
        case InputError():
            return problem(422, str(error))
        case ClientDisconnect():
            return problem(400, "The request ended early.")
        case RedisError():
            return problem(503, "Redis cannot be reached.", {"Retry-After": "2"})
        case OSError():
            return problem(507, explain(error))
        case TermsieveError():
            return problem(500, str(error))
    return problem(500, "Something went wrong. The coordinator's log has the cause.")
