"""What a reader gives. Offsets are half-open, in code points of `Document.text`."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True, slots=True)
class Flag:
    """A place where the text was disguised."""

    kind: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Note:
    """A footnote or an endnote: the offset at which it is attached, and the span of its text."""

    mark: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class UnreadPart:
    """A `picture` that may hold text, or `garbled` text, for which the document has spaces."""

    kind: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sighting:
    """A place where an exported document was seen, as the export tells it."""

    first_seen: str
    url: str | None = None
    name: str | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None
    date_is_edit: bool = False
    work: str | None = None
    ranges: tuple[tuple[int, int], ...] | None = None
    """The spans of the text that it holds; None for all of it."""
    last_seen: str | None = None
    retired: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    text: str
    url: str | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None
    """The publication date in ISO 8601: a day, a month or a year."""
    author_is_stated: bool = False
    """Whether whoever gave the document named its author. A file's metadata may name anyone."""
    date_is_stated: bool = False
    """Likewise the date. A file's own is often that of the template it was begun from."""
    date_is_edit: bool = False
    """The date is that of the last edit, so the text may be much older."""
    work: str | None = None
    """Shared by the pages or files that make up one work."""
    is_record: bool = False
    """It is a line of a file named as JSON Lines, so whoever wrote that file described it."""
    first_seen: str | None = None
    sightings: tuple[Sighting, ...] = ()
    """These two come only from an export."""
    checksum: str = ""
    """The SHA-256 of the file that it was read from, in hex."""
    flags: tuple[Flag, ...] = ()
    """Disguises that only the file's format shows, such as white text."""
    note_marks: tuple[int, ...] = ()
    """Offsets at which a footnote or an endnote is attached."""
    notes: tuple[Note, ...] = ()
    """The marks whose note was found, in the order of the marks."""
    block_quotes: tuple[Span, ...] = ()
    """Paragraphs that are set off from the body by indent, smaller type or a quotation style."""
    headings: tuple[Span, ...] = ()
    """Paragraphs that the format shows to be headings."""
    unread_pages: tuple[int, ...] = ()
    """Pages, counted from 1, with a picture or garbled text that nothing has read."""
    unread_parts: tuple[UnreadPart, ...] = ()
    """The same in a format without pages."""
    link_share: float = 0.0
    """For a web page, the share of its text that is inside links."""
    word_boxes: bytes = field(default=b"", repr=False)
    """For a PDF, each word's span, page and box, packed; `documents.layout` reads them."""
    pdf: bytes = field(default=b"", repr=False)
    """The file itself, if it is an uploaded PDF, so that a report can show its pages."""


def without_claims(document: Document) -> Document:
    """Without what the file says about who wrote it, when, and where it was published."""
    return replace(
        document,
        url=None,
        author=None,
        author_is_stated=False,
        date=None,
        date_is_stated=False,
        date_is_edit=False,
        work=None,
        is_record=False,
        first_seen=None,
        sightings=(),
    )


@dataclass(frozen=True, slots=True)
class Failure:
    """A document that could not be read or checked."""

    name: str
    code: str
    message: str
