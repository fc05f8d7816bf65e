"""Who is credited with each character, and as what. It needs nothing but the report itself."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

from msgspec.structs import replace

from search.report.edits import Decisions, standing_edits
from search.report.model import (
    Block,
    Borrowing,
    Closeness,
    Kind,
    Match,
    Quotation,
    Reference,
    Report,
    Source,
)
from search.report.parts_of_matches import SLIVER, in_source, supported
from search.report.provenance import is_older
from search.report.stretches import Stretches

AnyReport = TypeVar("AnyReport", bound=Report)

_SIZE_WORTH, _SOURCE_WORTH = 0.05, 0.05
"""What the logarithms of a match's and its source's sizes add to the match's similarity."""
_MARGIN = 60
"""Characters of borrowing around a citation which show that it was copied along with them."""
_RETOLD_REACH = 2000
"""Characters on each side of a reference's sentence that it makes cited in a retelling."""
_BORROWING = {Closeness.REWRITTEN: Borrowing.REWRITTEN, Closeness.TRANSLATED: Borrowing.TRANSLATED}


def credited(report: AnyReport) -> AnyReport:
    """The report with its blocks and shares worked out from its sources' matches and its edits."""
    edits = standing_edits(report)
    decisions = Decisions(edits)
    blocks = _assign(report, decisions)

    excluded = Stretches([(part.start, part.end) for part in report.excluded])
    scored = max(excluded.size_outside(0, report.length), 1)
    of_kind, of_source = dict.fromkeys(Kind, 0), {source.id: 0 for source in report.sources}
    of_borrowing = dict.fromkeys(Borrowing, 0)
    for block in blocks:
        if block.kind is Kind.BORROWED:
            of_borrowing[_BORROWING.get(block.closeness, Borrowing.COPIED)] += (
                block.end - block.start
            )
        of_kind[block.kind] += block.end - block.start
        of_source[block.source] += (block.end - block.start) * (block.kind is not Kind.LATER)
    sources = [
        replace(
            source,
            off=source.id in decisions.off,
            share_in_report=round(of_source[source.id] / scored, 6),
            share_in_text=source.share_in_text
            or round(
                sum(excluded.size_outside(m.start, m.end) for m in source.matches) / scored, 6
            ),
        )
        for source in report.sources
    ]
    sources.sort(key=lambda each: (-each.share_in_report, -each.share_in_text, _arrival(each)))
    used = decisions.used()
    copied_by_later = round(of_kind.pop(Kind.LATER) / scored, 6)
    shares = {
        kind.value: round(size / scored, 6) for kind, size in (of_kind | of_borrowing).items()
    }
    original = round(1 - sum(of_kind.values()) / scored, 6)
    return replace(
        report,
        sources=sources,
        blocks=[block for block in blocks if block.kind is not Kind.LATER],
        later_blocks=[block for block in blocks if block.kind is Kind.LATER],
        copied_by_later=copied_by_later,
        original=original,
        edits=[edit for edit in edits if edit.id in used],
        idle_edits=[edit for edit in edits if edit.id not in used],
        **shares,
    )


