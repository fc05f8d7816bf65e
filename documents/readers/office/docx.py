"""Word's docx and its XML forms: the body, then notes, headers and footers."""

import math
from dataclasses import dataclass, field, replace

from documents.model import Document
from documents.readers import errors, read_document
from documents.readers.builder import TextBuilder
from documents.readers.containers.package import (
    Element,
    Package,
    attributes,
    is_on,
    local_name,
    number,
)
from documents.readers.office import docx_drawings as drawings
from documents.readers.office.docx_styles import TWIPS_A_POINT, Styles, shaded
from documents.readers.office.pptx import add_diagram, add_picture
from documents.readers.scans.pictures import Pictures
from documents.readers.visibility import WHITE, Colour, Look, colour_of
from settings.reading import ReadingSettings

_LEFT_OUT = frozenset(
    ("del", "moveFrom", "rt", "sdtPr", "sectPr", "tblGrid", "tblPr", "tcPr", "pPr", "bgPict")
)
_UNSHOWN_ANNOTATIONS = ("Word.Deletion", "Word.Comment")
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote"}
_A4_HEIGHT = 16_838
_COVER_PARAGRAPHS = 20
"""How far a picture set behind the text is taken to reach."""


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    package, builder = Package(data, settings), TextBuilder()
    # Word opens the part that the package names, and word/document.xml may be a decoy.
    (main,) = package.linked("", "officeDocument") or [package.flat_part or "word/document.xml"]
    root = package.xml(main)
    # Word 2003 XML holds in one tree what docx keeps in parts.
    styles, options = (
        next(map(package.xml, package.linked(main, kind)), root.find(inline))
        for kind, inline in (("styles", "{*}styles"), ("settings", "{*}docPr"))
    )
    page = [attributes(size) for size in root.iter("{*}pgSz")]
    longest_side = max([_A4_HEIGHT, *(number(size.get(side)) for size in page for side in "wh")])
    walker = _Walker(
        package, settings, Styles(styles), longest_side, builder, Pictures(builder, settings)
    )
    place = _Place(main, colour_of(attributes(root.find("{*}background")).get("color")) or WHITE)
    for body in root.iterfind("{*}body"):
        walker.walk(body, place)
    walker.add_notes(place)
    walker.add_margins(
        root, options is not None and is_on(options.find("{*}evenAndOddHeaders")), place
    )
    return package.document(name, builder, package.flat_part or "docProps/core.xml")


@dataclass(frozen=True, slots=True)
class _Place:
    part: str
    paper: Colour | None
    style: str = ""
    off_page: bool = False
    in_body: bool = True
    """Outside tables, boxes and margins."""


