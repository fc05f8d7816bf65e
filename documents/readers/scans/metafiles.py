"""Windows' containers of pictures: the metafiles EMF and WMF, and Office's drawing records.

Word makes a metafile of text that is pasted "as a picture". Nothing on Linux draws one, but its
records hold the text itself. Names follow [MS-EMF], [MS-WMF] and [MS-ODRAW].
"""

import contextlib
import re
import struct
import zlib
from collections.abc import Iterator

from documents.decoding import decode_text

_EMR_STRETCHDIBITS, _EMR_EXTTEXTOUTW = 81, 84
_META_EXTTEXTOUT, _META_TEXTOUT = 0x0A32, 0x0521
_META_BITMAPS = {0x0F43: 28, 0x0B41: 26}
"""Where the bitmap begins in each kind of record."""
_ETO_RECTANGLE, _ETO_GLYPH_INDEX = 0x06, 0x10
_PLACEABLE = b"\xd7\xcd\xc6\x9a"
_BLIP = re.compile(
    rb"(?:[\x40\x50]\x3d\x1a|[\x60\x70]\x21\x1b|[\xa0\xb0]\x46\x1d|[\x20\x30]\x6e[\x1d\x2a]"
    rb"|[\x00\x10]\x6e\x1e|[\x80\x90]\x7a\x1f|[\x40\x50]\x6e\x29)\xf0"
)
_LARGEST_METAFILE = 1 << 27


def drawing_pictures(stream: bytes) -> Iterator[bytes]:
    """The content of each picture record (BLIP) in a stream."""
    at = 0
    while (found := _BLIP.search(stream, at)) and found.end() + 4 <= len(stream):
        instance, kind, size = struct.unpack_from("<HHI", stream, found.start())
        start, at = found.end() + 4 + (32 if instance & 0x10 else 16), found.end()
        if at + 4 + size > len(stream):
            continue
        at += 4 + size
        if kind > 0xF01B:
            yield stream[start + 1 : at]
        elif stream[start + 32 : start + 33] == b"\0":
            with contextlib.suppress(zlib.error):
                yield zlib.decompressobj().decompress(stream[start + 34 : at], _LARGEST_METAFILE)
        else:
            yield stream[start + 34 : at]


def is_metafile(data: bytes) -> bool:
    return data[40:44] == b" EMF" or data.startswith((_PLACEABLE, b"\1\0\x09\0", b"\2\0\x09\0"))


def metafile_contents(data: bytes) -> tuple[list[str], list[bytes]]:
    """Its lines of text, and its bitmaps."""
    pieces: list[str] = []
    bitmaps: list[bytes] = []
    with contextlib.suppress(struct.error):
        for item in _emf(data) if data[40:44] == b" EMF" else _wmf(data):
            if isinstance(item, str):
                pieces.append(item)
            else:
                bitmaps.append(item)
    return [line for line in "".join(pieces).split("\n") if line.strip()], bitmaps


def _emf(data: bytes) -> Iterator[str | bytes]:
    at, level = 0, None
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        record, at = data[at : at + size], at + max(size, 8)
        if kind == _EMR_EXTTEXTOUTW:
            y, count, start, options = struct.unpack_from("<iIII", record, 40)
            text = record[start : start + 2 * count].decode("utf-16-le", "replace")
            # Glyph numbers mean nothing without the font. As noise, they are reported as unread.
            yield "\n" * (y != level) + (
                "\ufffd" * len(text) if options & _ETO_GLYPH_INDEX else text
            )
            level = y
        elif kind == _EMR_STRETCHDIBITS:
            head, head_size, bits, bits_size = struct.unpack_from("<4I", record, 48)
            yield record[head : head + head_size] + record[bits : bits + bits_size]


def _wmf(data: bytes) -> Iterator[str | bytes]:
    at, level, text = 40 if data.startswith(_PLACEABLE) else 18, None, bytearray()
    while at + 6 < len(data):
        words, kind = struct.unpack_from("<IH", data, at)
        record, at = data[at : at + 2 * words], at + max(2 * words, 6)
        if kind == _META_EXTTEXTOUT:
            y, _, count, options = struct.unpack_from("<hhHH", record, 6)
            text += b"\n" * (y != level) + record[22 if options & _ETO_RECTANGLE else 14 :][:count]
            level = y
        elif kind == _META_TEXTOUT:
            text += b"\n" + record[8:][: int.from_bytes(record[6:8], "little")]
        elif kind in _META_BITMAPS:
            yield record[_META_BITMAPS[kind] :]
    if text:
        yield decode_text(bytes(text))
