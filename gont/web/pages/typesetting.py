"""Paragraphs, tables and pages for ReportLab. All text goes through `plain`, so it stays text."""

import functools
import io
import lzma
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

_FONT, _BOLD, _CHINESE = "DejaVuSans", "DejaVuSans-Bold", "STSong-Light"
_MARGIN = 18 * mm
_WIDTH = A4[0] - 2 * _MARGIN - 12
_HAN = re.compile("[\u2e80-\u9fff\uff00-\uffef]+")
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
GREY = "#5c6675"


def _style(size: float, font: str = _FONT, **more: Any) -> ParagraphStyle:
    return ParagraphStyle("", fontName=font, fontSize=size, leading=1.35 * size, **more)


TITLE = _style(15, _BOLD, spaceAfter=10)
HEADING = _style(11, _BOLD, spaceBefore=12, spaceAfter=4, keepWithNext=1)
BODY = _style(9.5, spaceAfter=4)
CELL = _style(8.5)
FIGURE = _style(8.5, alignment=2)
LABEL = _style(8.5, textColor=GREY)
NOTE = _style(8, textColor=GREY, spaceBefore=4)
SHARE = _style(17, _BOLD)


def plain(text: object) -> str:
    """ReportLab's markup for this text. Chinese is set in a font that PDF viewers supply."""
    safe = escape(_UNPRINTABLE.sub(" ", str(text)), quote=False)
    return _HAN.sub(rf'<font name="{_CHINESE}">\g<0></font>', safe)


def paragraph(markup: str, style: ParagraphStyle = BODY) -> Any:
    _register_fonts()
    if markup.count(_CHINESE) and len(_HAN.sub("", markup)) < 0.7 * len(markup):
        style = ParagraphStyle("", style, wordWrap="CJK")
    return Paragraph(markup, style)


def table(rows: Sequence[Sequence[Any]], widths: Sequence[float], has_head: bool = False) -> Any:
    """`widths` are shares of the page's."""
    looks = [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("TOPPADDING", (0, 0), (-1, -1), 1.5),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 2.5),
        ("LEFTPADDING", (0, 0), (0, -1), 0),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, "#cfd4db"),
    ]
    columns = [_WIDTH * width for width in widths]
    return Table(rows, columns, style=looks, repeatRows=int(has_head))


def typeset(story: list[Any], title: str, footer: str) -> bytes:
    def foot(canvas: Any, document: Any) -> None:
        canvas.setFont(_FONT, 7.5)
        canvas.setFillColor(GREY)
        canvas.drawString(_MARGIN + 6, 10 * mm, footer)
        canvas.drawRightString(A4[0] - _MARGIN - 6, 10 * mm, str(document.page))

    file = io.BytesIO()
    margins = {f"{side}Margin": _MARGIN for side in ("left", "right", "top", "bottom")}
    pages = SimpleDocTemplate(file, pagesize=A4, title=title, author="Gont", **margins)
    pages.build(story, onFirstPage=foot, onLaterPages=foot)
    return file.getvalue()


@functools.cache
def _register_fonts() -> None:
    for name in (_FONT, _BOLD):
        packed = (Path(__file__).with_name("fonts") / f"{name}.ttf.xz").read_bytes()
        pdfmetrics.registerFont(TTFont(name, io.BytesIO(lzma.decompress(packed))))
    pdfmetrics.registerFontFamily(_FONT, normal=_FONT, bold=_BOLD)
    pdfmetrics.registerFont(UnicodeCIDFont(_CHINESE))
