"""Where words lie on the pages of a PDF or a scan, so that a report can be drawn on them."""

import struct
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

_WORD = struct.Struct("<IIIffff")
pack_word = _WORD.pack
"""From the word's start and end in the text, and the fields of a `Rectangle`."""


@dataclass(slots=True)
class Word:
    """The box is in fractions of the page, from its top left corner, with the text upright."""

    text: str
    """Empty where hidden text was left out."""
    left: float
    top: float
    right: float
    bottom: float
    glued: bool = False
    """Whether it goes on from the word before, with only hidden text between them."""
    note: int = 0
    """How many of its last characters are a footnote's raised number and what follows that."""
    bold: bool = False
    """Known only in a line that begins in bold."""
    turns: int = 0
    """Quarter turns to the right that take the box to the page as it is shown."""

    def shown_box(self) -> tuple[float, float, float, float]:
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        for _ in range(self.turns):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        return left, top, right, bottom


Line = list[Word]


class Rectangle(NamedTuple):
    """In fractions of the page as it is shown, from its top left corner. Pages count from 1."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


def with_spaces(word_boxes: bytes, places: list[int]) -> bytes:
    """The same boxes for the text with a space put in at each of these places between words."""
    if not places:
        return word_boxes
    return b"".join(
        pack_word(start + (moved := bisect_right(places, start)), end + moved, *box)
        for start, end, *box in _WORD.iter_unpack(word_boxes)
    )


def rectangles(word_boxes: bytes, start: int, end: int) -> list[Rectangle]:
    """What covers this span of the text: one rectangle a line. Takes `Document.word_boxes`."""
    places = range(0, len(word_boxes), _WORD.size)
    first = bisect_right(places, start, key=lambda at: _WORD.unpack_from(word_boxes, at)[1])
    lines: list[Rectangle] = []
    for at in places[first:]:
        begins, ends, page, left, top, right, bottom = _WORD.unpack_from(word_boxes, at)
        if begins >= end:
            break
        # In Chinese a whole line is one word, and the span may take only a part of it.
        letter = (right - left) / max(ends - begins, 1)
        left, right = left + letter * max(start - begins, 0), right - letter * max(ends - end, 0)
        last = lines[-1] if lines else None
        if (
            last
            and last.page == page
            and last.left <= left
            and last.top < (top + bottom) / 2 < last.bottom
        ):
            lines[-1] = last._replace(
                top=min(last.top, top), right=right, bottom=max(last.bottom, bottom)
            )
        else:
            lines.append(Rectangle(page, left, top, right, bottom))
    # A word may hang over the page's edge.
    return [Rectangle(page, *(min(1.0, max(0.0, side)) for side in box)) for page, *box in lines]
