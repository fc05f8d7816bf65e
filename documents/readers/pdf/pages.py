"""One page's lines: its typed text where that can be believed, and OCR for the rest."""

import contextlib
import functools
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from documents.layout import Line
from documents.legibility import garbled_spans, is_garbled, noise_share
from documents.readers.pdf.painting import Painting, draw, survey
from documents.readers.pdf.words import page_lines
from documents.readers.scans import ocr
from documents.readers.scans.layers import Scans
from documents.readers.scans.pictures import is_prose

_LARGE_PICTURE, _WHOLE_PAGE, _CAPTION = 0.01, 0.5, 200
"""Shares of the page; and the characters of typed text that a page of one picture may have."""
_MANY_SHAPES = 300
"""Letters turned into curves are as unreadable as a picture of them."""
_SHOWN_ANNOTATIONS = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WIDGET)
_SHORTEST_GARBLED = 50


class Page(NamedTuple):
    lines: list[Line]
    is_read: bool = True
    is_pictured: bool = True


def read_page(pdf: pypdfium2.PdfDocument, number: int, scans: Scans) -> Page:
    with contextlib.closing(_flattened(pdf, number)) as page:
        painting = survey(page)
        lines = page_lines(page, painting.hidden)
        text, render = _text(lines), functools.partial(draw, page)
        if len(text) > _SHORTEST_GARBLED and (is_garbled(text, False) or garbled_spans(text)):
            seen = scans.recognise(render)
            return Page(seen or _sound_lines(lines), is_read=bool(seen))
        if painting.layer and ocr.may_hold_text(render(ocr.PIXELS // 2, painting.texts)):
            return Page(*scans.verified(lines, render))
        if painting.layer:
            lines = page_lines(page, painting.hidden | painting.layer)
        if painting.picture_share > _LARGE_PICTURE or painting.shapes > _MANY_SHAPES:
            return _with_pictures(page, lines, painting, scans)
        return Page(lines, is_pictured=False)


def _sound_lines(lines: list[Line]) -> list[Line]:
    """What can be kept of a page on which only some fonts misname their letters."""
    sound = [line for line in lines if not noise_share(_text([line]))]
    return [] if garbled_spans(_text(sound)) else sound


def _with_pictures(
    page: pypdfium2.PdfPage, lines: list[Line], painting: Painting, scans: Scans
) -> Page:
    """The typed lines, and between them what the page shows without them."""
    render = functools.partial(draw, page, without=painting.texts)
    is_scan = painting.picture_share > _WHOLE_PAGE and len(_text(lines)) <= _CAPTION
    sketch = render(ocr.PIXELS // 2)
    if scans.is_repeated(sketch) or not (is_scan or ocr.may_hold_text(sketch)):
        return Page(lines)
    seen = scans.recognise(render)
    if not seen or not is_prose(_text(seen)):
        return Page(lines, is_read=seen is not None)
    top = seen[0][0].shown_box()[1]
    cut = next((at for at, line in enumerate(lines) if line[0].top > top), len(lines))
    return Page(lines[:cut] + seen + lines[cut:])


def _flattened(pdf: pypdfium2.PdfDocument, number: int) -> pypdfium2.PdfPage:
    """Text that was typed onto a page, or into a form, is no part of its content until then."""
    page, kinds = pdf[number], set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    if kinds.isdisjoint(_SHOWN_ANNOTATIONS):
        return page
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    page.close()
    return pdf[number]


def _text(lines: list[Line]) -> str:
    return " ".join(word.text for line in lines for word in line)
