"""What is painted on a page, and which of its text cannot be seen."""

import ctypes
import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import pypdfium2
from PIL import Image, ImageChops
from pypdfium2 import raw

from documents.readers.visibility import FAINT, TINY_POINTS, WHITE, Colour, blends

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in the page's own space."""

_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
_PICTURES = (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING)
_LARGEST_FILLS = 200
"""A chart has thousands of shapes; text is compared with the largest only."""
_OPTIONAL_CONTENT = "OC\0\0".encode("utf-16-le")
_LONGEST_CLIP, _LEAST_SHOWN = 20, 0.25
"""Corners of a clip path that is measured, and the share of a text's sides that it must leave."""
_PIXELS = 1600
"""Along the longer side, when a page has to be looked at."""


@dataclass(frozen=True, slots=True)
class Painting:
    hidden: set[int]
    """The addresses of text objects that cannot be seen."""
    layer: set[int]
    """Those of a scan's text layer: most of a page's text, unseen, at the place of a picture."""
    picture_share: float
    shapes: int
    texts: list[Any]
    """The handles of all text objects."""


class _Doubt(Enum):
    """Why a text object may leave no trace on the page."""

    NONE = 0
    IN_FORM = 1
    """A form may be switched off or clipped as a whole."""
    OWN = 2
    """It is clipped to a curve, covered, blended, or in a layer that may be switched off."""


@dataclass(slots=True)
class _Mark:
    order: int
    box: Box
    colour: Colour | None
    """None for a picture, and for text that is not painted."""
    handle: Any = None
    points: float = 0
    doubt: _Doubt = _Doubt.NONE
    is_clipped_away: bool = False


def address(handle: Any) -> int:
    return int.from_bytes(bytes(handle), "little")


def survey(page: pypdfium2.PdfPage) -> Painting:
    texts, fills, shapes = _marks(page)
    sheet = page.get_bbox()
    pictures = [fill for fill in fills if fill.colour is None]
    share = sum(_area(fill.box) for fill in pictures) / max(_area(sheet), 1)
    fills = sorted(fills, key=lambda fill: -_area(fill.box))[:_LARGEST_FILLS]
    fills.sort(key=lambda fill: fill.order)
    pixels = _Pixels(page)
    hidden, unpainted, painted = [], [], []
    seen: _Mark | None = None
    for text in texts:
        left, bottom, right, top = text.box
        around = _around(text, fills)
        if right < sheet[0] or left > sheet[2] or top < sheet[1] or bottom > sheet[3]:
            if seen is not None and _runs_on(seen, text):
                seen = text
            else:
                hidden.append(text)
        elif text.colour is None:
            unpainted.append(text)
        elif text.points < TINY_POINTS or text.is_clipped_away or _is_lost(text, around, pixels):
            hidden.append(text)
        else:
            text.doubt = _Doubt.OWN if around and around[-1].order > text.order else text.doubt
            painted.append(seen := text)
    for doubt in (_Doubt.OWN, _Doubt.IN_FORM):
        unpainted += pixels.traceless([text for text in painted if text.doubt is doubt])
    layer = {address(text.handle) for text in unpainted if _around(text, pictures[:_LARGEST_FILLS])}
    layer = layer if 2 * len(layer) > len(texts) else set()
    unseen = {address(text.handle) for text in hidden + unpainted}
    return Painting(unseen - layer, layer, share, shapes, [text.handle for text in texts])


def draw(page: pypdfium2.PdfPage, pixels: int, without: Sequence[Any] = ()) -> Image.Image:
    """In grey, with this many pixels along the longer side, and without these objects."""
    for handle in without:
        raw.FPDFPageObj_SetIsActive(handle, False)
    bitmap = page.render(scale=pixels / max(*page.get_size(), 1), grayscale=True)
    for handle in without:
        raw.FPDFPageObj_SetIsActive(handle, True)
    picture: Image.Image = bitmap.to_pil().copy()
    return picture


def _runs_on(before: _Mark, text: _Mark) -> bool:
    """A line too long for the page is bad typesetting, and no trick."""
    gap, rise = text.box[0] - before.box[2], text.box[1] - before.box[1]
    return abs(gap) < 2 * text.points and abs(rise) < text.points


def _around(text: _Mark, fills: list[_Mark]) -> list[_Mark]:
    if not fills:
        return fills
    x, y = (text.box[0] + text.box[2]) / 2, (text.box[1] + text.box[3]) / 2
    return [f for f in fills if f.box[0] <= x <= f.box[2] and f.box[1] <= y <= f.box[3]]


_blends = functools.lru_cache(1024)(blends)


def _is_lost(text: _Mark, fills: list[_Mark], pixels: "_Pixels") -> bool:
    """Shapes are known only by their bounds, so they raise a doubt and pixels settle it."""
    if not fills:
        return _blends(text.colour, WHITE)
    paper = next((fill.colour for fill in reversed(fills) if fill.order < text.order), WHITE)
    is_doubtful = _blends(text.colour, WHITE) or _blends(text.colour, paper)
    return is_doubtful and pixels.blends(text)


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _objects(parent: Any, matrix: Any = None) -> Iterator[tuple[Any, int, Any]]:
    """Each object of a page with its type, and the matrix of the forms around it if any."""
    count, get = raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject
    if matrix is not None:
        count, get = raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
    for index in range(count(parent)):
        handle = get(parent, index)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, own)
            inner = pypdfium2.PdfMatrix.from_raw(own)
            yield from _objects(handle, inner if matrix is None else inner.multiply(matrix))
        else:
            yield handle, kind, matrix


