"""PowerPoint's pptx: each slide with its diagrams and pictures, then the speaker's notes."""

from dataclasses import dataclass

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.containers.package import Element, Package, attributes, local_name, number
from documents.readers.office.pptx_colours import (
    EMU_A_POINT,
    SHAPES,
    Backdrop,
    Box,
    Palette,
    box_of,
    fill_in,
    holds,
    is_transparent,
    overlap,
)
from documents.readers.paragraphs import ParagraphFormat, Role
from documents.readers.scans.pictures import Pictures
from documents.readers.visibility import WHITE, Colour, Look
from settings.reading import ReadingSettings

_USUAL_RUN = "{*}txBody/{*}lstStyle/{*}lvl1pPr/{*}defRPr"
_MOST_COVERS = 50
_TITLES = ("title", "ctrTitle")


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    package, builder = Package(data, settings), TextBuilder(is_slides=True)
    (main,) = package.linked("", "officeDocument") or ["ppt/presentation.xml"]
    links, root = package.links(main), package.xml(main)
    parts = [
        links[value][1]
        for slide in root.iter("{*}sldId")
        for key, value in slide.items()
        if key.endswith("}id")
    ]
    if len(parts) > settings.max_pages:
        raise errors.over_limit("too_many_pages", "max_pages", settings.max_pages, "slides")
    size = attributes(root.find("{*}sldSz"))
    sheet = (0, 0, number(size.get("cx"), float("inf")), number(size.get("cy"), float("inf")))
    slides = _Slides(package, builder, Pictures(builder, settings), sheet, {})
    for part in parts:
        slides.add(part)
    return package.document(name, builder, "docProps/core.xml")


def add_diagram(builder: TextBuilder, package: Package, part: str, reference: Element) -> None:
    """SmartArt. Its colours come from a layout program, and are not judged."""
    if link := package.links(part).get(attributes(reference).get("dm", "")):
        _add_paragraphs(builder, package.xml(link[1]), Palette({}), None)


def add_picture(pictures: Pictures, package: Package, part: str, shape: Element) -> None:
    if data := package.picture(part, shape.find(".//{*}blip")):
        cut, box = attributes(shape.find(".//{*}srcRect")), box_of(shape)
        crop = tuple(number(cut.get(side)) / 100_000 for side in "ltrb")
        pictures.add(data, (box[2] - box[0]) / EMU_A_POINT if box else None, crop)


