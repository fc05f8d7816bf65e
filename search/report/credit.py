"""Who is credited with each character, and as what. It needs nothing but the report itself."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import TypeVar

from msgspec.structs import replace

from search.report.model import (
    Block,
    Closeness,
    Edit,
    Kind,
    Match,
    Quotation,
    Report,
    Source,
    SourceId,
)
from search.report.provenance import is_after

AnyReport = TypeVar("AnyReport", bound=Report)

_SIZE_WORTH, _SOURCE_WORTH = 0.05, 0.05
"""What the logarithms of a match's and its source's sizes add to the match's similarity."""
_SLIVER = 20
"""Characters. Less than this left of a match, once others have their share, is no block."""
_MARGIN = 60
"""Characters of borrowing around a citation which show that it was copied along with them."""


def credited(report: AnyReport) -> AnyReport:
    """The report with its blocks and shares worked out from its sources' matches and its edits."""
    edits: dict[SourceId, list[Edit]] = {}
    for edit in report.edits:
        edits.setdefault(edit.source, []).append(edit)
    blocks = _assign(report, edits)

    excluded = _Taken([(part.start, part.end) for part in report.excluded])
    scored = max(excluded.size_outside(0, report.length), 1)
    of_kind, of_source = dict.fromkeys(Kind, 0), {source.id: 0 for source in report.sources}
    for block in blocks:
        of_kind[block.kind] += block.end - block.start
        of_source[block.source] += block.end - block.start
    sources = [
        replace(
            source,
            off=_is_off(edits.get(source.id, [])),
            share_in_report=round(of_source[source.id] / scored, 6),
            share_in_text=source.share_in_text
            or round(
                sum(excluded.size_outside(m.start, m.end) for m in source.matches) / scored, 6
            ),
        )
        for source in report.sources
    ]
    sources.sort(key=lambda each: (-each.share_in_report, -each.share_in_text, _arrival(each)))
    shares = {kind.value: round(size / scored, 6) for kind, size in of_kind.items()}
    original = round(1 - sum(of_kind.values()) / scored, 6)
    return replace(report, sources=sources, blocks=blocks, original=original, **shares)


class _Taken:
    """Ranges that do not overlap, in order."""

    def __init__(self, ranges: Sequence[tuple[int, int]]) -> None:
        self._starts, self._ends = [start for start, _ in ranges], [end for _, end in ranges]

    def outside(self, start: int, end: int) -> list[tuple[int, int]]:
        free = []
        for at in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
            if start < self._starts[at]:
                free.append((start, self._starts[at]))
            start = self._ends[at]
        return [*free, (start, end)] if start < end else free

    def size_outside(self, start: int, end: int) -> int:
        return sum(high - low for low, high in self.outside(start, end))

    def add(self, start: int, end: int) -> None:
        at = bisect_left(self._starts, start)
        self._starts.insert(at, start)
        self._ends.insert(at, end)


def _assign(report: Report, edits: dict[SourceId, list[Edit]]) -> list[Block]:
    """Give each character to the first match that holds it, in the order of their claims."""
    live = [
        (source, part)
        for source in report.sources
        for match in source.matches
        for part in (_switched_on(match, edits[source.id]) if source.id in edits else (match,))
    ]
    hosts = _Hosts([match for source, match in live if source.kind is Kind.BORROWED])
    own = [source for source in report.sources if source.kind is Kind.OWN]
    standing = {
        source.id: (
            _seniority(source, own),
            _SOURCE_WORTH * math.log(sum(match.end - match.start for match in source.matches) + 1),
            _arrival(source),
        )
        for source in report.sources
    }

    def claim(entry: tuple[Source, Match]) -> tuple[float, bool, float, object]:
        source, match = entry
        tier, worth, arrival = standing[source.id]
        if source.kind is Kind.CITED:
            tier = math.inf if hosts.enclose(match.start, match.end, match.start, match.end) else -1
        worth += match.similarity + _SIZE_WORTH * math.log(match.end - match.start + 1)
        return tier, source.later, -worth, arrival

    quotations = [
        each
        for series in _in_series(report.quotations)
        for each in series
        if not hosts.enclose(
            each.start, each.end, series[0].sentence_start, series[-1].sentence_end
        )
    ]
    taken, blocks = _Taken([(part.start, part.end) for part in report.excluded]), []
    for source, match in sorted(live, key=claim):
        for free in taken.outside(match.start, match.end):
            start, end = _supported(match, *free)
            if end - start >= min(_SLIVER, match.end - match.start):
                taken.add(start, end)
                quoted = quotations if source.kind is Kind.BORROWED else []
                blocks += [
                    Block(
                        source.id, kind, low, high, *_in_source(match, low, high), match.closeness
                    )
                    for part in _with_quotations(start, end, source.kind, quoted)
                    for low, high, kind in _relabelled(*part, edits.get(source.id, []))
                ]
    return sorted(blocks, key=lambda block: block.start)


def _in_series(quotations: list[Quotation]) -> list[list[Quotation]]:
    """Quotations that follow one another are not each other's borrowed surroundings."""
    series: list[list[Quotation]] = []
    for quotation in quotations:
        if not series or quotation.sentence_start - series[-1][-1].sentence_end >= 2 * _MARGIN:
            series.append([])
        series[-1].append(quotation)
    return series


