"""Joins long runs and borrowed units into whole passages, finds their edges and describes them."""

import math
from typing import NamedTuple

import numpy as np

from base.jit import allocating_kernel, kernel
from search.alignment.runs import Runs
from search.alignment.sentences import LONG_RUN, PAIR_FEATURES, Pairs
from search.alignment.sides import Floats, Ints, Mask, Side

PASSAGE_FEATURES = (
    "size",
    "shared",
    "firm",
    "telling",
    "share_in_runs",
    "longest_run",
    "mean_odds",
    "best_odds",
    "best_alone",
    "pieces",
    "spread_in_source",
    "text_size",
    "firm_elsewhere",
    "best_elsewhere",
)
_FIRM, _ELSEWHERE = map(PASSAGE_FEATURES.index, ("firm", "firm_elsewhere"))
_IN_WINDOW = PAIR_FEATURES.index("share_in_window")

_NEVER, _CERTAIN = -20.0, 8.0
_LEANING = 1.6
"""Log odds added to each unit: a passage is proposed freely, and then judged whole."""
_SCANT, _SCANT_DOUBT = 0.3, 5.6
"""Under this share in common, a unit loses up to these log odds: its neighbours are no proof."""
_STOCK_DOUBT = 3.0
"""Log odds taken from a unit if all that it shares lies in stock phrases."""
_SMALL_GAP = 3
"""Keywords between two pieces that never part them."""
_DOUBT = 1.5
"""How far, in log odds, the units between two pieces may fall short and still join them."""
_SURE = 2.0
"""Log odds at which a unit's shared words count in full as evidence."""
_NEAR, _FAR = 40, 1000
"""Keywords in the source between pieces of one passage: copied ones, and rewritten ones."""

_FIRST, _LAST, _LOW, _HIGH, _OPENS_COPY, _CLOSES_COPY = range(6)
"""A piece: its keywords in the text and in the source, and whether each edge is a run's."""


class Passage(NamedTuple):
    start: int
    end: int
    source_start: int
    source_end: int
    first: int
    last: int
    """Its keywords are those from `first` up to `last`. The next five count some of them."""
    shared: int
    in_runs: int
    unchanged: int
    unusual: int
    """Shared, and not in a stock phrase."""
    longest_run: int
    odds: float
    """The log odds that it is borrowed."""
    pieces: list[tuple[int, int, int, int]]
    """The first four fields again, for each of its sentences or runs."""


class Passages(NamedTuple):
    counts: Ints
    """For each, the whole numbers of a `Passage`, then the range of its pieces."""
    features: Floats
    pieces: Ints


@allocating_kernel
def join_passages(
    text: Side,
    source: Side,
    runs: Runs,
    pairs: Pairs,
    judged_odds: Floats,
    skipped: Mask,
    stock: Mask,
) -> Passages:
    """`judged_odds` are the log odds that `pairs.judged` are borrowed."""
    odds = np.full(len(pairs.alone), _NEVER, np.float32)
    for entry in range(len(judged_odds)):
        unit, shared, usual = pairs.judged[entry], 0.1, 0.0
        for at in range(text.bounds[unit], text.bounds[unit + 1]):
            shared, usual = shared + pairs.shared[at], usual + (pairs.shared[at] and stock[at])
        odds[unit] = judged_odds[entry] + _LEANING - _STOCK_DOUBT * usual / shared
        odds[unit] -= _SCANT_DOUBT * max(1 - pairs.features[unit, _IN_WINDOW] / _SCANT, 0.0)
    pieces = _find_pieces(text, source, runs, pairs, odds, skipped)
    spans = np.empty((len(pieces), 4), np.int32)
    for entry in range(len(pieces)):
        _find_edges(text, source, pieces[entry], spans[entry])

    counts = np.zeros((len(pieces), 13), np.int32)
    features = np.zeros((len(pieces), len(PASSAGE_FEATURES)), np.float32)
    count = opening = int(np.int64(0))
    while opening < len(pieces):
        end, low, high = _passage_from(opening, pieces, text, odds)
        row = counts[count]
        row[0], row[1] = spans[opening, 0], spans[end - 1, 1]
        row[2], row[3] = spans[opening:end, 2].min(), spans[opening:end, 3].max()
        row[4], row[5] = pieces[opening, _FIRST], pieces[end - 1, _LAST]
        row[11], row[12] = opening, end
        _describe(text, source, runs, pairs, odds, stock, high - low, row, features[count])
        count, opening = count + 1, end
    _describe_the_others(features[:count])
    return Passages(counts[:count], features[:count], spans)


