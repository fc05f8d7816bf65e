"""The parts of a paper that are not its author's prose: title page, contents and bibliography.

Whatever is left out escapes the check, so a heading alone is never enough: a part reaches only as
far as its lines look the part.
"""

import re
from collections.abc import Iterator
from itertools import islice

from search.report.model import Part, PartKind

_BIBLIOGRAPHY = r"""
    (?:список|перечень)\s+(?:(?:использ|цитир|рекоменд|основн)\w+\s+)?
        (?:информационных\s+|литературных\s+)?(?:литературы|источников)
        (?:\s+и\s+(?:использ\w+\s+)?(?:литературы|источников|интернет.ресурсов))?
    | (?:(?:использ|цитир|рекоменд)\w+\s+)?(?:литература|источники)
        (?:\s+и\s+(?:литература|источники))?
    | библиографи(?:я|ческий\s+список(?:\s+литературы)?|ческие\s+ссылки)
    | (?:list\s+of\s+)?references?(?:\s+(?:list|cited|and\s+notes))? | (?:selected\s+)?bibliography
    | (?:works|literature|sources)(?:\s+(?:cited|consulted))?
    | (?:主要)?[参參]\s*考\s*(?:文\s*[献獻]|[书書]\s*目|[资資]\s*料)
"""
_CONTENTS = r"содержание | оглавление | (?:table\s+of\s+)?contents | 目\s*[录錄次]"
_HEADINGS = re.compile(
    rf"""\n[^\S\n]{{0,80}}+(?:(?:\d[\d.]{{0,5}}|[IVX]{{1,4}}\b|[一二三四五六七八九十]{{1,2}}|\#+)[.)、]?)?+
    [ \t\xa0　*【\[〔]{{0,8}}+(?:(?P<bibliography>{_BIBLIOGRAPHY})|{_CONTENTS})
    (?:[ \t\xa0　*】\]〕:：.\-–—]{{0,80}}+(?=[\r\n]|\Z)|[】\]:：\s]{{1,4}}(?=[\[［①]|1\.))""",
    re.VERBOSE | re.IGNORECASE,
).finditer
_LINES = re.compile(r"\S[^\r\n\f]*").finditer

_ENTRY_MARKS = re.compile(
    r"""[,，.．(（:：–—/]\s?(?:1[6-9]|20)\d\d(?:[a-z]?\s?(?:[,，.．;)）:：(（]|$)|\s?г\.|年?[版第])
    | \b[A-ZА-ЯЁ]\.(?:\s?[A-ZА-ЯЁ]\.|,) | [a-zа-я],?\ [A-ZА-ЯЁ]\.\ | \b(?:М|СПб|Л)\.\s?[:,]
    | // | www\. | №
    | \b(?:URL|ISBN|DOI|doi|[Vv]ol|[Ee]ds?|pp|pages|et\ al|Press|Proceedings|Journal)\b
    | \b[СсCPpТ]\.\s?\d | \d\s?[сc]\. | \d[-–]\d+\. | \[[A-Z/]{1,5}\] | 出版社 | 》[,，]
    | Электронный\ ресурс | Режим\ доступа | дата\ обращения | Retrieved | Accessed""",
    re.VERBOSE,
).findall
_NUMBERED = re.compile(r"[\[［〔(（]?\d{1,3}[\]］〕.)）．、]|[①-⑳•]").match
_HAN = re.compile("[\u3400-\u9fff]").findall
_MARK_WORTH, _NUMBER_WORTH, _MOST_GAIN, _MOST_LOSS = 70, 40, 100, 350
"""In characters: a bibliography goes on while its marks pay for the length of its lines."""

_PAGE_NUMBER = re.compile(r"[\s.…·_]\(?(?:\d{1,4}|[ivx]{1,5})\)?\s*$").search
_CLOSING_ENTRY = re.compile(
    rf"{_BIBLIOGRAPHY} | заключение | приложени | conclusion | appendi | 结论 | 致谢 | 附录",
    re.VERBOSE | re.IGNORECASE,
).search
_PROSE = re.compile(r"[a-zа-я]{4}[.!?](?:\s+[A-ZА-Я][a-zа-я ]|\s*$)|[。！？]").search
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


def find_parts(text: str) -> list[Part]:
    """In order and without overlaps."""
    parts = [Part(PartKind.TITLE_PAGE, 0, end)] if (end := _title_page_end(text)) else []
    # With a line end put first, a heading on the first line is like any other.
    headings = list(_HEADINGS("\n" + text.replace("\f", "\n")))
    for number, heading in enumerate(headings, 1):
        start = heading.start()
        if parts and start < parts[-1].end:
            continue
        if heading["bibliography"]:
            limit = headings[number].start() if number < len(headings) else len(text)
            lines = _LINES(text, heading.end() - 1, limit)
            kind, end = PartKind.BIBLIOGRAPHY, _bibliography_end(lines)
        else:
            kind, end = PartKind.CONTENTS, _contents_end(_LINES(text, heading.end() - 1))
        if end:
            parts.append(Part(kind, start, end))
    return parts


def _bibliography_end(lines: Iterator[re.Match[str]]) -> int:
    end = marks = balance = 0
    for line in lines:
        found = len(_ENTRY_MARKS(line[0]))
        is_numbered = bool(_NUMBERED(line[0]))
        marks += found
        worth = found * _MARK_WORTH + _NUMBER_WORTH * is_numbered
        balance += min(worth - len(line[0]) - len(_HAN(line[0])), _MOST_GAIN)
        if balance < -_MOST_LOSS:
            break
        if balance >= 0 and (found or is_numbered) and marks > 1:
            end, balance = line.end(), 0
    return end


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
    for count, line in enumerate(islice(_LINES(text, 0, _LONGEST_TITLE_PAGE), 60), 1):
        words = line[0].rstrip()
        width = len(words) + len(_HAN(words))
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