def _assign(report: Report, decisions: Decisions) -> list[Block]:
    """Give each character to the first match that holds it, in the order of their claims."""
    is_edited = bool(report.edits or report.idle_edits)
    kinds = {source.id: _kind_of(source) for source in report.sources}
    live = [
        (source, part)
        for source in report.sources
        for match in source.matches
        for part in (_switched_on(source, match, decisions) if is_edited else (match,))
    ]
    hosts = _Hosts([match for source, match in live if kinds[source.id] is Kind.BORROWED])
    own = [source for source in report.sources if kinds[source.id] is Kind.OWN]
    standing = {
        source.id: (
            _seniority(source, own),
            _SOURCE_WORTH * math.log(sum(match.end - match.start for match in source.matches) + 1),
            _arrival(source),
        )
        for source in report.sources
    }

    def claim(entry: tuple[Source, Match]) -> tuple[bool, float, bool, float, object]:
        source, match = entry
        tier, worth, arrival = standing[source.id]
        if source.kind is Kind.CITED:
            tier = math.inf if hosts.enclose(match.start, match.end, match.start, match.end) else -1
        worth += match.similarity + _SIZE_WORTH * math.log(match.end - match.start + 1)
        return kinds[source.id] is Kind.LATER, tier, match.second_hand, -worth, arrival

    quotations = [
        each
        for series in _in_series(report.quotations)
        for each in series
        if not hosts.enclose(
            each.start, each.end, series[0].sentence_start, series[-1].sentence_end
        )
    ]
    referenced = Stretches((each.sentence_start, each.sentence_end) for each in report.references)
    taken, blocks = Stretches([(part.start, part.end) for part in report.excluded]), []
    for source, match in sorted(live, key=claim):
        for free in taken.outside(match.start, match.end):
            start, end = supported(match, *free)
            if end - start >= min(SLIVER, match.end - match.start):
                taken.add(start, end)
                kind = kinds[source.id]
                parts = _with_quotations(
                    start, end, kind, quotations if kind is Kind.BORROWED else []
                )
                if match.closeness in _BORROWING and report.references:
                    retold = _retold(match, report.references)
                    parts = [each for part in parts for each in _with_retelling(*part, retold)]
                if is_edited:
                    parts = [e for part in parts for e in decisions.relabelled(source.id, *part)]
                blocks += [
                    Block(
                        source.id,
                        kind,
                        low,
                        high,
                        *in_source(match, low, high),
                        match.closeness,
                        referenced.size_inside(low, high) >= min(SLIVER, high - low),
                        match.document,
                        match.url or next(iter(source.urls), None),
                    )
                    for low, high, kind in parts
                ]
    return sorted(blocks, key=lambda block: block.start)


def _retold(match: Match, references: list[Reference]) -> Stretches:
    """What the references in a match, or in the sentence straight after it, vouch for."""
    first = bisect_right(references, match.start, key=lambda each: each.sentence_end)
    last = bisect_right(references, match.end + 1, key=lambda each: each.sentence_start)
    return Stretches(
        (each.sentence_start - _RETOLD_REACH, each.sentence_end + _RETOLD_REACH)
        for each in references[first:last]
    )


def _with_retelling(
    start: int, end: int, kind: Kind, retold: Stretches
) -> list[tuple[int, int, Kind]]:
    """Retelling with a reference is what students are taught to do."""
    if kind is not Kind.BORROWED:
        return [(start, end, kind)]
    cited = [(*span, Kind.CITED) for span in retold.inside(start, end)]
    return cited + [(*span, kind) for span in retold.outside(start, end)]


def _kind_of(source: Source) -> Kind:
    """Release 0.1.0 also called a source later for the day on which it was first seen."""
    is_later = source.later and source.date and source.kind is not Kind.CITED
    return Kind.LATER if is_later else source.kind


def _switched_on(source: Source, match: Match, decisions: Decisions) -> Iterator[Match]:
    for start, end in decisions.counted(source.id, match):
        is_remnant = end - start < min(SLIVER, match.end - match.start)
        low, high = in_source(match, start, end)
        if not is_remnant:
            yield replace(match, start=start, end=end, source_start=low, source_end=high)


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
    if is_older(one, other) or is_older(other, one):
        return is_older(one, other)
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
) -> list[tuple[int, int, Kind]]:
    """Quoted words are cited, and the words that bring them in are nobody's."""
    first = bisect_right(quotations, start, key=lambda quotation: quotation.end)
    last = bisect_left(quotations, end, key=lambda quotation: quotation.start)
    rest, parts = start, []
    for quotation in quotations[first:last]:
        if quotation.sentence_start - rest >= SLIVER:
            parts.append((rest, quotation.sentence_start, kind))
        parts.append((max(quotation.start, start), min(quotation.end, end), Kind.CITED))
        rest = quotation.sentence_end
    if first >= last or end - rest >= SLIVER:
        parts.append((rest, end, kind))
    return parts
