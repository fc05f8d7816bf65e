"""Reads a picture of text with Tesseract, if it is installed."""

import functools
import io
import os
import shutil
import subprocess
import time
from statistics import median

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from documents.layout import Line, Word
from settings.reading import ReadingSettings

PIXELS = 2600
"""Along a page's longer side: 220 dpi on A4, as exact on 10-point type as 300 and quicker."""
_SURE = 60
"""Tesseract's mean confidence, of 100, under which a picture counts as unread."""
_FEW_WORDS = 30
"""A photograph or a chart yields fewer than this; doubtful ones are noise, not lost text."""
_CONTRAST, _STROKES, _BUSY_ROWS = 48, 50, 8
"""A line of text is rows of pixels that each cross many edges between light and dark."""


class Recogniser:
    """Spends one document's `ocr_seconds`."""

    def __init__(self, settings: ReadingSettings) -> None:
        self._languages, self._seconds = settings.ocr_languages, settings.ocr_seconds

    @property
    def is_able(self) -> bool:
        # Without one of its languages, Tesseract turns a page into noise and may be sure of it.
        return self._seconds > 0 and bool(self._languages) and not _missing(self._languages)

    def recognise(self, picture: Image.Image) -> list[Line] | None:
        """The lines of a grey picture, whichever way up it is, or None if they could not be read.

        Boxes are in fractions of the picture turned upright; `Word.turns` says how it was turned.
        """
        most_words = 0
        for attempt, turns in enumerate((3, 1, 0, 2) if _is_sideways(picture) else (0, 2, 3, 1)):
            if (found := self._read(picture.rotate(90 * turns, expand=True), turns)) is None:
                return None
            lines, confidences = found
            if confidences and sum(confidences) >= _SURE * len(confidences):
                return levelled(lines)
            most_words = max(most_words, len(confidences))
            if most_words < _FEW_WORDS and (attempt or not confidences):
                return []
        return None

    def _read(self, picture: Image.Image, turns: int) -> tuple[list[Line], list[float]] | None:
        if not self.is_able:
            return None
        file, begun = io.BytesIO(), time.monotonic()
        picture.save(file, "PPM")
        try:
            table = subprocess.run(
                ["tesseract", "stdin", "stdout", "-l", self._languages, "--dpi", "220", "tsv"],
                input=file.getvalue(),
                capture_output=True,
                check=True,
                timeout=self._seconds,
                env={**os.environ, "OMP_THREAD_LIMIT": "1"},
            ).stdout.decode(errors="replace")
        except (subprocess.SubprocessError, OSError):
            return None
        finally:
            self._seconds -= time.monotonic() - begun
        lines: dict[tuple[str, ...], Line] = {}
        confidences = []
        for cells in (row.split("\t") for row in table.split("\n")[1:]):
            if len(cells) == 12 and (text := cells[11].strip()):
                left, width = (int(cell) / picture.width for cell in cells[6:10:2])
                top, height = (int(cell) / picture.height for cell in cells[7:10:2])
                word = Word(text, left, top, left + width, top + height, turns=turns)
                lines.setdefault(tuple(cells[2:5]), []).append(word)
                confidences.append(float(cells[10]))
        return list(lines.values()), confidences


def may_hold_text(picture: Image.Image) -> bool:
    """A quick look at a grey picture, which spares logos, plain charts and most photographs."""
    return any(np.count_nonzero(edges >= _STROKES) >= _BUSY_ROWS for edges in _edges(picture))


def advice(languages: str) -> str:
    """What to install, if anything, so that pictures are read."""
    if not languages or not (packages := _missing(languages)):
        return ""
    return f"To have pictures read, install these system packages: {', '.join(packages)}."


def _edges(picture: Image.Image) -> list[NDArray[np.intp]]:
    """How many sharp edges each row of pixels crosses, and each column."""
    shades = np.asarray(ImageOps.autocontrast(picture), np.int16)
    counts = []
    for rows in (shades, shades.T):
        is_steep = np.abs(rows[:, 2:] - rows[:, :-2]) > _CONTRAST
        counts.append(np.count_nonzero(is_steep[:, 1:] > is_steep[:, :-1], axis=1))
    return counts


def _is_sideways(picture: Image.Image) -> bool:
    """Lines of text alternate with clear strips, so the counts across them vary far more."""

    def unevenness(edges: NDArray[np.intp]) -> float:
        inked = np.trim_zeros(edges)
        return float(inked.std() / inked.mean()) if len(inked) else 0

    across, down = map(unevenness, _edges(picture))
    return down > 1.5 * across


def levelled(lines: list[Line]) -> list[Line]:
    """Tesseract's boxes hug the letters, and a change of height would pass for another font."""
    spans = [(min(w.top for w in line), max(w.bottom for w in line)) for line in lines]
    usual = median(bottom - top for top, bottom in spans) if spans else 0
    for line, (top, bottom) in zip(lines, spans, strict=True):
        slack = (usual - bottom + top) / 2 if 0.6 < (bottom - top) / (usual or 1) < 1.3 else 0
        for word in line:
            word.top, word.bottom = top - slack, bottom + slack
    return lines


@functools.cache
def _missing(languages: str) -> list[str]:
    """The Debian packages that these languages still need."""
    packages = {name: f"tesseract-ocr-{name.replace('_', '-')}" for name in languages.split("+")}
    if not shutil.which("tesseract"):
        return ["tesseract-ocr", *packages.values()]
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True).stdout
    return [package for name, package in packages.items() if name not in listed.split()]
