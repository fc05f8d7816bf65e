"""DjVu, through the programs of DjVuLibre: its text layer if the picture agrees, or else OCR."""

import dataclasses
import functools
import io
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from documents.layout import Line, Word
from documents.legibility import is_garbled
from documents.model import Document
from documents.readers import errors
from documents.readers.pdf.flow import Flow
from documents.readers.scans import ocr
from documents.readers.scans.layers import Scans
from settings.reading import ReadingSettings

_STRING = rb'"((?:[^"\\]|\\.)*+)"'
_ZONE = re.compile(rb"^\(\)|\((\w+)((?: -?\d+){4})(?:\s+%s)?" % _STRING, re.MULTILINE)
_FIELD = re.compile(rb"^(\w+)\s+%s" % _STRING, re.MULTILINE)


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    if not all(map(shutil.which, ("djvutxt", "djvused", "ddjvu"))):
        raise errors.missing_program("A DjVu file", "djvulibre-bin", "a PDF")
    if 12 + int.from_bytes(data[8:12]) > len(data):
        raise errors.damaged("DjVu")
    with tempfile.TemporaryDirectory(prefix="gont-") as folder:
        (file := Path(folder, "book.djvu")).write_bytes(data)
        count, _, fields = _run("djvused", "-u", "-e", "n; print-meta", file).partition(b"\n")
        if int(count) > settings.max_pages:
            raise errors.over_limit("too_many_pages", "max_pages", settings.max_pages, "pages")
        pages, scans, unread = _layers(_run("djvutxt", "--detail=word", file)), Scans(settings), []
        if len(pages) != int(count):
            raise errors.damaged("DjVu")
        for number, layer in enumerate(pages):
            render = functools.partial(_render, file, number + 1)
            text = " ".join(word.text for line in layer for word in line)
            if text and not is_garbled(text):
                pages[number], is_read = scans.verified(layer, render)
            else:
                seen = scans.recognise(render)
                pages[number], is_read = seen or [], seen is not None
            if not is_read:
                unread.append(number + 1)
    flow = Flow(pages)
    if not flow.builder.size:
        raise errors.picture_only()
    about = {key.decode().lower(): _unescaped(value) for key, value in _FIELD.findall(fields)}
    document = flow.document(name, about.get("title"), about.get("author"), about.get("year"))
    # Only a PDF's pages can be drawn under a report.
    return dataclasses.replace(document, unread_pages=tuple(unread), word_boxes=b"")


def _run(*command: str | Path) -> bytes:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout


def _render(file: Path, number: int, pixels: int) -> Image.Image:
    picture = _run("ddjvu", "-format=pgm", f"-page={number}", f"-size={pixels}x{pixels}", file)
    return Image.open(io.BytesIO(picture), formats=["PPM"])


def _layers(listing: bytes) -> list[list[Line]]:
    """From djvutxt's nested zones. Their boxes are in pixels from the bottom left corner."""
    pages: list[list[Line]] = []
    width = height = 1
    for zone in _ZONE.finditer(listing):
        left, bottom, right, top = map(int, (zone[2] or b"0 0 0 0").split())
        if zone[1] in (None, b"page"):
            pages.append([])
            width, height = max(right + left, 1), max(top + bottom, 1)
        if zone[1] != b"word" or not pages[-1]:
            pages[-1].append([])
            line_top, line_bottom = 1 - top / height, 1 - bottom / height
        words = _unescaped(zone[3] or b"").split()
        step = (right - left) / width / max(len(words), 1)
        for at, word in enumerate(words):
            start = left / width + at * step
            pages[-1][-1].append(Word(word, start, line_top, start + step, line_bottom))
    return [ocr.levelled([line for line in page if line]) for page in pages]


def _unescaped(string: bytes) -> str:
    return string.decode("unicode_escape").encode("latin-1", "replace").decode(errors="replace")
