"""Web pages."""

import re
from dataclasses import replace

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from documents.decoding import decode_page
from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.html.blocks import add_block, find_blocks
from documents.readers.html.metadata import page_metadata
from settings.reading import ReadingSettings

_WRAPPERS = re.compile(rb"</?(?:font|span|b|i|u|center)(?:\s[^<>]*)?>", re.IGNORECASE)
_BOXES = re.compile(rb"<(/?)(?:div|blockquote)(?=[\s>])", re.IGNORECASE)
_ENDS = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_LONGEST_LINK = 300
"""Characters of links in one paragraph; more is an unclosed tag."""


def parse_html(body: bytes | str, content_type: str | None = None) -> HtmlElement:
    """The page's tree; that of an empty page if there is none.

    `content_type` is the HTTP header. To learn the encoding, call `decode_page` and pass its text.
    """
    text = body if isinstance(body, str) else decode_page(body, content_type)[0]
    parser = HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    # lxml's own choice of a class for each element runs in Python, and doubles the cost of a walk.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    # Browsers show what follows </html>, and libxml2 drops it.
    markup = _ENDS.sub(b"", text.encode())
    tree = etree.fromstring(markup, parser)
    if parser.error_log.filter_from_fatals():
        # Unclosed tags nested past libxml2's limit, where it stops. <p> closes itself.
        tree = etree.fromstring(_BOXES.sub(rb"<\1p", _WRAPPERS.sub(b"", markup)), parser)
    return parser.makeelement("html") if tree is None else tree


def read_html(
    name: str, tree: HtmlElement, main_only: bool, settings: ReadingSettings | None = None
) -> Document:
    """The page's text, or `DocumentError` if it has none. The tree is left as it is."""
    builder = TextBuilder()
    if main_only:
        from documents.readers.html.main_text import main_blocks

        for block in (blocks := main_blocks(find_blocks(tree))):
            add_block(builder, block)
    else:
        from documents.readers.html.whole_page import WholePages

        blocks = WholePages(builder, settings or ReadingSettings()).add(tree)
    if not builder.size and not builder.has_unread_pictures:
        raise errors.empty()
    linked = sum(block.link_size for block in blocks if block.link_size < _LONGEST_LINK)
    share = linked / max(sum(block.size for block in blocks), 1)
    return page_metadata(tree).put_on(replace(builder.document(name), link_share=share))
