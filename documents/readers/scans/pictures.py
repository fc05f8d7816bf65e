"""Pictures among a document's text. A screenshot of a page is read, or noted as unread."""

import io
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from documents.readers.builder import TextBuilder
from documents.readers.scans.metafiles import drawing_pictures, is_metafile, metafile_contents
from documents.readers.visibility import TINY_POINTS
from settings.reading import ReadingSettings

if TYPE_CHECKING:
    from PIL import Image

    from documents.readers.scans.ocr import Recogniser

_NARROWEST_POINTS, _NARROWEST_PIXELS = 72, 250
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "DIB", "TIFF", "WEBP")
"""Pillow would also start other programs, for formats that no document needs."""
_FEWEST_WORDS = 5
_WORD = re.compile(r"[\u3400-\u9fff]{2}|[^\W\d_]{3,}")
_UNCROPPED = (0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class _Reading:
    lines: list[str]
    line_height: float = 1
    """As a share of the picture's width."""


class Pictures:
    def __init__(self, builder: TextBuilder, settings: ReadingSettings) -> None:
        self._builder, self._settings = builder, settings
        self._recogniser: Recogniser | None = None
        self._seen: set[object] = set()

    def add(
        self, data: bytes, points: float | None = None, crop: tuple[float, ...] = _UNCROPPED
    ) -> None:
        """`points` is its width on the page. `crop` is the shares cut off, from left clockwise."""
        if points is not None and points < _NARROWEST_POINTS:
            return
        # A picture that comes again is a logo, and is no more text than a running head is.
        if (key := (hash(data), crop, points)) in self._seen:
            return
        self._seen.add(key)
        builder, reading = self._builder, self._read(data, crop)
        if reading is None:
            builder.mark_unread_picture()
        elif points and reading.line_height * points < TINY_POINTS:
            builder.leave_out(" ".join(reading.lines))
        elif is_prose(" ".join(reading.lines)):
            builder.end_paragraph()
            builder.add("\n".join(reading.lines))
            builder.end_paragraph()

    def add_embedded(self, stream: bytes, points: float | None = None) -> None:
        """The pictures among the drawing records of Word's and PowerPoint's older formats."""
        for data in drawing_pictures(stream):
            self.add(data, points)

    def _read(self, data: bytes, crop: tuple[float, ...]) -> _Reading | None:
        if is_metafile(data):
            lines, bitmaps = metafile_contents(data)
            readings = [self._read(bitmap, _UNCROPPED) for bitmap in bitmaps]
            if None in readings:
                return None
            return _Reading(lines + [line for each in readings if each for line in each.lines])
        if b"<svg" in data[:1000]:
            texts = re.findall(rb"<(?:text|tspan)\b[^<>]*>([^<]+)", data)
            return _Reading([text.decode(errors="replace") for text in texts])
        from documents.readers.scans import ocr

        try:
            picture = _grey(data, crop)
        except MemoryError:
            raise
        except Exception:
            # A small picture that cannot be opened is a broken icon; a large one may be a page.
            return _Reading([]) if len(data) < 10_000 else None
        if max(picture.size) < _NARROWEST_PIXELS:
            return _Reading([])
        picture.thumbnail((ocr.PIXELS, 4 * ocr.PIXELS))
        if not ocr.may_hold_text(picture):
            return _Reading([])
        self._recogniser = self._recogniser or ocr.Recogniser(self._settings)
        if self._recogniser.is_able and max(picture.size) < ocr.PIXELS / 2:
            # Letters on a screen are too small for Tesseract.
            picture = picture.resize((2 * picture.width, 2 * picture.height))
        if not (lines_found := self._recogniser.recognise(picture)):
            return None if lines_found is None else _Reading([])
        word = max(lines_found, key=len)[0]
        tall = 1 if word.turns % 2 else picture.height / picture.width
        texts_found = [" ".join(word.text for word in line) for line in lines_found]
        return _Reading(texts_found, (word.bottom - word.top) * tall)


def is_prose(text: str) -> bool:
    """The labels of a small figure are not its author's text."""
    return len(_WORD.findall(text)) >= _FEWEST_WORDS


def _grey(data: bytes, crop: tuple[float, ...]) -> "Image.Image":
    from PIL import Image

    picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(
            Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")
        )
    left, top, right, bottom = (min(max(share, 0), 1) for share in crop)
    width, height = picture.size
    box = (left * width, top * height, max(1 - right, left) * width, max(1 - bottom, top) * height)
    return picture.convert("L").crop(box)