def _marks(page: pypdfium2.PdfPage) -> tuple[list[_Mark], list[_Mark], int]:
    """The page's text objects, its pictures and filled shapes, and the number of all shapes."""
    texts, fills, shapes = [], [], 0
    left, bottom, right, top, size = (ctypes.c_float() for _ in range(5))
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    filled, stroked, own = ctypes.c_int(), ctypes.c_int(), raw.FS_MATRIX()
    for order, (handle, kind, matrix) in enumerate(_objects(page.raw)):
        raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
        box = (left.value, bottom.value, right.value, top.value)
        box = box if matrix is None else matrix.on_rect(*box)
        if kind in _PICTURES:
            fills.append(_Mark(order, box, None))
            continue
        if not raw.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha):
            red.value, green.value, blue.value, alpha.value = 0, 0, 0, 255
        colour = (red.value, green.value, blue.value)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            shapes += 1
            raw.FPDFPath_GetDrawMode(handle, filled, stroked)
            if filled.value and min(box[2] - box[0], box[3] - box[1]) > TINY_POINTS:
                fills.append(_Mark(order, box, colour))
        elif kind == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(handle)
            if mode in _OUTLINED and _blends(colour, WHITE):
                raw.FPDFPageObj_GetStrokeColor(handle, red, green, blue, alpha)
                colour = (red.value, green.value, blue.value)
            raw.FPDFTextObj_GetFontSize(handle, size)
            raw.FPDFPageObj_GetMatrix(handle, own)
            # The font's size means nothing until it is scaled, in width as well as in height.
            scale = min(math.hypot(own.c, own.d), 2 * math.hypot(own.a, own.b))
            points = abs(size.value) * scale * (math.hypot(matrix.c, matrix.d) if matrix else 1)
            if points < TINY_POINTS and _is_type3_sized(box, points):
                points = TINY_POINTS
            is_painted = mode not in _UNPAINTED and alpha.value > FAINT
            texts.append(_Mark(order, box, colour if is_painted else None, handle, points))
            _find_doubts(texts[-1], matrix)
    return texts, fills, shapes


def _find_doubts(text: _Mark, matrix: Any) -> None:
    handle = text.handle
    # A font that is not in the file may draw nothing here, and all its letters elsewhere.
    if matrix is not None and raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(handle)):
        text.doubt = _Doubt.IN_FORM
    if raw.FPDFPageObj_HasTransparency(handle):
        text.doubt = _Doubt.OWN
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        name, size = (ctypes.c_ushort * 4)(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(handle, index), name, 8, size)
        if bytes(name) == _OPTIONAL_CONTENT:
            text.doubt = _Doubt.OWN
    clip = raw.FPDFPageObj_GetClipPath(handle)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count = raw.FPDFClipPath_CountPathSegments(clip, path)
        if not 0 < count <= _LONGEST_CLIP:
            text.doubt = _Doubt.OWN
            continue
        x, y, corners = ctypes.c_float(), ctypes.c_float(), []
        for index in range(count):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            corners.append(matrix.on_point(x.value, y.value) if matrix else (x.value, y.value))
        xs, ys = map(set, zip(*corners, strict=True))
        left, bottom, right, top = text.box
        wide = min(right, max(xs)) - max(left, min(xs))
        tall = min(top, max(ys)) - max(bottom, min(ys))
        text.is_clipped_away |= wide < _LEAST_SHOWN * (right - left) or tall < _LEAST_SHOWN * (
            top - bottom
        )
        if len(xs) > 2 or len(ys) > 2:
            text.doubt = _Doubt.OWN


def _is_type3_sized(box: Box, points: float) -> bool:
    """TeX's bitmap fonts declare a size of a point or less, and draw letters far larger."""
    return max(box[3] - box[1], 0) > 2 * points and box[2] - box[0] > 2 * points


class _Pixels:
    """The page as it is seen, drawn only if it is asked about."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page = page

    @functools.cached_property
    def _picture(self) -> Image.Image:
        return draw(self._page, _PIXELS)

    def _shades(self, picture: Image.Image, box: Box, margin: float) -> list[int]:
        """How many pixels of each brightness the box holds."""
        convert = pypdfium2.PdfPosConv(self._page, (0, 0, *picture.size, 0))
        xs, ys = zip(
            convert.to_bitmap(box[0] - margin, box[1] - margin),
            convert.to_bitmap(box[2] + margin, box[3] + margin),
            strict=True,
        )
        right, bottom = min(max(xs) + 1, picture.width), min(max(ys) + 1, picture.height)
        crop = (min(max(min(xs), 0), right), min(max(min(ys), 0), bottom), right, bottom)
        return list(picture.crop(crop).histogram())

    def traceless(self, texts: list[_Mark]) -> list[_Mark]:
        """Those at whose places the page looks the same without them all."""
        if not texts:
            return []
        bare = draw(self._page, _PIXELS, [text.handle for text in texts])
        trace = ImageChops.difference(self._picture, bare)
        return [text for text in texts if not any(self._shades(trace, text.box, 0)[FAINT + 1 :])]

    def blends(self, text: _Mark) -> bool:
        red, green, blue = text.colour or WHITE
        ink = round(0.299 * red + 0.587 * green + 0.114 * blue)
        shades = self._shades(self._picture, text.box, 1.5)
        return sum(shades[max(ink - FAINT, 0) : ink + FAINT + 1]) > 0.65 * sum(shades)
