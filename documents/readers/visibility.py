"""When can a reader not see a piece of text? One rule for all formats."""

import re
from dataclasses import dataclass

Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)

TINY_POINTS = 3.0
"""Letters smaller than this are specks; the small print of a chart is 4 points or more."""

FAINT = 24
"""Of 255, in every channel: #e8e8e8 on white is gone, and light grey #d9d9d9 can be read."""

_HEX = re.compile("#?([0-9a-f]{6})").fullmatch


@dataclass(frozen=True, slots=True)
class Look:
    """How text is drawn. A colour is None when it is automatic, a picture, or not known."""

    ink: Colour | None = None
    paper: Colour | None = WHITE
    points: float = 12
    removed: bool = False
    """Marked as hidden, or placed off the page."""
    transparent: bool = False
    bold: bool = False

    @property
    def takes_room(self) -> bool:
        return not self.removed and self.points >= TINY_POINTS

    @property
    def is_hidden(self) -> bool:
        return self.transparent or not self.takes_room or blends(self.ink, self.paper)


def blends(ink: Colour | None, paper: Colour | None) -> bool:
    if ink is None or paper is None:
        return False
    return all(abs(ours - theirs) <= FAINT for ours, theirs in zip(ink, paper, strict=True))


def colour_of(written: str | None) -> Colour | None:
    """From `ffffff`, `#ffffff`, `white` or `black`."""
    written = (written or "").strip().lower()
    if match := _HEX(written):
        red, green, blue = bytes.fromhex(match[1])
        return red, green, blue
    return {"white": WHITE, "black": BLACK}.get(written)
