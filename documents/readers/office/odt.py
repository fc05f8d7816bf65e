"""OpenDocument, zipped or flat: the body, then notes, headers and footers."""

import base64
import math
import re
from dataclasses import dataclass, field, replace

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.containers.package import Element, Package, attributes, local_name, points
from documents.readers.office.odt_styles import Styles
from documents.readers.paragraphs import ParagraphFormat, Role
from documents.readers.scans.pictures import Pictures
from documents.readers.visibility import Look
from settings.reading import ReadingSettings

_LEFT_OUT = frozenset(
    (
        *("annotation", "binary-data", "bibliography-source", "forms", "page-number", "ruby-text"),
        *("script", "tracked-changes", "table-of-content-source", "note-citation"),
    )
)
_SHAPES = frozenset({"frame", "custom-shape", "rect", "ellipse", "g"})
_NOT_BODY = frozenset({"table", "list", "table-of-content", "bibliography"})
_SWITCHED_OFF = ("none", "false")
_PICTURE_LABELS = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_SPACES = re.compile("[ \t\r\n]+")
_ALWAYS = re.compile(r"(?:ooow:)?\s*(?:[1-9]\d*|true)\s*", re.IGNORECASE).fullmatch


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    package, manifest = Package(data, settings), "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise errors.encrypted()
    parts = [package.flat_part] if package.flat_part else ["styles.xml", "content.xml"]
    roots = [package.xml(part) for part in parts if part in package]
    styles = Styles(roots)
    builder = TextBuilder(styles.is_slides)
    walker = _Walker(package, styles, builder, Pictures(builder, settings))
    look = styles.page_look()
    for body in roots[-1].iterfind("{*}body"):
        walker.walk(body, look, in_body=True)
    for note, is_shown in list(walker.notes):
        with builder.note(note):
            walker.walk(note, look if is_shown else Look(removed=True))
    for page, is_used in styles.master_pages():
        if is_used:
            with builder.margin():
                walker.walk(page, look)
        else:
            builder.leave_out(_text(page))
    return package.document(name, builder, package.flat_part or "meta.xml")


@dataclass(slots=True)
class _Walker:
    package: Package
    styles: Styles
    builder: TextBuilder
    pictures: Pictures
    notes: list[tuple[Element, bool]] = field(default_factory=list)
    shapes: list[tuple[Element, Look]] = field(default_factory=list)

    def walk(self, parent: Element, look: Look, in_body: bool = False) -> None:
        its = attributes(parent)
        if its and _is_switched_off(parent, its):
            self.builder.leave_out(_text(parent))
            return
        if style := its.get("style-name"):
            look = self.styles.look(style, look)
        self.builder.add(_SPACES.sub(" ", parent.text or ""), look)
        for element in parent:
            name = local_name(element)
            if name in ("p", "h"):
                self._paragraph(element, name, look, in_body)
            elif name in ("s", "tab"):
                self.builder.space()
            elif name == "line-break":
                self.builder.end_line()
            elif name == "note":
                if not look.is_hidden:
                    self.builder.mark_note(element)
                self.notes.append((element, not look.removed))
            elif name in _SHAPES:
                self.shapes.append((element, look))
                if next(element.iterancestors("{*}p", "{*}h"), None) is None:
                    self._flush_shapes()
            elif name == "image":
                self._picture(element, its, look)
            elif name == "text-box":
                height = 0 if "min-height" in attributes(element) else points(its.get("height"))
                is_cut = next(parent.iterancestors("{*}text"), None) is not None
                is_cut = is_cut and "chain-next-name" not in attributes(element)
                with self.builder.box(is_cut * height * points(its.get("width")) or math.inf):
                    self.walk(element, look)
            elif name == "covered-table-cell":
                self.builder.leave_out(_text(element))
            elif name not in _LEFT_OUT and not str(element.tag).startswith(_PICTURE_LABELS):
                self.walk(element, look, in_body and name not in _NOT_BODY)
            self.builder.add(_SPACES.sub(" ", element.tail or ""), look)

    def _paragraph(self, paragraph: Element, name: str, look: Look, in_body: bool) -> None:
        switch = attributes(paragraph.find(".//{*}hidden-paragraph")) if len(paragraph) else {}
        if switch.get("is-hidden") == "true" or _ALWAYS(switch.get("condition", "")):
            self.builder.leave_out(_text(paragraph))
            return
        self.walk(paragraph, look)
        form = self.styles.format(attributes(paragraph).get("style-name", "")) if in_body else None
        self.builder.end_paragraph(ParagraphFormat(Role.HEADING) if name == "h" else form)
        self._flush_shapes()

    def _flush_shapes(self) -> None:
        """After their paragraph, so that a box does not cut a sentence in two."""
        shapes, self.shapes = self.shapes, []
        for shape, around in shapes:
            is_off_page = self.styles.is_off_page(shape)
            paper = around.paper if self.styles.lies_on_the_page(shape) else None
            look = replace(self.styles.page_look(), paper=paper)
            self.walk(shape, Look(removed=True) if is_off_page or around.removed else look)
            self.builder.end_paragraph()

    def _picture(self, image: Element, frame: dict[str, str], look: Look) -> None:
        # A frame's later children are spare forms of its first, for programs that need them.
        if look.removed or image.getprevious() is not None:
            return
        inline = image.findtext("{*}binary-data")
        data = base64.b64decode(inline) if inline else self.package.picture("", image)
        if data:
            self.pictures.add(data, points(frame.get("width")) or None)


def _is_switched_off(element: Element, its: dict[str, str]) -> bool:
    if its.get("visibility") in ("collapse", "filter"):
        return True
    if local_name(element) in ("hidden-text", "section") and (
        its.get("is-hidden") == "true" or _ALWAYS(its.get("condition", ""))
    ):
        return its.get("display") != "true"
    return its.get("display") in _SWITCHED_OFF


def _text(element: Element) -> str:
    return "".join("".join(map(str, at.itertext())) for at in element.iter("{*}p", "{*}h")) or (
        element.text or ""
    )
