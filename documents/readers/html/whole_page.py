"""All that a browser shows of a saved page, with its headings, quotations, notes and pictures."""

import binascii
import contextlib
import re
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import unquote, unquote_to_bytes

from lxml import etree
from lxml.html import HtmlElement

from documents.readers.builder import TextBuilder
from documents.readers.containers.package import number
from documents.readers.html.blocks import BLOCKS, UNSHOWN, Block, add_block, find_blocks
from documents.readers.html.styles import Resources, Styles, indent_of, look_of
from documents.readers.paragraphs import ParagraphFormat, Role, role_of_style
from documents.readers.scans.pictures import Pictures
from documents.readers.visibility import Look
from settings.reading import ReadingSettings

_ROLES = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), Role.HEADING),
    **dict.fromkeys(("li", "th", "caption", "figcaption", "pre", "nav", "footer"), Role.OTHER),
    "blockquote": Role.QUOTATION,
    "center": Role.CENTRED,
}
_SITE_LINKS, _PROSE, _MANY_RUNS = 10, 100, 4
"""Links that make a page a site's; characters that make a paragraph prose; and hidden pieces of one
paragraph that are more than labels for screen readers."""
_LARGE_PIXELS = 400
_DATA_URL = re.compile(r"\s*data:[^,]*?(;base64)?,", re.IGNORECASE).match


@dataclass(frozen=True, slots=True)
class _Setting:
    """What an element passes on to those inside it."""

    look: Look
    form: ParagraphFormat


class WholePages:
    """Writes pages to a builder."""

    def __init__(self, builder: TextBuilder, settings: ReadingSettings) -> None:
        self._builder, self._pictures = builder, Pictures(builder, settings)
        self._is_trusted = settings.trusted

    def add(self, tree: HtmlElement, resources: Resources = lambda address: b"") -> list[Block]:
        settings = _settings(tree, Styles(tree, lambda address: _loaded(address, resources)))
        blocks = find_blocks(tree, {element: its.look for element, its in settings.items()})
        notes, hides_by_design = _notes(tree, blocks), _hides_by_design(tree, blocks)
        for target, group in groupby(blocks, lambda block: _note_around(block.owner, notes)):
            with self._builder.note(target) if target else contextlib.nullcontext():
                for block in group:
                    self._add_block(block, settings[block.owner].form, hides_by_design)
                    for picture in block.pictures:
                        if not settings[picture].look.removed:
                            self._add_picture(picture, resources)
        return blocks

    def _add_block(self, block: Block, form: ParagraphFormat, hides_by_design: bool) -> None:
        runs = _runs(block)
        if not _is_hidden(block):
            if hides_by_design and sum(look.is_hidden for _, look in runs) < _MANY_RUNS:
                pieces = [
                    " " if isinstance(at, tuple) and at[1].is_hidden else at for at in block.pieces
                ]
                block = replace(block, pieces=pieces)
            add_block(self._builder, block, form)
        elif self._is_trusted:
            # In a source it is a tab or a spoiler, which a reader opens and copies from.
            add_block(self._builder, replace(block, pieces=[text for text, _ in runs]))
        elif not hides_by_design:
            self._builder.leave_out("".join(text for text, _ in runs))

    def _add_picture(self, picture: HtmlElement, resources: Resources) -> None:
        width, height = (
            number(picture.get(side, "").replace("%", "?")) for side in ("width", "height")
        )
        if data := _loaded(picture.get("src", ""), resources):
            self._pictures.add(data, 0.75 * width or None)
        elif min(width, 2 * height) >= _LARGE_PIXELS and not self._is_trusted:
            self._builder.mark_unread_picture()


def _runs(block: Block) -> list[tuple[str, Look]]:
    return [piece for piece in block.pieces if isinstance(piece, tuple)]


def _is_hidden(block: Block) -> bool:
    return all(look.is_hidden or text.isspace() for text, look in _runs(block))


def _hides_by_design(tree: HtmlElement, blocks: list[Block]) -> bool:
    """A site closes its menus and dialogues. They are left out too, but are no disguise."""
    hidden = (block.size - block.link_size for block in blocks if _is_hidden(block))
    shown = sum(block.size for block in blocks if not _is_hidden(block))
    is_site = len(tree.findall(".//a[@href]")) >= _SITE_LINKS
    return is_site and sum(size for size in hidden if size >= _PROSE) < shown


def _loaded(address: str, resources: Resources) -> bytes:
    if not (header := _DATA_URL(address)):
        return resources(address)
    data = unquote_to_bytes(address[header.end() :])
    try:
        return binascii.a2b_base64(data + b"==") if header[1] else data
    except binascii.Error:
        return b""


def _settings(tree: HtmlElement, styles: Styles) -> dict[HtmlElement, _Setting]:
    settings: dict[HtmlElement, _Setting] = {}
    walk, plain = etree.iterwalk(tree, events=("start",)), _Setting(Look(), ParagraphFormat())
    for _, element in walk:
        its = outer = settings.get(element.getparent(), plain)  # type: ignore[arg-type]
        if element.tag in UNSHOWN:
            walk.skip_subtree()
        style, form = styles.of(element), outer.form
        if element.tag in BLOCKS and (style or element.tag != "p" or element.attrib):
            form = ParagraphFormat(_role(element, style, form.role), form.indent + indent_of(style))
        if (
            look := look_of(element, style, outer.look)
        ) is not outer.look or form is not outer.form:
            its = _Setting(look, form)
        settings[element] = its
    return settings


def _role(element: HtmlElement, style: dict[str, str], outer: Role) -> Role:
    if element.tag in _ROLES:
        return outer if outer is Role.QUOTATION else _ROLES[str(element.tag)]
    # A cell with paragraphs in it lays out the page, and is no table of figures.
    if element.tag == "td" and element.find("p") is None:
        return Role.OTHER
    if element.tag == "p" and role_of_style([element.get("class", "")]) is Role.QUOTATION:
        return Role.QUOTATION
    if outer in (Role.TEXT, Role.CENTRED) and "text-align" in style:
        return Role.CENTRED if style["text-align"] in ("center", "right") else Role.TEXT
    return outer


def _notes(tree: HtmlElement, blocks: list[Block]) -> dict[HtmlElement, str]:
    """The paragraphs and boxes to which the marks of notes lead, with the names that they use."""
    wanted = {unquote(name): name for block in blocks for name in block.note_names()}
    notes = {}
    for element in tree.iter() if wanted else ():
        for name in (element.get("id"), element.get("name")):
            if name in wanted:
                box = (
                    element if element.tag in BLOCKS else next(element.iterancestors(*BLOCKS), tree)
                )
                # A mark that leads to an anchor in the body leads to no note.
                if box.tag not in ("html", "body"):
                    notes[box] = wanted.pop(name)
    return notes


def _note_around(owner: HtmlElement, notes: dict[HtmlElement, str]) -> str | None:
    around = (owner, *owner.iterancestors()) if notes else ()
    return next((notes[box] for box in around if box in notes), None)
