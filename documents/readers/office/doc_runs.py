"""The runs of text in a Word 97-2003 file, each with its format. Names follow [MS-DOC]."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from documents.readers.office.doc_formats import Format, Formats
from documents.readers.visibility import WHITE, Colour, Look

_STYLE_SHEET, _PLC_BTE_CHPX, _PLC_BTE_PAPX, _CLX = 0xA2, 0xFA, 0x102, 0x1A2
"""Where the file's header gives each table's offset and size."""
_PAGE = 512
_COMPRESSED = 1 << 30


@dataclass(frozen=True, slots=True)
class Run:
    start: int
    """In UTF-16 units of the whole text, in which stories such as footnotes follow the body."""
    text: str
    format: Format
    cell: Colour | None = WHITE

    def look_on(self, paper: Colour | None) -> Look:
        under = paper if self.cell == WHITE else self.cell
        look = self.format.look
        return look if self.format.is_shaded or under == WHITE else replace(look, paper=under)


def runs(word: bytes, table: bytes, data: bytes) -> Iterator[Run]:
    """From the WordDocument stream, the table stream and the Data stream."""
    row: list[Run] = []
    for run in _runs(word, table, Formats(table_part(word, table, _STYLE_SHEET), data)):
        row.append(run)
        # The colours of a row's cells come only at its end.
        if run.format.cells is not None or not run.format.table_depth:
            colours = iter(run.format.cells or ())
            colour = next(colours, None)
            for each in row:
                depth = each.format.table_depth
                yield replace(each, cell=colour if depth == 1 else None) if depth else each
                for _ in range(each.text.count("\a")):
                    colour = next(colours, None)
            row.clear()
    yield from row


def _runs(word: bytes, table: bytes, formats: Formats) -> Iterator[Run]:
    characters = _Stretches(word, table_part(word, table, _PLC_BTE_CHPX), of_paragraphs=False)
    paragraphs = _Stretches(word, table_part(word, table, _PLC_BTE_PAPX), of_paragraphs=True)
    for start, end, offset, width in _pieces(table_part(word, table, _CLX)):
        stop = offset + (end - start) * width
        if not offset <= stop <= len(word):
            raise ValueError("A piece of text lies outside the file.")
        while offset < stop:
            own, own_end = characters.at(offset)
            around, around_end = paragraphs.at(offset)
            size = max((min(own_end, around_end, stop) - offset) // width, 1)
            encoding = "cp1252" if width == 1 else "utf-16-le"
            text = word[offset : offset + size * width].decode(encoding, "replace")
            yield Run(start, text, formats.of(own, around))
            start, offset = start + size, offset + size * width


def table_part(word: bytes, table: bytes, at: int) -> bytes:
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


class _Stretches:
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
