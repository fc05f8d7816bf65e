"""A scan may bring its words as an invisible layer. It is believed only if the picture agrees."""

import re
from collections.abc import Callable

from PIL import Image

from documents.layout import Line, Word
from documents.readers.scans import ocr
from settings.reading import ReadingSettings

Render = Callable[[int], Image.Image]
"""Draws a page in grey, with this many pixels along its longer side."""

_SAMPLES = 3
"""Pages of a trusted file that speak for its whole layer."""
_STEMS = re.compile(r"([^\W\d_]{4})[^\W\d_]*|([\u3400-\u9fff])")
_SHARED, _FOREIGN = 0.3, 0.07
"""A line with a smaller share of its words in the other reading is foreign to it. Two readings of
one page have no larger share of their words in foreign lines."""


class Scans:
    """Reads the pictured pages of one document."""

    def __init__(self, settings: ReadingSettings) -> None:
        self.recogniser = ocr.Recogniser(settings)
        self._is_trusted, self._agreements = settings.trusted, list[bool]()
        self._pictures: set[int] = set()
        self._has_ocr = bool(settings.ocr_languages) and not ocr.advice(settings.ocr_languages)

    def is_repeated(self, picture: Image.Image) -> bool:
        """Such as the background of slides, with its logos. It is read once."""
        is_known = (key := hash(picture.tobytes())) in self._pictures
        self._pictures.add(key)
        return is_known

    def recognise(self, render: Render) -> list[Line] | None:
        """None if the page could not be read."""
        return self.recogniser.recognise(render(ocr.PIXELS)) if self.recogniser.is_able else None

    def verified(self, layer: list[Line], render: Render) -> tuple[list[Line], bool]:
        """The lines that the page shows, and whether that is certain."""
        is_proven = len(self._agreements) >= _SAMPLES and all(self._agreements)
        if self._is_trusted and (is_proven or not self._has_ocr):
            return layer, True
        seen = self.recognise(render)
        if seen is None or (not seen and ocr.may_hold_text(render(ocr.PIXELS // 2))):
            return layer, False
        unseen = _foreign_share(layer, seen)
        self._agreements.append(max(unseen, _foreign_share(seen, layer)) <= _FOREIGN)
        if self._agreements[-1]:
            return layer, True
        return seen + [[Word("", 0, 0.5, 0, 0.5)]] * (unseen > _SHARED), True


def _stems(line: Line) -> list[object]:
    return _STEMS.findall(" ".join(word.text for word in line).lower().replace("ё", "е"))


def _foreign_share(lines: list[Line], others: list[Line]) -> float:
    known = {stem for line in others for stem in _stems(line)}
    stems = [found for found in map(_stems, lines) if len(found) > 1]
    # A layer may have each word on a line of its own.
    if 2 * len(stems) < len(lines):
        flat = [stem for line in lines for stem in _stems(line)]
        stems = [flat[at : at + 6] for at in range(0, len(flat), 6)]
    foreign = (at for at in stems if sum(map(known.__contains__, at)) < _SHARED * len(at))
    return sum(map(len, foreign)) / max(sum(map(len, stems)), 1)
