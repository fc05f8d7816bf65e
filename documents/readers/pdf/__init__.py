"""PDF. PDFium is not thread-safe: call all of this in a worker process."""

import contextlib
import dataclasses
import io
import time
from collections.abc import Iterator

import pypdfium2

from base.errors import DocumentError
from documents.model import Document
from documents.readers import errors
from documents.readers.pdf import ocr
from documents.readers.pdf.flow import Flow
from documents.readers.pdf.painting import survey
from documents.readers.pdf.words import Line, is_garbled, page_lines
from settings.reading import ReadingSettings

_CAPTION_CHARACTERS = 200
"""A page with no more text than this, and a large picture, is taken for a scan."""


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    with _opened(data) as pdf:
        if len(pdf) > settings.max_pages:
            raise errors.over_limit("too_many_pages", "max_pages", settings.max_pages, "pages")
        pages, scans = _text_layer(pdf, settings)
        unread, deadline = [], time.monotonic() + settings.ocr_seconds
        for number in scans:
            lines = ocr.recognise(pdf, number, settings.ocr_languages, deadline - time.monotonic())
            if lines is None:
                unread.append(number + 1)
            elif _size(lines) > _size(pages[number]):
                pages[number] = lines
        about = {key: _metadata(pdf, key) for key in ("Title", "Author", "CreationDate")}
    flow = Flow(pages)
    if not flow.builder.size and scans:
        raise errors.picture_only(ocr.advice(settings.ocr_languages))
    return dataclasses.replace(flow.document(name, *about.values()), unread_pages=tuple(unread))


def render_page(data: bytes, number: int, width: int = 1000) -> bytes:
    """Page `number`, counted from 1, as a PNG `width` pixels wide, or less if it is very tall."""
    with errors.as_damage("pdf"), _opened(data) as pdf:
        if not 1 <= number <= len(pdf):
            raise DocumentError("not_found", f"Its pages are numbered from 1 to {len(pdf)}.")
        page, picture = pdf[number - 1], io.BytesIO()
        scale = min(width / page.get_width(), 3 * width / page.get_height())
        page.render(scale=scale).to_pil().save(picture, "PNG", compress_level=3)
        return picture.getvalue()


def page_sizes(data: bytes) -> list[tuple[float, float]]:
    """Each page's width and height as it is shown, in points."""
    with errors.as_damage("pdf"), _opened(data) as pdf:
        return [pdf.get_page_size(number) for number in range(len(pdf))]


@contextlib.contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    # PDFium would show what is left of a file that was cut short, and half would pass for all.
    if data.rfind(b"%%EOF") < data.rfind(b" obj"):
        raise errors.damaged("pdf")
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise errors.encrypted() from None
        raise
    with contextlib.closing(pdf):
        yield pdf


def _text_layer(
    pdf: pypdfium2.PdfDocument, settings: ReadingSettings
) -> tuple[list[list[Line]], list[int]]:
    """Each page's lines, and the pages that only OCR can read."""
    pages, scans, total = [], [], 0
    for number in range(len(pdf)):
        with contextlib.closing(pdf[number]) as page:
            painting = survey(page)
            lines = page_lines(page, painting.hidden)
        size = _size(lines)
        if is_garbled(lines):
            lines = []
            scans.append(number)
        elif size <= _CAPTION_CHARACTERS and painting.may_be_scan(has_text=size > 20):
            scans.append(number)
        pages.append(lines)
        if (total := total + size) > (limit := settings.max_characters):
            raise errors.over_limit("too_large", "max_characters", limit, "characters")
    return pages, scans


def _size(lines: list[Line]) -> int:
    return sum(len(word.text) for line in lines for word in line)


def _metadata(pdf: pypdfium2.PdfDocument, key: str) -> str | None:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeError:
        return None
