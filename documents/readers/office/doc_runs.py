"""The runs of text in a Word 97-2003 file and how each looks. Names follow [MS-DOC].

office-oxide reads such files too, but it loses the formatting of some paragraphs, and with it the
means to tell hidden text.
"""

import functools
import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from documents.readers.visibility import WHITE, Colour, Look

_PLC_BTE_CHPX, _PLC_BTE_PAPX, _CLX = 0xFA, 0x102, 0x1A2
"""Where the file's header gives each table's offset and size."""
_PAGE = 512
_COMPRESSED = 1 << 30

_DELETED, _VANISH, _HALF_POINTS, _INDEXED_INK, _INK = 0x0800, 0x083C, 0x4A43, 0x2A42, 0x6870
_HIGHLIGHT, _IN_TABLE, _TABLE_DEFINITION = 0x2A0C, 0x2416, 0xD608
_RUN_SHADINGS, _PARAGRAPH_SHADINGS = (0xCA71, 0x4866), (0xC64D, 0x442D)
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
_WHITE_INDEX, _HEADING_STYLES = 8, range(1, 10)


@dataclass(frozen=True, slots=True)
class Run:
    start: int
    """In UTF-16 units of the whole text, in which stories such as footnotes follow the body."""
    text: str
    look: Look
    deleted: bool


def runs(word: bytes, table: bytes) -> Iterator[Run]:
    """From the WordDocument stream and the table stream."""
    characters = _Formats(word, _part(word, table, _PLC_BTE_CHPX), of_paragraphs=False)
    paragraphs = _Formats(word, _part(word, table, _PLC_BTE_PAPX), of_paragraphs=True)
    for start, end, offset, width in _pieces(_part(word, table, _CLX)):
        stop = offset + (end - start) * width
        if not offset <= stop <= len(word):
            raise ValueError("A piece of text lies outside the file.")
        while offset < stop:
            own, own_end = characters.at(offset)
            around, around_end = paragraphs.at(offset)
            size = max((min(own_end, around_end, stop) - offset) // width, 1)
            encoding = "cp1252" if width == 1 else "utf-16-le"
            text = word[offset : offset + size * width].decode(encoding, "replace")
            yield Run(start, text, *_look(own, around))
            start, offset = start + size, offset + size * width


def _part(word: bytes, table: bytes, at: int) -> bytes:
    offset, size = struct.unpack_from("<II", word, at)
    return table[offset : offset + size]


def _pieces(clx: bytes) -> Iterator[tuple[int, int, int, int]]:
    """Each piece's span in the text, its offset in the file, and the bytes in a character."""
    at = 0
    while clx[at] == 1:
        at += 3 + int.from_bytes(clx[at + 1 : at + 3], "little")
    count = (int.from_bytes(clx[at + 1 : at + 5], "little") - 4) // 12
    edges = struct.unpack_from(f"<{count + 1}I", clx, at + 5)
    for piece in range(count):
        (place,) = struct.unpack_from("<I", clx, at + 5 + 4 * (count + 1) + 8 * piece + 2)
        offset, width = ((place - _COMPRESSED) // 2, 1) if place & _COMPRESSED else (place, 2)
        yield edges[piece], edges[piece + 1], offset, width


class _Formats:
    """The properties that hold in each stretch of the file, gathered from its FKP pages."""

    def __init__(self, word: bytes, bins: bytes, of_paragraphs: bool) -> None:
        stretches = []
        count = max(len(bins) - 4, 0) // 8
        for number in set(struct.unpack(f"<{count}I", bins[len(bins) - 4 * count :])):
            page = word[number * _PAGE : (number + 1) * _PAGE]
            edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
            for entry, end in enumerate(edges[1:]):
                at = 2 * page[4 * len(edges) + entry * (13 if of_paragraphs else 1)]
                size, first = page[at], at + 1
                if of_paragraphs:
                    size, first = (2 * size - 1, first) if size else (2 * page[first], first + 1)
                stretches.append((end, page[first : first + size] if at else b""))
        self._stretches = [*sorted(stretches), (1 << 40, b"")]

    def at(self, offset: int) -> tuple[bytes, int]:
        """The properties at this offset, and where they end."""
        found = bisect_right(self._stretches, offset, key=lambda stretch: stretch[0])
        end, properties = self._stretches[found]
        return properties, end


def _operands(properties: bytes) -> dict[int, bytes]:
    found, at = {}, 0
    while at + 2 < len(properties):
        code = int.from_bytes(properties[at : at + 2], "little")
        size, at = _OPERAND_SIZES[code >> 13], at + 2
        if code == _TABLE_DEFINITION:
            break
        if size is None:
            size, at = properties[at], at + 1
        found[code], at = properties[at : at + size], at + size
    return found


@functools.lru_cache(4096)
def _look(own: bytes, around: bytes) -> tuple[Look, bool]:
    """Also whether the run is a tracked deletion."""
    run, paragraph = _operands(own), _operands(around[2:])

    def number(code: int) -> int:
        return int.from_bytes(run.get(code, b""), "little")

    ink = _colour(run.get(_INK, b"")) or (WHITE if number(_INDEXED_INK) == _WHITE_INDEX else None)
    # The colours of cells and of styles are not followed, so white text there is believed.
    may_be_on_colour = (
        number(_HIGHLIGHT) not in (0, _WHITE_INDEX)
        or _is_shaded(run, *_RUN_SHADINGS)
        or _is_shaded(paragraph, *_PARAGRAPH_SHADINGS)
        or any(paragraph.get(_IN_TABLE, b""))
        or int.from_bytes(around[:2], "little") in _HEADING_STYLES
    )
    paper = None if may_be_on_colour else WHITE
    look = Look(ink, paper, (number(_HALF_POINTS) or 24) / 2, removed=bool(number(_VANISH) & 1))
    return look, bool(number(_DELETED) & 1)


def _colour(operand: bytes) -> Colour | None:
    return (operand[0], operand[1], operand[2]) if len(operand) == 4 and not operand[3] else None


def _is_shaded(operands: dict[int, bytes], exact: int, indexed: int) -> bool:
    if shading := operands.get(exact):
        return _colour(shading[4:8]) not in (None, WHITE) or shading[8:10] == b"\1\0"
    old = int.from_bytes(operands.get(indexed, b""), "little")
    return old >> 5 & 31 not in (0, _WHITE_INDEX, 31) or old >> 10 == 1
