"""Request bodies: small JSON ones as FastAPI's models, and documents as text or files."""

import functools
import json
from collections import Counter
from collections.abc import Iterable
from os.path import splitext
from typing import Any, TypeVar

import msgspec
from fastapi import Request
from msgspec import Raw, Struct
from pydantic import BaseModel, ConfigDict, model_validator
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from base.errors import GontError
from documents.decoding import decode_text, storable
from documents.readers import one_line
from gont.service.model import Upload
from gont.web.limits import SMALL_BODY, too_large

Shape = TypeVar("Shape", bound=Struct)
Decoded = TypeVar("Decoded")

_MOST_PARTS = 1000


class _Text(Struct):
    text: Raw = Raw()


class JsonBody(BaseModel):
    # With a limit on its length, a string is also refused if it is not Unicode.
    model_config = ConfigDict(extra="forbid", str_max_length=SMALL_BODY)

    @model_validator(mode="before")
    @classmethod
    def _of_any_media_type(cls, body: object) -> object:
        """`curl -d` calls its JSON a form."""
        return decoded(body, dict) if isinstance(body, bytes) else body


async def documents_body(request: Request, shape: type[Shape]) -> tuple[Shape, list[Upload]]:
    """JSON with a `text`, or a form with files. Other fields may also come in the query."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    fields, uploads = dict[str, object](), list[Upload]()
    if media_type == "multipart/form-data":
        pairs, uploads = await form_parts(request)
        fields = fields_of(_author_of_each(pairs, uploads), shape)
    elif media_type.endswith("json"):
        body = await request.body()
        # Long lists take many times their size once they are parsed.
        if len(body) > SMALL_BODY and len(body) - len(decoded(body, _Text).text) > SMALL_BODY:
            raise too_large(SMALL_BODY)
        fields = decoded(body, dict)
    else:
        message = 'Send {"text": …} as application/json, or a file as multipart/form-data.'
        raise GontError("unsupported_media_type", message)
    fields = fields_of(request.query_params.multi_items(), shape) | fields
    given = converted(fields, shape)
    return given, named_uploads(getattr(given, "text", None), getattr(given, "name", None), uploads)


def named_uploads(text: str | None, name: str | None, files: list[Upload]) -> list[Upload]:
    if (text is None) == (not files):
        raise GontError("bad_request", "Send either a `text` or a file.")
    if text is not None:
        return [Upload(one_line(name) or "text", text.encode(), is_text=True)]
    return [Upload(one_line(name) or files[0].name, files[0].data)] if len(files) == 1 else files


async def form_parts(request: Request) -> tuple[list[tuple[str, str]], list[Upload]]:
    """The fields and the files of a multipart form. A template or a list of authors is a field."""
    service = request.app.state.service
    limit = service.settings.service.max_body_bytes
    parser = MultiPartParser(
        request.headers,
        request.stream(),
        max_files=_MOST_PARTS,
        max_fields=_MOST_PARTS,
        max_part_size=limit,
    )
    # In memory, where the whole is needed anyway, so that a full disk stops no check.
    parser.spool_max_size = limit
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise GontError("bad_form", f"The form cannot be read: {error}") from None
    pairs, uploads = [], []
    for name, value in form.multi_items():
        if not isinstance(value, UploadFile):
            pairs.append((name, storable(value)))
        elif value.filename or value.size:
            data = await run_in_threadpool(value.file.read)
            upload = Upload(one_line(value.filename) or "file", data)
            if name == "template":
                arguments = (request.state.ticket, upload)
                pairs.append((name, await run_in_threadpool(service.checker.text_of, *arguments)))
            elif name == "authors":
                pairs.append((name, storable(decode_text(data))))
            else:
                uploads.append(upload)
    await form.close()
    if sum(len(value) for name, value in pairs if name != "text") > SMALL_BODY:
        raise too_large(SMALL_BODY)
    return pairs, _named_apart(uploads)


def _named_apart(uploads: list[Upload]) -> list[Upload]:
    """Students often give their files one name."""
    seen, named = Counter[str](), []
    for upload in uploads:
        seen[upload.name] += 1
        stem, suffix = splitext(upload.name)  # noqa: PTH122
        number = f" ({seen[upload.name]})" * (seen[upload.name] > 1)
        named.append(Upload(f"{stem}{number}{suffix}", upload.data))
    return named


def _author_of_each(pairs: list[tuple[str, str]], uploads: list[Upload]) -> list[tuple[str, str]]:
    """Several `author` fields go with the files, in their order."""
    authors = [value for name, value in pairs if name == "author"]
    if len(authors) < 2:
        return pairs
    if len(authors) != len(uploads):
        raise GontError("bad_request", "Send one `author` for each `file`, or use `authors`.")
    table = {each.name: author for each, author in zip(uploads, authors, strict=True) if author}
    return [*(pair for pair in pairs if pair[0] != "author"), ("authors", json.dumps(table))]


def fields_of(pairs: Iterable[tuple[str, str]], shape: type[Struct]) -> dict[str, Any]:
    """A list is a repeated field. An empty field is an empty list, or else as if not sent."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in _lists(shape):
            fields.setdefault(name, []).extend([value] if value else [])
        elif value:
            fields[name] = value
    return fields


def converted(fields: object, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(fields, shape, strict=False)
    except msgspec.ValidationError as error:
        raise GontError("bad_request", f"{error}.") from None


@functools.cache
def _lists(shape: Any) -> set[str]:
    return {each.name for each in msgspec.structs.fields(shape) if "tuple[" in str(each.type)}


def decoded(body: bytes, shape: type[Decoded]) -> Decoded:
    try:
        return msgspec.json.decode(body, type=shape)
    except msgspec.ValidationError as error:
        raise GontError("bad_request", f"{error}.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        message = f"The body must be JSON in UTF-8, with no half of a surrogate pair: {error}."
        raise GontError("bad_json", message) from None
