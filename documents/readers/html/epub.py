"""EPUB: the pages of its spine, in reading order."""

import functools
import re

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.containers.package import Package, beside
from documents.readers.html.page import parse_html
from documents.readers.html.whole_page import WholePages
from settings.reading import ReadingSettings

# XHTML may close any tag in itself; an HTML parser would take the rest of the page for its content.
_SELF_CLOSED = re.compile(rb"<(title|script|style|a|span|iframe|textarea)\b([^<>]*)/>")


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    package, builder = Package(data, settings), TextBuilder()
    root = next(package.xml("META-INF/container.xml").iter("{*}rootfile")).get("full-path", "")
    contents = package.xml(root)
    items = {
        item.get("id"): beside(root, item.get("href", "")) for item in contents.iter("{*}item")
    }
    pages = dict.fromkeys(items.get(item.get("idref"), "") for item in contents.iter("{*}itemref"))
    if (listing := "META-INF/encryption.xml") in package:
        locked = package.xml(listing).iter("{*}CipherReference")
        if any(beside("", part.get("URI", "")) in pages for part in locked):
            raise errors.encrypted()
    writer = WholePages(builder, settings)

    def resource(page: str, address: str) -> bytes:
        part = beside(page, address)
        return package.read(part, "max_unpacked_bytes") if part in package else b""

    for page in filter(package.__contains__, pages):
        tree = parse_html(_SELF_CLOSED.sub(rb"<\1\2></\1>", package.read(page)))
        writer.add(tree, functools.partial(resource, page))
    return package.document(name, builder, root)
