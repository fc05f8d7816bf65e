"""How each element of a page looks, through its own style and the page's style sheets."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import cssselect2
import tinycss2
from lxml.html import HtmlElement
from tinycss2.color4 import parse_color

from documents.decoding import decode_text
from documents.readers.containers.package import number, points
from documents.readers.visibility import Colour, Look

Declarations = dict[str, str]
Resources = Callable[[str], bytes]
"""Gives a picture or a style sheet that came with the page, or nothing. It never fetches."""

_JUDGED = re.compile(
    "--|(?:color|background(?:-color|-image)?|font(?:-size|-weight)?|display|visibility|opacity"
    "|position|left|top|right|margin(?:-left|-top)?|padding-left|text-(?:indent|align)|clip(?:-path)?"
    "|(?:max-)?(?:height|width)|overflow|transform|-webkit-text-fill-color)$"
).match
_ON_A_DESKTOP = re.compile(
    r"(?!.*(?:print|speech|max-|dark|portrait))|.*\b(?:screen|all)\s*(?:,|$)"
).match
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,([^()]*))?\)")
_RELATIVE = re.compile(r"(-?\d*\.?\d+)(r?em|%|)").fullmatch
_NOTHING = re.compile(
    r"rect\(\s*[01](?:px)?[ ,]+[01]\D|inset\((?:50|100)%|scale[xy]?\(0?\.?0+\)"
).search
_VALUES = re.compile(r"[\w-]+\([^()]*\)|[^\s/]+")
_BOLD_TAGS = frozenset({"b", "strong"})
_FAR = -700
"""Points. Anything moved so far is off the screen."""


class Styles:
    def __init__(self, tree: HtmlElement, resources: Resources) -> None:
        self._matched: dict[HtmlElement, tuple[Declarations, Declarations]] = {}
        self._variables: Declarations = {}
        matcher, has_rules = cssselect2.Matcher(), False
        for rule in (rule for sheet in _sheets(tree, resources) for rule in _rules(sheet)):
            if any(found := self._declarations(rule.content)):
                with contextlib.suppress(cssselect2.SelectorError):
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        matcher.add_selector(selector, found)
                        has_rules = True
        for wrapper in (
            cssselect2.ElementWrapper.from_html_root(tree).iter_subtree() if has_rules else ()
        ):
            for *_, pseudo_element, (usual, important) in matcher.match(wrapper):
                if not pseudo_element:
                    before = self._matched.get(wrapper.etree_element, ({}, {}))
                    self._matched[wrapper.etree_element] = before[0] | usual, before[1] | important

    def of(self, element: HtmlElement) -> Declarations:
        if not element.attrib and element not in self._matched:
            return {}
        usual, important = self._matched.get(element, ({}, {}))
        own, own_important = self._declarations(element.get("style", ""))
        hints = {
            "color": element.get("text") if element.tag == "body" else element.get("color"),
            "background": "url()" if element.get("background") else element.get("bgcolor"),
            "text-align": element.get("align"),
            "display": "none" if "hidden" in element.attrib else None,
        }
        given = {
            key: re.sub("^(?=[0-9a-f]{6}$)", "#", hint.lower())
            for key, hint in hints.items()
            if hint
        }
        return {
            key: _VARIABLE.sub(
                lambda used: self._variables.get(used[1], used[2] or ""), value
            ).strip()
            for key, value in (given | usual | own | important | own_important).items()
        }

    def _declarations(self, content: Any) -> tuple[Declarations, Declarations]:
        """The usual ones and the important ones. Shorthands go under the names that are judged."""
        usual: Declarations = {}
        important: Declarations = {}
        for found in tinycss2.parse_blocks_contents(content, True, True) if content else ():
            if found.type == "declaration" and _JUDGED(name := found.lower_name):
                value = tinycss2.serialize(found.value).strip().lower()
                if name.startswith("--"):
                    self._variables.setdefault(name, value)
                    continue
                if name == "font":
                    sizes = (part for part in _VALUES.findall(value) if _is_size(part))
                    name, value = "font-size", next(sizes, "")
                elif name == "margin" and (sides := value.split()):
                    name, value = "margin-left", sides[{1: 0, 4: 3}.get(len(sides), 1)]
                name = {"background-color": "background", "-webkit-text-fill-color": "color"}.get(
                    name, name
                )
                (important if found.important else usual)[name] = value
        return usual, important


def look_of(element: HtmlElement, style: Declarations, outer: Look) -> Look:
    if element.tag in _BOLD_TAGS:
        outer = replace(outer, bold=True)
    if not style:
        return outer
    ink, is_clear = _colour(style.get("color", ""))
    paper = _paper(element, style, outer.paper)
    is_cut_away = style.get("overflow") == "hidden" and any(
        _length(style.get(side, "auto"), 12, 99) <= 1
        for side in ("height", "max-height", "width", "max-width")
    )
    shifts = ("left", "top", "right", "margin-left", "margin-top", "text-indent")
    return Look(
        # Clear letters over a gradient are how a heading is painted with it.
        ink=ink or outer.ink,
        paper=paper,
        points=_length(style.get("font-size", ""), outer.points, outer.points),
        removed=outer.removed
        or style.get("display") == "none"
        or is_cut_away
        or any(_length(style.get(side, ""), 12, 0) < _FAR for side in shifts)
        or any(_NOTHING(style.get(key, "")) for key in ("clip", "clip-path", "transform")),
        transparent=(outer.transparent and style.get("visibility") != "visible")
        or style.get("visibility") in ("hidden", "collapse")
        or (is_clear and paper is not None)
        or number(style.get("opacity"), 1) < 0.1,
        bold=style.get("font-weight", "bold" if outer.bold else "")
        in ("bold", "600", "700", "800"),
    )


def indent_of(style: Declarations) -> float:
    """In points."""
    left, padding, first_line = (
        _length(style.get(key, ""), 12, 0) for key in ("margin-left", "padding-left", "text-indent")
    )
    return left + padding + min(first_line, 0)


def _paper(element: HtmlElement, style: Declarations, under: Colour | None) -> Colour | None:
    written = f"{style.get('background', '')} {style.get('background-image', '')}"
    if "url(" in written or "gradient(" in written:
        return None
    colours = (
        colour for colour, is_clear in map(_colour, _VALUES.findall(written)) if not is_clear
    )
    if (
        style.get("position") in ("absolute", "fixed")
        and (parent := element.getparent()) is not None
    ):
        under = under if next(parent.iter("img", "video"), None) is None else None
    return next(filter(None, colours), under)


def _colour(written: str) -> tuple[Colour | None, bool]:
    """Also whether it is too clear to be seen."""
    found = parse_color(written) if written else None
    if found is None or isinstance(found, str) or found.space not in ("srgb", "hsl", "hwb"):
        return None, False
    red, green, blue = (round(255 * min(max(part, 0), 1)) for part in found.to("srgb").coordinates)
    return (red, green, blue), found.alpha < 0.1


def _is_size(written: str) -> bool:
    return written == "0" or (not written.isdigit() and _length(written, 12, -1) >= 0)


def _length(written: str, em: float, default: float) -> float:
    """In points."""
    if relative := _RELATIVE(written):
        return float(relative[1]) * {"em": em, "rem": 12, "%": em / 100, "": 0.75}[relative[2]]
    return points(written) or (0 if re.fullmatch(r"0*\.?0+[a-z]+", written) else default)


def _sheets(tree: HtmlElement, resources: Resources) -> Iterator[str]:
    for element in tree.iter("style", "link"):
        if not _ON_A_DESKTOP(element.get("media", "").lower()):
            continue
        if element.tag == "style":
            yield element.text or ""
        elif element.get("rel", "").lower() == "stylesheet":
            yield decode_text(resources(element.get("href", "")))


def _rules(sheet: Any) -> Iterator[Any]:
    for rule in tinycss2.parse_stylesheet(sheet, True, True):
        if rule.type == "qualified-rule":
            yield rule
        elif (
            rule.type == "at-rule"
            and rule.lower_at_keyword in ("media", "supports", "layer")
            and _ON_A_DESKTOP(tinycss2.serialize(rule.prelude).strip().lower())
        ):
            yield from _rules(rule.content or [])
