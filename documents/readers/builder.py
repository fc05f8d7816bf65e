"""Puts a document's text together from the pieces that a reader meets."""

import contextlib
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator
from itertools import pairwise

from documents.dates import date_if_clear
from documents.model import Document, Flag, Note, Span, UnreadPart
from documents.readers import one_line
from documents.readers.hidden_letters import lost_spaces
from documents.readers.paragraphs import Paragraph, ParagraphFormat, Role, headings_and_quotations
from documents.readers.visibility import WHITE, Look, blends

HIDDEN_TEXT = "hidden_text"
_FLAG_GAP = 80
"""Characters between two hidden pieces that are still flagged as one place."""
_MATTERS = re.compile(r"[\w\"'«»“”„]").search
"""A stray white full stop changes no score, and is not flagged."""
_LEFTOVER = 100
"""Characters. Templates leave a line or so in unused headers, and pages in closed menus."""
_LONGEST_MARGIN, _MOST_DOUBTFUL = 500, 1000
"""Characters in a header, and in white on something whose colour is not known. Only a program that
lays the pages out could tell whether more is seen, so it is kept but flagged."""
_LONGEST_CAPTION = 300
_LETTER_AREA = 0.25
"""Of the square of its size: half of what a letter needs, so that a full box loses nothing."""
_BLANKS = " \t\r\n"
_USUAL = Look()


