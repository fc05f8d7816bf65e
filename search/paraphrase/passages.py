"""Judges each aligned unit among its neighbours, joins units into passages and describes them."""

import math
from typing import NamedTuple

import numpy as np

from base.jit import allocating_kernel, kernel
from search.alignment.scorer import odds_of
from search.alignment.sides import Floats, Ints, Mask, Side
from search.paraphrase import tallies as counts
from search.paraphrase.expansion import Expansion
from search.paraphrase.lexicon import Lexicon
from search.paraphrase.matching import Alignment, align_units
from search.paraphrase.pairs import LONGEST_STRETCH, PAIR_FEATURES, describe_pairs, find_hits
from search.paraphrase.tallies import SHARES, TALLIES, describe, tally_units

UNIT_FEATURES, PASSAGE_FEATURES = SHARES + 18, SHARES + 11
_TEXT_MARGIN, _SOURCE_MARGIN = 40, 90
"""Keywords by which a tile reaches past what was nominated."""
_PROMISING = -0.5
"""Log odds that the Markov model must give some unit of a tile, or the tile is dropped."""
_DOUBT = 2.5
"""How far, in log odds, the units inside a passage may fall short."""
_FAR = 12
"""Units of the source between two neighbours in one passage."""


class Units(NamedTuple):
    """The text's units that some tile has aligned, in order."""

    numbers: Ints
    firsts: Ints
    lasts: Ints
    """The source's units."""
    tallies: Floats
    features: Floats


class Passages(NamedTuple):
    ranges: Ints
    """Each one's first and last row in `Units`."""
    features: Floats


def align_tiles(
    text: Side,
    expansion: Expansion,
    source: Side,
    lexicon: Lexicon,
    network: Floats,
    nominated: Ints,
    stock: Mask,
    explained: Mask,
) -> Units | None:
    """Each row of `nominated` is a range of the text's keywords, then one of the source's."""
    aligned = []
    for tile in tiles_of(text, source, nominated[nominated[:, 0].argsort(kind="stable")]):
        places, tallies, features = _align_tile(
            text, expansion, source, lexicon, network, tile, stock, explained
        )
        if len(places):
            aligned.append((places, tallies, features))
    if not aligned:
        return None
    if len(aligned) > 1:
        # Where tiles overlap, a unit keeps the place of which the Markov model is surest.
        places, tallies, features = map(np.vstack, zip(*aligned, strict=True))
        order = np.lexsort((-features[:, 0] - features[:, 1], places[:, 0]))
        best = order[np.append(True, places[order[1:], 0] != places[order[:-1], 0])]
        aligned = [(places[best], tallies[best], features[best])]
    [(places, tallies, features)] = aligned
    numbers, firsts, lasts = places.T.copy()
    return Units(numbers, firsts, lasts, tallies, features)


@allocating_kernel
def _align_tile(
    text: Side,
    expansion: Expansion,
    source: Side,
    lexicon: Lexicon,
    network: Floats,
    tile: Ints,
    stock: Mask,
    explained: Mask,
) -> tuple[Ints, Floats, Floats]:
    """The fields of `Units`, with the first three side by side. All empty if nothing promises."""
    hits = find_hits(text, expansion, source, lexicon, tile)
    pairs = describe_pairs(text, expansion, source, lexicon, tile, hits)
    odds = odds_of(network, pairs.reshape(-1, PAIR_FEATURES)).reshape(pairs.shape[:3])
    opens_paragraph = expansion.opens_paragraph[tile[0] :]
    found, is_promising = align_units(odds, opens_paragraph), False
    places = np.empty((len(odds), 3), np.int32)
    for unit in range(len(places)):
        is_promising |= found.odds[unit] > _PROMISING
        places[unit, 0] = tile[0] + unit
        places[unit, 1], places[unit, 2] = tile[2] + found.firsts[unit], tile[2] + found.lasts[unit]
    if not is_promising:
        return places[:0], np.empty((0, 0), np.float32), np.empty((0, 0), np.float32)
    tally = tally_units(
        text, expansion, source, lexicon, tile, hits, pairs, found, stock, explained
    )
    return places, tally, _in_context(tally, found, opens_paragraph)


@allocating_kernel
def tiles_of(text: Side, source: Side, nominated: Ints) -> Ints:
    """Widen the ranges to whole units, and join those that overlap on both sides."""
    tiles, count = np.empty((len(nominated), 4), np.int32), 0
    for at in range(len(nominated)):
        row, tile = nominated[at], tiles[count]
        tile[0], tile[1] = _units_around(text, row[0], row[1], _TEXT_MARGIN)
        tile[2], tile[3] = _units_around(source, row[2], row[3], _SOURCE_MARGIN)
        count += 1
        for before in range(max(count - 5, 0), count - 1):
            other = tiles[before]
            last, low, high = max(tile[1], other[1]), min(tile[2], other[2]), max(tile[3], other[3])
            size = max(
                text.bounds[last] - text.bounds[other[0]], source.bounds[high] - source.bounds[low]
            )
            if tile[0] < other[1] and tile[2] < other[3] and other[2] < tile[3] and size < 450:
                other[1], other[2], other[3], count = last, low, high, count - 1
                break
    return tiles[:count]


