"""OpenDocument: the body, then notes, headers and footers."""

import re
from dataclasses import dataclass, field, replace

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.containers.package import Element, Package, attributes, local_name, number
from documents.readers.visibility import Look, colour_of
from settings.reading import ReadingSettings

_LEFT_OUT = frozenset(
    (
        *(
            "annotation",
            "binary-data",
            "bibliography-source",
            "forms",
            "page-number",
            "ruby-text",
            "script",
        ),
        *("tracked-changes", "table-of-content-source", "note-citation"),
    )
)
_SHAPES = frozenset({"frame", "custom-shape", "rect", "ellipse", "g"})
_PICTURE_LABELS = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_SPACES = re.compile("[ \t\r\n]+")


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    package, manifest = Package(data, settings), "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise errors.encrypted()
    roots = [package.xml(part) for part in ("styles.xml", "content.xml") if part in package]
    styles = {
        attributes(style).get("name", ""): style
        for root in roots
        for style in root.iter("{*}style")
    }
    walker = _Walker(styles)
    pages = (attributes(page) for page in roots[0].iter("{*}page-layout-properties"))
    is_coloured = any(page.get("background-color", "#ffffff") != "#ffffff" for page in pages)
    is_slides = roots[-1].find("{*}body/{*}presentation") is not None
    look = Look(paper=None) if is_coloured or is_slides else Look()
    for body in roots[-1].iterfind("{*}body"):
        walker.walk(body, look)
    for part in (*walker.notes, *roots[0].iterfind("{*}master-styles")):
        walker.walk(part, look)
    return package.document(name, walker.builder, "meta.xml")


@dataclass(slots=True)
class _Walker:
    styles: dict[str, Element]
    builder: TextBuilder = field(default_factory=TextBuilder)
    notes: list[Element] = field(default_factory=list)
    shapes: list[Element] = field(default_factory=list)
    looks: dict[tuple[str, Look], Look] = field(default_factory=dict)

    def walk(self, parent: Element, look: Look) -> None:
        if style := attributes(parent).get("style-name"):
            look = self._styled(style, look)
        self.builder.add(_SPACES.sub(" ", parent.text or ""), look)
        for element in parent:
            name = local_name(element)
            if name in ("p", "h"):
                self.walk(element, look)
                self.builder.end_paragraph()
                self._flush_shapes()
            elif name in ("s", "tab"):
                self.builder.space()
            elif name == "line-break":
                self.builder.end_line()
            elif name == "note":
                self.builder.mark_note()
                self.notes.append(element)
            elif name in _SHAPES:
                self.shapes.append(element)
                if next(element.iterancestors("{*}p", "{*}h"), None) is None:
                    self._flush_shapes()
            elif name not in _LEFT_OUT and not str(element.tag).startswith(_PICTURE_LABELS):
                self.walk(element, look)
            self.builder.add(_SPACES.sub(" ", element.tail or ""), look)

    def _flush_shapes(self) -> None:
        """After their paragraph, so that a box does not cut a sentence in two."""
        shapes, self.shapes = self.shapes, []
        for shape in shapes:
            self.walk(shape, Look(paper=None))
            self.builder.end_paragraph()

    def _styled(self, name: str, look: Look) -> Look:
        if (name, look) not in self.looks:
            lineage: list[Element] = []
            style = self.styles.get(name)
            while style is not None and style not in lineage:
                lineage.append(style)
                style = self.styles.get(attributes(style).get("parent-style-name", ""))
            styled = look
            for properties in (child for style in reversed(lineage) for child in style):
                styled = _changed(styled, attributes(properties))
            self.looks[name, look] = styled
        return self.looks[name, look]


def _changed(look: Look, properties: dict[str, str]) -> Look:
    size = properties.get("font-size", "")
    scaled = look.points * number(size, 100) / 100
    fill = properties.get("fill-color") if properties.get("fill") == "solid" else None
    return replace(
        look,
        ink=colour_of(properties.get("color")) or look.ink,
        paper=colour_of(fill or properties.get("background-color")) or look.paper,
        points=number(size.removesuffix("pt"), look.points) if size.endswith("pt") else scaled,
        removed=properties["display"] == "none" if "display" in properties else look.removed,
    )
