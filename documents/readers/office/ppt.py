"""PowerPoint 97-2003, through office-oxide."""

import office_oxide

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.visibility import Look
from settings.reading import ReadingSettings


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    try:
        tree = office_oxide.Document.from_bytes(data, "ppt").to_ir()
    except office_oxide.OfficeOxideError as error:
        raise errors.encrypted() if "encrypt" in str(error).lower() else error from None
    if len(tree["sections"]) > settings.max_pages:
        raise errors.over_limit("too_many_pages", "max_pages", settings.max_pages, "slides")
    builder = TextBuilder()
    _walk(builder, tree["sections"])
    if not builder.size and (b"\x89PNG" in data or b"\xff\xd8\xff" in data):
        raise errors.picture_only()
    about = tree["metadata"]
    return builder.document(name, about.get("title"), about.get("author"), about.get("created"))


def _walk(builder: TextBuilder, node: object) -> None:
    if isinstance(node, list):
        for child in node:
            _walk(builder, child)
    elif isinstance(node, dict):
        if node.get("type") == "text":
            builder.add(node["text"], Look(points=(node.get("font_size_half_pt") or 24) / 2))
        elif node.get("type") == "line_break":
            builder.end_line()
        else:
            _walk(builder, list(node.values()))
            builder.end_paragraph()
