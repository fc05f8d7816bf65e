"""What Word's and PowerPoint's older formats share: metadata, and drawing records."""

import struct
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

import olefile

from documents.readers.visibility import WHITE, Colour

_SUMMARY, _LONGEST_VALUE = "\x05SummaryInformation", 2000
_CODE_PAGE, _TITLE, _AUTHOR, _CREATED = 1, 2, 4, 12
_CONTAINER = 15
SHAPE, _OPTIONS = 0xF004, 0xF00B
_FILL_TYPE, _FILL_COLOUR, _FILL_FLAGS = 0x180, 0x181, 0x1BF
_FILLED, _FILLED_IS_SET = 0x10, 0x10_0000
_IN_SCHEME = 8


def stream(file: olefile.OleFileIO, name: str) -> bytes:
    """Empty if there is none."""
    return bytes(file.openstream(name).read()) if file.exists(name) else b""


class Record(NamedTuple):
    """Of [MS-ODRAW] and [MS-PPT], which have one header."""

    kind: int
    instance: int
    is_container: bool
    body: memoryview

    def children(self) -> Iterator["Record"]:
        return records(self.body) if self.is_container else iter(())

    def find_all(self, kind: int) -> Iterator["Record"]:
        """At any depth."""
        for child in self.children():
            yield from [child] if child.kind == kind else child.find_all(kind)

    def field(self, kind: int) -> bytes:
        """The body of the first child of this kind, or nothing."""
        return next((bytes(child.body) for child in self.children() if child.kind == kind), b"")

    def options(self) -> dict[int, int]:
        """A shape's properties, by their numbers."""
        return {
            key & 0x3FFF: value
            for child in self.children()
            if child.kind == _OPTIONS
            for key, value in struct.iter_unpack("<HI", child.body[: 6 * child.instance])
        }


def records(data: memoryview) -> Iterator[Record]:
    at = 0
    while at + 8 <= len(data):
        version, kind, size = struct.unpack_from("<HHI", data, at)
        if at + 8 + size > len(data):
            raise ValueError("A record runs past its container.")
        yield Record(kind, version >> 4, version & 15 == _CONTAINER, data[at + 8 : at + 8 + size])
        at += 8 + size


def is_filled(options: dict[int, int]) -> bool:
    flags = options.get(_FILL_FLAGS, 0)
    return bool(flags & _FILLED or not flags & _FILLED_IS_SET)


def fill_colour(options: dict[int, int], scheme: list[Colour]) -> Colour | None:
    """None for a gradient, a picture, or a colour of the system."""
    if options.get(_FILL_TYPE):
        return None
    if _FILL_COLOUR not in options:
        return WHITE
    red, green, blue, kind = options[_FILL_COLOUR].to_bytes(4, "little")
    if kind == _IN_SCHEME:
        return scheme[red] if red < len(scheme) else None
    return (red, green, blue) if kind < _IN_SCHEME else None


def metadata(file: olefile.OleFileIO) -> list[str | None]:
    """Title, author and date, by [MS-OLEPS]. olefile's reader hangs on a damaged count."""
    summary = stream(file, _SUMMARY)
    try:
        (start,) = struct.unpack_from("<I", summary, 44)
        (count,) = struct.unpack_from("<I", summary, start + 4)
        listed = struct.iter_unpack("<II", summary[start + 8 :][: 8 * min(count, 100)])
        values = {key: summary[start + at + 4 :][:_LONGEST_VALUE] for key, at in listed}
        page, ticks = (
            int.from_bytes(values.get(key, b"")[:size], "little")
            for key, size in ((_CODE_PAGE, 2), (_CREATED, 8))
        )
        encoding = "utf-16-le" if page == 1200 else f"cp{page or 1252}"
        title, author = (
            values.get(key, b"")[4:].decode(encoding, "replace").partition("\0")[0]
            for key in (_TITLE, _AUTHOR)
        )
        created = datetime(1601, 1, 1) + timedelta(microseconds=ticks // 10)
    except (struct.error, LookupError, OverflowError):
        return []
    return [title, author, str(created) if ticks else None]
