"""Where a drawing lies in a Word file and how it looks, in DrawingML and in the older VML."""

import math

from documents.readers.containers.package import Element, attributes, number, points
from documents.readers.office.docx_styles import TWIPS_A_POINT
from documents.readers.office.pptx_colours import EMU_A_POINT
from documents.readers.visibility import WHITE, Colour, colour_of

_SHAPES = ("{*}wsp", "{*}shape", "{*}rect", "{*}roundrect")
_LARGE_PATCH = 40_000
"""Square points: about six lines."""


def is_behind_text(drawing: Element) -> bool:
    """Whether it may be the paper of the text around it."""
    return any(
        shape.get("behindDoc") in ("1", "true") or _style(shape).get("z-index", "").startswith("-")
        for shape in drawing
    )


def is_patch(drawing: Element) -> bool:
    """A large empty white box in front of the text. What it covers depends on the layout."""
    anchor, shapes = drawing.find("{*}anchor"), list(drawing.iter("{*}wsp"))
    if anchor is None or len(shapes) != 1 or anchor.find("{*}wrapNone") is None:
        return False
    size = attributes(anchor.find("{*}extent"))
    return (
        number(size.get("cx")) * number(size.get("cy")) > _LARGE_PATCH * EMU_A_POINT**2
        and not is_behind_text(drawing)
        and shapes[0].find("{*}spPr/{*}solidFill") is not None
        and fill(shapes[0][0]) == WHITE
        and drawing.find(".//{*}t") is None
    )


def is_switched_off(drawing: Element) -> bool:
    return any(
        attributes(shape.find("{*}docPr")).get("hidden") in ("1", "true")
        or _style(shape).get("visibility") == "hidden"
        for shape in drawing
    )


def offsets(drawing: Element) -> list[float]:
    """In twips."""
    found = [number(at.text) / EMU_A_POINT for at in drawing.iter("{*}posOffset")]
    for style in map(_style, drawing):
        found += (points(style.get(side)) for side in ("margin-left", "margin-top", "left", "top"))
    return [TWIPS_A_POINT * offset for offset in found]


def fill(box: Element) -> Colour | None:
    """A text box's colour. A clear one lies on the page, unless the drawing has other shapes."""
    shape = next(box.iterancestors(*_SHAPES), box)
    if next(shape.iterancestors("{*}wgp", "{*}wpc", "{*}group"), None) is not None:
        return None
    if (solid := shape.find("{*}spPr/{*}solidFill/*")) is not None:
        is_theme_white = solid.get("val") in ("lt1", "bg1") and not len(solid)
        return WHITE if is_theme_white else colour_of(solid.get("val"))
    if shape.find("{*}spPr") is None:
        return colour_of(shape.get("fillcolor", "white").partition(" ")[0])
    paragraph = next(shape.iterancestors("{*}p"), shape)
    is_alone = len(list(paragraph.iter("{*}wsp", "{*}pic"))) == 1
    return WHITE if is_alone and shape.find("{*}spPr/{*}noFill") is not None else None


def room(box: Element) -> float:
    """The square points in which a text box shows its text."""
    shape = next(box.iterancestors(*_SHAPES), box)
    grows = shape.find("{*}bodyPr/{*}spAutoFit") is not None or any(
        "mso-fit-shape-to-text" in (style := _style(inner)) or "mso-next-textbox" in style
        for inner in shape
    )
    is_chained = attributes(box.getparent()).get("id") is not None
    if grows or is_chained or next(shape.iterancestors("{*}wgp"), None) is not None:
        return math.inf
    size, style = attributes(shape.find("{*}spPr/{*}xfrm/{*}ext")), _style(shape)
    area = number(size.get("cx")) * number(size.get("cy")) / EMU_A_POINT**2
    return area or points(style.get("width")) * points(style.get("height")) or math.inf


def width(picture: Element) -> float | None:
    """Of a VML picture, in points."""
    return points(_style(next(picture.iterancestors(), picture)).get("width")) or None


def _style(shape: Element) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in shape.get("style", "").split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs}
