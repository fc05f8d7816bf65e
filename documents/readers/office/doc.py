"""Word 97-2003: the body, then notes, headers and text boxes. Of Word 6 and 95, only the text."""

import contextlib
import io
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import olefile

from documents.decoding import decode_text
from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.office import ole
from documents.readers.office.doc_formats import Format
from documents.readers.office.doc_runs import Run, runs
from documents.readers.office.doc_stories import Kind, Stories, Story
from documents.readers.paragraphs import ParagraphFormat
from documents.readers.scans.pictures import Pictures
from documents.readers.visibility import Look
from settings.reading import ReadingSettings

_WORD_97 = 0xC0
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_FIELD_START, _FIELD_RESULT, _FIELD_END, _PICTURE = "\x13\x14\x15\x01"
_CHARACTERS = {"\t": " ", "\x1e": "-"}
_PIECES = re.compile("[\0-\x1f]|[^\0-\x1f]+")
_PICTURE_HEADER = struct.Struct("<I24xh2xH")
"""Its size in bytes, its width in twips, and its scale in thousandths."""


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    builder = TextBuilder()
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        word, about = file.openstream("WordDocument").read(), ole.metadata(file)
        version, flags, start, end = struct.unpack_from("<2xH6xH12xII", word)
        if flags & _ENCRYPTED:
            raise errors.encrypted()
        table = ole.stream(file, "1Table" if flags & _SECOND_TABLE else "0Table")
        writer = _Writer(builder, Pictures(builder, settings), ole.stream(file, "Data"), settings)
    if version < _WORD_97:
        run = Run(0, decode_text(word[start:end]), Format(Look(), ParagraphFormat()))
        writer.write([run], Story(0, Kind.BODY), {})
    else:
        stories = Stories(word, table)
        for story, found in groupby(
            runs(word, table, writer.data), lambda run: stories.at(run.start)
        ):
            if story.kind is Kind.SWITCHED_OFF:
                builder.leave_out("".join(run.text for run in found))
            elif story.kind is not Kind.COMMENT:
                around = {Kind.NOTE: builder.note(story), Kind.MARGIN: builder.margin()}
                with around.get(story.kind, contextlib.nullcontext()):
                    writer.write(found, story, stories.marks)
        # Pictures that float beside the text follow it in the same stream.
        writer.pictures.add_embedded(word)
    if not builder.size and (b"\x89PNG" in data or b"\xff\xd8\xff" in data):
        raise errors.picture_only()
    return builder.document(name, *about)


@dataclass(slots=True)
class _Writer:
    builder: TextBuilder
    pictures: Pictures
    data: bytes
    settings: ReadingSettings
    removed_notes: frozenset[Story] = frozenset()

    def write(self, found: Iterable[Run], story: Story, marks: dict[int, Story]) -> None:
        builder = self.builder
        fields: list[bool] = []
        """For each open field, whether it is still in its code."""
        for run in found:
            if builder.size > (limit := self.settings.max_characters):
                raise errors.over_limit("too_large", "max_characters", limit, "characters")
            look, place = run.look_on(story.paper), run.start
            if run.format.deleted or look.removed:
                inside = range(place, place + len(run.text))
                self.removed_notes |= {marks[at] for at in marks.keys() & inside}
            if run.format.deleted or story in self.removed_notes:
                builder.leave_out("" if run.format.deleted else run.text)
                continue
            for piece in _PIECES.findall(run.text):
                if place in marks and not look.is_hidden:
                    builder.mark_note(marks[place])
                place += len(piece)
                if piece == _FIELD_START:
                    fields.append(True)
                elif piece in (_FIELD_RESULT, _FIELD_END):
                    fields[-1:] = [False] if piece == _FIELD_RESULT and fields else []
                elif piece in "\r\a\f":
                    builder.end_paragraph(run.format.paragraph if story.kind is Kind.BODY else None)
                    fields.clear()
                elif True in fields:
                    continue
                elif piece in "\v\x0e":
                    builder.end_line()
                elif piece == _PICTURE and run.format.picture is not None and not look.removed:
                    self._picture(run.format.picture)
                elif piece >= " " or piece in _CHARACTERS:
                    builder.add(_CHARACTERS.get(piece, piece), look)

    def _picture(self, at: int) -> None:
        if at + _PICTURE_HEADER.size <= len(self.data):
            size, twips, scale = _PICTURE_HEADER.unpack_from(self.data, at)
            self.pictures.add_embedded(self.data[at : at + size], twips * scale / 20_000)
