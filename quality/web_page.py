"""Reading a saved web page as a crawl would judge it: its main text, and its markup's signs."""

from dataclasses import dataclass, field, fields

from documents.model import Document
from documents.readers import Format, read_document, sniff
from documents.readers.html.page import parse_html
from quality.page_signs import PageSigns, page_signs
from settings.reading import ReadingSettings


@dataclass(frozen=True, slots=True)
class WebPage(Document):
    signs: PageSigns = field(default_factory=PageSigns)


def read_with_signs(
    name: str,
    data: bytes,
    settings: ReadingSettings,
    main_only: bool,
    content_type: str | None = None,
) -> Document:
    """Like `read_document`, but HTML gives a `WebPage`."""
    document = read_document(name, data, settings, main_only, content_type)
    if sniff(data) is not Format.HTML:
        return document
    parts = {part.name: getattr(document, part.name) for part in fields(document)}
    return WebPage(**parts, signs=page_signs(parse_html(data, content_type)))
