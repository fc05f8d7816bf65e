"""How OpenDocument text looks and is set, through its styles."""

from collections.abc import Iterator
from dataclasses import replace

from documents.readers.containers.package import Element, attributes, local_name, number, points
from documents.readers.office.pptx_colours import Box, overlap
from documents.readers.paragraphs import ParagraphFormat, Role, role_of_style
from documents.readers.visibility import WHITE, Look, colour_of

_A4_HEIGHT = 842


class Styles:
    def __init__(self, roots: list[Element]) -> None:
        """From styles.xml and content.xml, or from the one tree of a flat file."""
        self._roots = roots
        self._styles = {
            attributes(style).get("name", ""): style
            for root in roots
            for style in root.iter("{*}style")
        }
        self._looks: dict[tuple[str, Look], Look] = {}
        self._formats: dict[str, ParagraphFormat] = {}
        self.is_slides = roots[-1].find("{*}body/{*}presentation") is not None
        used = {attributes(at).get("page-layout-name") for at in roots[0].iter("{*}master-page")}
        layouts = (
            at for at in roots[0].iter("{*}page-layout") if attributes(at).get("name") in used
        )
        pages = [attributes(layout.find("{*}page-layout-properties")) for layout in layouts]
        self._page_size = [
            max((points(page.get(side)) for page in pages), default=0) or _A4_HEIGHT
            for side in ("page-width", "page-height")
        ]
        self._page_look = self._find_page_look()

    def page_look(self) -> Look:
        """Of text without a style."""
        return self._page_look

    def look(self, name: str, outer: Look) -> Look:
        if (name, outer) not in self._looks:
            look, merged = outer, dict[str, str]()
            for properties in (child for style in reversed(self._lineage(name)) for child in style):
                look = _changed(look, attributes(properties))
                merged |= attributes(properties)
            # A style may take away its parent's fill.
            self._looks[name, outer] = replace(look, paper=_changed(outer, merged).paper)
        return self._looks[name, outer]

    def format(self, name: str) -> ParagraphFormat:
        if name not in self._formats:
            lineage, merged = self._lineage(name), dict[str, str]()
            for style in reversed(lineage):
                merged |= attributes(style.find("{*}paragraph-properties"))
            names = [attributes(style).get("name", "") for style in lineage] or [name]
            role = role_of_style(each.replace("_20_", " ") for each in names)
            if role is Role.TEXT and merged.get("text-align") in ("center", "end", "right"):
                role = Role.CENTRED
            indent = points(merged.get("margin-left")) + min(points(merged.get("text-indent")), 0)
            self._formats[name] = ParagraphFormat(role, indent)
        return self._formats[name]

    def lies_on_the_page(self, shape: Element) -> bool:
        """Whether nothing else is drawn near it, on which white text could be seen."""
        around = next(shape.iterancestors("{*}page", "{*}p", "{*}h", "{*}g", "{*}text"), shape)
        if local_name(around) == "g":
            return False
        drawn = around.iter("{*}image", "{*}custom-shape", "{*}rect", "{*}ellipse", "{*}polygon")
        box = _box(shape) if self.is_slides else None
        return all(
            other is shape or (box and (its := _box(other)) and not overlap(box, its))
            for other in drawn
        )

    def is_off_page(self, shape: Element) -> bool:
        """In a text, a shape's place may be counted from any paragraph of its page."""
        if not (box := _box(shape)):
            return False
        width, height = self._page_size
        return not overlap(
            box, (0, 0, width, height) if self.is_slides else (-width, -height, width, height)
        )

    def master_pages(self) -> Iterator[tuple[Element, bool]]:
        """Each page style, with its headers and footers, and whether any page has it."""
        pages = {
            attributes(page).get("name", ""): page
            for page in self._roots[0].iterfind("{*}master-styles/{*}master-page")
        }
        if not pages:
            return
        blocks = self._roots[-1].iterfind("{*}body//*")
        named = [attributes(block) for block in blocks if len(block.attrib)]
        styles = (self._lineage(name) for name in {its.get("style-name", "") for its in named})
        used = {attributes(style).get("master-page-name") for chain in styles for style in chain}
        used |= {its.get("master-page-name") for its in named}
        used.add("Standard" if "Standard" in pages else next(iter(pages)))
        for _ in range(min(len(pages), 10)):
            used |= {attributes(pages.get(name or "")).get("next-style-name") for name in used}
        # The text on a slide's master is prompts, such as "Click to add a title".
        if not self.is_slides:
            yield from ((page, name in used) for name, page in pages.items())

    def _find_page_look(self) -> Look:
        look = Look()
        for default in self._roots[0].iterfind("{*}styles/{*}default-style"):
            if attributes(default).get("family") == "paragraph":
                look = _changed(look, attributes(default.find("{*}text-properties")))
        pages = (
            _changed(Look(), attributes(page))
            for root in self._roots
            for page in root.iter("{*}page-layout-properties", "{*}drawing-page-properties")
        )
        is_decorated = self.is_slides and any(
            self.look(attributes(shape).get("style-name", ""), Look()).paper != WHITE
            or len(shape.findall("{*}image") + shape.findall(".//{*}custom-shape"))
            for shape in self._roots[0].iterfind("{*}master-styles/{*}master-page/*")
            if local_name(shape) != "notes"
        )
        is_white = not is_decorated and all(page.paper == WHITE for page in pages)
        return replace(look, paper=WHITE if is_white else None)

    def _lineage(self, name: str) -> list[Element]:
        """A style and those that it is based on."""
        lineage: list[Element] = []
        while (style := self._styles.get(name)) is not None and style not in lineage:
            lineage.append(style)
            name = attributes(style).get("parent-style-name", "")
        return lineage


def _box(shape: Element) -> Box | None:
    its = attributes(next(shape.iterancestors(), shape) if local_name(shape) == "image" else shape)
    x, y, width, height = (points(its.get(key)) for key in ("x", "y", "width", "height"))
    return (x, y, x + width, y + height) if "x" in its or "y" in its else None


def _changed(look: Look, properties: dict[str, str]) -> Look:
    size, fill = properties.get("font-size", ""), properties.get("fill", "none")
    paper = colour_of(properties.get("background-color")) or look.paper
    if fill != "none":
        paper = colour_of(properties.get("fill-color")) if fill == "solid" else None
    is_removed = properties.get("display") == "none" or properties.get("visibility") == "hidden"
    is_automatic = properties.get("use-window-font-color") == "true"
    return replace(
        look,
        ink=None if is_automatic else colour_of(properties.get("color")) or look.ink,
        paper=paper,
        points=(points(size) or look.points * number(size, 100) / 100)
        * min(2 * number(properties.get("text-scale"), 100) / 100, 1),
        removed=is_removed or (look.removed and "display" not in properties),
        transparent=look.transparent
        or ("color" in properties and number(properties.get("opacity"), 100) < 10),
        bold=properties["font-weight"] == "bold" if "font-weight" in properties else look.bold,
    )
