"""PowerPoint 97-2003: the text and pictures of each slide. Names follow [MS-PPT]."""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

import olefile

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.office import ole
from documents.readers.office.ole import Record
from documents.readers.office.pptx_colours import Backdrop, Box, overlap
from documents.readers.paragraphs import ParagraphFormat, Role
from documents.readers.scans.pictures import Pictures
from documents.readers.visibility import WHITE, Colour, Look
from settings.reading import ReadingSettings

_DOCUMENT_ATOM, _SLIDE_ATOM, _SLIDE_PERSIST, _SLIDE_SHOW_INFO = 1001, 1007, 1011, 1017
_COLOUR_SCHEME, _OUTLINE_REFERENCE, _SLIDE_LIST, _SLIDE_NUMBER = 2032, 3998, 4080, 4056
_TEXT_HEADER, _TEXT_CHARACTERS, _TEXT_STYLE, _TEXT_BYTES = 3999, 4000, 4001, 4008
_PICTURE_ENTRY, _SHAPE_ATOM, _TEXT_BOX, _ANCHOR = 0xF007, 0xF00A, 0xF00D, 0xF010
_SLIDES, _MASTERS = 0, 1
_ENCRYPTED_TOKEN = b"\xdf\xc4\xd1\xf3"
_MASTER_SCHEME, _MASTER_BACKGROUND, _HIDDEN_SLIDE = 2, 4, 4
_GROUP, _BACKGROUND, _PICTURE = 1, 0x400, 0x104
_TITLES, _OWN_COLOUR, _UNITS_A_POINT = (0, 6), 0xFE, 8
_TAB_STOPS, _SIZE, _COLOUR = 0x10_0000, 0x2_0000, 0x4_0000
# For each field of a run's format, in order: the bits of the mask that announce it, and its size.
_PARAGRAPH_FIELDS = {
    0xF: 2,
    0x80: 2,
    0x10: 2,
    0x40: 2,
    0x20: 4,
    0x800: 2,
    0x1000: 2,
    0x2000: 2,
    0x4000: 2,
    0x100: 2,
    0x400: 2,
    0x8000: 2,
    _TAB_STOPS: 2,
    0x1_0000: 2,
    0xE_0000: 2,
    0x20_0000: 2,
}
_CHARACTER_FIELDS = {0xFFFF: 2, 0x1_0000: 2, 0x20_0000: 2, 0x40_0000: 2, 0x80_0000: 2}
_CHARACTER_FIELDS |= {_SIZE: 2, _COLOUR: 4, 0x8_0000: 2}
_PIECES = re.compile("[\r\v]|[^\r\v]+")

Atoms = dict[int, bytes]
"""The records of one text, by kind."""


@dataclass(frozen=True, slots=True)
class _Page:
    """A slide or a master."""

    record: Record
    outline: list[Atoms]
    """The texts of its placeholders, which are kept apart from it."""


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        user, stream, images = (
            ole.stream(file, part) for part in ("Current User", "PowerPoint Document", "Pictures")
        )
        about = ole.metadata(file)
    if user[12:16] == _ENCRYPTED_TOKEN:
        raise errors.encrypted()
    document, objects = _live_objects(memoryview(stream), struct.unpack_from("<I", user, 16)[0])
    slides, masters = (_pages(document, objects, kind) for kind in (_SLIDES, _MASTERS))
    if len(slides) > settings.max_pages:
        raise errors.over_limit("too_many_pages", "max_pages", settings.max_pages, "slides")
    builder = TextBuilder(is_slides=True)
    starts = [struct.unpack_from("<I4xI", at.body, 20) for at in document.find_all(_PICTURE_ENTRY)]
    width, height = struct.unpack_from("<ii", document.field(_DOCUMENT_ATOM))
    writer = _Writer(
        builder,
        Pictures(builder, settings),
        [memoryview(images)[start : start + size] for size, start in starts],
        (0, 0, width, height),
    )
    for slide in slides.values():
        writer.add(slide, masters)
    if not builder.size and images:
        raise errors.picture_only()
    return builder.document(name, *about)


def _live_objects(stream: memoryview, edit: int) -> tuple[Record, dict[int, Record]]:
    """The document's record, and all by their ids. Each save appends, and old slides stay."""
    offsets: dict[int, int] = {}
    (document,) = struct.unpack_from("<I", stream, edit + 24)
    while edit:
        earlier, directory = struct.unpack_from("<II", stream, edit + 16)
        entries = iter(next(ole.records(stream[directory:])).body.cast("I"))
        for entry in entries:
            for key in range(first := entry & 0xF_FFFF, first + (entry >> 20)):
                offsets.setdefault(key, next(entries))
        edit = earlier if earlier < edit else 0
    objects = {key: next(ole.records(stream[at:])) for key, at in offsets.items()}
    return objects[document], objects


def _pages(document: Record, objects: dict[int, Record], kind: int) -> dict[int, _Page]:
    pages: dict[int, _Page] = {}
    outline: list[Atoms] = []
    listings = (at for at in document.children() if (at.kind, at.instance) == (_SLIDE_LIST, kind))
    for record in (record for listing in listings for record in listing.children()):
        if record.kind == _SLIDE_PERSIST:
            key, slide_id = struct.unpack_from("<I8xI", record.body)
            pages[slide_id] = _Page(objects[key], outline := [])
        elif record.kind == _TEXT_HEADER:
            outline.append({record.kind: bytes(record.body)})
        elif outline:
            outline[-1][record.kind] = bytes(record.body)
    return pages


