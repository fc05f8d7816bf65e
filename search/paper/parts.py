"""The parts of a paper that are not its author's prose, such as the title page or the contents.

A heading alone is never enough: a part reaches only as far as its lines look the part, and any
prose inside it is cut out and counts.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from documents.model import Document
from search.paper.bibliography import HAN, LINES, describing_notes, list_end, lists_without_heading
from search.paper.bibliography import HEADING as _BIBLIOGRAPHY
from search.paper.forms import assignment_sheets, declarations
from search.paper.prose import prose_in
from search.report.model import Part, PartKind
from search.report.stretches import Stretches

_CONTENTS = r"содержание | оглавление | (?:table\s+of\s+)?contents | 目\s*[录錄次]"
_HEADINGS = re.compile(
    rf"""\n[^\S\n]{{0,80}}+(?:(?:\d[\d.]{{0,5}}|[IVX]{{1,4}}\b|[一二三四五六七八九十]{{1,2}}|\#+)[.)、]?)?+
    [ \t\xa0　*【\[〔]{{0,8}}+(?:(?P<bibliography>{_BIBLIOGRAPHY})|{_CONTENTS})
    (?:[ \t\xa0　*】\]〕:：.\-–—]{{0,80}}+(?=[\r\n]|\Z)|[】\]:：\s]{{1,4}}(?=[\[［①]|1\.))""",
    re.VERBOSE | re.IGNORECASE,
).finditer

_PAGE_NUMBER = re.compile(r"[\s.…·_]\(?(?:\d{1,4}|[ivx]{1,5})\)?\s*$").search
_CLOSING_ENTRY = re.compile(
    rf"{_BIBLIOGRAPHY} | заключение | приложени | conclusion | appendi | 结论 | 致谢 | 附录",
    re.VERBOSE | re.IGNORECASE,
).search
_PROSE = re.compile(r"[a-zа-я]{4}[.!?](?:\s+[A-ZА-Я][a-zа-я ]|\s*$)|[。！？]").search
_LETTER = re.compile(r"[^\W\d_]").search
_LEADERS = re.compile(r"[.…·_\s]{3,}").sub
_LONGEST_ENTRY = 200

_TITLE_CUES = [
    re.compile(cue, re.IGNORECASE).search
    for cue in (
        r"министерство|университет|институт|академия|кафедра|факультет|колледж|учреждение"
        r"|university|department|faculty|college|institute|school of|大\s*学|学\s*院",
        r"реферат|курсов(?:ая|ой)|дипломн|квалификационная|диссертация|контрольная работа|^эссе"
        r"|на тему|по дисциплине|thesis|dissertation|term paper|coursework|fulfil+ment|论\s*文",
        r"^(?:выполнил|проверил|студент|автор|(?:научный )?руководитель|преподаватель"
        r"|(?:submitted|prepared|written) (?:by|to)|supervis|advis[eo]r|instructor|student|by\b"
        r"|指\s*导|导\s*师|学\s*[号生]|姓\s*名|作\s*者)",
    )
]
_YEAR_LINE = re.compile(r"^.{0,30}(?:(?:19|20)\d\d|二[〇○零].{2}).{0,8}$").search
_BODY_HEADING = re.compile(
    rf"""[\d. ]*(?:{_CONTENTS} | введение | аннотация | introduction | abstract
    | 摘\s*要 | 引\s*言)\b""",
    re.VERBOSE | re.IGNORECASE,
).match
_LONGEST_TITLE_PAGE = 2000
_LETTERHEAD = 900
"""Characters above an assignment's heading that may be its sheet's."""


def find_parts(document: Document) -> list[Part]:
    """In order and without overlaps."""
    text, notes = document.text, describing_notes(document.text, document.notes)
    # Readers put the notes last, where a bibliography would run on into them.
    body_end = min((note.start for note in document.notes), default=len(text))
    body_end = body_end if 2 * body_end > len(text) else len(text)
    sworn = [Part(PartKind.DECLARATION, *span) for span in declarations(text[:body_end])]
    front = [Part(PartKind.ASSIGNMENT, *span) for span in assignment_sheets(text)]
    if end := _title_page_end(text):
        front.insert(0, Part(PartKind.TITLE_PAGE, 0, min([end, *(each.start for each in front)])))
        if front[1:] and front[1].start - front[0].end < _LETTERHEAD:
            front[1].start = front[0].end
    listed = apart([*sworn, *front, *_under_headings(text, body_end)])
    bare = [
        Part(PartKind.BIBLIOGRAPHY, *span)
        for gap in Stretches((each.start, each.end) for each in listed).outside(0, body_end)
        for span in lists_without_heading(text, *gap)
    ]
    cut = [piece for part in (*listed, *bare) for piece in _without_prose(text, part)]
    return joined(text, apart([*(Part(PartKind.FOOTNOTES, *span) for span in notes), *cut]))


def apart(parts: Iterable[Part]) -> list[Part]:
    """In the text's order. Where two overlap, the one given first keeps the text."""
    taken, pieces = Stretches(), []
    for part in parts:
        for free in taken.outside(part.start, part.end):
            taken.add(*free)
            pieces.append(Part(part.kind, *free))
    return sorted(pieces, key=lambda piece: piece.start)


def joined(text: str, parts: Iterable[Part]) -> list[Part]:
    """Neighbours of one kind become one, if no letter stands between them."""
    whole: list[Part] = []
    for part in parts:
        if whole and whole[-1].kind is part.kind and not _LETTER(text, whole[-1].end, part.start):
            whole[-1].end = part.end
        elif text[part.start : part.end].strip():
            whole.append(part)
    return whole


def _under_headings(text: str, body_end: int) -> Iterator[Part]:
    # With a line end put first, a heading on the first line is like any other.
    headings, done = list(_HEADINGS("\n" + text.replace("\f", "\n"))), 0
    for number, heading in enumerate(headings, 1):
        if (start := heading.start()) < done:
            continue
        if heading["bibliography"]:
            limit = headings[number].start() if number < len(headings) else len(text)
            limit = min(limit, body_end) if start < body_end else limit
            kind, end = PartKind.BIBLIOGRAPHY, list_end(text, heading.end() - 1, limit)
        else:
            kind, end = PartKind.CONTENTS, _contents_end(LINES(text, heading.end() - 1))
        if end:
            done = end
            yield Part(kind, start, end)


def _without_prose(text: str, part: Part) -> list[Part]:
    if part.kind is PartKind.DECLARATION:
        return [part]
    has_entries = part.kind in (PartKind.BIBLIOGRAPHY, PartKind.ASSIGNMENT)
    prose = prose_in(text, part.start, part.end, has_entries)
    rest = Stretches(prose).outside(part.start, part.end)
    is_mostly_prose = 3 * sum(end - start for start, end in rest) < part.end - part.start
    return [] if is_mostly_prose else [Part(part.kind, *span) for span in rest]


def _contents_end(lines: Iterator[re.Match[str]]) -> int:
    """Past the last line with a page number or, if there are none, past the closing entry."""
    seen: list[str] = []
    numbered = unnumbered = numbered_end = closing_end = 0
    for line in lines:
        entry = _LEADERS(" ", line[0]).strip().casefold()
        if len(entry) > _LONGEST_ENTRY:
            break
        if _PAGE_NUMBER(f" {entry}"):
            numbered, unnumbered, numbered_end = numbered + 1, 0, line.end()
        else:
            unnumbered += 1
            is_body = entry in seen[:1] or (len(entry) > 100 and _PROSE(line[0]))
            if is_body or unnumbered > (2 if numbered > 2 else 60):
                break
            if len(seen) > 1 and len(entry) < 60 and _CLOSING_ENTRY(entry, 0, 45):
                closing_end = line.end()
        seen.append(entry)
    return numbered_end if numbered > 2 and numbered * 4 > len(seen) else closing_end


def _title_page_end(text: str) -> int:
    cues: set[int] = set()
    end = lines = size = 0
    for count, line in enumerate(islice(LINES(text, 0, _LONGEST_TITLE_PAGE), 60), 1):
        words = line[0].rstrip()
        width = len(words) + len(HAN(words))
        if width > 250 or _BODY_HEADING(words) or (width > 60 and _PROSE(words)):
            break
        size += width
        found = {number for number, cue in enumerate(_TITLE_CUES) if cue(words)}
        is_year = _YEAR_LINE(words)
        if (found or is_year) and size < 60 * count:
            cues |= found
            end, lines = line.end(), count
            if is_year and len(cues) == len(_TITLE_CUES):
                break
    return end if len(cues) > 1 and lines > 3 else 0