@allocating_kernel
def _find_pieces(
    text: Side, source: Side, runs: Runs, pairs: Pairs, odds: Floats, skipped: Mask
) -> Ints:
    """The borrowed units and the long runs, in order."""
    pieces = np.empty((2 * len(odds) + len(skipped) // 3, 6), np.int32)
    count, lengths, places = 0, runs.lengths, runs.places
    for unit in range(len(odds)):
        if pairs.alone[unit] == 0:
            continue
        low, high = text.bounds[unit], text.bounds[unit + 1]
        rest = shared = 0
        for at in range(low, high):
            rest += lengths[at] < LONG_RUN
            shared += lengths[at] < LONG_RUN and pairs.shared[at]
        # Where a copy begins or ends inside a sentence, the other words are the author's own.
        is_whole = rest == high - low or (shared > 1 and 3 * shared > rest)
        # With two stray words in common, a unit may lie inside a passage but not at its edge.
        is_whole &= (shared > 2 or 3 * shared >= rest) and not skipped[low]
        if is_whole and odds[unit] > 0:
            piece = pieces[count]
            piece[_FIRST], piece[_LAST] = low, high
            piece[_LOW] = source.bounds[pairs.firsts[unit]]
            piece[_HIGH] = source.bounds[pairs.lasts[unit] + 1]
            is_copy = lengths[low] >= high - low
            is_copy &= lengths[high - 1] > 0 and places[high - 1] - places[low] == high - 1 - low
            piece[_OPENS_COPY] = piece[_CLOSES_COPY] = is_copy
            if is_copy:
                piece[_LOW], piece[_HIGH] = places[low], places[high - 1] + 1
            count += 1
            continue
        for at in range(low, high):
            if lengths[at] < LONG_RUN:
                continue
            last = max(count - 1, 0)
            if not (count and pieces[last, _LAST] == at and pieces[last, _HIGH] == places[at]):
                pieces[count, _FIRST], pieces[count, _LOW] = at, places[at]
                pieces[count, _OPENS_COPY], last, count = 1, count, count + 1
            pieces[last, _LAST], pieces[last, _HIGH] = at + 1, places[at] + 1
            pieces[last, _CLOSES_COPY] = 1
    return pieces[:count]


@kernel
def _passage_from(opening: int, pieces: Ints, text: Side, odds: Floats) -> tuple[int, int, int]:
    """The first piece that is not in this one's passage, and the passage's range in the source."""
    end, low, high = opening + 1, pieces[opening, _LOW], pieces[opening, _HIGH]
    while end < len(pieces):
        piece, reached = pieces[end], pieces[end - 1, _LAST]
        are_copies = piece[_OPENS_COPY] and pieces[end - 1, _CLOSES_COPY]
        if max(piece[_LOW] - high, low - piece[_HIGH]) > (_NEAR if are_copies else _FAR):
            break
        if piece[_FIRST] - reached > _SMALL_GAP:
            doubt = 0.0
            for unit in range(text.unit_of[reached], text.unit_of[piece[_FIRST] - 1] + 1):
                doubt -= min(odds[unit], -0.5)
                if doubt > _DOUBT:
                    break
            if doubt > _DOUBT:
                break
        end, low, high = end + 1, min(low, piece[_LOW]), max(high, piece[_HIGH])
    return end, low, high


@kernel
def _find_edges(text: Side, source: Side, piece: Ints, span: Ints) -> None:
    """A rewritten piece is whole units. A copy takes the small words that both texts have."""
    first, last, low, high = piece[_FIRST], piece[_LAST] - 1, piece[_LOW], piece[_HIGH] - 1
    lead, source_lead = _lead(text, first), _lead(source, low)
    tail, source_tail = _tail(text, last), _tail(source, high)
    if piece[_OPENS_COPY]:
        room = min(_room_before(text, first), _room_before(source, low))
        is_alike = text.forms[first] == source.forms[low]
        lead = source_lead = min(max(lead, source_lead), room) if is_alike else 0
    if piece[_CLOSES_COPY]:
        both = tail > 0 and source_tail > 0
        tail, source_tail = both * min(tail, source_tail + 1), both * min(source_tail, tail + 1)
    span[0], span[1] = text.starts[first] - lead, text.ends[last] + tail
    span[2], span[3] = source.starts[low] - source_lead, source.ends[high] + source_tail


@kernel
def _describe(
    text: Side,
    source: Side,
    runs: Runs,
    pairs: Pairs,
    odds: Floats,
    stock: Mask,
    source_size: int,
    row: Ints,
    features: Floats,
) -> None:
    """Count the passage's keywords into `row`, and fill its `PASSAGE_FEATURES` in their order."""
    first, last = row[4], row[5]
    firm = telling = total = best = best_alone = 0.0
    for at in range(first, last):
        unit, length = text.unit_of[at], runs.lengths[at]
        sure = _CERTAIN if length >= LONG_RUN else min(max(odds[unit], -_SURE), _CERTAIN)
        total, best, best_alone = total + sure, max(best, sure), max(best_alone, pairs.alone[unit])
        if pairs.shared[at]:
            row[6], row[9] = row[6] + 1, row[9] + (not stock[at])
            firm += min(max(sure / _SURE, 0.0), 1.0)
            telling += pairs.telling[at]
        if length:
            place = runs.places[at]
            follows = at > first and runs.lengths[at - 1] and runs.places[at - 1] == place - 1
            row[7], row[10] = row[7] + 1, max(row[10], length)
            row[8] += at == first or (follows and text.forms[at] == source.forms[place])
    size = last - first
    features[0], features[1] = math.log(min(size, 200)), math.log(1 + min(row[6], 100))
    features[2], features[3] = math.log(1 + min(firm, 100)), math.log(1 + min(telling, 400))
    features[4], features[5] = row[7] / size, min(row[10], LONG_RUN) / LONG_RUN
    features[6], features[7], features[8] = total / size, best, best_alone
    features[9] = math.log(min(text.unit_of[last - 1] - text.unit_of[first] + 1, 12))
    features[10] = math.log(min(source_size / size, 10))
    # A short text gives chance few tries. All long ones are alike, so that a thesis hides nothing.
    features[11] = math.log(min(len(stock), 300))


@kernel
def _describe_the_others(features: Floats) -> None:
    """A doubtful passage is likelier where others show that the source was used."""
    total = best = second = 0.0
    for row in range(len(features)):
        firm = features[row, _FIRM]
        total += math.expm1(firm)
        best, second = max(best, firm), max(second, min(best, firm))
    for row in range(len(features)):
        firm = features[row, _FIRM]
        features[row, _ELSEWHERE] = math.log(1 + min(max(total - math.expm1(firm), 0.0), 300))
        features[row, _ELSEWHERE + 1] = second if firm == best else best


@kernel
def _lead(side: Side, at: int) -> int:
    """Characters of its sentence before a keyword that is the first in it; else 0."""
    unit = side.unit_of[at]
    return int(side.starts[at] - side.unit_starts[unit]) if side.bounds[unit] == at else 0


@kernel
def _tail(side: Side, at: int) -> int:
    unit = side.unit_of[at]
    return int(side.unit_ends[unit] - side.ends[at]) if side.bounds[unit + 1] == at + 1 else 0


@kernel
def _room_before(side: Side, at: int) -> int:
    unit = side.unit_of[at]
    return int(
        side.starts[at] - (side.unit_starts[unit] if side.bounds[unit] == at else side.ends[at - 1])
    )
