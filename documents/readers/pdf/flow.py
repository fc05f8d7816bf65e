"""From lines on pages to running text: no running heads, notes at the end, broken words joined."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from documents.layout import Line, Word, pack_word, with_spaces
from documents.model import Document
from documents.readers.builder import TextBuilder
from documents.readers.hidden_letters import is_russian_word
from documents.readers.paragraphs import ParagraphFormat, Role
from documents.readers.visibility import Look

_MARGIN = 0.15
"""Of the page's height, at its top and bottom: where running heads are looked for."""
_SAME_HEIGHT = 0.006
_NUMBERS = re.compile(r"\d+|\b[ivxlc]+\b")
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:стр|страница|с|page|p|第)\W*)?#\W*(?:(?:из|of)?\W*#|页)?\W*"
).fullmatch
_ENDS_REFERENCE = re.compile(r"[^\[(]*[\])]\.?|[\[/(].*[\]/)]\.").fullmatch
"""`15].` or `[4].` alone in a page's first or last line is no page number."""
_NOTE_START = re.compile(r"\d{1,3}(?!\d|\.\d)|[*†¹²³⁴-⁹]").match
_BROKEN = re.compile(r"[^\W\d_][-\u00ad\u2010]$").search
_LIST_ITEM = re.compile(r"(?:\d{1,3}[.)]|[^\W\d]\)|[•·▪◦●*\uf000-\uf8ff])\s").match
_CLOSED = re.compile(r"[.:!?…»”\]/)]\d{0,3}$").search
_SAME_LEFT, _DEEPEST_INDENT = 0.008, 0.3
"""Of the page's width. Text that is further in is another column."""
_A4_WIDTH, _A4_HEIGHT = 595, 842
_HYPHENATED = re.compile(r"\w+-\w+")


@dataclass(slots=True)
class _Row:
    page: int
    words: Line
    text: str
    left: float
    right: float
    middle: float
    height: float


