"""Reports are too large for pydantic to be quick, so msgspec writes them, and their schemas."""

from typing import Any

import msgspec
from fastapi import FastAPI, Response

from gont.web.problems import MEDIA_TYPE, ProblemDocument

_REFERENCE = "#/components/schemas/{name}"
_SHAPES: list[Any] = []


def answer(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def content(*shapes: Any, media_type: str = "application/json", **more: Any) -> dict[str, Any]:
    """For OpenAPI: a body that has any one of these types."""
    _SHAPES.extend(shapes)
    schemas = msgspec.json.schema_components(shapes, ref_template=_REFERENCE)[0]
    return {media_type: {"schema": {"anyOf": schemas} if schemas[1:] else schemas[0], **more}}


def answers(*shapes: Any, media_type: str = "application/json") -> dict[int | str, Any]:
    """For a route's `responses`."""
    return {200: {"content": content(*shapes, media_type=media_type)}}


def text_or_files(text: Any, example: object, files: Any = None) -> dict[str, Any]:
    """For the `openapi_extra` of a route that reads its body with `documents_body`."""
    form = content(files, media_type="multipart/form-data") if files else {}
    return {"requestBody": {"required": True, "content": content(text, example=example) | form}}


_PROBLEM = {"content": content(ProblemDocument, media_type=MEDIA_TYPE)}
ERRORS: dict[int | str, Any] = {
    "4XX": _PROBLEM | {"description": "The request is refused. `detail` says what to do."},
    "5XX": _PROBLEM | {"description": "With 503, try again after Retry-After."},
}


def add_schemas(app: FastAPI) -> None:
    _, schemas = msgspec.json.schema_components(_SHAPES, ref_template=_REFERENCE)
    app.openapi()["components"]["schemas"] |= schemas
