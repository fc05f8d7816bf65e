"""Describes a paired unit by its neighbours: borrowed sentences come in groups from one place."""

import math

import numpy as np

from base.jit import allocating_kernel, kernel
from search.alignment.sentences import COPIED, PAIR_FEATURES, Pairs
from search.alignment.sides import Floats, Ints

CONTEXT_FEATURES = (
    "alone",
    "stronger_neighbour",
    "weaker_neighbour",
    "stronger_side",
    "weaker_side",
    "matched_around",
    "matched_in_all",
    "centre_taken",
    "copied_neighbours",
    "unmatched_around",
    "surprise_nearby",
    "share_nearby",
    "between_matches",
    "telling_before",
    "telling_after",
    "nearest_match",
)
_PAIR = len(PAIR_FEATURES)
_IN_REGION, _OF_CENTRE, _SURPRISE, _IN_RUNS, _TELLING = map(
    PAIR_FEATURES.index,
    ("share_in_region", "share_of_centre", "surprise_in_centre", "share_in_runs", "telling_share"),
)


@allocating_kernel
def in_context(pairs: Pairs, bounds: Ints, odds: Floats) -> Floats:
    """Each judged unit's `PAIR_FEATURES` and `CONTEXT_FEATURES`, given their log odds so far."""
    chances, matched = pairs.alone.copy(), 0.0
    for entry in range(len(odds)):
        chances[pairs.judged[entry]] = 1 / (1 + math.exp(-odds[entry]))
    for unit in range(len(chances)):
        matched += chances[unit] * chances[unit] * (bounds[unit + 1] - bounds[unit])
    features = np.empty((len(pairs.judged), _PAIR + len(CONTEXT_FEATURES)), np.float32)
    for entry in range(len(features)):
        for feature in range(_PAIR):
            features[entry, feature] = pairs.features[pairs.judged[entry], feature]
        _describe(pairs, chances, pairs.judged[entry], matched, features[entry, _PAIR:])
    return features


@kernel
def _describe(pairs: Pairs, chances: Floats, unit: int, matched: float, row: Floats) -> None:
    """Fill the unit's `CONTEXT_FEATURES`, in their order."""
    centre, nearest = pairs.centres[unit], 0.0
    telling_before = telling_after = 0.0
    left = right = left_side = right_side = around = taken = copied = unmatched = 0.0
    surprise = share = before = after = 0.0
    for other in range(max(unit - 6, 0), min(unit + 7, len(chances))):
        step, chance = abs(other - unit), float(chances[other])
        if step == 0:
            continue
        unmatched += (1 - chance) / step
        if chance == 0:
            continue
        distance = max(pairs.firsts[other] - centre, centre - pairs.lasts[other], 0)
        nearness = 1 / (1 + (max(distance - step, 0) / 3) ** 2)
        support = chance * nearness
        around += chance / step
        if other < unit:
            left, left_side = left + support * (step == 1), left_side + support / step
            before = max(before, chance * (1.1 - 0.1 * step))
        else:
            right, right_side = right + support * (step == 1), right_side + support / step
            after = max(after, chance * (1.1 - 0.1 * step))
        is_copied = pairs.centres[other] == COPIED
        if distance == 0:
            taken = max(taken, 1.0 if is_copied else pairs.features[other, _OF_CENTRE])
        if step <= 3 and not is_copied:
            surprise += nearness * min(pairs.features[other, _SURPRISE], 1.0) / step
            share += nearness * pairs.features[other, _IN_REGION] / step
            telling = nearness * pairs.features[other, _TELLING] / step
            telling_before += telling * (other < unit)
            telling_after += telling * (other > unit)
        nearest = max(nearest, chance / (1 + distance / 10) / math.sqrt(step))
        if step <= 2:
            copied = max(copied, 1.0 if is_copied else chance * pairs.features[other, _IN_RUNS])
    row[0], row[1], row[2] = chances[unit], max(left, right), min(left, right)
    row[3], row[4] = max(left_side, right_side), min(left_side, right_side)
    row[5], row[6] = around / 2, math.log(1 + min(matched, 400.0)) / 3
    row[7], row[8], row[9] = taken, copied, unmatched / 2
    row[10], row[11], row[12] = surprise, share, min(before, after)
    row[13], row[14], row[15] = telling_before, telling_after, nearest
