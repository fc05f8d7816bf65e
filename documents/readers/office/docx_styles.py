"""How a run of Word text looks, through its styles and whatever lies behind it."""

from documents.readers.containers.package import Element, attributes, local_name, number
from documents.readers.paragraphs import ParagraphFormat, Role, role_of_style
from documents.readers.visibility import WHITE, Colour, Look, blends, colour_of

Properties = dict[str, dict[str, str]]
_SEEN = frozenset({"b", "color", "highlight", "rStyle", "shd", "spacing", "sz", "vanish", "w"})
TWIPS_A_POINT = 20


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else list(root.iterfind("{*}style"))
        self._styles = {attributes(style).get("styleId", ""): style for style in styles}
        defaults = None if root is None else root.find("{*}docDefaults/{*}rPrDefault/{*}rPr")
        self._defaults = _properties(defaults)
        self._usual = next(
            (
                its.get("styleId", "")
                for its in map(attributes, styles)
                if its.get("type") == "paragraph" and its.get("default") in ("1", "true", "on")
            ),
            "",
        )
        self._looks: dict[object, Look] = {}
        self._settings: dict[str, tuple[Role, dict[str, str]]] = {}

    def format(self, own: Element | None, style: str) -> ParagraphFormat:
        """Of a paragraph with these properties of its own."""
        if style not in self._settings:
            lineage, inherited = self._lineage(style or self._usual), dict[str, str]()
            for parent in reversed(lineage):
                inherited |= _setting(parent.find("{*}pPr"))
            names = [attributes(parent.find("{*}name")).get("val", "") for parent in lineage]
            self._settings[style] = role_of_style([*names, style]), inherited
        role, inherited = self._settings[style]
        its = inherited | _setting(own)
        if role is Role.TEXT:
            if number(its.get("outlineLvl"), 9) < 9:
                role = Role.HEADING
            elif its.get("jc") in ("center", "right", "end"):
                role = Role.CENTRED
            elif its.get("list", "0") != "0":
                role = Role.OTHER
        indent = number(its.get("left") or its.get("start")) - number(its.get("hanging"))
        return ParagraphFormat(role, indent / TWIPS_A_POINT)

    def look(self, own: Element | None, paragraph_style: str, paper: Colour | None) -> Look:
        """Of a run with these properties of its own."""
        direct = _properties(own)
        key = (str(direct), paragraph_style, paper)
        if key not in self._looks:
            merged = dict(self._defaults)
            for name in (paragraph_style or self._usual, direct.get("rStyle", {}).get("val", "")):
                for style in reversed(self._lineage(name)):
                    merged |= _properties(style.find("{*}rPr"))
            self._looks[key] = _look(merged | direct, paper)
        return self._looks[key]

    def paragraph_paper(self, own: Element, style: str, paper: Colour | None) -> Colour | None:
        for properties in (own, *(parent.find("{*}pPr") for parent in self._lineage(style))):
            if properties is not None and (shading := properties.find("{*}shd")) is not None:
                return shaded(attributes(shading), paper)
        return paper

    def table_paper(self, table: Element, paper: Colour | None) -> Colour | None:
        """Not known if the table's style colours any of its cells."""
        name = attributes(table.find("{*}tblPr/{*}tblStyle")).get("val", "")
        shadings = (shading for style in self._lineage(name) for shading in style.iter("{*}shd"))
        if any(not blends(shaded(attributes(shading), WHITE), WHITE) for shading in shadings):
            return None
        return shaded(attributes(table.find("{*}tblPr/{*}shd")), paper)

    def _lineage(self, name: str) -> list[Element]:
        """A style and those that it is based on."""
        lineage: list[Element] = []
        while (style := self._styles.get(name)) is not None and style not in lineage:
            lineage.append(style)
            name = attributes(style.find("{*}basedOn")).get("val", "")
        return lineage


def shaded(shading: dict[str, str], paper: Colour | None) -> Colour | None:
    if shading.get("val", "clear") not in ("clear", "nil"):
        return colour_of(shading.get("color")) if shading["val"] == "solid" else None
    return colour_of(shading.get("fill")) or paper


def _setting(properties: Element | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for child in properties if properties is not None else ():
        name = local_name(child)
        if name == "ind":
            found |= {"hanging": "0"} if "firstLine" in attributes(child) else {}
            found |= attributes(child)
        elif name in ("jc", "outlineLvl"):
            found[name] = attributes(child).get("val", "")
        elif name in ("numPr", "listPr"):
            found["list"] = attributes(child.find("{*}numId")).get("val", "1")
    return found


def _properties(element: Element | None) -> Properties:
    found: Properties = {}
    for child in element if element is not None else ():
        name = local_name(child)
        if name in _SEEN:
            found[name] = attributes(child)
        elif name == "textFill":
            # In Word's text effects, alpha is transparency, in thousandths of a percent.
            alpha = number(attributes(child.find(".//{*}alpha")).get("val"))
            if alpha >= 90_000 or child.find("{*}noFill") is not None:
                found["transparent"] = {}
            elif (colour := child.find("{*}solidFill/{*}srgbClr")) is not None:
                found["color"] = attributes(colour)
    return found


def _look(properties: Properties, paper: Colour | None) -> Look:
    values = {name: its.get("val", "") for name, its in properties.items()}
    paper = shaded(properties.get("shd", {}), paper)
    if values.get("highlight", "none") != "none":
        paper = colour_of(values["highlight"])
    colour = properties.get("color", {})
    is_theme_white = colour.get("themeColor") in ("background1", "light1")
    points = number(values.get("sz"), 24) / 2
    # A letter is about half as wide as it is high, and condensing by that much piles letters up.
    squeezed = 2 * min(number(values.get("spacing")), 0) / TWIPS_A_POINT
    return Look(
        ink=WHITE
        if is_theme_white and "themeShade" not in colour
        else colour_of(colour.get("val")),
        paper=paper,
        points=min(points, points * number(values.get("w"), 100) / 100 + squeezed),
        removed=values.get("vanish", "0") not in ("0", "false", "off"),
        transparent="transparent" in values,
        bold=values.get("b", "0") not in ("0", "false", "off"),
    )
