"""Errors as RFC 9457 problem documents."""

import logging
from http import HTTPStatus

import msgspec
from fastapi import Response
from fastapi.exceptions import RequestValidationError
from msgspec import Struct
from sqlalchemy.exc import DataError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from base.errors import CODES, GontError
from documents.decoding import storable

MEDIA_TYPE = "application/problem+json"

_RETRY_SECONDS = {429: 1, 503: 2}

logger = logging.getLogger(__name__)


class FailedForGood(GontError):
    """A kept check's failure. Whatever caused it, asking again gives the same."""


class ProblemDocument(Struct):
    """`code` is stable and for programs; `detail` says what happened and what to do."""

    type: str
    title: str
    status: int
    code: str
    detail: str


def problem_of(error: Exception) -> tuple[ProblemDocument, dict[str, str]]:
    """The document, and the headers that go with it."""
    status, headers = None, dict[str, str]()
    match error:
        case FailedForGood():
            status, code, detail = 422, error.code, error.message
        case GontError():
            status, code, detail = error.handling.status, error.code, error.message
        case HTTPException(__cause__=GontError() | ClientDisconnect() as cause):
            # FastAPI wraps whatever goes wrong while it reads a body.
            return problem_of(cause)
        case HTTPException(__cause__=UnicodeError() | RecursionError()):
            code, detail = "bad_json", "The body must be JSON in UTF-8."
        case HTTPException():
            status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
            code = HTTPStatus(status).name.lower()
        case RequestValidationError():
            faults = {each["type"] for each in error.errors()}
            code = "bad_json" if faults & {"json_invalid", "string_unicode"} else "bad_request"
            detail = "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        case DataError():
            code, detail = "bad_request", "A value in the request cannot be stored or looked up."
        case ClientDisconnect():
            code, detail = "body_timeout", "The request was broken off."
        case OperationalError() if "full" in str(error.orig):
            code, detail = "disk_full", "The server's disk is full."
        case OperationalError() | PoolTimeout():
            logger.warning("The database failed: %s", getattr(error, "orig", error))
            code, detail = "database_unavailable", "The database is not answering. Try again."
        case _:
            logger.error("A request failed", exc_info=error)
            code, detail = "internal", "The server failed. Its log has the cause."
    status = status or CODES[code].status
    if status in _RETRY_SECONDS:
        headers["Retry-After"] = str(_RETRY_SECONDS[status])
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    title = HTTPStatus(status).phrase
    return ProblemDocument("about:blank", title, status, code, storable(detail[:2000])), headers


def problem_response(error: Exception) -> Response:
    problem, headers = problem_of(error)
    return Response(msgspec.json.encode(problem), problem.status, headers, MEDIA_TYPE)
