"""A page's tree as a flat list of paragraphs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum

from lxml import etree
from lxml.html import HtmlElement

from documents.readers.builder import TextBuilder
from documents.readers.visibility import WHITE, Colour, Look, colour_of

_UNSHOWN = frozenset(
    (
        *("annotation", "datalist", "head", "iframe", "noembed", "noframes", "rp", "rt", "script"),
        *("select", "style", "svg", "template", "title", "xml"),
    )
)
_BLOCKS = frozenset(
    (
        *("address", "article", "aside", "blockquote", "body", "button", "caption", "center"),
        *("dd", "details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure"),
        *("footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "html", "legend"),
        *("li", "main", "nav", "noscript", "ol", "p", "pre", "section", "summary", "table", "td"),
        *("textarea", "th", "tr", "ul"),
    )
)
_SPACES = re.compile("[ \t\r\n]{2,}|[\t\r\n]")
_NOTE_NUMBER = re.compile(r"\s*\[?(?:\d{1,3}|\*+)\]?\s*").fullmatch
_DECLARATION = re.compile(r"([\w-]+)\s*:\s*([^;!]*)")
_SIZE = re.compile(r"(\d*\.?\d+)\s*(pt|px|r?em|%|)").fullmatch
_POINTS = {"pt": 1, "px": 0.75, "em": 12, "rem": 12, "%": 0.12, "": 1}


class Mark(Enum):
    LINE_END = 1
    NOTE = 2


@dataclass(slots=True)
class Block:
    """Text between two block-level tags."""

    owner: HtmlElement
    pieces: list[str | Mark | tuple[str, Look]] = field(default_factory=list)
    size: int = 0
    link_size: int = 0


def find_blocks(tree: HtmlElement, undo_hiding: bool) -> list[Block]:
    """`undo_hiding` looks for hidden spans. Hidden blocks are kept: they are tabs and spoilers."""
    blocks: list[Block] = []
    owners, pieces, size, link_size, links = [tree], Block(tree).pieces, 0, 0, 0
    walk = etree.iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        tag, opens = element.tag, event == "start"
        if tag in _BLOCKS:
            if size:
                blocks.append(Block(owners[-1], pieces, size, link_size))
                pieces, size, link_size = [], 0, 0
            elif pieces:
                pieces = []
            if opens:
                owners.append(element)
            else:
                owners.pop()
        elif tag == "a":
            address = element.get("href")
            if address and address[0] != "#":
                links += 1 if opens else -1
            elif opens and address and size and _NOTE_NUMBER("".join(element.itertext())):
                pieces.append(Mark.NOTE)
        elif opens:
            if tag == "br":
                pieces.append(Mark.LINE_END)
            elif tag in _UNSHOWN:
                walk.skip_subtree()
                continue
            elif undo_hiding and (look := _look(element)).is_hidden:
                pieces.append(("".join(element.itertext()), look))
                size += 1
                walk.skip_subtree()
                continue
        if text := element.text if opens else element.tail:
            if length := len(text.strip()):
                pieces.append(text)
                size += length
                if links:
                    link_size += length
            elif size:
                pieces.append(text)
    return [*blocks, Block(tree, pieces, size, link_size)] if size else blocks


def add_blocks(builder: TextBuilder, blocks: Iterable[Block]) -> None:
    for block in blocks:
        # White beside other text is a trick; alone, it may lie on a style sheet's dark box.
        has_plain_text = any(isinstance(piece, str) and piece.strip() for piece in block.pieces)
        keeps_lines = block.owner.tag in ("pre", "textarea")
        for piece in block.pieces:
            if isinstance(piece, str):
                builder.add(piece if keeps_lines else _SPACES.sub(" ", piece))
            elif isinstance(piece, tuple):
                builder.add(_SPACES.sub(" ", piece[0]), piece[1] if has_plain_text else None)
            elif piece is Mark.NOTE:
                builder.mark_note()
            else:
                builder.end_line()
        builder.end_paragraph()


def _look(element: HtmlElement) -> Look:
    style = dict(_DECLARATION.findall(element.get("style", "").lower()))
    ink = _css_colour(style.get("color") or element.get("color", ""))
    size = _SIZE(style.get("font-size", "").strip())
    return Look(
        ink=ink,
        paper=None if ink and _may_be_on_colour(element) else WHITE,
        points=float(size[1]) * _POINTS[size[2]] if size else 12,
        removed=style.get("display", "").strip() == "none",
        transparent=style.get("visibility", "").strip() == "hidden"
        or style.get("color", "").strip() == "transparent"
        or style.get("opacity", "").strip() == "0",
    )


def _may_be_on_colour(element: HtmlElement) -> bool:
    for around in (element, *element.iterancestors()):
        style = dict(_DECLARATION.findall(around.get("style", "").lower()))
        paper = style.get("background") or style.get("background-color") or around.get("bgcolor")
        if paper and paper.strip() != "transparent":
            return _css_colour(paper) != WHITE
    return False


def _css_colour(written: str) -> Colour | None:
    written = written.strip()
    if match := re.match(r"rgba?\((\d{1,3})\D+(\d{1,3})\D+(\d{1,3})", written):
        return int(match[1]), int(match[2]), int(match[3])
    return colour_of(re.sub(r"^#(\w)(\w)(\w)$", r"\1\1\2\2\3\3", written))
