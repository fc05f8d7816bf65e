"""PDF. PDFium is not thread-safe: call all of this in a worker process."""

import contextlib
import dataclasses
import io
from collections.abc import Iterator

import pypdfium2

from base.errors import DocumentError
from documents.layout import Line
from documents.model import Document
from documents.readers import errors
from documents.readers.pdf.flow import Flow
from documents.readers.pdf.pages import read_page
from documents.readers.scans.layers import Scans
from settings.reading import ReadingSettings


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    pages: list[list[Line]] = []
    unread, size, has_pictures, scans = [], 0, False, Scans(settings)
    with _opened(data) as pdf:
        if len(pdf) > settings.max_pages:
            raise errors.over_limit("too_many_pages", "max_pages", settings.max_pages, "pages")
        for number in range(len(pdf)):
            page = read_page(pdf, number, scans)
            pages.append(page.lines)
            has_pictures |= page.is_pictured
            if not page.is_read:
                unread.append(number + 1)
            size += sum(len(word.text) for line in page.lines for word in line)
            if size > (limit := settings.max_characters):
                raise errors.over_limit("too_large", "max_characters", limit, "characters")
        about = [_metadata(pdf, key) for key in ("Title", "Author", "CreationDate")]
    flow = Flow(pages)
    if not flow.builder.size and has_pictures:
        raise errors.picture_only()
    return dataclasses.replace(flow.document(name, *about), unread_pages=tuple(unread))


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


def _metadata(pdf: pypdfium2.PdfDocument, key: str) -> str | None:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeError:
        return None
