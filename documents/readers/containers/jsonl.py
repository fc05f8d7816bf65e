"""JSON Lines: a document a line, with `id`, `text` and perhaps `url`, `title`, `author`, `date`."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import msgspec

from base.errors import DocumentError
from documents.dates import iso_date
from documents.decoding import decode_text, encoding_of, storable
from documents.model import Document, Failure, Sighting
from documents.readers import checked, errors
from settings.reading import ReadingSettings

_FIELDS = ("id", "text", "url", "title", "author", "date", "date_is_edit", "work")
_EXPORT_FIELDS = ("first_seen", "addresses", "copies")
_NAMED_AS_PAPER = re.compile(
    r"\.(te?xt|md|docx?|odt|rtf|pdf|html?|tex|pptx?|epub|fb2|djvu?)(\.(gz|bz2|xz|zst))?$", re.I
).search
_parse = msgspec.json.Decoder(dict[str, Any]).decode


def read_records(
    name: str, stream: IO[bytes], head: bytes, settings: ReadingSettings
) -> Iterator[Document | Failure]:
    """`head` is a copy of the stream's first bytes. A bad line costs only itself."""
    # JSON that is named like a paper may be a student's, who must not date it or sign it.
    is_record = not _NAMED_AS_PAPER(name)
    for number, line in enumerate(_lines(stream, head, settings.max_bytes), 1):
        if line is not None and not line.lstrip(b"\xef\xbb\xbf \t\r\n"):
            continue
        label = f"{name}:{number}"
        try:
            if line is None:
                raise errors.over_limit("too_large", "max_bytes", settings.max_bytes, "bytes")
            record = _record(line)
            label = _field(record, "id") or _field(record, "url") or label
            # A program chose these letters, so no font or code page can have swapped them.
            yield checked(_document(label, record, is_record), settings, by_spelling=False)
        except DocumentError as error:
            yield Failure(label, error.code, f"Line {number} of {name}: {error.message}")


def _lines(stream: IO[bytes], head: bytes, limit: int) -> Iterator[bytes | None]:
    """None stands for a line over the limit, which is passed over without being held."""
    # In UTF-16 a line does not end at a byte, so such a file is decoded before it is split.
    wide = b"\0" in head[:8]
    lines: IO[Any] = io.TextIOWrapper(stream, encoding_of(head), "replace") if wide else stream
    end = "\n" if wide else b"\n"
    while line := lines.readline(limit + 1):
        if len(line) <= limit:
            yield line.encode() if wide else line
            continue
        yield None
        while line and not line.endswith(end):
            line = lines.readline(1 << 20)


def _record(line: bytes) -> dict[str, Any]:
    try:
        record = _parse(line)
        if "text" in record and all(key.islower() for key in record):
            return record
    except (ValueError, RecursionError):
        pass
    # Slower, but it takes lone surrogates, raw tabs, other encodings and keys in capitals.
    try:
        loose = json.loads(decode_text(line), strict=False)
    except (ValueError, RecursionError) as error:
        message = f"It is not JSON ({error}). Write one object a line."
        raise DocumentError("bad_record", message) from None
    if not isinstance(loose, dict):
        raise DocumentError("bad_record", 'It must be an object like {"id": "a", "text": "…"}.')
    return {
        field: storable(value) if isinstance(value, str) else value
        for key, value in loose.items()
        if (field := key.strip().lower()) in _FIELDS + _EXPORT_FIELDS
    }


def _field(record: dict[str, Any], key: str) -> str | None:
    value = record.get(key)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    if isinstance(value, dict | list):
        raise DocumentError("bad_record", f'Its "{key}" must be a string.')
    return None if value is None else storable(str(value)).strip() or None


def _document(name: str, record: dict[str, Any], is_record: bool) -> Document:
    text, author, date = record.get("text"), _field(record, "author"), _field(record, "date")
    if not isinstance(text, str):
        raise DocumentError("bad_record", 'It needs a "text" that is a string.')
    document = Document(
        name,
        text.replace("\0", " "),
        url=_field(record, "url"),
        title=_field(record, "title"),
        author=author,
        author_is_stated=is_record and author is not None,
        date=iso_date(date) if date else None,
        date_is_stated=is_record and date is not None,
        is_record=is_record,
        date_is_edit=record.get("date_is_edit") is True,
        work=work if isinstance(work := record.get("work"), str) else None,
    )
    is_export = "first_seen" in record and isinstance(record.get("addresses"), list)
    return _with_history(document, record) if is_export else document


def _with_history(document: Document, record: dict[str, Any]) -> Document:
    """With the places and days that `gont export` wrote."""
    try:
        first_seen = msgspec.convert(record["first_seen"], str)
        sightings = [
            replace(
                each, first_seen=iso_date(each.first_seen), date=each.date and iso_date(each.date)
            )
            for field in ("addresses", "copies")
            for each in msgspec.convert(record.get(field, []), list[Sighting])
        ]
    except msgspec.ValidationError as error:
        message = f'Its "addresses" or "first_seen" are not as `gont export` writes them: {error}.'
        raise DocumentError("bad_record", message) from None
    return replace(document, first_seen=iso_date(first_seen), sightings=tuple(sightings))
