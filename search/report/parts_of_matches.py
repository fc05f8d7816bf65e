"""Parts of a match: where they are in the source, and the match cut down to one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter

from msgspec.structs import replace

from search.report.model import Match
from search.report.stretches import Stretches

SLIVER = 20
"""Characters. Less than this left of a match, once others have their share, is no block."""


def cut(match: Match, spans: list[tuple[int, int]]) -> list[Match]:
    """The match within each of these spans of the checked text, without slivers."""
    parts = []
    for span in spans:
        start, end = supported(match, *span)
        if (start, end) == (match.start, match.end):
            parts.append(match)
        elif end - start >= SLIVER:
            low, high = in_source(match, start, end)
            pieces = [
                (*edges, *in_source(match, *edges))
                for piece in _pieces_in(match, start, end)
                for edges in [(max(piece[0], start), min(piece[1], end))]
            ]
            parts.append(
                replace(
                    match,
                    start=start,
                    end=end,
                    source_start=low,
                    source_end=high,
                    pieces=pieces if len(pieces) > 1 else [],
                )
            )
    return parts


def matching(match: Match, held: Stretches) -> Iterator[tuple[int, int]]:
    """The spans of the checked text that match these stretches of the source."""
    whole = match.start, match.end, match.source_start, match.source_end
    for start, end, low, high in match.pieces or [whole]:
        for first, last in held.inside(low, high):
            size = max(high - low, 1)
            yield (
                start + (first - low) * (end - start) // size,
                end - (high - last) * (end - start) // size,
            )


def _pieces_in(match: Match, start: int, end: int) -> list[tuple[int, int, int, int]]:
    first = bisect_right(match.pieces, start, key=itemgetter(1))
    return match.pieces[first : bisect_left(match.pieces, end, key=itemgetter(0))]


def supported(match: Match, start: int, end: int) -> tuple[int, int]:
    """What lies between two pieces counts only together with both."""
    if not match.pieces:
        return start, end
    pieces = _pieces_in(match, start, end)
    return (max(start, pieces[0][0]), min(end, pieces[-1][1])) if pieces else (start, start)


def in_source(match: Match, start: int, end: int) -> tuple[int, int]:
    """Where a part of a passage is in the source; inside one piece, in proportion."""
    whole = match.start, match.end, match.source_start, match.source_end
    if (start, end) == whole[:2]:
        return whole[2:]
    lows, highs = [], []
    for left, right, low, high in _pieces_in(match, start, end) or [whole]:
        lows.append(low + max(start - left, 0) * (high - low) // max(right - left, 1))
        highs.append(high - max(right - end, 0) * (high - low) // max(right - left, 1))
    return min(lows), max(highs)
