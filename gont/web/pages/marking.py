"""A report's blocks, drawn on its text or on its PDF's pages. Workers run this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from markupsafe import Markup, escape

from documents.layout import Rectangle, rectangles
from documents.model import Document, Flag
from documents.readers.pdf import page_sizes
from gont.web.pages.i18n import translations_for
from search.report.model import Block, Part, Report, SourceId
from search.report.stretches import Stretches

_LINE_END = re.compile(r"(?<![\n.!?:…])\n(?!\n)").sub
_SHEET = 4000
"""Characters, roughly, that a browser lays out together. It skips sheets that are out of sight."""


@dataclass(frozen=True, slots=True)
class Highlight:
    """One block's lines on one page, as SVG paths in points."""

    block: Block
    area: str
    underline: str
    left: float
    top: float


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    width: float
    height: float
    highlights: list[Highlight] = field(default_factory=list)
    flagged: list[str] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """Each part's kind and area."""

    def edges(self, line: Rectangle) -> tuple[float, ...]:
        sizes = (self.width, self.height) * 2
        return tuple(round(edge * size, 1) for edge, size in zip(line[1:], sizes, strict=True))

    def area(self, lines: list[Rectangle]) -> str:
        return "".join("M{0} {1}H{2}V{3}H{0}Z".format(*self.edges(line)) for line in lines)


def source_numbers(report: Report) -> dict[SourceId, int]:
    """By all that a source matches, which no edit changes, so that it keeps its number."""
    ranked = sorted(report.sources, key=lambda source: (-source.share_in_text, str(source.id)))
    return {source.id: number for number, source in enumerate(ranked, 1)}


def flowing_text(document: Document) -> str:
    """A PDF's lines were broken for its own page, not for the reader's. Offsets stay."""
    return _LINE_END(" ", document.text) if document.word_boxes else document.text


def marked_text(report: Report, document: Document, language: str) -> Markup:
    text = flowing_text(document)
    word, numbers = translations_for(language).word, source_numbers(report)

    def block_tag(block: Block, is_first: bool) -> str:
        number = numbers[block.source]
        label = f' data-number="{number}" tabindex="0" role="button"' if is_first else ""
        return (
            f'<mark class="{block.kind}" data-source="{escape(block.source)}" '
            f'data-start="{block.start}" title="{word(block.kind, "kind")}: {number}"{label}>'
        )

    sheets = set(_sheet_starts(text))
    blocks = {each.start: each for each in (*report.blocks, *report.later_blocks)}
    parts = {each.start: each for each in report.excluded}
    flags = {each.start: each for each in sorted(report.flags, key=lambda flag: flag.end)}
    spans: list[Block | Part | Flag] = [*blocks.values(), *report.excluded, *report.flags]
    edges = sheets | {len(text), *(at for each in spans for at in (each.start, each.end))}
    edges |= {at for span in report.common_phrases for at in span}
    common = Stretches(report.common_phrases)
    flag_ends: dict[str, int] = {}
    html, block, part = list[str](), None, None
    for start, end in pairwise(sorted(edges)):
        if start in sheets:
            html.append(f'{"</div>" * bool(start)}<div class="sheet">')
        block, part = blocks.get(start, block), parts.get(start, part)
        if flag := flags.get(start):
            flag_ends[flag.kind] = max(flag.end, flag_ends.get(flag.kind, 0))
        piece = str(escape(text[start:end]))
        if kind := next((kind for kind, ends in flag_ends.items() if start < ends), None):
            title = escape(word(kind, "flag"))
            piece = f'<span class="flag" data-flag="{escape(kind)}" title="{title}">{piece}</span>'
        if block and start < block.end:
            piece = f"{block_tag(block, start == block.start)}{piece}</mark>"
        elif part and start < part.end:
            piece = f'<span class="excluded" title="{word(part.kind, "part")}">{piece}</span>'
        elif common.size_inside(start, end):
            piece = f'<span class="common" title="{word("common", "kind")}">{piece}</span>'
        html.append(piece)
    return Markup("".join(html) + "</div>")


def marked_pages(report: Report, word_boxes: bytes, pdf: bytes) -> list[Page]:
    pages = [Page(number, *size) for number, size in enumerate(page_sizes(pdf), 1)]

    def by_page(start: int, end: int) -> list[tuple[Page, list[Rectangle]]]:
        found: dict[int, list[Rectangle]] = {}
        for line in rectangles(word_boxes, start, end):
            found.setdefault(line.page, []).append(line)
        return [(pages[number - 1], lines) for number, lines in found.items()]

    for block in (*report.blocks, *report.later_blocks):
        for page, lines in by_page(block.start, block.end):
            underline = "".join("M{0} {3}H{2}".format(*page.edges(line)) for line in lines)
            left = min(page.edges(line)[0] for line in lines)
            top = page.edges(lines[0])[1]
            page.highlights.append(Highlight(block, page.area(lines), underline, left, top))
    for part in report.excluded:
        for page, lines in by_page(part.start, part.end):
            page.left_out.append((part.kind, page.area(lines)))
    for flag in report.flags:
        for page, lines in by_page(flag.start, flag.end):
            page.flagged.append(page.area(lines))
    return pages


def sheets_of(text: str) -> list[str]:
    return [text[start:end] for start, end in pairwise([*_sheet_starts(text), len(text)])]


def _sheet_starts(text: str) -> Iterator[int]:
    at = 0
    while at < len(text):
        yield at
        breaks = (text.find(mark, at + _SHEET, at + 3 * _SHEET) + 1 for mark in ("\n", ". ", " "))
        at = next(filter(None, breaks), at + 3 * _SHEET)
