"""One reader for each format. Each is imported when first needed, so plain text starts quickly."""

import contextlib
import dataclasses
import importlib
from collections.abc import Iterator

from base.errors import DocumentError
from documents.decoding import decode_page, decode_text, storable
from documents.legibility import garbled_spans
from documents.model import Document, UnreadPart
from documents.readers import errors
from documents.readers.formats import Format, sniff
from settings.reading import ReadingSettings

__all__ = ["Format", "checked", "read_document", "sniff"]

_READERS = {
    Format.MHTML: "html.mhtml",
    Format.FB2: "fb2",
    Format.DJVU: "djvu",
    Format.EPUB: "html.epub",
    Format.PDF: "pdf",
    Format.DOCX: "office.docx",
    Format.DOC: "office.doc",
    Format.RTF: "office.rtf",
    Format.ODT: "office.odt",
    Format.PPTX: "office.pptx",
    Format.PPT: "office.ppt",
}
"""The module that has each format's `read(name, data, settings)`."""
_LONGEST_FIELD = 1000


def read_document(
    name: str,
    data: bytes,
    settings: ReadingSettings,
    main_only: bool = False,
    content_type: str | None = None,
) -> Document:
    """Read one whole document in this process, or raise `DocumentError`.

    `main_only` takes of a web page only its main text, as a crawl does.
    `content_type` is the HTTP header that it came with, which may name its encoding.
    A parser may hang or crash, so call this in a worker; `documents.inputs` does.
    """
    if len(data) > settings.max_bytes:
        raise errors.over_limit("too_large", "max_bytes", settings.max_bytes, "bytes")
    kind = sniff(data)
    if kind in (Format.TXT, Format.MARKUP) and "html" in (content_type or "").lower():
        kind = Format.HTML
    if kind is Format.TXT:
        text = decode_page(data, content_type)[0] if content_type else decode_text(data)
        return checked(Document(name, text.replace("\0", " ")), settings)
    if kind is Format.ENCRYPTED:
        raise errors.encrypted()
    if kind is Format.PICTURE:
        raise errors.picture_only("A scan is read if it is saved as a PDF.")
    if kind is not Format.HTML and kind not in _READERS:
        raise errors.unsupported()
    with _with_ocr_advice(settings), errors.as_damage(kind):
        if kind is Format.HTML:
            from documents.readers.html.page import parse_html, read_html

            document = read_html(name, parse_html(data, content_type), main_only, settings)
        else:
            reader = importlib.import_module(f"{__name__}.{_READERS[kind]}")
            document = reader.read(name, data, settings)
        return checked(document, settings)


@contextlib.contextmanager
def _with_ocr_advice(settings: ReadingSettings) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        if error.code != "picture_only":
            raise
        from documents.readers.scans.ocr import advice

        raise errors.picture_only(advice(settings.ocr_languages)) from None


def checked(document: Document, settings: ReadingSettings, by_spelling: bool = True) -> Document:
    """The document with tidy metadata, unless it has no readable text or too much.

    Garbled text becomes spaces and an unread part. `documents.legibility` explains `by_spelling`.
    """
    if len(document.text) > settings.max_characters:
        limit = settings.max_characters
        raise errors.over_limit("too_large", "max_characters", limit, "characters")
    if not document.text or document.text.isspace():
        raise errors.picture_only() if document.unread_parts else errors.empty()
    # ASCII is the same in every encoding. A PDF, whose fonts may lie, is judged page by page.
    if garbled := garbled_spans(document.text, by_spelling and not document.text.isascii()):
        document = _without(garbled, document)
    name, title, author = (
        storable(document.name),
        one_line(document.title),
        one_line(document.author),
    )
    if (name, title, author) == (document.name, document.title, document.author):
        return document
    return dataclasses.replace(document, name=name, title=title, author=author)


def _without(garbled: list[tuple[int, int]], document: Document) -> Document:
    """Noise matches nothing, and would be reported as original. Spaces keep the offsets."""
    text, pieces, done = document.text, list[str](), 0
    for start, end in garbled:
        pieces += text[done:start], " " * (end - start)
        done = end
    text = "".join([*pieces, text[done:]])
    if text.isspace():
        raise errors.garbled()
    parts = (*document.unread_parts, *(UnreadPart("garbled", *span) for span in garbled))
    return dataclasses.replace(document, text=text, unread_parts=parts)


def one_line(field: str | None) -> str | None:
    return " ".join(storable(field[:_LONGEST_FIELD]).split()) or None if field else None
