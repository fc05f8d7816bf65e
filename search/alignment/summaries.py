"""A summary takes a sentence here and there, so its source is the whole text that it condenses."""

from msgspec.structs import replace

from search.report.model import Match

_CONDENSED = 1.5
"""Its source is at least this many times as long."""
_GAP, _MAIN_SHARE = 100, 0.8
"""Characters that part two places in the source. A summary has less than this share in one."""
_REACH, _FURTHEST = 3, 6000
"""How far the source may go on past the places that were used: in their span, and in characters."""


def with_summaries(matches: list[Match], source_length: int) -> list[Match]:
    return [
        replace(each, source_start=0, source_end=source_length)
        if _summarises(each, source_length)
        else each
        for each in matches
    ]


def _summarises(match: Match, source_length: int) -> bool:
    size, span = match.end - match.start, match.source_end - match.source_start
    rest = max(match.source_start, source_length - match.source_end)
    # In a long work, nothing says where the summarised part ends.
    if not match.pieces or span < _CONDENSED * size or rest > min(_REACH * span, _FURTHEST):
        return False
    largest = taken = reached = 0
    for start, end, low, high in sorted(match.pieces, key=lambda piece: piece[2]):
        taken = end - start + (taken if low - reached <= _GAP else 0)
        largest, reached = max(largest, taken), max(reached, high)
    return largest < _MAIN_SHARE * size
