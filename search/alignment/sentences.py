"""Pairs each unit of the checked text with the source's closest, and describes the pair in numbers.

Units are compared as sets of word roots, so word order costs little. The size of two sets' overlap
is their longest sorted common subsequence; a table of terms finds it without sorting.
"""

import math
from typing import NamedTuple

import numpy as np

from base.jit import allocating_kernel, kernel
from search.alignment.runs import Runs
from search.alignment.sides import (
    LONGEST_UNIT,
    PRIOR_SENTENCES,
    ROOT_SHIFT,
    Floats,
    Ints,
    Mask,
    Side,
    Vocabulary,
)

PAIR_FEATURES = (
    "size",
    "share_in_centre",
    "share_in_window",
    "share_in_region",
    "share_in_source",
    "share_of_centre",
    "surprise_in_centre",
    "surprise_beside",
    "share_in_order",
    "share_side_by_side",
    "share_spelt_alike",
    "share_in_runs",
    "longest_run",
    "words_in_centre",
    "rarity",
    "telling_in_window",
    "telling_share",
    "lead_over_rival",
    "units_in_source",
)
"""The *centre* is the source's unit; the *window* adds one unit each side, the *region* three."""
_PAIR = len(PAIR_FEATURES)

LONG_RUN = 12
"""Keywords in a run that is a match whatever is around it."""
_REACH = 8
"""Units looked at on each side of a likely match."""
_LIKELY = 0.15
_LONGEST_LIST = 64
"""A term in more of the source's units nominates none, which keeps the work linear."""

_CENTRE, _BEFORE, _AFTER, _REGION, _ORDERED, _ADJACENT, _SPELT = 1, 2, 4, 8, 16, 32, 64
UNSEEN, COPIED = -1, -2


class Pairs(NamedTuple):
    """For each unit of the checked text."""

    centres: Ints
    """The source's closest unit, or a negative number."""
    firsts: Ints
    lasts: Ints
    """The source's units that it draws on."""
    alone: Floats
    """The chance that it is borrowed, judged without its neighbours."""
    features: Floats
    shared: Mask
    """For each keyword: is it in the window?"""
    telling: Floats
    """For each shared keyword: how unexpected it is, in whichever text uses it more."""
    judged: Ints
    """The units that are neither copied whole nor ruled out."""


class _Postings(NamedTuple):
    """The source's keywords by term, and room to work in."""

    terms: Ints
    heads: Ints
    chain: Ints
    counts: Ints
    surprise: Floats
    slots: Ints
    marks: Ints
    votes: Floats
    voted: Ints
    rivals: Floats


@allocating_kernel
def pair_units(
    text: Side, vocabulary: Vocabulary, source: Side, runs: Runs, hits: Ints, weights: Floats
) -> Pairs:
    """Pair the units that have a run or a hit, and those near a likely match."""
    units, terms, keywords = len(text.unit_starts), len(vocabulary.rarity), len(source.hashes)
    pairs = Pairs(
        np.full(units, UNSEEN, np.int32),
        np.empty(units, np.int32),
        np.empty(units, np.int32),
        np.zeros(units, np.float32),
        np.empty((units, _PAIR), np.float32),
        np.zeros(len(text.hashes), np.bool_),
        np.empty(len(text.hashes), np.float32),
        np.empty(units, np.int32),
    )
    postings = _Postings(
        np.empty(keywords, np.int32),
        np.zeros(terms, np.int32),
        np.empty(keywords, np.int32),
        np.zeros(terms, np.int32),
        np.empty(terms, np.float32),
        np.zeros(terms, np.int32),
        np.empty(LONGEST_UNIT + 1, np.int32),
        np.zeros(len(source.bounds), np.float32),
        np.empty(len(source.bounds), np.int32),
        np.empty(units, np.float32),
    )
    seeds = np.zeros(units, np.bool_)
    for at in hits:
        seeds[text.unit_of[at]] = True
    count = _pair_units(text, vocabulary, source, runs, seeds, weights, postings, pairs)
    return Pairs(*pairs[:-1], pairs.judged[:count])