@dataclass(frozen=True, slots=True)
class _Slides:
    package: Package
    builder: TextBuilder
    pictures: Pictures
    sheet: Box
    templates: dict[str, Element]

    def add(self, part: str) -> None:
        package, slide = self.package, self.package.xml(part)
        if slide.get("show") in ("0", "false"):
            self.builder.leave_out(_text(slide))
            return
        layouts = package.linked(part, "slideLayout")[:1]
        masters = [master for at in layouts for master in package.linked(at, "slideMaster")][:1]
        themes = [theme for at in masters for theme in package.linked(at, "theme")]
        pages = [*map(self._template, masters + layouts), slide]
        palette = Palette.of(next(map(self._template, themes), None), pages)
        backdrop = Backdrop(palette.background(pages))
        placeholders: dict[str, Element] = {}
        for shape in (shape for page in pages[:-1] for shape in page.iter(*SHAPES)):
            if (key := _placeholder(shape)) is None:
                backdrop.paint(
                    box_of(shape), palette.shape_colour(shape, palette.background(pages))
                )
            elif key not in placeholders or shape.find("{*}spPr/*") is not None:
                placeholders[key] = shape
        covered = _covered(slide)
        for shape in slide.iter(*SHAPES):
            if shape in covered:
                self.builder.leave_out(_text(shape))
            elif next(shape.iterancestors("{*}Fallback", "{*}graphicFrame"), None) is None:
                model = placeholders.get(_placeholder(shape) or "", shape)
                self._add_shape(part, shape, model, palette, backdrop)
        for notes in package.linked(part, "notesSlide"):
            _add_paragraphs(self.builder, package.xml(notes), palette, WHITE)

    def _template(self, part: str) -> Element:
        if part not in self.templates:
            self.templates[part] = self.package.xml(part)
        return self.templates[part]

    def _add_shape(
        self, part: str, shape: Element, model: Element, palette: Palette, backdrop: Backdrop
    ) -> None:
        """`model` is the placeholder of the layout from which the shape inherits, or itself."""
        box = box_of(shape) or box_of(model)
        labels = (at.find("*/{*}cNvPr") for at in (shape, *shape.iterancestors("{*}grpSp")))
        if (box and not overlap(box, self.sheet)) or any(
            attributes(label).get("hidden") in ("1", "true") for label in labels
        ):
            self.builder.leave_out(_text(shape))
            return
        paper = backdrop.colour_under(box)
        if local_name(shape) == "sp":
            paper = palette.shape_colour(shape, palette.shape_colour(model, paper))
            role = Role.HEADING if _placeholder(shape) in _TITLES else Role.OTHER
            _add_paragraphs(self.builder, shape, palette, paper, role, model)
        for cell in shape.iter("{*}tc"):
            # A table's style may colour any of its cells.
            under = None if shape.findtext(".//{*}tableStyleId") else paper
            _add_paragraphs(
                self.builder, cell, palette, palette.filled(cell.find("{*}tcPr"), under)
            )
        for diagram in shape.iter("{*}relIds"):
            add_diagram(self.builder, self.package, part, diagram)
        add_picture(self.pictures, self.package, part, shape)
        if local_name(shape) != "sp":
            backdrop.paint(box, None)
        elif paper != backdrop.colour_under(box):
            backdrop.paint(box, paper)


def _covered(slide: Element) -> set[Element]:
    """The shapes that lie wholly under a plain rectangle. An animation may take it away."""
    covered: set[Element] = set()
    covers: list[Box] = []
    is_still = slide.find("{*}timing//{*}spTgt") is None
    for shape in reversed(list(slide.iter(*SHAPES))) if is_still else ():
        box, fill = box_of(shape), shape.find("{*}spPr/{*}solidFill")
        if box and any(holds(cover, box) for cover in covers[:_MOST_COVERS]):
            covered.add(shape)
        is_opaque = fill is not None and fill.find("*/{*}alpha") is None
        if box and is_opaque and shape.find("{*}spPr/{*}prstGeom[@prst='rect']") is not None:
            covers.append(box)
    return covered


def _placeholder(shape: Element) -> str | None:
    found = shape.find("*/{*}nvPr/{*}ph")
    if found is None:
        return None
    return found.get("type") if found.get("type") in _TITLES else found.get("idx", "0")


def _add_paragraphs(
    builder: TextBuilder,
    root: Element,
    palette: Palette,
    paper: Colour | None,
    role: Role = Role.OTHER,
    model: Element | None = None,
) -> None:
    inherited = (at.find(_USUAL_RUN) for at in (root, model) if at is not None)
    usual = next((properties for properties in inherited if properties is not None), None)
    usual_ink = palette.colour(root.find("{*}style/{*}fontRef"))
    for paragraph in root.iter("{*}p"):
        for element in paragraph:
            if local_name(element) == "br":
                builder.end_line()
            elif (text := element.findtext("{*}t")) and element.get("type") != "slidenum":
                own = element.find("{*}rPr")
                fill = next((at for at in map(fill_in, (own, usual)) if at is not None), None)
                is_outlined = own is not None and own.find("{*}ln/{*}solidFill") is not None
                highlight = None if own is None else own.find("{*}highlight")
                size = attributes(own).get("sz") or attributes(usual).get("sz")
                look = Look(
                    ink=usual_ink if fill is None else palette.colour(fill),
                    paper=None if is_outlined else palette.colour(highlight) or paper,
                    points=number(size, 1200) / 100,
                    transparent=fill is not None and is_transparent(fill) and not is_outlined,
                )
                builder.add(text, look)
        builder.end_paragraph(ParagraphFormat(role))


def _text(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("{*}t"))
