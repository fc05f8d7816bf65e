"""The colours on a slide: its theme, its background, and the shapes that text lies on."""

import colorsys
from dataclasses import dataclass

from documents.readers.containers.package import Element, attributes, local_name, number
from documents.readers.visibility import WHITE, Colour, blends, colour_of

EMU_A_POINT = 12_700
SHAPES = ("{*}sp", "{*}pic", "{*}graphicFrame")
_FILLS = ("solidFill", "noFill", "gradFill", "blipFill", "pattFill", "grpFill")
_WHOLE = 100_000
"""DrawingML counts in thousandths of a percent."""
_MOST_SHAPES = 500

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


@dataclass(frozen=True, slots=True)
class Palette:
    colours: dict[str, Colour | None]

    @classmethod
    def of(cls, theme: Element | None, pages: list[Element]) -> "Palette":
        """`pages` are the master, the layout and the slide."""
        scheme = () if theme is None else theme.iterfind("{*}themeElements/{*}clrScheme/*")
        colours = {local_name(entry): cls({}).colour(entry) for entry in scheme}
        aliases: dict[str, str] = {}
        for page in pages:
            for mapping in page.iter("{*}clrMap", "{*}overrideClrMapping"):
                aliases |= attributes(mapping)
        return cls(colours | {alias: colours.get(name) for alias, name in aliases.items()})

    def colour(self, holder: Element | None) -> Colour | None:
        """The colour that is this element's child."""
        if holder is None or not len(holder):
            return None
        written = holder[0].get("lastClr") or holder[0].get("val", "")
        colour = self.colours.get(written) or colour_of(written)
        changes = {local_name(change): number(change.get("val")) / _WHOLE for change in holder[0]}
        if colour is None or changes.keys() - {"lumMod", "lumOff", "alpha"}:
            return None
        hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in colour))
        light = min(1, max(0, light * changes.get("lumMod", 1) + changes.get("lumOff", 0)))
        red, green, blue = (round(255 * x) for x in colorsys.hls_to_rgb(hue, light, saturation))
        return red, green, blue

    def filled(self, properties: Element | None, under: Colour | None) -> Colour | None:
        """What is seen where something with these properties lies on `under`."""
        fill = fill_in(properties)
        if fill is None or local_name(fill) == "noFill" or is_transparent(fill):
            return under
        return self.colour(fill) if local_name(fill) == "solidFill" else None

    def background(self, pages: list[Element]) -> Colour | None:
        for page in reversed(pages):
            if (own := page.find("{*}cSld/{*}bg/*")) is not None:
                if local_name(own) == "bgPr":
                    return self.filled(own, WHITE)
                return self.colour(own) if own.get("idx") == "1001" else None
        return WHITE

    def shape_colour(self, shape: Element, under: Colour | None) -> Colour | None:
        if local_name(shape) != "sp":
            return None
        own, styled = shape.find("{*}spPr"), shape.find("{*}style/{*}fillRef")
        if fill_in(own) is None and styled is not None and styled.get("idx") != "0":
            return self.colour(styled)
        return self.filled(own, under)


def fill_in(properties: Element | None) -> Element | None:
    children = () if properties is None else properties
    return next((child for child in children if local_name(child) in _FILLS), None)


def is_transparent(fill: Element) -> bool:
    alpha = attributes(fill.find("*/{*}alpha")).get("val")
    return local_name(fill) == "noFill" or number(alpha, _WHOLE) < _WHOLE / 10


def box_of(shape: Element) -> Box | None:
    """On the slide. None if the shape takes its place from the layout."""
    own = next((at for at in shape.iter("{*}xfrm") if len(at)), None)
    if own is None:
        return None
    (x, y), (width, height) = _pair(own, "off"), _pair(own, "ext")
    for group in shape.iterancestors("{*}grpSp"):
        if (outer := group.find("{*}grpSpPr/{*}xfrm")) is not None:
            start, size, inner_start, inner_size = (
                _pair(outer, name) for name in ("off", "ext", "chOff", "chExt")
            )
            wide, tall = (a / b if b else 1 for a, b in zip(size, inner_size, strict=True))
            x, y = start[0] + (x - inner_start[0]) * wide, start[1] + (y - inner_start[1]) * tall
            width, height = width * wide, height * tall
    return x, y, x + width, y + height


class Backdrop:
    """What has been painted on a slide so far."""

    def __init__(self, background: Colour | None) -> None:
        self._background = background
        self._painted: list[tuple[Box | None, Colour | None]] = []

    def paint(self, box: Box | None, colour: Colour | None) -> None:
        if not blends(colour, self._background):
            self._painted.append((box, colour))
        if len(self._painted) > _MOST_SHAPES:
            self._painted, self._background = [], None

    def colour_under(self, box: Box | None) -> Colour | None:
        """Not known if anything of another colour lies under a part of the box."""
        for other, colour in reversed(self._painted):
            if box is None or other is None:
                return None
            if overlap(box, other):
                return colour if holds(other, box) else None
        return self._background


def overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def holds(outer: Box, inner: Box) -> bool:
    return all(outer[at] <= inner[at] and inner[at + 2] <= outer[at + 2] for at in (0, 1))


def _pair(transform: Element, name: str) -> tuple[float, float]:
    its = attributes(transform.find(f"{{*}}{name}"))
    return number(its.get("x") or its.get("cx")), number(its.get("y") or its.get("cy"))