@kernel
def _units_around(side: Side, first: int, last: int, margin: int) -> tuple[int, int]:
    first = min(max(first - margin, 0), len(side.unit_of) - 1)
    last = min(last + margin, len(side.unit_of), first + LONGEST_STRETCH)
    return side.unit_of[first], side.unit_of[max(last - 1, first)] + 1


@kernel
def _squeezed(odds: float) -> float:
    return math.asinh(odds / 2)


@allocating_kernel
def _in_context(tallies: Floats, found: Alignment, opens_paragraph: Mask) -> Floats:
    features = np.zeros((len(tallies), UNIT_FEATURES), np.float32)
    for unit in range(len(tallies)):
        row, tally = features[unit], tallies[unit]
        row[0], row[1] = _squeezed(found.odds[unit]), _squeezed(found.evidence[unit])
        row[2] = tally[counts.EXPLAINED] / tally[counts.SIZE]
        sides, around = np.zeros((2, 7), np.float32), 0.0
        for side in range(2):
            for step in range(1, 4):
                other = unit + step * (2 * side - 1)
                if not 0 <= other < len(tallies):
                    break
                move = found.firsts[max(unit, other)] - found.lasts[min(unit, other)]
                chance = 1 / (1 + math.exp(1 - min(found.evidence[other], 20)))
                support = chance / (1 + (max(abs(move) - step + 1, 0) / 3) ** 2)
                sides[side, 0] += support / step
                around += chance * tallies[other, counts.COVERED] / tallies[other, counts.SIZE]
                if step == 1:
                    sides[side, 1], sides[side, 2] = support, chance * (move == 0)
                    sides[side, 3] = tallies[other, counts.EXPLAINED] > 0
                    sides[side, 4] = opens_paragraph[unit + side]
                    sides[side, 5] = chance * (move < 0)
                    sides[side, 6] = tallies[other, counts.COVERED] / tallies[other, counts.SIZE]
        stronger = int(sides[1, 0] > sides[0, 0])
        for at in range(7):
            row[3 + at], row[10 + at] = sides[stronger, at], sides[1 - stronger, at]
        row[17] = around
        describe(tally, row[18:])
    return features


@allocating_kernel
def join_units(units: Units, odds: Floats, source_bounds: Ints, traced: int) -> Passages:
    """`traced` keywords of the whole text are already known to come from this source."""
    ranges, count, doubt = np.empty((len(odds), 2), np.int32), 0, _DOUBT + 1
    for at in range(len(odds)):
        if at and units.numbers[at] != units.numbers[at - 1] + 1:
            doubt = _DOUBT + 1
        if odds[at] <= 0:
            doubt -= min(odds[at], -0.5)
            continue
        if (
            doubt <= _DOUBT
            and abs(units.firsts[at] - units.firsts[ranges[count - 1, 1] - 1]) <= _FAR
        ):
            ranges[count - 1, 1] = at + 1
        else:
            ranges[count, 0], ranges[count, 1], count = at, at + 1, count + 1
        doubt = 0.0
    features = np.empty((count, PASSAGE_FEATURES), np.float32)
    tally, is_used = np.empty(TALLIES, np.float32), np.zeros(len(source_bounds), np.int32)
    for passage in range(count):
        first, last, row = ranges[passage, 0], ranges[passage, 1], features[passage]
        low, high, used, rising, tally[:] = len(source_bounds), 0, 0, 0, 0
        total = surest = most_evidence = 0.0
        for at in range(first, last):
            for column in range(TALLIES):
                tally[column] += units.tallies[at, column]
            for unit in range(units.firsts[at], units.lasts[at]):
                used += (is_used[unit] <= passage) * (source_bounds[unit + 1] - source_bounds[unit])
                low, high, is_used[unit] = min(low, unit), max(high, unit + 1), passage + 1
            total, surest = total + odds[at], max(surest, odds[at])
            most_evidence = max(most_evidence, units.tallies[at, counts.EVIDENCE])
            rising += at > first and units.firsts[at] >= units.firsts[at - 1]
        # All long passages are alike: their sums are scaled down.
        size, scale = tally[counts.SIZE], min(120 / tally[counts.SIZE], 1)
        row[0], row[1] = _squeezed(total / (last - first)), _squeezed(surest)
        row[2] = _squeezed(tally[counts.EVIDENCE] * scale)
        row[3] = _squeezed((tally[counts.EVIDENCE] - most_evidence) * scale)
        row[4], row[5] = math.log(1 + tally[counts.COVERED] * scale), math.log(min(last - first, 8))
        row[6] = math.log(min((source_bounds[high] - source_bounds[low]) / size, 8))
        row[7], row[8] = min(tally[counts.SOURCE_COVERED] / used, 1), tally[counts.EXPLAINED] / size
        row[9] = math.log(1 + min(max(traced - tally[counts.EXPLAINED], 0), 300)) / 3
        row[10] = rising / (last - first)
        describe(tally, row[11:])
    return Passages(ranges[:count], features)
