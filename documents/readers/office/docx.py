"""Word's docx: the body, then notes, diagrams, headers and footers."""

from dataclasses import dataclass, replace

from documents.model import Document
from documents.readers import Format, errors, read_document, sniff
from documents.readers.builder import TextBuilder
from documents.readers.containers.package import Element, Package, attributes, local_name, number
from documents.readers.office.docx_styles import Styles, shaded
from documents.readers.office.pptx import add_drawn_text
from documents.readers.visibility import WHITE, Colour, Look, colour_of
from settings.reading import ReadingSettings

_LEFT_OUT = frozenset({"del", "moveFrom", "rt", "sdtPr", "sectPr", "tblGrid", "tblPr", "tcPr"})
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_EMU_A_TWIP = 635
_A4_HEIGHT = 16_838
_COVER_PARAGRAPHS = 20
"""How far a picture set behind the text is taken to reach."""


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    package = Package(data, settings)
    # Word opens the part that the package names, and word/document.xml may be a decoy.
    (main,) = package.linked("", "officeDocument") or ["word/document.xml"]
    body = package.xml(main)
    styles = next(map(package.xml, package.linked(main, "styles")), None)
    page = [attributes(size) for size in body.iter("{*}pgSz")]
    longest_side = max([_A4_HEIGHT, *(number(size.get(side)) for size in page for side in "wh")])
    walker = _Walker(package, main, settings, Styles(styles), longest_side, TextBuilder())
    place = _Place(colour_of(attributes(body.find("{*}background")).get("color")) or WHITE)
    walker.walk(body, place)
    for kind in ("footnotes", "endnotes", "header", "footer"):
        for part in package.linked(main, kind):
            walker.walk(package.xml(part), place)
    for part in package.linked(main, "diagramData"):
        add_drawn_text(walker.builder, package.xml(part))
    return package.document(name, walker.builder, "docProps/core.xml")


@dataclass(frozen=True, slots=True)
class _Place:
    paper: Colour | None
    style: str = ""
    off_page: bool = False


@dataclass(slots=True)
class _Walker:
    package: Package
    main: str
    settings: ReadingSettings
    styles: Styles
    page_side: float
    """In twips."""
    builder: TextBuilder
    in_field_code: int = 0
    covered_paragraphs: int = 0

    def walk(self, parent: Element, place: _Place) -> None:
        for element in parent:
            name = local_name(element)
            if name == "r":
                self._run(element, place)
            elif name == "p":
                self._paragraph(element, place)
            elif name == "tbl":
                paper = self.styles.table_paper(element, place.paper)
                self.walk(element, replace(place, paper=paper))
            elif name == "tc":
                paper = shaded(attributes(element.find("{*}tcPr/{*}shd")), place.paper)
                self.walk(element, replace(place, paper=paper))
            elif name == "AlternateContent":
                self.walk(element[0], place)
            elif name == "altChunk":
                self._embedded(element)
            elif name not in _LEFT_OUT and name != "pPr":
                self.walk(element, place)

    def _paragraph(self, paragraph: Element, place: _Place) -> None:
        inner, own = place, paragraph.find("{*}pPr")
        drawings = list(paragraph.iter("{*}drawing", "{*}pict"))
        if any(map(_is_behind_text, drawings)):
            self.covered_paragraphs = _COVER_PARAGRAPHS
        if self.covered_paragraphs:
            self.covered_paragraphs -= 1
            inner = replace(place, paper=None)
        if own is not None:
            style = attributes(own.find("{*}pStyle")).get("val", "")
            where = attributes(own.find("{*}framePr")) | attributes(own.find("{*}ind"))
            offsets = [number(where.get(side)) for side in ("x", "y", "left", "start")]
            paper = self.styles.paragraph_paper(own, style, inner.paper)
            inner = _Place(paper, style, place.off_page or self._is_off_page(offsets))
        self.in_field_code = 0
        self.walk(paragraph, inner)
        if own is None or own.find("{*}rPr/{*}del") is None:
            self.builder.end_paragraph()
        # After the paragraph, so that a box does not cut a sentence in two.
        for drawing in drawings:
            around = drawing.iterancestors("{*}p", "{*}Fallback", "{*}del", "{*}moveFrom")
            if next(around) is paragraph:
                self._text_boxes(drawing, place)

    def _run(self, run: Element, place: _Place) -> None:
        look = self.styles.look(run.find("{*}rPr"), place.style, place.paper)
        if place.off_page:
            look = Look(removed=True)
        for element in run:
            name = local_name(element)
            if name == "fldChar":
                step = 1 if attributes(element).get("fldCharType") == "begin" else -1
                self.in_field_code = max(self.in_field_code + step, 0)
            elif self.in_field_code:
                continue
            elif name == "t":
                self.builder.add(element.text or "", look)
            elif name in _CHARACTERS:
                self.builder.add(_CHARACTERS[name], look)
            elif name in ("br", "cr"):
                self.builder.end_line()
            elif name in ("footnoteReference", "endnoteReference") and not look.is_hidden:
                self.builder.mark_note()
            elif name == "ruby":
                self.walk(element, place)

    def _text_boxes(self, drawing: Element, place: _Place) -> None:
        offsets = [number(at.text) / _EMU_A_TWIP for at in drawing.iter("{*}posOffset")]
        for shape in drawing:
            for declaration in shape.get("style", "").split(";"):
                side, _, points = declaration.strip().partition(":")
                if side in ("margin-left", "margin-top", "left", "top") and points.endswith("pt"):
                    offsets.append(20 * number(points.removesuffix("pt")))
        for box in drawing.iter("{*}txbxContent"):
            if next(box.iterancestors("{*}drawing", "{*}pict")) is drawing:
                self.walk(box, _Place(_fill(box), "", place.off_page or self._is_off_page(offsets)))

    def _is_off_page(self, offsets: list[float]) -> bool:
        return any(abs(offset) > self.page_side for offset in offsets)

    def _embedded(self, chunk: Element) -> None:
        """Another file, which Word shows in this place."""
        _, part = self.package.links(self.main)[attributes(chunk)["id"]]
        data = self.package.read(part)
        if sniff(data) is Format.DOCX and self.settings.max_nesting <= 1:
            raise errors.over_limit("too_deep", "max_nesting", 1, "more file inside this one")
        deeper = self.settings.model_copy(update={"max_nesting": self.settings.max_nesting - 1})
        inner = read_document(part, data, deeper)
        self.builder.add(inner.text)
        if inner.flags:
            self.builder.mark_hidden()
        self.builder.end_paragraph()


def _is_behind_text(drawing: Element) -> bool:
    return any(
        shape.get("behindDoc") in ("1", "true") or "z-index:-" in shape.get("style", "")
        for shape in drawing
    )


def _fill(box: Element) -> Colour | None:
    """A text box's own plain colour. One without it may lie on anything."""
    shape = next(box.iterancestors("{*}wsp", "{*}shape", "{*}rect"), box)
    colour = attributes(shape.find("{*}spPr/{*}solidFill/{*}srgbClr")).get("val")
    return colour_of(colour or shape.get("fillcolor"))
