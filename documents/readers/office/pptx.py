"""PowerPoint's pptx: each slide, then its diagrams and the speaker's notes."""

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.containers.package import Element, Package, local_name, number
from documents.readers.visibility import Look
from settings.reading import ReadingSettings


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    package, builder = Package(data, settings), TextBuilder()
    (main,) = package.linked("", "officeDocument") or ["ppt/presentation.xml"]
    links = package.links(main)
    slides = [
        links[value][1]
        for slide in package.xml(main).iter("{*}sldId")
        for key, value in slide.items()
        if key.endswith("}id")
    ]
    if len(slides) > settings.max_pages:
        raise errors.over_limit("too_many_pages", "max_pages", settings.max_pages, "slides")
    for slide in slides:
        extras = (package.linked(slide, kind) for kind in ("diagramData", "notesSlide"))
        for part in (slide, *(part for parts in extras for part in parts)):
            add_drawn_text(builder, package.xml(part))
    return package.document(name, builder, "docProps/core.xml")


def add_drawn_text(builder: TextBuilder, root: Element) -> None:
    """DrawingML paragraphs. Colours are not judged: white on a dark master slide is usual."""
    for paragraph in root.iter("{*}p"):
        if next(paragraph.iterancestors("{*}Fallback"), None) is not None:
            continue
        for element in paragraph:
            if local_name(element) == "br":
                builder.end_line()
            elif element.get("type") != "slidenum":
                own = element.find("{*}rPr")
                look = None if own is None else Look(points=number(own.get("sz"), 1200) / 100)
                builder.add("".join(text.text or "" for text in element.iter("{*}t")), look)
        builder.end_paragraph()
