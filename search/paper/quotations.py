"""Quotations that name their source: in marks, set off as a block, or from a law."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from documents.model import Document
from documents.text.words import Words
from search.paper.laws import LAW_OPENINGS, find_law
from search.report.model import Quotation, Reference

# Each begins with one fixed character, which the regex engine finds quickly.
_QUOTED = [
    re.compile(pattern).finditer
    for pattern in (
        r"«[^«»]*+(?:«[^«»]*+»[^«»]*+){0,20}+»",
        r"“[^“”]*+(?:“[^“”]*+”[^“”]*+){0,20}+”",
        r"„[^„“”]*+[“”]",
        r'"(?<![A-Za-zА-я\d.,!?]")(?=\S)[^"]*+"',
        r"‘(?:[^‘’]++|’(?=[a-z]))*+’",
        r"「[^「」]*+」",
    )
]
_SHORTEST, _SHORTEST_CHINESE = 25, 10
"""Characters. Less between quotation marks is a name or a term."""
_REACH = 150
"""Characters of its sentence, on each side of a quotation, in which the reference may stand."""
_INSIDE, _ARTICLE = 3, 70
"""Characters from a reference to the closing mark after it, and from "Согласно" to the law."""
_LAST_LINE = 90
_LEAD_IN = 400
"""Characters before a quotation in which its law, or a block's source, may be named."""
_MOST_SET_OFF = 0.7
"""If more of a text is indented, that is its body, and nothing is set off from it."""
_ALWAYS_FAIR, _FAIR_SHARE = 700, 0.3


def find_quotations(
    document: Document, words: Words, references: Sequence[Reference], longest: int
) -> list[Quotation]:
    """In order and without overlaps. One over `longest`, or a large share of the text, is none."""
    longest = min(longest, max(_ALWAYS_FAIR, int(_FAIR_SHARE * len(document.text))))
    finder = _Finder(document, words, references)
    found = [*finder.in_blocks(), *finder.in_marks(longest), *finder.from_laws()]
    quotations: list[Quotation] = []
    for each in sorted(found, key=lambda quotation: (quotation.start, -quotation.end)):
        done = quotations[-1].end if quotations else 0
        if done <= each.start and each.end - each.start <= longest:
            each.sentence_start = max(each.sentence_start, done)
            quotations.append(each)
    return quotations


class _Finder:
    def __init__(self, document: Document, words: Words, references: Sequence[Reference]) -> None:
        self._text, self._blocks, self._references = (
            document.text,
            document.block_quotes,
            references,
        )
        if sum(block.end - block.start for block in self._blocks) > _MOST_SET_OFF * len(self._text):
            self._blocks = ()
        self._starts, self._ends = words.sentence_starts.tolist(), words.sentence_ends.tolist()

    def in_marks(self, longest: int) -> Iterator[Quotation]:
        text = self._text
        for match in (match for quoted in _QUOTED for match in quoted(text)):
            start, end = match.span()
            shortest = _SHORTEST if match[0][1] < "\u3400" else _SHORTEST_CHINESE
            if not shortest <= end - start <= longest:
                continue
            opening, closing = self._sentence(start, end)
            low, high = max(opening, start - _REACH), min(closing, end + _REACH)
            # A reference may follow the full stop, or stand inside the closing mark.
            if after := self._reference(end - _INSIDE, high + 2):
                yield Quotation(start, end, low, min(max(high, after.end + 1), len(text)))
            elif self._reference(low, start) or self._names_law(start, end, opening, closing):
                yield Quotation(start, end, max(opening, start - _LEAD_IN), high)

    def in_blocks(self) -> Iterator[Quotation]:
        """A reference closes the block's paragraph, or stands in the sentence that brings it in."""
        text, start, done, is_introduced = self._text, 0, -3, False
        for block in self._blocks:
            if block.start - done > 2:
                start = block.start
                lead = self._sentence(max(start - 3, 0), start)[0]
                lead = max(lead, start - _LEAD_IN)
                has_lead = text[lead:start].rstrip().endswith((":", "："))
                opening = max(lead, start - _REACH) if has_lead else start
                is_introduced = has_lead and bool(
                    self._reference(lead, start) or find_law(text, lead, start)
                )
            done = block.end
            # A last line that a page break has cut off may not be known for the block's.
            reach = 2 if text[done - 1] in ".!?…])/。" else _LAST_LINE
            if closing := self._reference(max(done - _REACH, block.start), done + reach):
                end = max(done, closing.end)
                yield Quotation(start, end, opening, end)
                start, opening, is_introduced = end, end, False
            elif is_introduced:
                yield Quotation(start, done, opening, done)
                start = opening = done

    def from_laws(self) -> Iterator[Quotation]:
        text = self._text
        for opening in LAW_OPENINGS:
            at = -1
            while (at := text.find(opening, at + 1)) >= 0:
                law = find_law(text, at, at + _LEAD_IN)
                if law and law.start() - at < _ARTICLE:
                    low, high = self._sentence(at, law.end() + 1)
                    is_marked = text[law.end() : law.end() + 5].lstrip(",: \n")[:1] in '«“„"'
                    if high - law.end() >= _SHORTEST and not is_marked:
                        yield Quotation(law.end(), high, max(low, at - _REACH), high)

    def _sentence(self, start: int, end: int) -> tuple[int, int]:
        opening = self._starts[max(bisect_right(self._starts, start) - 1, 0)]
        closing = self._ends[min(bisect_left(self._ends, end - 1), len(self._ends) - 1)]
        return min(opening, start), min(max(closing, end), len(self._text))

    def _reference(self, low: int, high: int) -> Reference | None:
        """The last that begins in this span."""
        count = bisect_right(self._references, high, key=lambda reference: reference.start)
        last = self._references[count - 1] if count else None
        return last if last and last.end >= low else None

    def _names_law(self, start: int, end: int, opening: int, closing: int) -> bool:
        # The full stop of "2006 г." may be taken for the sentence's.
        if self._text[max(opening - 3, 0) : opening].strip() in ("г.", "ст.", "п.", "ч."):
            opening = self._sentence(opening - 3, opening)[0]
        before = find_law(self._text, max(opening, start - _LEAD_IN), start)
        return bool(before or find_law(self._text, end, min(closing, end + _REACH)))