class TextBuilder:
    """Parts paragraphs by a blank line, and leaves hidden text out but flags its place."""

    def __init__(self, is_slides: bool = False) -> None:
        """On slides, a few white lines over a picture are usual."""
        self._is_slides = is_slides
        self._doubtful: list[int] = []
        self._doubtful_size = 0
        self.size = 0
        self.restored_spaces: list[int] = []
        """Set by `document`: where it put in a space, in the offsets that `size` had given."""
        self._pieces: list[str] = []
        self._gap = ""
        self._hidden: list[int] = []
        self._hidden_letters: list[int] = []
        self._unread_pictures: list[int] = []
        self._note_marks: list[tuple[int, Hashable]] = []
        self._notes: dict[Hashable, tuple[int, int]] = {}
        self._in_note = False
        self._paragraphs: list[Paragraph] = []
        self._paragraph_start = 0
        self._longest_run: tuple[int, Look] = (0, _USUAL)
        self._has_plain_run = False
        self._room = math.inf
        self._left_out = 0

    @property
    def has_unread_pictures(self) -> bool:
        return bool(self._unread_pictures)

    def add(self, text: str, look: Look | None = None) -> None:
        if look is not None:
            if look.is_hidden:
                self._hide(text, look.takes_room)
                return
            if self._room < math.inf:
                text = self._fitting(text, look)
        words = text.strip(_BLANKS)
        if text and text[0] in _BLANKS:
            self.space()
        if words:
            if self._gap and self.size:
                self._pieces.append(self._gap)
                if self._paragraph_start == self.size:
                    self._paragraph_start += len(self._gap)
                self.size += len(self._gap)
            self._pieces.append(words)
            self.size += len(words)
            self._gap = " " if text[-1] in _BLANKS else ""
            if look is not None:
                self._has_plain_run |= not look.bold
                is_caption = self._is_slides and len(words) < _LONGEST_CAPTION
                if look.paper is None and not is_caption and blends(look.ink, WHITE):
                    self._doubtful.append(self.size - len(words))
                    self._doubtful_size += len(words)
                if len(words) > self._longest_run[0]:
                    self._longest_run = len(words), look

    def add_document(self, inner: Document) -> None:
        """Another file that is shown in this place."""
        self.end_paragraph()
        start = self.size + 2 * bool(self.size)
        self.add(inner.text)
        self.end_paragraph()
        if inner.flags:
            self.mark_hidden()
        if inner.unread_parts or inner.unread_pages:
            self.mark_unread_picture()
        if self.size - start == len(inner.text):
            for spans, role in (
                (inner.headings, Role.HEADING),
                (inner.block_quotes, Role.QUOTATION),
            ):
                self._paragraphs += (
                    Paragraph(start + at.start, start + at.end, ParagraphFormat(role), 0, False)
                    for at in spans
                )
            for note in inner.notes:
                self._note_marks.append((start + note.mark, (start, note)))
                self._notes[start, note] = start + note.start, start + note.end

    def space(self) -> None:
        self._gap = self._gap or " "

    def end_line(self) -> None:
        self._gap = "\n\n" if "\n" in self._gap else "\n"

    def end_paragraph(self, form: ParagraphFormat | None = None, look: Look | None = None) -> None:
        """Without a format it is neither a heading nor a quotation. `look` overrules its runs'."""
        self._gap = "\n\n"
        if form is not None and self.size > self._paragraph_start and not self._in_note:
            bold = look.bold if look else self._longest_run[1].bold and not self._has_plain_run
            points = (look or self._longest_run[1]).points
            self._paragraphs.append(Paragraph(self._paragraph_start, self.size, form, points, bold))
        self._paragraph_start, self._has_plain_run = self.size, False
        self._longest_run = 0, _USUAL

    def mark_note(self, key: Hashable = None, back: int = 0) -> None:
        """The note with this key is attached here, or this many characters back."""
        self._note_marks.append((self.size - back, key))

    @contextlib.contextmanager
    def note(self, key: Hashable) -> Iterator[None]:
        """What is added meanwhile is the text of this note."""
        self.end_paragraph()
        start, was_in_note, self._in_note = self.size + 2 * bool(self.size), self._in_note, True
        yield
        self.end_paragraph()
        self._in_note = was_in_note
        if self.size > start:
            self._notes.setdefault(key, (start, self.size))

    @contextlib.contextmanager
    def box(self, square_points: float) -> Iterator[None]:
        """What is added meanwhile lies in a box of a fixed size, which hides what overflows."""
        outer, self._room = self._room, min(self._room, square_points)
        yield
        self._room = outer

    @contextlib.contextmanager
    def margin(self) -> Iterator[None]:
        """What is added meanwhile is a header or a footer, of a page that there may not be."""
        start = self.size
        yield
        if self.size - start > _LONGEST_MARGIN:
            self._hidden.append(start)

    def leave_out(self, text: str) -> None:
        """A whole part that is never shown. It is flagged once there is more than a leftover."""
        self._left_out += len(text.strip())
        if self._left_out > _LEFTOVER and text.strip():
            self.mark_hidden()

    def mark_hidden(self) -> None:
        self._hidden.append(self.size)

    def mark_hidden_letters(self) -> None:
        """Hidden letters stood here and left no gap."""
        if self.size and not self._gap and self._hidden_letters[-1:] != [self.size]:
            self._hidden_letters.append(self.size)

    def mark_unread_picture(self) -> None:
        self._unread_pictures.append(self.size)

    def document(
        self,
        name: str,
        title: str | None = None,
        author: str | None = None,
        date: str | None = None,
    ) -> Document:
        text = "".join(self._pieces).replace("\0", " ")
        cuts = self.restored_spaces = lost_spaces(text, self._hidden_letters)
        text = " ".join(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))

        def moved(at: int) -> int:
            return at + bisect_left(cuts, at)

        def span(start: int, end: int) -> tuple[int, int]:
            return start + bisect_right(cuts, start), moved(end)

        # If all of the text is white, the page is dark.
        is_doubted = _MOST_DOUBTFUL < self._doubtful_size < 0.95 * self.size
        headings, quotations = (
            tuple(Span(*span(each.start, each.end)) for each in found)
            for found in headings_and_quotations(
                sorted(self._paragraphs, key=lambda each: each.start)
            )
        )
        return Document(
            name,
            text,
            title=one_line(title),
            author=one_line(author),
            date=date_if_clear(date),
            flags=_flags(sorted(map(moved, self._hidden + self._doubtful * is_doubted)), len(text)),
            note_marks=tuple(moved(at) for at, _ in self._note_marks),
            notes=tuple(
                Note(moved(at), *span(*self._notes[key]))
                for at, key in self._note_marks
                if key in self._notes
            ),
            block_quotes=quotations,
            headings=headings,
            unread_parts=tuple(
                UnreadPart("picture", moved(at), moved(at)) for at in self._unread_pictures
            ),
        )

    def _fitting(self, text: str, look: Look) -> str:
        letter = _LETTER_AREA * look.points * look.points
        count = int(min(len(text), self._room / letter)) if self._room > 0 < letter else 0
        self._room -= len(text) * letter
        self.leave_out(text[count:])
        return text[:count]

    def _hide(self, text: str, takes_room: bool) -> None:
        """Keep what the eye sees: white letters leave a gap, and tiny ones do not."""
        if _MATTERS(text):
            self.mark_hidden()
        if text and (takes_room or text.split() != [text]):
            self.space()
        elif text:
            self.mark_hidden_letters()


def _flags(places: list[int], size: int) -> tuple[Flag, ...]:
    """Each covers the characters on both sides of what was left out."""
    spans: list[list[int]] = []
    for place in places:
        end = min(place + 2, size)
        if spans and place - spans[-1][1] <= _FLAG_GAP:
            spans[-1][1] = end
        else:
            spans.append([max(place - 1, 0), end])
    return tuple(Flag(HIDDEN_TEXT, start, end) for start, end in spans)