class Flow:
    def __init__(self, pages: list[list[Line]]) -> None:
        self.builder = TextBuilder()
        self._boxes = bytearray()
        sheets = [[_row(page, line) for line in lines] for page, lines in enumerate(pages, 1)]
        _drop_running_heads(sheets)
        rows = [row for sheet in sheets for row in sheet]
        if not rows:
            return
        height = median(row.height for row in rows for _ in range(1 + len(row.text) // 20))
        steps = [b.middle - a.middle for a, b in pairwise(rows) if b.middle > a.middle]
        self._step = median(steps) if steps else 1.0
        self._compounds = {
            compound.lower()
            for row in rows
            for word in row.words
            if "-" in word.text
            for compound in _HYPHENATED.findall(word.text)
        }
        cuts = [(sheet, _first_note(sheet, height)) for sheet in sheets]
        body = [row for sheet, cut in cuts for row in sheet[:cut]]
        self._margins = _left_margins(body)
        self._write(body)
        for sheet, cut in cuts:
            for key, note in _notes(sheet[cut:]):
                with self.builder.note(key):
                    self._write(note)

    def document(self, name: str, *metadata: str | None) -> Document:
        document = self.builder.document(name, *metadata)
        boxes = with_spaces(bytes(self._boxes), self.builder.restored_spaces)
        return replace(document, word_boxes=boxes)

    def _write(self, rows: list[_Row]) -> None:
        builder, first = self.builder, 0
        for at, row in enumerate(rows):
            after = rows[at + 1] if at + 1 < len(rows) else None
            is_joined = after is not None and self._join(row, after)
            for place, word in enumerate(row.words):
                if not word.text:
                    builder.mark_hidden()
                    continue
                if word.glued:
                    builder.mark_hidden_letters()
                elif place and (place > 1 or row.words[0].text):
                    builder.space()
                builder.add(word.text)
                span = builder.size - len(word.text), builder.size
                self._boxes += pack_word(*span, row.page, *word.shown_box())
                if word.note:
                    builder.mark_note((row.page, _note_number(word)), word.note)
            if is_joined or not row.text:
                continue
            near = rows[max(at - 2, 0) : at + 3]
            if after is None or self._ends_paragraph(row, after, near, is_first=at == first):
                builder.end_paragraph(*self._setting(rows[first : at + 1]))
                first = at + 1
            else:
                builder.end_line()

    def _setting(self, rows: list[_Row]) -> tuple[ParagraphFormat, Look]:
        """Of the paragraph with these rows. Each page is taken for A4: only ratios matter."""
        look = Look(
            points=_A4_HEIGHT * median(row.height for row in rows),
            bold=all(row.words[-1].bold for row in rows),
        )
        rest = [row for row in rows[1:] if row.page == rows[-1].page]
        lefts = [row.left for row in rest]
        # One line's indent may be that of any first line, and centred lines have none.
        if not rest or max(lefts) - min(lefts) > _SAME_LEFT:
            return ParagraphFormat(Role.CENTRED), look
        left = min(*lefts, rows[0].left if rows[0].page == rest[0].page else 1)
        margins = (at for at in self._margins[rest[0].page % 2] if at > left - _DEEPEST_INDENT)
        role = Role.OTHER if _LIST_ITEM(rows[0].text) else Role.TEXT
        return ParagraphFormat(role, _A4_WIDTH * max(left - min(margins, default=left), 0)), look

    def _join(self, row: _Row, after: _Row) -> bool:
        """Take the hyphen off a word that goes on in the next line, unless it is its own."""
        last = row.words[-1]
        if _is_cut_at_the_edge(row, after):
            return True
        if not _BROKEN(last.text) or not after.text[:1].isalpha():
            return False
        whole = _HYPHENATED.search(last.text[-40:] + after.text[:40].partition(" ")[0])
        is_compound = whole is not None and whole[0].lower() in self._compounds
        if not is_compound and after.text[0].islower() == last.text[-2].islower():
            last.text = last.text[:-1]
        return True

    def _ends_paragraph(self, row: _Row, after: _Row, near: list[_Row], is_first: bool) -> bool:
        """In doubt it does not: a false break would cut a sentence in two."""
        shift = after.left - row.left if after.page == row.page and after.middle > row.middle else 0
        if after.page != row.page:
            ours, theirs = (min(self._margins[at.page % 2], default=at.left) for at in (row, after))
            shift = (after.left - theirs) - (row.left - ours)
            shift *= abs(shift) < _DEEPEST_INDENT
        if after.text[:1].islower():
            return shift > 2 * _SAME_LEFT and row.text.endswith(":")
        if (shift if is_first else abs(shift)) > 2 * _SAME_LEFT and _CLOSED(row.text):
            return True
        # After a quotation, the next first line may be indented just as far.
        is_first_line = near[-1].page == after.page and near[-1].middle > after.middle
        is_first_line &= after.left - near[-1].left > 2 * _SAME_LEFT and not _CLOSED(after.text)
        if is_first_line and _CLOSED(row.text):
            return True
        if after.page == row.page and after.middle - row.middle > 1.4 * self._step:
            return True
        if abs(after.height - row.height) > 0.15 * row.height:
            return True
        # The lines of a quotation may all be shorter than the body's.
        inset = row.left - _SAME_LEFT if abs(after.left - row.left) < _SAME_LEFT else -1
        column = [other for other in near if inset < other.left < row.right]
        edge = max((other.right for other in column), default=row.right)
        next_word = after.words[0].right - after.words[0].left
        return edge - row.right > next_word + 0.15 * (edge - row.left)


def _row(page: int, line: Line) -> _Row:
    seen = [word for word in line if word.text] or line
    # A tall letter makes its word's box higher than the font's, so the low ones tell the size.
    typical = sorted(seen, key=lambda word: word.bottom - word.top)[len(seen) // 3]
    text = " ".join(word.text for word in seen)
    middle, height = (typical.top + typical.bottom) / 2, typical.bottom - typical.top
    return _Row(page, line, text, seen[0].left, seen[-1].right, middle, height)


def _left_margins(rows: list[_Row]) -> list[list[float]]:
    """Where many full lines begin, on even pages and on odd ones."""
    margins = []
    for side in (0, 1):
        lefts = Counter(
            round(row.left, 3) for row in rows if row.page % 2 == side and len(row.text) > 30
        )
        margins.append([left for left, count in lefts.items() if count >= 0.08 * lefts.total()])
    return margins


def _notes(rows: list[_Row]) -> list[tuple[tuple[int, str], list[_Row]]]:
    """A page's footnotes, by page and number. A line may begin with any other number."""
    notes: list[tuple[tuple[int, str], list[_Row]]] = []
    for row in rows:
        sign = found[0] if (found := _NOTE_START(row.text)) else ""
        last = notes[-1][0][1] if notes else ""
        if not notes or (
            sign and not (last.isdecimal() and sign.isdecimal() and int(sign) != int(last) + 1)
        ):
            notes.append(((row.page, sign), []))
        notes[-1][1].append(row)
    return notes


def _is_cut_at_the_edge(row: _Row, after: _Row) -> bool:
    """With white letters for spaces, a paragraph is one word, and its lines break anywhere."""
    hidden = sum(not word.text for word in row.words)
    if hidden < 2 or len(row.words) > 2 * hidden + 1:
        return False
    head, tail = row.words[-1].text.lower(), after.words[0].text.rstrip(".,;:!?»)")
    if not (head.isalpha() and tail.isalpha() and tail.islower()):
        return False
    return is_russian_word(head + tail)


def _drop_running_heads(sheets: list[list[_Row]]) -> None:
    """Page numbers, and lines at a page's edge that other pages repeat in the same place."""
    edges: dict[str, list[_Row]] = defaultdict(list)
    for sheet in sheets:
        rows = sorted((row for row in sheet if row.text), key=lambda row: row.middle)
        notes = _footnote_rows(rows)
        for row in {id(row): row for row in rows[:2] + rows[-2:]}.values():
            key = _NUMBERS.sub("#", row.text.lower())
            if id(row) in notes or (len(key) < 12 and _ENDS_REFERENCE(key)):
                continue
            is_outermost = row is rows[0] or row is rows[-1]
            if min(row.middle, 1 - row.middle) < _MARGIN and (is_outermost or key != "#"):
                edges[key].append(row)
    heads, enough = [], 2 if len(sheets) <= 4 else 3
    for key, rows in edges.items():
        heads += rows if _PAGE_NUMBER(key) else _level_with(rows, rows, enough)
    # A short chapter's head is not repeated, but it stands where most pages have theirs.
    at_edges = [row for rows in edges.values() for row in rows]
    heads += _level_with(at_edges, heads, max(enough, len(sheets) // 2 + 1))
    dropped = set(map(id, heads))
    for sheet in sheets:
        sheet[:] = [
            row for row in sheet if id(row) not in dropped or not all(w.text for w in row.words)
        ]


def _footnote_rows(rows: list[_Row]) -> set[int]:
    """The ids of the lines of notes that the page refers to. "Ibid., p. 5" ends many pages."""
    numbers = {_note_number(word) for row in rows for word in row.words if word.note}
    found: set[int] = set()
    for before, row in pairwise(rows) if numbers else ():
        begins = (sign := _NOTE_START(row.text)) and sign[0] in numbers and row.text != sign[0]
        if begins or (id(before) in found and row.middle - before.middle < 1.7 * before.height):
            found.add(id(row))
    return found


def _note_number(word: Word) -> str:
    return word.text[-word.note :].rstrip(".,;:")


def _level_with(rows: list[_Row], others: list[_Row], enough: int) -> list[_Row]:
    """The rows that have `enough` of the others at their own height on the page."""
    levels: dict[int, int] = defaultdict(int)
    for other in others:
        for near in (-1, 0, 1):
            levels[round(other.middle / _SAME_HEIGHT * 2) + near] += 1
    return [row for row in rows if levels[round(row.middle / _SAME_HEIGHT * 2)] >= enough]


def _first_note(sheet: list[_Row], body_height: float) -> int:
    """Footnotes are the small lines at the foot of a page, from the first with a number."""
    start = cut = len(sheet)
    while start and sheet[start - 1].height < 0.93 * body_height and sheet[start - 1].middle > 0.4:
        start -= 1
        if _NOTE_START(sheet[start].text):
            cut = start
    return cut
