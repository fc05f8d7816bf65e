"""The parts of a Word 97-2003 file's one long text: body, notes, margins and boxes ([MS-DOC])."""

import contextlib
import struct
from bisect import bisect_right
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate

from documents.readers.office import ole
from documents.readers.office.doc_formats import operands
from documents.readers.office.doc_runs import table_part
from documents.readers.visibility import WHITE, Colour

_LENGTHS = struct.Struct("<76x7I")
# Where the file's header gives each table's offset and size.
_FOOTNOTE_MARKS, _FOOTNOTES, _SECTIONS, _MARGINS, _OPTIONS = 0xAA, 0xB2, 0xCA, 0xF2, 0x192
_ENDNOTE_MARKS, _ENDNOTES, _DRAWINGS, _BOXES = 0x20A, 0x212, 0x22A, 0x25A
_TITLE_PAGE, _TEXT_ID, _PICTURE = 0x300A, 0x80, 0x104
_SEPARATORS = 6
"""Stories before the sections' own: even and odd headers, such footers, the first page's two."""


class Kind(Enum):
    BODY = 1
    NOTE = 2
    MARGIN = 3
    BOX = 4
    SWITCHED_OFF = 5
    COMMENT = 6


@dataclass(frozen=True, slots=True)
class Story:
    start: int
    kind: Kind
    paper: Colour | None = WHITE


class Stories:
    def __init__(self, word: bytes, table: bytes) -> None:
        self._word, self._table = word, table
        footnotes, margins, _, comments, endnotes, boxes, end = accumulate(
            _LENGTHS.unpack_from(word)
        )
        self.marks: dict[int, Story] = {}
        """The note that is attached at each of these places of the body."""
        stories = [
            Story(0, Kind.BODY),
            *self._notes(footnotes, _FOOTNOTE_MARKS, _FOOTNOTES),
            *self._margins(margins),
            Story(comments, Kind.COMMENT),
            *self._notes(endnotes, _ENDNOTE_MARKS, _ENDNOTES),
            *self._boxes(boxes),
            Story(end, Kind.BOX, None),
        ]
        self._stories = sorted(stories, key=lambda story: story.start)

    def at(self, place: int) -> Story:
        return self._stories[bisect_right(self._stories, place, key=lambda story: story.start) - 1]

    def _places(self, at: int, entry_size: int = 0) -> tuple[int, ...]:
        """The start of each entry of a table."""
        part = table_part(self._word, self._table, at)
        return struct.unpack_from(f"<{max(len(part) - 4, 0) // (4 + entry_size)}I", part)

    def _notes(self, start: int, marks: int, texts: int) -> list[Story]:
        notes = [Story(start + at, Kind.NOTE) for at in self._places(texts)]
        self.marks |= dict(zip(self._places(marks, 2), notes, strict=False))
        return notes or [Story(start, Kind.NOTE)]

    def _margins(self, start: int) -> list[Story]:
        places = self._places(_MARGINS)
        has_even_pages = bool(int.from_bytes(table_part(self._word, self._table, _OPTIONS)[:1]) & 1)
        shown, current = set(), dict[int, int]()
        for section, has_title_page in enumerate(self._title_pages()):
            switches = (has_even_pages, True, has_even_pages, True, has_title_page, has_title_page)
            for side, is_on in enumerate(switches):
                entry = _SEPARATORS + len(switches) * section + side
                # An empty story stands for the last section's.
                if entry + 1 < len(places) and places[entry] < places[entry + 1]:
                    current[side] = entry
                if is_on:
                    shown.add(current.get(side))
        return [Story(start, Kind.MARGIN)] + [
            Story(start + at, Kind.MARGIN if entry in shown else Kind.SWITCHED_OFF)
            for entry, at in enumerate(places)
        ]

    def _title_pages(self) -> list[bool]:
        part, count = (
            table_part(self._word, self._table, _SECTIONS),
            len(self._places(_SECTIONS, 12)),
        )
        found = []
        for (at,) in struct.iter_unpack("<2xI6x", part[4 * count + 4 :][: 12 * count]):
            size = int.from_bytes(self._word[at : at + 2], "little")
            found.append(any(operands(self._word[at + 2 : at + 2 + size]).get(_TITLE_PAGE, b"")))
        return found

    def _boxes(self, start: int) -> list[Story]:
        shapes = self._shapes()
        filled = [ole.fill_colour(shape, []) for shape in shapes if shape and ole.is_filled(shape)]
        is_bare = set(filled) <= {WHITE} and not any(_PICTURE in shape for shape in shapes)
        papers = {
            (shape[_TEXT_ID] >> 16) - 1: ole.fill_colour(shape, [])
            if ole.is_filled(shape)
            else (WHITE if is_bare else None)
            for shape in shapes
            if _TEXT_ID in shape
        }
        return [Story(start, Kind.BOX, None)] + [
            Story(start + at, Kind.BOX, papers.get(entry))
            for entry, at in enumerate(self._places(_BOXES, 22))
        ]

    def _shapes(self) -> list[dict[int, int]]:
        """The properties of each. A byte stands before each part of the drawings but the first."""
        rest, shapes = memoryview(table_part(self._word, self._table, _DRAWINGS)), []
        with contextlib.suppress(ValueError, struct.error):
            while record := next(ole.records(rest), None):
                shapes += [shape.options() for shape in record.find_all(ole.SHAPE)]
                rest = rest[8 + len(record.body) + 1 :]
        return shapes
