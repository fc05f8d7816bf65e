"""Counts what each aligned unit shares with its place in the source. Tallies add up over units."""

import math

import numpy as np

from base.jit import allocating_kernel, kernel
from search.alignment.sides import LONGEST_UNIT, Floats, Ints, Mask, Side
from search.paraphrase.expansion import Expansion
from search.paraphrase.lexicon import UNKNOWN, Lexicon
from search.paraphrase.matching import Alignment
from search.paraphrase.meanings import rarity_of
from search.paraphrase.pairs import COSINE, IS_FOREIGN, SPAN_UNITS, SUBJECT_COSINE, Hits

(
    SIZE,
    SOURCE_SIZE,
    SOURCE_COVERED,
    SAME_WORDS,
    SAME_SURPRISE,
    NAME_SURPRISE,
    RARITY,
    RARITY_COVERED,
    SIDE_BY_SIDE,
    IN_ORDER,
    STOCK_COVERED,
    EXPLAINED,
    # `describe` gives these as shares of `SIZE`.
    COVERED,
    FIRM,
    WEAK,
    CROWDING,
    SURPRISE,
    SURPRISE_NEARBY,
    COVERED_ELSEWHERE,
    MEANING,
    SUBJECT,
    MISFIT,
    EVIDENCE,
    RIVAL,
    UNITS_MATCHED,
    FOLLOWING,
    UNKNOWN_WORDS,
    FOREIGN,
    TALLIES,
) = range(29)
SHARES = 11 + TALLIES - COVERED
"""The number of features that `describe` makes of a tally."""
_NEARBY = 3


@allocating_kernel
def tally_units(
    text: Side,
    expansion: Expansion,
    source: Side,
    lexicon: Lexicon,
    tile: Ints,
    hits: Hits,
    pairs: Floats,
    alignment: Alignment,
    stock: Mask,
    explained: Mask,
) -> Floats:
    """`explained` marks the keywords that shingles have already traced to this source."""
    tallies = np.zeros((tile[1] - tile[0], TALLIES), np.float32)
    strengths, places = np.empty((2, LONGEST_UNIT), np.float32), np.empty(LONGEST_UNIT, np.int32)
    covered = np.empty(SPAN_UNITS * LONGEST_UNIT, np.float32)
    for unit in range(len(tallies)):
        tally, start, end = tallies[unit], alignment.firsts[unit], alignment.lasts[unit]
        first, low = text.bounds[tile[0] + unit], source.bounds[tile[2] + start]
        size, span = text.bounds[tile[0] + unit + 1] - first, source.bounds[tile[2] + end] - low
        covered[:span] = 0
        for step in range(size):
            at, keyword = first + step - text.bounds[tile[0]], first + step
            row, best, nearby, elsewhere = (
                expansion.rows[expansion.words[keyword]],
                start + 0,
                0.0,
                0.0,
            )
            total = 0.0
            for place in range(tile[3] - tile[2]):
                if start - _NEARBY <= place < end + _NEARBY:
                    nearby = max(nearby, hits.surprises[at, place])
                if not start <= place < end:
                    elsewhere += hits.strengths[at, place]
                    continue
                total += hits.totals[at, place]
                if hits.surprises[at, place] > hits.surprises[at, best]:
                    best = place
            strength, surprise = hits.strengths[at, best], hits.surprises[at, best]
            strengths[0, step], places[step] = strength, hits.places[at, best]
            if strength:
                gain = max(strength - covered[places[step] - low], 0)
                covered[places[step] - low] += gain
                tally[SOURCE_COVERED] += gain
                is_same = source.hashes[places[step]] == text.hashes[keyword]
                tally[SAME_WORDS] += is_same
                tally[SAME_SURPRISE] += is_same * surprise
            rarity = rarity_of(lexicon.frequencies[row])
            tally[COVERED] += strength
            tally[FIRM] += strength > 0.6
            tally[WEAK] += 0 < strength < 0.35
            tally[CROWDING] += min(total - strength, 2)
            tally[SURPRISE] += surprise
            tally[NAME_SURPRISE] += surprise * lexicon.is_name[row]
            tally[RARITY] += rarity
            tally[RARITY_COVERED] += rarity * strength
            tally[SURPRISE_NEARBY] += nearby
            tally[COVERED_ELSEWHERE] += elsewhere * span / (len(hits.source_rows) - span + 12)
            tally[UNKNOWN_WORDS] += row == UNKNOWN
            tally[STOCK_COVERED] += strength * stock[keyword]
            tally[EXPLAINED] += explained[keyword]
        pair = pairs[unit, start, end - start - 1]
        tally[SIZE], tally[SOURCE_SIZE], tally[FOREIGN] = size, span, size * pair[IS_FOREIGN]
        tally[SIDE_BY_SIDE], tally[IN_ORDER] = _order(strengths[0], places[:size], strengths[1])
        tally[MEANING], tally[SUBJECT] = size * pair[COSINE], size * pair[SUBJECT_COSINE]
        tally[MISFIT] = size * abs(math.log((span + 2) / (size + 2)))
        tally[EVIDENCE], tally[RIVAL] = alignment.evidence[unit], alignment.rivals[unit]
        tally[UNITS_MATCHED] = size / (1 + math.exp(1 - alignment.evidence[unit]))
        for other in range(max(unit - 1, 0), min(unit + 2, len(tallies))):
            if other != unit and alignment.evidence[other] > 0:
                move = alignment.firsts[max(unit, other)] - alignment.lasts[min(unit, other)]
                tally[FOLLOWING] += tally[UNITS_MATCHED] / 2 * (-1 <= move <= 1)
    return tallies


@kernel
def describe(tally: Floats, out: Floats) -> None:
    """Fill `SHARES` features: the tally's counts, mostly as shares of its keywords."""
    size, covered, surprise = tally[SIZE] + 2, tally[COVERED] + 1, tally[SURPRISE] + 3
    out[0] = math.log(min(size, 120) / 20)
    out[1] = math.log((tally[SOURCE_SIZE] + 2) / size)
    out[2] = tally[SOURCE_COVERED] / (tally[SOURCE_SIZE] + 2)
    out[3] = tally[RARITY_COVERED] / (tally[RARITY] + 6)
    out[4], out[5] = tally[SAME_WORDS] / covered, tally[SAME_SURPRISE] / surprise
    out[6], out[7] = tally[NAME_SURPRISE] / surprise, tally[STOCK_COVERED] / covered
    out[8], out[9] = tally[SIDE_BY_SIDE] / covered, tally[IN_ORDER] / covered
    out[10] = (tally[SURPRISE] - tally[SAME_SURPRISE]) / size
    for count in range(COVERED, TALLIES):
        out[11 + count - COVERED] = tally[count] / size


@kernel
def _order(strengths: Floats, places: Ints, chains: Floats) -> tuple[float, float]:
    """The links whose neighbours land beside them, and the heaviest rising sequence of links."""
    beside = heaviest = 0.0
    for at in range(len(places)):
        nearest, chains[at] = 0.0, strengths[at]
        for before in range(at if strengths[at] else 0):
            if places[before] < places[at]:
                chains[at] = max(chains[at], chains[before] + strengths[at])
            if at - before <= 2 and 0 < abs(places[at] - places[before]) <= 2:
                nearest = max(nearest, min(strengths[at], strengths[before]))
        beside, heaviest = beside + nearest, max(heaviest, chains[at])
    return beside, heaviest
