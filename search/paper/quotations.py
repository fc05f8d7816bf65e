"""Quotations that name their source."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from documents.text.words import Words
from search.report.model import Quotation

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
_REFERENCE = re.compile(
    r"""[\[［〔]\^?\d{1,4}(?:[,;:.，–\-\s][^\[\]]{0,40})?[\]］〕]
    | [\[(（](?=[^()\[\]（）]{0,80}?
        (?:(?<!\d)(?:1[5-9]|20)\d\d(?!\d)|\b(?:[сc]|стр|pp?|para)\.\s?\d
            |n\.d\.|[Ii]bid|[Тт]ам\ же|第\d+页))
        [^()\[\]（）]{1,120}[\])）]
    | \([A-Z][a-z]+(?:\ (?:and\ [A-Z][a-z]+|et\ al\.))?,?\ \d{1,4}(?:[-–]\d+)?\)
    | [¹²³⁰⁴-⁹①-⑳]+ | (?<=[»”"])\.?\d{1,3}(?!\w)""",
    re.VERBOSE,
).search
_SHORTEST, _SHORTEST_CHINESE = 25, 10
"""Characters. Less between quotation marks is a name or a term."""
_REACH = 150
"""Characters of its sentence, on each side of a quotation, in which the reference may stand."""
_ALWAYS_FAIR, _FAIR_SHARE = 700, 0.3


def find_quotations(
    text: str, words: Words, note_marks: Sequence[int], longest: int
) -> list[Quotation]:
    """In order and without overlaps. One over `longest`, or a large share of the text, is none."""
    longest = min(longest, max(_ALWAYS_FAIR, int(_FAIR_SHARE * len(text))))
    spans = sorted(
        match.span()
        for quoted in _QUOTED
        for match in quoted(text)
        if (_SHORTEST if match[0][1] < "\u3400" else _SHORTEST_CHINESE) <= len(match[0]) <= longest
    )
    starts, ends = words.sentence_starts.tolist(), words.sentence_ends.tolist()
    notes = sorted(note_marks)
    quotations: list[Quotation] = []
    for start, end in spans:
        if quotations and start < quotations[-1].end:
            continue
        opening = starts[max(bisect_right(starts, start) - 1, 0)]
        closing = ends[min(bisect_left(ends, end - 1), len(ends) - 1)]
        low = max(min(opening, start), start - _REACH, quotations[-1].end if quotations else 0)
        high = min(max(closing, end), end + _REACH)
        # A reference may follow the full stop, and so open what looks like the next sentence.
        after = _REFERENCE(text, end - 1, high + _REACH)
        if after and after.start() <= high + 2:
            high = max(high, after.end() + 1)
        elif not (
            bisect_left(notes, end - 2) < bisect_right(notes, high + 2)
            or _REFERENCE(text, low, start)
        ):
            continue
        quotations.append(Quotation(start, end, low, min(high, len(text))))
    return quotations
