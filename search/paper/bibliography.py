"""Lists of references, with a heading or without, and notes that only describe a source."""

import re
from collections.abc import Iterator, Sequence

from documents.model import Note
from search.paper.laws import names_a_law
from search.paper.prose import Stretch, clause_signs

HEADING = r"""
    (?:список|перечень)\s+(?:(?:использ|цитир|рекоменд|основн)\w+\s+)?
        (?:информационных\s+|литературных\s+)?(?:литературы|источников)
        (?:\s+и\s+(?:использ\w+\s+)?(?:литературы|источников|интернет.ресурсов)|\s+информации)?
    | (?:(?:использ|цитир|рекоменд)\w+\s+)?(?:литература|источники)
        (?:\s+и\s+(?:литература|источники))?
    | библиографи(?:я|ческий\s+список(?:\s+литературы)?|ческие\s+ссылки)
    | (?:list\s+of\s+)?references?(?:\s+(?:list|cited|and\s+notes))? | (?:selected\s+)?bibliography
    | (?:works|literature|sources)(?:\s+(?:cited|consulted))?
    | (?:主要)?[参參]\s*考\s*(?:文\s*[献獻]|[书書]\s*目|[资資]\s*料)
"""
LINES = re.compile(r"\S[^\r\n\f]*").finditer
ENTRY_MARKS = re.compile(
    r"""[,，.．(（:：–—/]\s?(?:1[6-9]|20)\d\d(?:[a-z]?\s?(?:[,，.．;)）:：(（]|$)|\s?г\.|年?[版第])
    | \b[A-ZА-ЯЁ]\.(?:\s?[A-ZА-ЯЁ]\.|,) | [a-zа-я],?\ [A-ZА-ЯЁ]\.\ | \b(?:М|СПб|Л)\.\s?[:,]
    | // | www\. | №
    | \b(?:URL|ISBN|DOI|doi|[Vv]ol|[Ee]ds?|pp|pages|et\ al|Press|Proceedings|Journal)\b
    | \b[СсCPpТ]\.\s?\d | \d\s?[сc]\. | \d[-–]\d+\. | \[[A-Z/]{1,5}\] | 出版社 | 》[,，]
    | Электронный\ ресурс | Режим\ доступа | дата\ обращения | Retrieved | Accessed""",
    re.VERBOSE,
).findall
NUMBERED = re.compile(r"[\[［〔(（]?(\d{1,3})[\]］〕.)）．、](?!\d)|[①-⑳•]").match
HAN = re.compile("[\u3400-\u9fff]").findall
AGAIN = r"[Тт]ам\s+же|[Уу]каз\.\s*соч|[Ii]bid|[Oo]p\.\s*cit|同上"

_NAME = r"[A-ZА-ЯЁÀ-Þ][\w'’-]*+"
_AUTHORS = rf"""
    {_NAME},?\ [A-ZА-ЯЁ]\.
    | {_NAME}(?:[.,]*+\ (?:{_NAME}|and|и|&|et\ al|др|v[ao]n|de[rn]?|d[iau])){{1,30}}+
        [.,]*+\ \(?(?:1[6-9]|20)\d\d[a-z]?[).,](?!\ [a-zа-я]{{2}})
    | {_NAME},\ {_NAME}(?:\ {_NAME})?(?:\.|,\ and)\ [A-ZА-ЯЁ“"«]
    | {_NAME}\ {_NAME}\ {_NAME}(?:ич|на)\.\ [А-ЯЁ«]
"""
_BEGINS_ENTRY = re.compile(_AUTHORS, re.VERBOSE).match
_MAY_BEGIN_LIST = re.compile(
    rf"\n[ \t]*+(?=\[\d{{1,3}}\]|1[.)]\s|(?:\d{{1,3}}[.)]?\s++)?(?:{_AUTHORS}))", re.VERBOSE
).finditer
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)").search
_IMPRINT = re.compile(
    r"""//|\b(?:М|СПб|Л)\.\s?[:,]|\w\s?:\s[^\n:]{2,60},\s(?:1[6-9]|20)\d\d|\b[СсCPp]{1,2}\.\s?\d|\d\s?[сc]\.
    |\d[-–]\d+\.|\[[A-Z/]{1,5}\]|出版社|\b(?:URL|ISBN|[Vv]ol|Press|Proceedings|Journal)\b""",
    re.VERBOSE,
).search
_REFERS_AGAIN = re.compile(AGAIN).search
_MARK_WORTH, _NUMBER_WORTH, _AUTHORS_WORTH = 70, 40, 200
_MOST_CREDIT, _MOST_DEBT = 250, 450
"""In characters: a list goes on while its marks pay for the length of its lines."""
_UNFINISHED = re.compile(r"\s[^\s/]*[^\s./]$").search
_FEWEST_WITHOUT_HEADING, _LAST_LINE = 3, 70
_LONGEST_DESCRIPTION = 400