@kernel
def _pair_units(
    text: Side,
    vocabulary: Vocabulary,
    source: Side,
    runs: Runs,
    seeds: Mask,
    weights: Floats,
    postings: _Postings,
    pairs: Pairs,
) -> int:
    _list_terms(vocabulary, source, postings)
    centres, alone, bounds, lengths = pairs.centres, pairs.alone, text.bounds, runs.lengths
    # With a plain 0, numba would compile each function that takes `unit` twice.
    units, unit, horizon, count = len(seeds), int(np.int64(0)), 0, 0
    while unit < units:
        in_runs, least = False, LONG_RUN
        if centres[unit] == UNSEEN:
            for at in range(bounds[unit], bounds[unit + 1]):
                in_runs, least = in_runs or lengths[at] > 0, min(least, lengths[at])
        if centres[unit] != UNSEEN or not (in_runs or seeds[unit] or unit < horizon):
            unit += 1
            continue
        if least == LONG_RUN:
            centres[unit], alone[unit] = COPIED, 1.0
            for at in range(bounds[unit], bounds[unit + 1]):
                pairs.shared[at], pairs.telling[at] = True, _telling(vocabulary, postings, at)
            pairs.firsts[unit] = source.unit_of[runs.places[bounds[unit]]]
            pairs.lasts[unit] = source.unit_of[runs.places[bounds[unit + 1] - 1]]
        else:
            centre = _nominate(text, vocabulary, source, runs, postings, pairs, unit)
            _compare(text, vocabulary, source, runs, weights, postings, pairs, unit, centre)
        if alone[unit] >= _LIKELY:
            horizon, unit = max(horizon, unit + _REACH + 1), max(unit - _REACH, 0)
    if horizon == 0:
        return 0

    for unit in range(units):
        if centres[unit] >= 0 and alone[unit] < 0.9:
            # Now that its neighbours are known, a place near theirs may be the better guess.
            centre = _nominate(text, vocabulary, source, runs, postings, pairs, unit)
            if centre != centres[unit]:
                _compare(text, vocabulary, source, runs, weights, postings, pairs, unit, centre)
        if centres[unit] >= 0:
            pairs.judged[count] = unit
            count += 1
    return count


@kernel
def _list_terms(vocabulary: Vocabulary, source: Side, postings: _Postings) -> None:
    """Chain each term's keywords, one a unit, and say how unexpected it is in any one unit."""
    heads, counts, unit_of = postings.heads, postings.counts, source.unit_of
    for place in range(len(source.hashes) - 1, -1, -1):
        term = vocabulary.term_of_root[source.hashes[place] >> ROOT_SHIFT]
        postings.terms[place] = term
        if term and (heads[term] == 0 or unit_of[heads[term] - 1] != unit_of[place]):
            postings.chain[place], heads[term] = heads[term], place + 1
            counts[term] += 1
    for term in range(len(counts)):
        if counts[term]:
            others = counts[term] - 1 + PRIOR_SENTENCES * math.exp(-vocabulary.rarity[term])
            postings.surprise[term] = math.log((len(source.bounds) + PRIOR_SENTENCES) / others)


@kernel
def _nominate(
    text: Side,
    vocabulary: Vocabulary,
    source: Side,
    runs: Runs,
    postings: _Postings,
    pairs: Pairs,
    unit: int,
) -> int:
    """The source's unit that shares the most unexpected words, or lies near a neighbour's."""
    votes, voted, slots, count = postings.votes, postings.voted, postings.slots, 0
    low, high, spare = text.bounds[unit], text.bounds[unit + 1], 0
    for at in range(low, high):
        term = vocabulary.terms[at]
        link = 0 if slots[term] else postings.heads[term]
        slots[term] = 1
        is_listed = postings.counts[term] <= _LONGEST_LIST
        if not is_listed:
            spare = source.unit_of[postings.heads[term] - 1]
            link = runs.places[at] + 1 if runs.lengths[at] else 0
        while link:
            other = source.unit_of[link - 1]
            voted[count] = other
            count += votes[other] == 0
            votes[other] += postings.surprise[term]
            link = postings.chain[link - 1] if is_listed else 0
    for at in range(low, high):
        slots[vocabulary.terms[at]] = 0

    before = after = -100
    for step in range(4, 0, -1):
        if unit >= step and pairs.alone[unit - step] >= 0.5:
            before = pairs.lasts[unit - step]
        if unit + step < len(pairs.alone) and pairs.alone[unit + step] >= 0.5:
            after = pairs.firsts[unit + step]
    best, most = before if before >= 0 else after if after >= 0 else spare, 0.0
    for entry in range(count):
        other = voted[entry]
        # A long unit shares more words by chance.
        score = votes[other] * (1.0 - 0.008 * (source.bounds[other + 1] - source.bounds[other]))
        score += max(0.0, 6.0 - 0.75 * min(abs(other - before - 1), abs(after - 1 - other)))
        if score > most:
            best, most = other, score
    postings.rivals[unit] = 0
    for entry in range(count):
        if abs(voted[entry] - best) > 1:
            postings.rivals[unit] = max(postings.rivals[unit], votes[voted[entry]])
        votes[voted[entry]] = 0
    return best


