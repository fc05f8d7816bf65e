"""The two texts of an alignment, as the compiled loops read them.

A *unit* is a sentence, or a piece of one that is too long to compare whole. A *term* numbers one of
the checked text's word roots, from 1; term 0 stands for every root that it lacks.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from base.jit import allocating_kernel
from documents.text.words import Words

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

LONGEST_UNIT = 32
_PIECE = 20
ROOT_SHIFT = 16
ROOTS = 1 << 16
PRIOR_SENTENCES = 30.0
"""How far a word's general rarity outweighs its count in a short text."""


class Side(NamedTuple):
    hashes: NDArray[np.uint32]
    forms: NDArray[np.uint8]
    starts: Ints
    ends: Ints
    bounds: Ints
    """Unit `i` has the keywords from `bounds[i]` up to `bounds[i + 1]`."""
    unit_starts: Ints
    unit_ends: Ints
    unit_of: Ints
    """Each keyword's unit."""


class Vocabulary(NamedTuple):
    """The checked text's terms."""

    term_of_root: Ints
    terms: Ints
    """Each keyword's term."""
    rarity: Floats
    """For each term, minus the logarithm of the share of all sentences that hold it."""
    surprise: Floats
    """The same for the text's other sentences: low for the words of its topic."""


def side_of(words: Words) -> Side:
    sentences = words.sentence_bounds, words.sentence_starts, words.sentence_ends
    units = _cut_units(*sentences, words.starts, words.ends)
    return Side(words.hashes, words.forms, words.starts, words.ends, *units)


@allocating_kernel
def vocabulary_of(side: Side, rarity_of_root: Floats) -> Vocabulary:
    term_of_root, terms = np.zeros(ROOTS, np.int32), np.empty(len(side.hashes), np.int32)
    most, count = min(len(terms), ROOTS) + 1, 1
    rarity, uses = np.zeros(most, np.float32), np.zeros(most, np.float32)
    for at in range(len(terms)):
        root = side.hashes[at] >> ROOT_SHIFT
        if term_of_root[root] == 0:
            term_of_root[root], rarity[count], count = count, rarity_of_root[root], count + 1
        terms[at] = term_of_root[root]
        uses[terms[at]] += 1
    surprise = np.zeros(count, np.float32)
    for term in range(1, count):
        others = uses[term] - 1 + PRIOR_SENTENCES * math.exp(-rarity[term])
        surprise[term] = max(math.log((len(side.bounds) + PRIOR_SENTENCES) / others), 0.1)
    return Vocabulary(term_of_root, terms, rarity[:count], surprise)


@allocating_kernel
def _cut_units(
    sentences: Ints, sentence_starts: Ints, sentence_ends: Ints, starts: Ints, ends: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    most, unit = len(sentences) + len(starts) // 10, 0
    bounds, unit_of = np.empty(most, np.int32), np.empty(len(starts), np.int32)
    unit_starts, unit_ends = np.empty(most, np.int32), np.empty(most, np.int32)
    for sentence in range(len(sentences) - 1):
        first, size = sentences[sentence], sentences[sentence + 1] - sentences[sentence]
        pieces = 1 if size <= LONGEST_UNIT else (size + _PIECE - 1) // _PIECE
        for piece in range(pieces):
            low, high = first + size * piece // pieces, first + size * (piece + 1) // pieces
            bounds[unit] = low
            unit_starts[unit] = starts[low] if piece else sentence_starts[sentence]
            unit_ends[unit] = ends[high - 1] if piece < pieces - 1 else sentence_ends[sentence]
            for at in range(low, high):
                unit_of[at] = unit
            unit += 1
    bounds[unit] = len(starts)
    return bounds[: unit + 1], unit_starts[:unit], unit_ends[:unit], unit_of
