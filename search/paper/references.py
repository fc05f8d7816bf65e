"""References in a paper's text. Only those that lead to an entry or to a footnote are kept."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain

from documents.model import Document
from documents.text.words import Words
from search.paper.bibliography import AGAIN, ENTRY_MARKS, LINES, NUMBERED, describes_a_source
from search.report.model import Part, PartKind, Reference

# Each begins with one fixed character, which the regex engine finds quickly.
_BRACKETS = [
    re.compile(pattern).finditer
    for pattern in (
        r"\[[^\[\]]{1,200}\]",
        r"\([^()]{1,250}\)",
        r"/(?<![\w/.:]/)\s?\d{1,3}(?:[,;–-][^/]{1,40})?\s?/(?![\w/])",
        r"［[^［］]{1,80}］",
        r"〔[^〔〕]{1,80}〕",
        r"（[^（）]{1,80}）",
    )
]
_PAGES = r"\b(?:[сcС]|[Сс]тр|pp?|P|para)\.\s?\d"
_ENTRY_NUMBER = re.compile(
    r"\s*(?:(?:[Сс]м|[Цц]ит|[Сс]р|[Ss]ee|[Cc]f|[Ии]сточник)[\w\s.,:]{0,20}?)?\^?(\d{1,3})"
    r"(?=\s*(?:$|[,;:，–-]|\.\s))"
).match
_HAS_PAGES = re.compile(_PAGES).search
_YEARS = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)|n\.d\.").findall
_NAMES = re.compile(r"\b[A-ZА-ЯЁÀ-Þ][^\W\d_]+|[\u3400-\u9fff]{2}").findall
_NAME_AND_PAGE = re.compile(r"[A-Z][a-z]+(?: (?:and [A-Z][a-z]+|et al\.))?,? \d[\d–-]*").fullmatch
_AGAIN = re.compile(rf"\s*(?:{AGAIN})").match
_ENDING = re.compile(r"(?:ого|ому|[аяуюеыи]|[оеиы][йм]|ая|ую)$").sub
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED_MARKS = re.compile(f"[{_RAISED}]+|[①-⑳]").finditer
_TYPED_NOTE = re.compile(
    rf"\n[ \t]*+(?:([{_RAISED}]+|[①-⑳])|\[\^?(\d{{1,3}})\]:?)\s*[\w«“\"]"
).finditer
_PLAIN_NOTE = re.compile(r"\n[ \t]*+(\d{1,3})[.)]?[ \t]+([^\n]{5,300})").finditer
_AFTER_QUOTE = [re.compile(rf"{mark}\.?(\d{{1,3}})(?!\w)").finditer for mark in '»”"']
_OPENS_ENTRY = re.compile(r":?[ \t]*\w").match
_NAME_REACH = 60
"""Characters before `(2009)` in which its author's name may stand."""


class _Bibliography:
    def __init__(self, text: str, parts: Sequence[Part]) -> None:
        spans = [part for part in parts if part.kind is PartKind.BIBLIOGRAPHY]
        lines = [line[0] for part in spans for line in LINES(text, part.start, part.end)]
        written = " ".join(lines)
        self.numbers = {int(m[1]) for line in lines if (m := NUMBERED(line)) and m[1]}
        entries = sum(bool(ENTRY_MARKS(line)) for line in lines)
        if 2 * len(self.numbers) < entries and not self.numbers >= {1, 2}:
            # A word processor's own numbering is not in the text.
            self.numbers = set(range(1, len(lines) + 1 - (len(lines) > entries)))
        self._years = set(_YEARS(written))
        self._names = set(map(_stem, _NAMES(written)))

    def lists(self, names: str, years: Sequence[str]) -> bool:
        has_year = not years or not self._years.isdisjoint(years)
        return has_year and not self._names.isdisjoint(map(_stem, _NAMES(names)))


def find_references(document: Document, words: Words, parts: Sequence[Part]) -> list[Reference]:
    """In order. `parts` are all the paper's parts, whether left out or not."""
    text = document.text
    entries, typed = _Bibliography(text, parts), _typed_notes(text)
    marks = [(at, at) for at in document.note_marks]
    if entries.numbers or typed:
        raised = (m for m in _RAISED_MARKS(text) if text[m.start() - 1] != "\n")
        closing = (m for find in _AFTER_QUOTE for m in find(text))
        numbered = [(_number(m[0]), m.span()) for m in raised]
        numbered += [(int(m[1]), m.span(1)) for m in closing]
        marks += [span for number, span in numbered if number in typed or number in entries.numbers]
    marks += _bracketed(text, entries, typed, min(marks, default=(len(text), 0))[0])
    starts, ends = words.sentence_starts.tolist(), words.sentence_ends.tolist()
    part_starts, references = [part.start for part in parts], []
    for start, end in sorted(marks):
        if (count := bisect_right(part_starts, start)) and start < parts[count - 1].end:
            continue
        # A reference after the full stop belongs to the sentence before it.
        at = max(bisect_left(starts, start) - 1, 0)
        references.append(Reference(start, end, min(starts[at], start), max(ends[at], end)))
    return references


def _bracketed(
    text: str, entries: _Bibliography, typed: set[int], first_note: int
) -> Iterator[tuple[int, int]]:
    has_earlier = False
    # With nothing to lead to, only a whole entry in round brackets, or "ibid.", can be a reference.
    finders = _BRACKETS if entries.numbers or typed or first_note < len(text) else _BRACKETS[1:2]
    for match in sorted(chain(*(find(text) for find in finders)), key=re.Match.start):
        start, inside = match.start(), match[0][1:-1]
        is_round = match[0][0] in "(（"
        if text[start - 1 : start] == "\n" and not is_round and _OPENS_ENTRY(text, match.end()):
            continue
        if len(finders) == 1 and not has_earlier and ":" not in inside and "//" not in inside:
            continue
        if number := _ENTRY_NUMBER(inside):
            # Round brackets number formulas and items too.
            is_meant = not is_round or _HAS_PAGES(inside) or text[start - 2 : start - 1] in '»”"'
            leads = is_meant and (int(number[1]) in entries.numbers or int(number[1]) in typed)
        elif _AGAIN(inside):
            leads = has_earlier or first_note < start
        elif (years := _YEARS(inside)) or _HAS_PAGES(inside) or _NAME_AND_PAGE(inside):
            before = "" if _NAMES(inside) else text[max(start - _NAME_REACH, 0) : start]
            is_whole_entry = len(inside) > 30 and len(ENTRY_MARKS(inside)) > 2
            leads = is_whole_entry or entries.lists(before + inside, years)
        else:
            leads = not is_round and entries.lists(inside, ())
        if leads:
            has_earlier = True
            yield match.span()


def _typed_notes(text: str) -> set[int]:
    """The numbers of footnotes in a text whose format has none."""
    plain = {int(m[1]) for m in _PLAIN_NOTE(text) if describes_a_source(m[2])}
    return plain | {_number(m[1] or m[2]) for m in _TYPED_NOTE(text)}


def _number(mark: str) -> int:
    if "①" <= mark <= "⑳":
        return ord(mark) - ord("①") + 1
    return int(mark[:4].translate(str.maketrans(_RAISED, "0123456789")))


def _stem(name: str) -> str:
    """A Russian name changes its ending with its case."""
    return _ENDING("", name.casefold().replace("ё", "е"))
