"""A unit's meaning as one vector: the sum of its words', weighted by their rarity.

It is blunter than the links, but needs no link: it also sees a word that became a phrase.
"""

import math

import numpy as np

from base.jit import allocating_kernel, kernel, summing_kernel
from search.alignment.sides import Floats, Ints
from search.paraphrase.lexicon import UNKNOWN, Lexicon


@kernel
def rarity_of(frequency: float) -> float:
    return max(-math.log(100 * frequency + 1e-3), 0.1)


@allocating_kernel
def meanings_of(lexicon: Lexicon, rows: Ints, bounds: Ints) -> Floats:
    """For the units that `bounds` cuts the words into, each a vector of length 1, or of zeros."""
    vectors, quarter = lexicon.vectors, lexicon.vectors.shape[1]
    meanings = np.zeros((len(bounds) - 1, 4 * quarter), np.float32)
    for unit in range(len(meanings)):
        meaning, total = meanings[unit], np.float32(0)
        for at in range(bounds[unit], bounds[unit + 1]):
            if rows[at] != UNKNOWN:
                weight = np.float32(rarity_of(lexicon.frequencies[rows[at]]))
                packed, total = vectors[rows[at]], total + weight
                for part in range(4):
                    numbers = meaning[part * quarter : (part + 1) * quarter]
                    for axis in range(quarter):
                        numbers[axis] += weight * np.float32(np.int32(packed[axis] >> 2 * part & 3))
        for axis in range(len(meaning)):
            meaning[axis] -= np.float32(1.5) * total
        shift_and_scale(meaning, meaning, 0.0, meaning)
    return meanings


@summing_kernel
def dot(one: Floats, other: Floats) -> float:
    total = np.float32(0)
    for axis in range(len(one)):
        total += one[axis] * other[axis]
    return float(total)


@kernel
def shift_and_scale(vector: Floats, centre: Floats, share: float, out: Floats) -> None:
    """Take this share of the centre away, and make the length 1."""
    for axis in range(len(out)):
        out[axis] = vector[axis] - np.float32(share) * centre[axis]
    scale = np.float32(1 / math.sqrt(dot(out, out) + 1e-3))
    for axis in range(len(out)):
        out[axis] *= scale
