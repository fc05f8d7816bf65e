"""Puts a document's text together from the pieces that a reader meets."""

import re
from bisect import bisect_left
from itertools import pairwise

from documents.dates import date_if_clear
from documents.model import Document, Flag
from documents.readers import one_line
from documents.readers.hidden_letters import lost_spaces
from documents.readers.visibility import Look

HIDDEN_TEXT = "hidden_text"
_FLAG_GAP = 80
"""Characters between two hidden pieces that are still flagged as one place."""
_MATTERS = re.compile(r"[\w\"'«»“”„]").search
"""A stray white full stop changes no score, and is not flagged."""
_BLANKS = " \t\r\n"


class TextBuilder:
    """Parts paragraphs by a blank line, and leaves hidden text out but flags its place."""

    def __init__(self) -> None:
        self.size = 0
        self.restored_spaces: list[int] = []
        """Set by `document`: where it put in a space, in the offsets that `size` had given."""
        self._pieces: list[str] = []
        self._gap = ""
        self._hidden: list[int] = []
        self._seams: list[int] = []
        self._note_marks: list[int] = []

    def add(self, text: str, look: Look | None = None) -> None:
        if look is not None and look.is_hidden:
            self._hide(text, look.takes_room)
            return
        words = text.strip(_BLANKS)
        if text and text[0] in _BLANKS:
            self.space()
        if words:
            if self._gap and self.size:
                self._pieces.append(self._gap)
                self.size += len(self._gap)
            self._pieces.append(words)
            self.size += len(words)
            self._gap = " " if text[-1] in _BLANKS else ""

    def space(self) -> None:
        self._gap = self._gap or " "

    def end_line(self) -> None:
        self._gap = "\n\n" if "\n" in self._gap else "\n"

    def end_paragraph(self) -> None:
        self._gap = "\n\n"

    def mark_note(self, back: int = 0) -> None:
        """A footnote is attached here, or this many characters back."""
        self._note_marks.append(self.size - back)

    def mark_hidden(self) -> None:
        self._hidden.append(self.size)

    def mark_seam(self) -> None:
        """Hidden letters stood here and left no gap."""
        if self.size and not self._gap and self._seams[-1:] != [self.size]:
            self._seams.append(self.size)

    def document(
        self,
        name: str,
        title: str | None = None,
        author: str | None = None,
        date: str | None = None,
    ) -> Document:
        text = "".join(self._pieces).replace("\0", " ")
        cuts = self.restored_spaces = lost_spaces(text, self._seams)
        text = " ".join(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))
        return Document(
            name,
            text,
            title=one_line(title),
            author=one_line(author),
            date=date_if_clear(date),
            flags=_flags([at + bisect_left(cuts, at) for at in self._hidden], len(text)),
            note_marks=tuple(at + bisect_left(cuts, at) for at in self._note_marks),
        )

    def _hide(self, text: str, takes_room: bool) -> None:
        """Keep what the eye sees: white letters leave a gap, and tiny ones do not."""
        if _MATTERS(text):
            self.mark_hidden()
        if text and (takes_room or text.split() != [text]):
            self.space()
        elif text:
            self.mark_seam()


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