@dataclass(frozen=True, slots=True)
class _Writer:
    builder: TextBuilder
    pictures: Pictures
    images: list[memoryview]
    sheet: Box

    def add(self, slide: _Page, masters: dict[int, _Page]) -> None:
        master_id, flags = struct.unpack_from("<I4xH", slide.record.field(_SLIDE_ATOM), 12)
        master = masters.get(master_id, slide).record
        scheme = _scheme(master if flags & _MASTER_SCHEME else slide.record)
        behind = (master if flags & _MASTER_BACKGROUND else slide.record).find_all(ole.SHAPE)
        fills = (ole.fill_colour(at.options(), scheme) for at in behind if _flags(at) & _BACKGROUND)
        backdrop = Backdrop(next(fills, WHITE))
        for shape in _drawn(master):
            _paint(backdrop, shape, scheme)
        is_hidden = int.from_bytes(slide.record.field(_SLIDE_SHOW_INFO)[10:11]) & _HIDDEN_SLIDE
        for shape in _drawn(slide.record):
            box, options = _box(shape), shape.options()
            texts = {at.kind: bytes(at.body) for at in _text_records(shape)}
            if reference := texts.get(_OUTLINE_REFERENCE):
                texts = slide.outline[int.from_bytes(reference, "little")]
            if is_hidden or (box and not overlap(box, self.sheet)):
                self.builder.leave_out(_text(texts))
                continue
            is_filled = ole.is_filled(options)
            paper = ole.fill_colour(options, scheme) if is_filled else backdrop.colour_under(box)
            self._add_text(texts, scheme, paper)
            if 0 < (picture := options.get(_PICTURE, 0)) <= len(self.images):
                width = (box[2] - box[0]) / _UNITS_A_POINT if box else None
                self.pictures.add_embedded(bytes(self.images[picture - 1]), width)
            _paint(backdrop, shape, scheme)

    def _add_text(self, atoms: Atoms, scheme: list[Colour], paper: Colour | None) -> None:
        text, done = _text(atoms), 0
        if _SLIDE_NUMBER in atoms and text == "*":
            return
        is_title = int.from_bytes(atoms.get(_TEXT_HEADER, b"\4"), "little") in _TITLES
        form = ParagraphFormat(Role.HEADING if is_title else Role.OTHER)
        for count, fields in (
            *_character_runs(atoms.get(_TEXT_STYLE, b""), len(text)),
            (len(text), {}),
        ):
            red, green, blue, index = fields.get(_COLOUR, b"\xff" * 4)
            ink = (red, green, blue) if index == _OWN_COLOUR else None
            ink = scheme[index] if index < len(scheme) else ink
            look = Look(ink, paper, int.from_bytes(fields.get(_SIZE, b"\x12"), "little"))
            for piece in _PIECES.findall(text[done : (done := done + count)]):
                if piece == "\r":
                    self.builder.end_paragraph(form)
                elif piece == "\v":
                    self.builder.end_line()
                else:
                    self.builder.add(piece, look)
        self.builder.end_paragraph(form)


def _text_records(shape: Record) -> Iterator[Record]:
    for child in shape.children():
        if child.kind == _TEXT_BOX:
            yield from ole.records(child.body)


def _text(atoms: Atoms) -> str:
    wide = atoms.get(_TEXT_CHARACTERS, b"").decode("utf-16-le", "replace")
    return wide or atoms.get(_TEXT_BYTES, b"").decode("latin-1")


def _character_runs(style: bytes, length: int) -> Iterator[tuple[int, dict[int, bytes]]]:
    """Each run's length and format. The runs of paragraphs come first, and are passed over."""
    at = 0
    for header, sizes in (("<I2xI", _PARAGRAPH_FIELDS), ("<II", _CHARACTER_FIELDS)):
        covered = 0
        while covered <= length and at + struct.calcsize(header) <= len(style):
            count, mask = struct.unpack_from(header, style, at)
            at, covered, fields = at + struct.calcsize(header), covered + count, {}
            for bits, size in sizes.items():
                if mask & bits:
                    fields[bits], at = style[at : at + size].ljust(size, b"\xff"), at + size
                    at += 4 * int.from_bytes(fields[bits], "little") if bits == _TAB_STOPS else 0
            if sizes is _CHARACTER_FIELDS:
                yield count, fields


def _scheme(page: Record) -> list[Colour]:
    current = (at for at in page.children() if (at.kind, at.instance) == (_COLOUR_SCHEME, 1))
    return [colour for at in current for colour in struct.iter_unpack("<3Bx", at.body)]


def _flags(shape: Record) -> int:
    return int.from_bytes(shape.field(_SHAPE_ATOM)[4:8], "little")


def _drawn(page: Record) -> Iterator[Record]:
    return (
        shape for shape in page.find_all(ole.SHAPE) if not _flags(shape) & (_GROUP | _BACKGROUND)
    )


def _box(shape: Record) -> Box | None:
    if not (anchor := shape.field(_ANCHOR)):
        return None
    top, left, right, bottom = struct.unpack_from("<4h" if len(anchor) == 8 else "<4i", anchor)
    return left, top, right, bottom


def _paint(backdrop: Backdrop, shape: Record, scheme: list[Colour]) -> None:
    if _PICTURE in (options := shape.options()):
        backdrop.paint(_box(shape), None)
    elif ole.is_filled(options):
        backdrop.paint(_box(shape), ole.fill_colour(options, scheme))
