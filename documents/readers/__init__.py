"""One reader for each format. Each is imported when first needed, so plain text starts quickly."""

import dataclasses
import importlib

from documents.decoding import decode_text, storable
from documents.model import Document
from documents.readers import errors
from documents.readers.formats import Format, sniff
from settings.reading import ReadingSettings

__all__ = ["Format", "checked", "read_document", "sniff"]

_READERS = {
    Format.HTML: "html.page",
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
    name: str, data: bytes, settings: ReadingSettings, main_only: bool = False
) -> Document:
    """Read one whole document in this process, or raise `DocumentError`.

    `main_only` takes of a web page only its main text, as a crawl does.
    A parser may hang or crash, so call this in a worker; `documents.inputs` does.
    """
    if len(data) > settings.max_bytes:
        raise errors.over_limit("too_large", "max_bytes", settings.max_bytes, "bytes")
    kind = sniff(data)
    if kind is Format.TXT:
        return checked(Document(name, decode_text(data).replace("\0", " ")), settings)
    if kind is Format.ENCRYPTED:
        raise errors.encrypted()
    if kind is Format.PICTURE:
        raise errors.picture_only("A scan is read if it is saved as a PDF.")
    if kind not in _READERS:
        raise errors.unsupported()
    reader = importlib.import_module(f"{__name__}.{_READERS[kind]}")
    with errors.as_damage(kind):
        if main_only and kind is Format.HTML:
            return checked(reader.read_html(name, reader.parse_html(data), main_only), settings)
        return checked(reader.read(name, data, settings), settings)


def checked(document: Document, settings: ReadingSettings) -> Document:
    """The document with tidy metadata, unless it has no readable text or too much."""
    if len(document.text) > settings.max_characters:
        limit = settings.max_characters
        raise errors.over_limit("too_large", "max_characters", limit, "characters")
    if not document.text or document.text.isspace():
        raise errors.empty()
    # Noise matches nothing, and would be reported as wholly original.
    if "\ufffd" in document.text and 5 * document.text.count("\ufffd") > len(document.text):
        raise errors.garbled()
    name, title, author = (
        storable(document.name),
        one_line(document.title),
        one_line(document.author),
    )
    if (name, title, author) == (document.name, document.title, document.author):
        return document
    return dataclasses.replace(document, name=name, title=title, author=author)


def one_line(field: str | None) -> str | None:
    return " ".join(storable(field[:_LONGEST_FIELD]).split()) or None if field else None
