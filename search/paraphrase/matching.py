"""Chooses each unit's place in the source, by a hidden Markov model.

A rewrite keeps the order of the facts, so places that follow each other support each other.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from base.jit import allocating_kernel, kernel
from search.alignment.sides import Floats, Ints, Mask

Chances = NDArray[np.float64]

_ENTER, _LEAVE, _AT_PARAGRAPH = 0.03, 0.15, 2.5
_STEPS = np.array([0.01, 0.015, 0.02, 0.03, 0.06, 0.14, 0.4, 0.1, 0.04, 0.02, 0.015, 0.01, 0.01])
_SAME_PLACE, _JUMP = 5, 0.002
"""The chances of moving on by each number of the source's units; `_SAME_PLACE` indexes no move."""
_LEAST_EVIDENCE, _MOST_EVIDENCE = -4.0, 25.0


class Alignment(NamedTuple):
    """For each of the text's units."""

    odds: Floats
    firsts: Ints
    lasts: Ints
    """It draws on the source's units from `firsts` up to `lasts`, counted within the tile."""
    evidence: Floats
    """The log odds by its own words alone."""
    rivals: Floats
    """The same for the best place that is not beside this one."""


@allocating_kernel
def align_units(odds: Floats, opens_paragraph: Mask) -> Alignment:
    """`odds` are those of each unit, first unit of a span and length less one.

    The last state is the writer's own text.
    """
    units, own = odds.shape[0], odds.shape[1]
    evidence, spans = np.empty((units, own), np.float32), np.empty((units, own), np.int32)
    likely = np.ones((units, own + 1))
    for unit in range(units):
        for place in range(own):
            best = 0
            for more in range(min(odds.shape[2], own - place)):
                best = more if odds[unit, place, more] > odds[unit, place, best] else best
            evidence[unit, place] = max(odds[unit, place, best], _LEAST_EVIDENCE)
            likely[unit, place] = math.exp(min(evidence[unit, place], _MOST_EVIDENCE))
            spans[unit, place] = best + 1
    forward, backward = np.zeros((units, own + 1)), np.ones((units, own + 1))
    _forward(likely, spans, opens_paragraph, forward)
    _backward(likely, spans, opens_paragraph, backward)

    numbers, places = np.empty((3, units), np.float32), np.empty((2, units), np.int32)
    for unit in range(units):
        borrowed, most, best, rival = 1e-30, -1.0, 0, _LEAST_EVIDENCE
        for place in range(own):
            chance = forward[unit, place] * backward[unit, place]
            borrowed, best, most = (
                borrowed + chance,
                place if chance > most else best,
                max(most, chance),
            )
        for place in range(own):
            if place + spans[unit, place] <= best or place >= best + spans[unit, best]:
                rival = max(rival, evidence[unit, place])
        numbers[0, unit] = math.log(borrowed / (forward[unit, own] * backward[unit, own] + 1e-30))
        numbers[1, unit], numbers[2, unit] = evidence[unit, best], rival
        places[0, unit], places[1, unit] = best, best + spans[unit, best]
    return Alignment(numbers[0], places[0], places[1], numbers[1], numbers[2])


@kernel
def _forward(likely: Chances, spans: Ints, opens_paragraph: Mask, forward: Chances) -> None:
    own = spans.shape[1]
    for unit in range(len(forward)):
        ease = _AT_PARAGRAPH if opens_paragraph[unit] else 1.0
        enter, leave, row = _ENTER * ease, _LEAVE * ease, forward[unit]
        outside = forward[unit - 1, own] if unit else 1.0
        row[:own] = outside * enter / own + (1 - outside) * (1 - leave) * _JUMP
        row[own] = outside * (1 - enter) + (1 - outside) * leave
        for origin in range(own if unit else 0):
            start = origin + spans[unit - 1, origin] - 1 - _SAME_PLACE
            for place in range(max(start, 0), min(start + len(_STEPS), own)):
                row[place] += forward[unit - 1, origin] * (1 - leave) * _STEPS[place - start]
        _weigh(row, likely[unit])


@kernel
def _backward(likely: Chances, spans: Ints, opens_paragraph: Mask, backward: Chances) -> None:
    """It uses `likely` up."""
    own = spans.shape[1]
    for unit in range(len(backward) - 2, -1, -1):
        ease = _AT_PARAGRAPH if opens_paragraph[unit + 1] else 1.0
        enter, leave, row, after = _ENTER * ease, _LEAVE * ease, backward[unit], likely[unit + 1]
        _weigh(after, backward[unit + 1])
        row[:own] = after[own] * leave + (1 - after[own]) * (1 - leave) * _JUMP
        row[own] = after[own] * (1 - enter) + (1 - after[own]) * enter / own
        for origin in range(own):
            start = origin + spans[unit, origin] - 1 - _SAME_PLACE
            for place in range(max(start, 0), min(start + len(_STEPS), own)):
                row[origin] += after[place] * (1 - leave) * _STEPS[place - start]


@kernel
def _weigh(chances: Chances, weights: Chances) -> None:
    """Multiply, and make the sum 1."""
    total = 0.0
    for state in range(len(chances)):
        chances[state] *= weights[state]
        total += chances[state]
    for state in range(len(chances)):
        chances[state] /= total
