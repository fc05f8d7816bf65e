"""FictionBook, bare or zipped: the book's text, then its notes. The cover is left out."""

import base64
import html
import re
from dataclasses import dataclass

from documents.decoding import decode_page
from documents.model import Document
from documents.readers.builder import TextBuilder
from documents.readers.containers.package import Element, Package, attributes, local_name, parse_xml
from documents.readers.paragraphs import ParagraphFormat, Role
from documents.readers.scans.pictures import Pictures
from settings.reading import ReadingSettings

_PARAGRAPHS = frozenset({"p", "subtitle", "text-author", "td", "th", "stanza", "date"})
_ROLES = {"title": Role.HEADING, "subtitle": Role.HEADING, "cite": Role.QUOTATION}
_ROLES |= {"epigraph": Role.QUOTATION}
_SPACES = re.compile("[ \t\r\n]+")
_NOT_XML = re.compile(r"^\s*<\?xml[^>]*>|[\0-\x08\x0b\x0c\x0e-\x1f]")
_ENTITY = re.compile(r"&(?:#?\w+;)?")


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    if data.startswith(b"PK"):
        package = Package(data, settings)
        data = package.read(next(part for part in package.names if part.endswith(".fb2")))
    # Books are made by hand, and many have a bare ampersand or HTML's entities.
    markup = _ENTITY.sub(lambda found: html.escape(html.unescape(found[0])), decode_page(data)[0])
    root, builder = parse_xml(_NOT_XML.sub("", markup).encode()), TextBuilder()
    binaries = {f"#{binary.get('id')}": binary for binary in root.iterfind("{*}binary")}
    walker = _Walker(builder, Pictures(builder, settings), binaries)
    for number, body in enumerate(root.iterfind("{*}body")):
        walker.walk(body, Role.OTHER, in_notes=number > 0 and body.get("name") is not None)
    about = root.find("{*}description/{*}title-info")
    if about is None:
        return builder.document(name)
    year = about.find("{*}date")
    return builder.document(
        name,
        about.findtext("{*}book-title"),
        "; ".join(filter(None, map(_person, about.iterfind("{*}author")))),
        attributes(year).get("value") or about.findtext("{*}date") or root.findtext(".//{*}year"),
    )


@dataclass(frozen=True, slots=True)
class _Walker:
    builder: TextBuilder
    pictures: Pictures
    binaries: dict[str, Element]

    def walk(self, parent: Element, role: Role, in_notes: bool) -> None:
        self.builder.add(_SPACES.sub(" ", parent.text or ""))
        for element in parent:
            name, address = local_name(element), attributes(element).get("href", "")
            inner = _ROLES.get(name, role)
            if name == "a" and element.get("type") == "note":
                self.builder.mark_note(address)
            elif name == "image":
                if address in self.binaries:
                    self.pictures.add(base64.b64decode(f"{self.binaries[address].text}=="))
            elif in_notes and name == "section" and element.get("id"):
                with self.builder.note(f"#{element.get('id')}"):
                    self.walk(element, inner, in_notes)
            else:
                self.walk(element, inner, in_notes)
            if name in _PARAGRAPHS:
                self.builder.end_paragraph(ParagraphFormat(inner))
            elif name == "v":
                self.builder.end_line()
            self.builder.add(_SPACES.sub(" ", element.tail or ""))


def _person(author: Element) -> str:
    parts = (author.findtext(f"{{*}}{part}-name", "") for part in ("first", "middle", "last"))
    return " ".join(" ".join(parts).split()) or author.findtext("{*}nickname", "")