@dataclass(slots=True)
class _Walker:
    package: Package
    settings: ReadingSettings
    styles: Styles
    page_side: float
    """In twips."""
    builder: TextBuilder
    pictures: Pictures
    notes: dict[object, Element | None] = field(default_factory=dict)
    """Those that a visible mark refers to. Word 2003 XML has the note at its mark."""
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
                self.walk(element, replace(place, paper=paper, in_body=False))
            elif name == "tc":
                self._cell(element, parent, place)
            elif name == "AlternateContent":
                self.walk(element[0], place)
            elif name == "altChunk":
                self._embedded(element, place)
            elif name == "annotation":
                if attributes(element).get("type") not in _UNSHOWN_ANNOTATIONS:
                    self.walk(element, place)
            elif name not in _LEFT_OUT:
                self.walk(element, place)

    def add_notes(self, place: _Place) -> None:
        """Word shows a note only if the body refers to it."""
        shown, self.notes = self.notes, {}
        for key, note in shown.items():
            if note is not None:
                with self.builder.note(key):
                    self.walk(note, place)
        for kind in _NOTES.values():
            for part in self.package.linked(place.part, f"{kind}s"):
                for note in self.package.xml(part):
                    if (key := (kind, attributes(note).get("id"))) in shown:
                        del shown[key]
                        with self.builder.note(key):
                            self.walk(note, replace(place, part=part))
                    else:
                        self.builder.leave_out(_text(note))

    def add_margins(self, root: Element, has_even_pages: bool, place: _Place) -> None:
        """Headers and footers. A section that names none of a kind keeps the last section's."""
        links, margins = self.package.links(place.part), dict[object, tuple[str, Element]]()
        for kind in ("header", "footer"):
            for part in self.package.linked(place.part, kind):
                margins[part] = part, self.package.xml(part)
        current: dict[tuple[str, str], object] = {}
        shown = set()
        for section in root.iter("{*}sectPr"):
            if next(section.iterancestors("{*}sectPrChange"), None) is not None:
                continue
            for element in section:
                name, its = local_name(element), attributes(element)
                if name in ("hdr", "ftr"):
                    margins[element] = place.part, element
                    current[name, its.get("type", "")] = element
                elif name.endswith("erReference") and its.get("id") in links:
                    current[name, its.get("type", "")] = links[its["id"]][1]
            switches = {"first": is_on(section.find("{*}titlePg")), "even": has_even_pages}
            shown |= {key for (_, pages), key in current.items() if switches.get(pages, True)}
        for key, (part, margin) in margins.items():
            if key in shown:
                with self.builder.margin():
                    self.walk(margin, replace(place, part=part, in_body=False))
            else:
                self.builder.leave_out(_text(margin))

    def _cell(self, cell: Element, row: Element, place: _Place) -> None:
        # A cell that goes on from the one above it shows nothing of its own.
        merge = cell.find("{*}tcPr/{*}vMerge")
        if merge is not None and attributes(merge).get("val") != "restart" and _has_row_above(row):
            self.builder.leave_out(_text(cell))
            return
        height = attributes(row.find("{*}trPr/{*}trHeight"))
        twips = number(height.get("val")) if height.get("hRule") == "exact" else 0
        paper = shaded(attributes(cell.find("{*}tcPr/{*}shd")), place.paper)
        with self.builder.box(twips * self.page_side / TWIPS_A_POINT**2 or math.inf):
            self.walk(cell, replace(place, paper=paper))

    def _paragraph(self, paragraph: Element, place: _Place) -> None:
        inner, own = place, paragraph.find("{*}pPr")
        drawn = list(paragraph.iter("{*}drawing", "{*}pict", "{*}object"))
        if any(map(drawings.is_behind_text, drawn)):
            self.covered_paragraphs = _COVER_PARAGRAPHS
        if self.covered_paragraphs:
            self.covered_paragraphs -= 1
            inner = replace(place, paper=None)
        style = ""
        if own is not None:
            style = attributes(own.find("{*}pStyle")).get("val", "")
            where = attributes(own.find("{*}framePr")) | attributes(own.find("{*}ind"))
            offsets = [number(where.get(side)) for side in ("x", "y", "left", "start")]
            paper = self.styles.paragraph_paper(own, style, inner.paper)
            inner = _Place(place.part, paper, style, place.off_page or self._is_off_page(offsets))
        self.in_field_code = 0
        self.walk(paragraph, inner)
        if own is None or own.find("{*}rPr/{*}del") is None:
            self.builder.end_paragraph(self.styles.format(own, style) if place.in_body else None)
        # After the paragraph, so that a box does not cut a sentence in two.
        for drawing in drawn:
            around = drawing.iterancestors("{*}p", "{*}Fallback", "{*}del", "{*}moveFrom")
            if next(around) is paragraph:
                self._drawing(drawing, inner)

    def _run(self, run: Element, place: _Place) -> None:
        look = self._look(run, place)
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
            elif name in _NOTES or name in _NOTES.values():
                self._note_mark(element, name, look)
            elif name == "ruby":
                self.walk(element, place)

    def _look(self, run: Element, place: _Place) -> Look:
        if place.off_page:
            return Look(removed=True)
        return self.styles.look(run.find("{*}rPr"), place.style, place.paper)

    def _note_mark(self, mark: Element, name: str, look: Look) -> None:
        key = (_NOTES[name], attributes(mark).get("id")) if name in _NOTES else mark
        # A white or tiny mark still puts its note on the page.
        if not look.removed:
            self.notes[key] = None if name in _NOTES else mark
        if not look.is_hidden:
            self.builder.mark_note(key)

    def _drawing(self, drawing: Element, place: _Place) -> None:
        run = next(drawing.iterancestors("{*}r"), drawing)
        is_unseen = (
            self._look(run, place).removed
            or drawings.is_switched_off(drawing)
            or self._is_off_page(drawings.offsets(drawing))
        )
        if not is_unseen and drawings.is_patch(drawing):
            self.builder.mark_hidden()
        for element in drawing.iter("{*}txbxContent", "{*}pic", "{*}imagedata", "{*}relIds"):
            name = local_name(element)
            if next(element.iterancestors("{*}drawing", "{*}pict", "{*}object")) is not drawing:
                continue
            if name == "txbxContent":
                with self.builder.box(drawings.room(element)):
                    self.walk(
                        element, _Place(place.part, drawings.fill(element), "", is_unseen, False)
                    )
            elif is_unseen:
                continue
            elif name == "relIds":
                add_diagram(self.builder, self.package, place.part, element)
            elif name == "pic":
                add_picture(self.pictures, self.package, place.part, element)
            elif data := self.package.picture(place.part, element):
                self.pictures.add(data, drawings.width(element))

    def _is_off_page(self, offsets: list[float]) -> bool:
        return any(abs(offset) > self.page_side for offset in offsets)

    def _embedded(self, chunk: Element, place: _Place) -> None:
        """Another file, which Word shows in this place."""
        _, part = self.package.links(place.part)[attributes(chunk)["id"]]
        data = self.package.read(part)
        if self.settings.max_nesting < 1:
            raise errors.over_limit("too_deep", "max_nesting", 0, "more files inside this one")
        deeper = self.settings.model_copy(update={"max_nesting": self.settings.max_nesting - 1})
        self.builder.add_document(read_document(part, data, deeper))


def _has_row_above(row: Element) -> bool:
    return next(row.itersiblings("{*}tr", preceding=True), None) is not None


def _text(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("{*}t"))
