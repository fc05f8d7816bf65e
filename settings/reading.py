"""Limits on the files that are read."""

from pydantic import Field

from settings.section import MIB, Section


class ReadingSettings(Section):
    """The `[reading]` section."""

    max_bytes: int = Field(default=100 * MIB, ge=1)
    """Bytes in one document or JSONL line; a thesis full of pictures is about half of this."""

    max_characters: int = Field(default=20_000_000, ge=1)
    """Characters of text in one document: 2,000 dense pages hold half as many."""

    max_pages: int = Field(default=2000, ge=1)
    """Pages of a PDF or slides of a presentation; a long thesis has 600."""

    max_markup_bytes: int = Field(default=200 * MIB, ge=1)
    """Bytes of XML unpacked from one docx, pptx, odt or epub; Word writes up to 100 KB a page."""

    max_unpacked_bytes: int = Field(default=1024 * MIB, ge=1)
    """Bytes unpacked from an archive and those inside it: a year of one faculty's theses."""

    max_members: int = Field(default=10_000, ge=1)
    """Files in an archive and those inside it."""

    max_nesting: int = Field(default=3, ge=1)
    """Archives one inside another: a course's, a group's and a student's own."""

    max_memory_bytes: int = Field(default=3072 * MIB, ge=MIB)
    """Bytes that reading one document may take, on Linux; it stops decompression bombs."""

    seconds: float = Field(default=120, gt=0)
    """Seconds for reading one document, OCR aside; 2,000 pages of PDF take about a quarter."""

    trusted: bool = False
    """Whether the files are sources, which nobody has disguised. `gont add` turns it on.

    A web page's closed tabs and spoilers are then read, and a few pages of a scan speak for its
    whole text layer.
    """

    ocr_languages: str = "rus+eng"
    """Tesseract's languages, joined by `+`. All must be installed. Empty for no OCR."""

    ocr_seconds: float = Field(default=600, ge=0)
    """Seconds of OCR for one document, about 150 pages. Pages past it are reported as unread."""

    def for_sources(self) -> "ReadingSettings":
        return self.model_copy(update={"trusted": True})
