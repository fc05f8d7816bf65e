"""The sheets that a university makes every student bind in: the assignment and the declaration."""

import re
from collections.abc import Iterator

from search.paper.bibliography import LINES
from search.paper.prose import Stretch, chains, whole_sentences

_FRONT, _BACK = 15_000, 8000
"""Characters at a paper's ends in which these sheets are looked for."""
_NEXT_SECTION = re.compile(
    r"""\n[\d. ]*(?:содержание|оглавление|введение|аннотация|реферат|заявление|декларация|глава\ 1
    |(?:table\ of\ )?contents|introduction|abstract|declaration|摘\s*要|目\s*录)[ \t.:]*\r?\n""",
    re.VERBOSE,
).search

_ASSIGNMENT = re.compile(
    r"""\n[ \t]*(?:(?:индивидуальное\s+)?з\ ?а\ ?д\ ?а\ ?н\ ?и\ ?е(?=[ \t]*\r?\n|\s+(?:на|по|для)\s)
    |(?:thesis\ )?assignment\b|[^\n]{0,12}任务书)""",
    re.VERBOSE,
).finditer
_ASSIGNMENT_FIELDS = re.compile(
    r"""(тема\b|\btopic|题\s*目) | (утвержд|approved)
    | (срок\w*\s+(?:сдачи|пред|выполн)|deadline|期限)
    | (исходные\s+данные|(?:initial|input)\s+data) | (перечень|подлежащих\s+разработке|主要内容)
    | (консультант|consultant) | (дата\s+выдачи|date\s+of\s+(?:issue|assignment))
    | (руководител|supervis|指导教师) | (календарный|график\s+выполн|schedule|进度)
    | (к\s+исполнению|задание\s+(?:принял|получил|выдал)|подпись|signature|签\s*[名字]|_{4})""",
    re.VERBOSE,
).finditer
_NAMES_THE_PAPER = re.compile(r"квалификационн|дипломн|курсов|диссертаци|\bвкр\b").search
_ASSIGNMENT_STEMS = ("адание", "АДАНИЕ", "А Д А", "ssignment", "SSIGNMENT", "任务书")
_FEWEST_FIELDS, _LONGEST_ASSIGNMENT, _LONGEST_FIELD = 4, 6000, 1500

_OATH = re.compile(
    r"""мно[йю]\s+(?:\w+\s+){0,2}самостоятельно | самостоятельно\s+мно[йю]
    | о\s+самостоятельном\s+(?:характере|выполнении)
    | (?:заявляю|подтверждаю|удостоверяю),\s+что
    | \bi(?:,[^\n]{0,80},)?\s+(?:hereby\s+)?(?:declare|certify|confirm)\s+that
    | 本人(?:郑重)?声明""",
    re.VERBOSE,
).finditer
_OATH_STEMS = (
    "мостоятельно",
    "МОСТОЯТЕЛЬНО",
    "даю,",
    "ляю,",
    "ряю,",
    "declare",
    "certify",
    "confirm",
    "声明",
)
_DECLARATION_WORDS = re.compile(
    r"""заявл|декларац|подтвержда|удостоверя|самостоятельн|плагиат|заимствован|ссылк|ознакомлен
    | квалификационн|\bвкр\b|диссертаци|к\ защите|положени\w+\s+о|дисциплинарн|взыскани|отчислени
    | \bмно[йю]\b|\bмо(?:я|ей)\b|\bя\b|опубликован|экземпляр|наименовани|подпись|ф\.?и\.?о|_{4}
    | согласи?[ен]|размещени|ответственност|авторск|недопуск|первоисточник|фальсифи|проверк
    | declar|certify|\bmy\b|\bi\b|thesis|dissertation|plagiari|acknowledg|submitted|degree|signature
    | signed|published|quot(?:ed|ation)|声明|本人|论文|签名|引用|发表|日期""",
    re.VERBOSE,
).finditer
_FEWEST_OATH_WORDS, _WIDEST_GAP, _LONGEST_DECLARATION = 4, 220, 3000


def assignment_sheets(text: str) -> Iterator[Stretch]:
    """From the heading to the last field, if enough of the usual fields follow it."""
    front = _lowered("\n" + text[:_FRONT], _ASSIGNMENT_STEMS)
    for heading in _ASSIGNMENT(front):
        limit = heading.start() + _LONGEST_ASSIGNMENT
        if section := _NEXT_SECTION(front, heading.end(), limit):
            limit = section.start()
        fields = {m.start(): m.lastindex for m in _ASSIGNMENT_FIELDS(front, heading.end(), limit)}
        places = chains([heading.start(), *fields], _LONGEST_FIELD)[0]
        fewest = 2 if _NAMES_THE_PAPER(front, heading.end(), heading.end() + 70) else _FEWEST_FIELDS
        if len({fields.get(at) for at in places[1:]}) >= fewest:
            # The front has one character more, so these are a line's start and a field's.
            yield heading.start(), _signed_off(text, places[-1] - 1, limit - 1)


def declarations(text: str) -> Iterator[Stretch]:
    """An oath in the first person, as far as the words of such oaths go on around it."""
    back = max(len(text) - _BACK, _FRONT)
    for offset, side in ((0, text[:_FRONT]), (back, text[back:])):
        side, done = _lowered(side, _OATH_STEMS), 0
        for oath in _OATH(side):
            if oath.start() < done:
                continue
            low, high = max(oath.start() - 600, done), oath.start() + _LONGEST_DECLARATION
            if section := _NEXT_SECTION(side, oath.end(), high):
                high = section.start()
            high = min(high, len(side))
            places = {oath.start(), *(m.start() for m in _DECLARATION_WORDS(side, low, high))}
            chain = next(c for c in chains(sorted(places), _WIDEST_GAP) if oath.start() in c)
            if len(chain) >= _FEWEST_OATH_WORDS:
                start, done = whole_sentences(side, chain[0], chain[-1], low, high)
                yield offset + start, offset + done


def _signed_off(text: str, last_field: int, limit: int) -> int:
    """Past the field's line, and the dates and names under it."""
    lines = LINES(text, last_field, limit)
    end = min(next(lines).end(), last_field + _WIDEST_GAP)
    for line in lines:
        if (
            len(line[0]) > 60
            or not re.search(r"\d|\b\w\.", line[0])
            or line.end() > last_field + 300
        ):
            break
        end = line.end()
    return end


def _lowered(text: str, stems: tuple[str, ...]) -> str:
    """With the same offsets; or nothing if it has none of the stems, which is quick to see."""
    if not any(stem in text for stem in stems):
        return ""
    return text.replace("İ", "I").replace("\f", "\n").lower()
