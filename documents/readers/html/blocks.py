"""A page's tree as a flat list of paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lxml import etree
from lxml.html import HtmlElement

from documents.readers.builder import TextBuilder
from documents.readers.paragraphs import ParagraphFormat
from documents.readers.visibility import Look

UNSHOWN = frozenset(
    (
        *("annotation", "datalist", "head", "iframe", "noembed", "noframes", "rp", "rt", "script"),
        *("select", "style", "svg", "template", "title", "xml"),
    )
)
BLOCKS = frozenset(
    (
        *("address", "article", "aside", "blockquote", "body", "button", "caption", "center"),
        *("dd", "details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure"),
        *("footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "html", "legend"),
        *("li", "main", "nav", "noscript", "ol", "p", "pre", "section", "summary", "table", "td"),
        *("textarea", "th", "tr", "ul"),
    )
)
_SPACES = re.compile("[ \t\r\n]{2,}|[\t\r\n]")
_NOTE_NUMBER = re.compile(r"\s*\[?(?:\d{1,3}|\*+|[ivx]{1,5})\]?\s*").fullmatch
LINE_END = None


@dataclass(frozen=True, slots=True)
class NoteMark:
    name: str
    """Of the anchor to which it leads."""


@dataclass(slots=True)
class Block:
    """Text between two block-level tags."""

    owner: HtmlElement
    pieces: list[str | tuple[str, Look] | NoteMark | None] = field(default_factory=list)
    size: int = 0
    link_size: int = 0
    pictures: Sequence[HtmlElement] = ()

    def note_names(self) -> list[str]:
        return [piece.name for piece in self.pieces if isinstance(piece, NoteMark)]


def find_blocks(tree: HtmlElement, looks: dict[HtmlElement, Look] | None = None) -> list[Block]:
    """With each element's look, the text comes with its look, and pictures are kept too."""
    blocks: list[Block] = []
    owners, pieces, size, link_size, links = [tree], Block(tree).pieces, 0, 0, 0
    pictures: tuple[HtmlElement, ...] = ()
    walk = etree.iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        tag, opens = element.tag, event == "start"
        if tag in BLOCKS:
            if size or pictures:
                blocks.append(Block(owners[-1], pieces, size, link_size, pictures))
                pieces, size, link_size, pictures = [], 0, 0, ()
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
            elif opens and address and size and _is_note_mark(element, looks):
                pieces.append(NoteMark(address[1:]))
        elif opens:
            if tag == "br":
                pieces.append(LINE_END)
            elif tag in UNSHOWN:
                walk.skip_subtree()
                continue
            elif looks and tag == "img":
                pictures += (element,)
        if (text := element.text if opens else element.tail) and (
            (length := len(text.strip())) or size
        ):
            pieces.append(
                (text, looks[element if opens else next(element.iterancestors(), tree)])
                if looks
                else text
            )
            size += length
            if links:
                link_size += length
    return [*blocks, Block(tree, pieces, size, link_size)] if size else blocks


def _is_note_mark(link: HtmlElement, looks: dict[HtmlElement, Look] | None) -> bool:
    return bool(_NOTE_NUMBER("".join(link.itertext()))) and not (looks and looks[link].is_hidden)


def add_block(builder: TextBuilder, block: Block, form: ParagraphFormat | None = None) -> None:
    keeps_lines = block.owner.tag in ("pre", "textarea")
    for piece in block.pieces:
        if isinstance(piece, str):
            builder.add(piece if keeps_lines else _SPACES.sub(" ", piece))
        elif isinstance(piece, tuple):
            builder.add(piece[0] if keeps_lines else _SPACES.sub(" ", piece[0]), piece[1])
        elif piece is LINE_END:
            builder.end_line()
        else:
            builder.mark_note(piece.name)
    builder.end_paragraph(form)
