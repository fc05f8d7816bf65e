"""Word 97-2003: the body, then notes, headers and text boxes. Of Word 6 and 95, only the text."""

import io
import re
import struct
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import accumulate

import olefile

from documents.decoding import decode_text
from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.office.doc_runs import Run, runs
from documents.readers.visibility import Look
from settings.reading import ReadingSettings

_WORD_97 = 0xC0
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_STORY_LENGTHS = struct.Struct("<76x7I")
_BODY, _COMMENTS, _TEXT_BOXES = 0, 4, 6
_FIELD_START, _FIELD_RESULT, _FIELD_END, _NOTE = "\x13\x14\x15\x02"
_CHARACTERS = {"\t": " ", "\x1e": "-"}
_SUMMARY, _LONGEST_VALUE = "\x05SummaryInformation", 2000
_CODE_PAGE, _TITLE, _AUTHOR, _CREATED = 1, 2, 4, 12
_PIECES = re.compile("[\0-\x1f]|[^\0-\x1f]+")


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    builder = TextBuilder()
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        word = file.openstream("WordDocument").read()
        version, flags, start, end = struct.unpack_from("<2xH6xH12xII", word)
        if flags & _ENCRYPTED:
            raise errors.encrypted()
        if version < _WORD_97:
            _write(builder, [Run(0, decode_text(word[start:end]), Look(), False)], [], settings)
        else:
            table = file.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
            story_ends = list(accumulate(_STORY_LENGTHS.unpack_from(word)))
            _write(builder, runs(word, table), story_ends, settings)
        summary = file.openstream(_SUMMARY).read() if file.exists(_SUMMARY) else b""
    if not builder.size and (b"\x89PNG" in data or b"\xff\xd8\xff" in data):
        raise errors.picture_only()
    return builder.document(name, *_metadata(summary))


def _write(
    builder: TextBuilder, found: Iterable[Run], story_ends: list[int], settings: ReadingSettings
) -> None:
    fields: list[bool] = []
    """For each open field, whether it is still in its code."""
    for run in found:
        if builder.size > (limit := settings.max_characters):
            raise errors.over_limit("too_large", "max_characters", limit, "characters")
        story = bisect_right(story_ends, run.start)
        if run.deleted or story == _COMMENTS:
            continue
        look = replace(run.look, paper=None) if story >= _TEXT_BOXES else run.look
        for piece in _PIECES.findall(run.text):
            if piece == _FIELD_START:
                fields.append(True)
            elif piece in (_FIELD_RESULT, _FIELD_END):
                fields[-1:] = [False] if piece == _FIELD_RESULT and fields else []
            elif piece in "\r\a\f":
                builder.end_paragraph()
                fields.clear()
            elif True in fields:
                continue
            elif piece in "\v\x0e":
                builder.end_line()
            elif piece == _NOTE and story == _BODY:
                builder.mark_note()
            elif piece >= " " or piece in _CHARACTERS:
                builder.add(_CHARACTERS.get(piece, piece), look)


def _metadata(summary: bytes) -> list[str | None]:
    """Title, author and date, by [MS-OLEPS]. olefile's reader hangs on a damaged count."""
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