@kernel
def _telling(vocabulary: Vocabulary, postings: _Postings, at: int) -> float:
    term = vocabulary.terms[at]
    in_source = postings.surprise[term] if postings.counts[term] else vocabulary.rarity[term]
    return float(max(min(vocabulary.surprise[term], in_source), 0.1))


@kernel
def _compare(
    text: Side,
    vocabulary: Vocabulary,
    source: Side,
    runs: Runs,
    weights: Floats,
    postings: _Postings,
    pairs: Pairs,
    unit: int,
    centre: int,
) -> None:
    """Fill the unit's `PAIR_FEATURES`, in their order, and what follows from them."""
    slots, marks, terms = postings.slots, postings.marks, vocabulary.terms
    low, high = text.bounds[unit], text.bounds[unit + 1]
    for at in range(high - 1, low - 1, -1):
        slots[terms[at]], marks[at - low + 1] = at - low + 1, 0
    previous = previous_place = -9
    for other in range(max(centre - 3, 0), min(centre + 4, len(source.bounds) - 1)):
        step = other - centre
        zone = _CENTRE if step == 0 else _BEFORE if step == -1 else _AFTER if step == 1 else _REGION
        for place in range(source.bounds[other], source.bounds[other + 1]):
            slot = slots[postings.terms[place]]
            if slot == 0:
                continue
            marks[slot] |= zone
            if zone == _REGION:
                continue
            if source.forms[place] == text.forms[low + slot - 1]:
                marks[slot] |= _SPELT
            if place - previous_place <= 2 and 0 < abs(slot - previous) <= 2:
                in_order = slot == previous + 1 and place == previous_place + 1
                marks[slot] |= _ADJACENT | _ORDERED * in_order
                marks[previous] |= _ADJACENT | _ORDERED * in_order
            previous, previous_place = slot, place

    size = in_centre = ordered = adjacent = spelt = in_runs = longest = 0
    whole = central = window = region = anywhere = surprise = before = after = 0.0
    telling = all_telling = 0.0
    for at in range(low, high):
        term = terms[at]
        mark, rarity = marks[slots[term]], vocabulary.rarity[term]
        pairs.shared[at] = runs.lengths[at] > 0 or mark & (_CENTRE | _BEFORE | _AFTER) != 0
        in_runs, longest = in_runs + (runs.lengths[at] > 0), max(longest, runs.lengths[at])
        is_repeat = slots[term] != at - low + 1
        pairs.telling[at] = 0.0 if is_repeat else _telling(vocabulary, postings, at)
        if is_repeat:
            continue
        all_telling += pairs.telling[at]
        telling += pairs.telling[at] * pairs.shared[at]
        size, whole = size + 1, whole + rarity
        anywhere += rarity * (postings.counts[term] > 0)
        if mark == 0:
            continue
        region, window = region + rarity, window + rarity * (mark != _REGION)
        ordered, adjacent = ordered + (mark & _ORDERED != 0), adjacent + (mark & _ADJACENT != 0)
        spelt += mark & _SPELT != 0
        if mark & _CENTRE:
            in_centre, central = in_centre + 1, central + rarity
            surprise += postings.surprise[term]
        else:
            # A stray word next door is common; one that stands by another shared word is not.
            credit = postings.surprise[term] * (1.0 if mark & _ADJACENT else 0.5)
            before += credit * (mark & _BEFORE != 0)
            after += credit * (mark & _AFTER != 0)
    for at in range(low, high):
        slots[terms[at]] = 0

    row = pairs.features[unit]
    row[0], row[1], row[2] = math.log(size), central / whole, window / whole
    row[3], row[4] = region / whole, anywhere / whole
    row[5] = in_centre / (source.bounds[centre + 1] - source.bounds[centre])
    row[6], row[7] = min(surprise, 60.0) / 20, min(max(before, after), 40.0) / 20
    row[8], row[9], row[10] = ordered / size, adjacent / size, spelt / size
    row[11], row[12] = in_runs / (high - low), min(longest, LONG_RUN) / LONG_RUN
    row[13], row[14] = math.sqrt(in_centre), whole / size / 5
    row[15], row[16] = min(telling, 60.0) / 20, telling / all_telling
    row[17] = min(max(surprise - postings.rivals[unit], -10.0), 30.0) / 10
    row[18] = math.log(min(len(source.bounds), 500)) / 3
    odds = float(weights[_PAIR])
    for feature in range(_PAIR):
        odds += weights[feature] * row[feature]
    pairs.alone[unit], pairs.centres[unit] = 1 / (1 + math.exp(-odds)), centre
    pairs.firsts[unit], pairs.lasts[unit] = centre - (before >= 7), centre + (after >= 7)