def list_end(text: str, start: int, limit: int) -> int:
    """Where the list that begins here ends; 0 if there is none."""
    end, marks, balance, previous = 0, 0, 0, ""
    for line in LINES(text, start, limit):
        words = line[0].rstrip()
        found, number = len(ENTRY_MARKS(words)), NUMBERED(words)
        has_authors = _BEGINS_ENTRY(words[number.end() :].lstrip() if number else words)
        worth = found * _MARK_WORTH + _NUMBER_WORTH * bool(number)
        worth += _AUTHORS_WORTH * bool(has_authors)
        marks += found + bool(has_authors)
        balance = min(balance + worth - len(words) - len(HAN(words)), _MOST_CREDIT)
        if balance < -_MOST_DEBT:
            break
        # The last line of an entry that was wrapped may have no mark of its own.
        goes_on = line.start() - end < 3 and len(words) < _LAST_LINE and _UNFINISHED(previous)
        if balance >= 0 and marks > 1 and (worth or (goes_on and words[-1] == ".")):
            end = line.end()
        previous = words[-30:]
    return end


def lists_without_heading(text: str, start: int, limit: int) -> Iterator[Stretch]:
    for opening in _MAY_BEGIN_LIST(text, max(start - 1, 0), limit):
        first = opening.end()
        if first < start or not _is_entry(text, first):
            continue
        end = list_end(text, first, limit)
        entries = sum(
            _is_entry(text, line.start()) or _is_whole_entry(line[0])
            for line in LINES(text, first, end)
        )
        # One or two will do at the very end, if their number shows that they are referred to.
        is_closing = NUMBERED(text, first) and not text[end : end + 20].strip()
        if end and entries >= (1 if is_closing else _FEWEST_WITHOUT_HEADING):
            yield first, end
        start = max(start, end)


def describing_notes(text: str, notes: Sequence[Note]) -> list[Stretch]:
    """The footnotes that say where something is from, and nothing else."""
    return sorted({(note.start, note.end) for note in notes if _only_describes(text, note)})


def describes_a_source(words: str) -> bool:
    """It has a year, and its authors or where it was published."""
    return bool(_YEAR(words) and (_BEGINS_ENTRY(words) or _IMPRINT(words)))


def _is_entry(text: str, start: int) -> bool:
    opening = text[start : start + _LONGEST_DESCRIPTION].partition("\n\n")[0]
    number = NUMBERED(opening)
    if number and NUMBERED(opening.partition("\n")[2]):
        opening = opening.partition("\n")[0]
    words = opening[number.end() :].lstrip() if number else opening
    is_described = (number or _BEGINS_ENTRY(words)) and describes_a_source(words)
    return bool(is_described) and len(clause_signs(words, 0, min(len(words), 200))) < 3


def _is_whole_entry(line: str) -> bool:
    """One that no person's name opens, such as an organisation's."""
    return (
        describes_a_source(line) and line.count(". ") > 1 and not clause_signs(line, 0, len(line))
    )


def _only_describes(text: str, note: Note) -> bool:
    words = text[note.start : note.end]
    marks = len(ENTRY_MARKS(words)) + bool(_REFERS_AGAIN(words)) + 2 * names_a_law(words)
    is_paid_for = len(words) <= marks * _LONGEST_DESCRIPTION // 3
    return is_paid_for and len(clause_signs(text, note.start, note.end)) < 2 + len(words) // 200