def _arrival(source: Source) -> tuple[str, int, str]:
    return source.first_seen or "", len(str(source.id)), str(source.id)


def _seniority(source: Source, own: Sequence[Source]) -> float:
    """The author's own work beats only what came after it, so a draft launders nothing."""
    earlier = sum(_precedes(work, source) for work in own)
    return earlier + 0.5 * (source.kind is Kind.OWN)


def _precedes(one: Source, other: Source) -> bool:
    if (
        one.date
        and other.date
        and (is_after(one.date, other.date) or is_after(other.date, one.date))
    ):
        return one.date < other.date
    return _arrival(one) < _arrival(other)


class _Hosts:
    """Borrowed matches, which may have brought a citation with them."""

    def __init__(self, matches: list[Match]) -> None:
        self._all = sorted(matches, key=lambda match: match.start)
        # With equal lengths, the marks and the reference are the source's too.
        self._copies = [
            match
            for match in self._all
            if match.closeness is Closeness.VERBATIM
            and match.end - match.start == match.source_end - match.source_start
        ]
        self._furthest = list(accumulate(self._all, _further))
        self._furthest_copy = list(accumulate(self._copies, _further))

    def enclose(self, start: int, end: int, sentence_start: int, sentence_end: int) -> bool:
        count = bisect_right(self._all, sentence_start - _MARGIN, key=lambda match: match.start)
        if count and self._furthest[count - 1].end >= sentence_end + _MARGIN:
            return True
        if count := bisect_right(self._copies, start, key=lambda match: match.start):
            copy = self._furthest_copy[count - 1]
            return copy.end >= end and copy.end - copy.start - (end - start) >= 2 * _MARGIN
        return False


def _further(one: Match, other: Match) -> Match:
    return other if other.end > one.end else one


def _with_quotations(
    start: int, end: int, kind: Kind, quotations: list[Quotation]
) -> Iterator[tuple[int, int, Kind]]:
    """Quoted words are cited, and the words that bring them in are nobody's."""
    first = bisect_right(quotations, start, key=lambda quotation: quotation.end)
    last = bisect_left(quotations, end, key=lambda quotation: quotation.start)
    rest = start
    for quotation in quotations[first:last]:
        if quotation.sentence_start - rest >= _SLIVER:
            yield rest, quotation.sentence_start, kind
        yield max(quotation.start, start), min(quotation.end, end), Kind.CITED
        rest = quotation.sentence_end
    if first >= last or end - rest >= _SLIVER:
        yield rest, end, kind


def _pieces_in(match: Match, start: int, end: int) -> list[tuple[int, int, int, int]]:
    first = bisect_right(match.pieces, start, key=itemgetter(1))
    return match.pieces[first : bisect_left(match.pieces, end, key=itemgetter(0))]


def _supported(match: Match, start: int, end: int) -> tuple[int, int]:
    """What lies between two pieces counts only together with both."""
    if not match.pieces:
        return start, end
    pieces = _pieces_in(match, start, end)
    return (max(start, pieces[0][0]), min(end, pieces[-1][1])) if pieces else (start, start)


def _in_source(match: Match, start: int, end: int) -> tuple[int, int]:
    """Where a part of a passage is in the source; inside one piece, in proportion."""
    whole = match.start, match.end, match.source_start, match.source_end
    if (start, end) == whole[:2]:
        return whole[2:]
    lows, highs = [], []
    for left, right, low, high in _pieces_in(match, start, end) or [whole]:
        lows.append(low + max(start - left, 0) * (high - low) // max(right - left, 1))
        highs.append(high - max(right - end, 0) * (high - low) // max(right - left, 1))
    return min(lows), max(highs)


def _decisions(start: int, end: int, edits: list[Edit]) -> list[tuple[int, int, str | None]]:
    """Cut a range where the last of the edits that bear on it changes."""
    inner = {
        edge for edit in edits for edge in (edit.start, edit.end) if edge and start < edge < end
    }
    edges, stretches = [start, *sorted(inner), end], list[tuple[int, int, str | None]]()
    for low, high in pairwise(edges):
        action: str | None = None
        for edit in edits:
            if (edit.start or 0) <= low and high <= (edit.end or end):
                action = edit.action
        if stretches and stretches[-1][2] == action:
            low = stretches.pop()[0]
        stretches.append((low, high, action))
    return stretches


def _switched_on(match: Match, edits: list[Edit]) -> Iterator[Match]:
    switches = [edit for edit in edits if edit.action in ("on", "off")]
    stretches = _decisions(match.start, match.end, switches)
    off = _Taken([each[:2] for each in stretches if each[2] == "off"])
    for start, end in off.outside(match.start, match.end):
        low, high = _in_source(match, start, end)
        yield replace(match, start=start, end=end, source_start=low, source_end=high)


def _relabelled(start: int, end: int, kind: Kind, edits: list[Edit]) -> list[tuple[int, int, Kind]]:
    labels = [edit for edit in edits if edit.action not in ("on", "off")]
    stretches = _decisions(start, end, labels) if labels else [(start, end, None)]
    return [(low, high, Kind(action) if action else kind) for low, high, action in stretches]


def _is_off(edits: list[Edit]) -> bool:
    switches = [e.action for e in edits if e.action == "on" or (e.action, e.start) == ("off", None)]
    return switches[-1:] == ["off"]
