"""Compares each unit of a stretch of the text with each place in a stretch of a source.

Two honest texts on one subject share its terms, but spread about, while a rewrite has each
sentence's words in one place. So a word counts for little if the source uses it everywhere, and
meanings are compared after the source's subject has been taken out of them.
"""

import math
from typing import NamedTuple

import numpy as np

from base.jit import allocating_kernel, kernel
from search.alignment.sides import Floats, Ints, Side
from search.paraphrase.expansion import RARE, ROOT, Expansion
from search.paraphrase.lexicon import UNKNOWN, Lexicon, Terms, row_of
from search.paraphrase.meanings import dot, meanings_of, shift_and_scale

_SLOTS = 1 << 12
LONGEST_STRETCH = 800
"""Keywords on either side of one tile, so that its table of terms never fills."""
_SURROUNDINGS = 2000
"""Keywords on each side from which a source's own use of a word is counted."""
SPAN_UNITS = 3
"""A unit may draw on a *span* of up to this many of the source's."""
_SUBJECT_SHARE = 0.75
COSINE, SUBJECT_COSINE, IS_FOREIGN, PAIR_FEATURES = 0, 1, 2, 14


class Hits(NamedTuple):
    """For each of the text's keywords and each of the source's units, the best link."""

    strengths: Floats
    """From 0 to 1."""
    surprises: Floats
    """The strength times how unexpected it is, given how often these two texts use the word."""
    places: Ints
    """The source's keyword."""
    totals: Floats
    """The strengths of all its links. In two lists of like things, all words are linked."""
    source_rows: Ints
    """For each of the source's keywords, its row in the lexicon."""


@kernel
def _slot_of(keys: Terms, heads: Ints, term: np.uint32) -> int:
    slot = np.int64(term ^ term >> 16) & _SLOTS - 1
    while heads[slot] and keys[slot] != term:
        slot = slot + 1 & _SLOTS - 1
    return int(slot)


@allocating_kernel
def find_hits(text: Side, expansion: Expansion, source: Side, lexicon: Lexicon, tile: Ints) -> Hits:
    """A tile is the text's first and last unit, then the source's."""
    first, last = text.bounds[tile[0]], text.bounds[tile[1]]
    low, high = source.bounds[tile[2]], source.bounds[tile[3]]
    keys, heads = np.empty(_SLOTS, np.uint32), np.zeros(_SLOTS, np.int32)
    chain, rows = np.empty(2 * (high - low) + 1, np.int32), np.empty(high - low, np.int32)
    for at in range(high - low):
        term = source.hashes[low + at]
        rows[at] = row_of(lexicon.terms, lexicon.buckets, term)
        for is_root in range(1 + (lexicon.frequencies[rows[at]] < RARE)):
            key, node = np.uint32(term | ROOT * is_root), 2 * at + is_root + 1
            slot = _slot_of(keys, heads, key)
            keys[slot], chain[node], heads[slot] = key, heads[slot], node
    around = source.hashes[max(low - _SURROUNDINGS, 0) : high + _SURROUNDINGS]
    uses = np.zeros(len(chain), np.float32)
    for term in around:
        uses[heads[_slot_of(keys, heads, term)]] += 1

    shape = last - first, tile[3] - tile[2]
    numbers = np.zeros((3, *shape), np.float32)
    hits = Hits(numbers[0], numbers[1], np.empty(shape, np.int32), numbers[2], rows)
    for at in range(last - first):
        word = expansion.words[first + at]
        for link in range(expansion.link_starts[word], expansion.link_starts[word + 1]):
            entry = heads[_slot_of(keys, heads, expansion.targets[link])]
            if not entry:
                continue
            chance = expansion.chances[link]
            usual = expansion.frequencies[link] + 0.5 * expansion.shares[word] * chance + 3e-5
            usual += max(uses[entry] - 1, 0) / (len(around) + 300)
            strength = min(chance / 0.35, 1) ** 0.5
            surprise = strength * max(-math.log(12 * usual), 0.1)
            while entry:
                place, entry = low + (entry - 1 >> 1), chain[entry]
                unit = source.unit_of[place] - tile[2]
                hits.totals[at, unit] += strength
                if surprise > hits.surprises[at, unit]:
                    hits.strengths[at, unit], hits.surprises[at, unit] = strength, surprise
                    hits.places[at, unit] = place
    return hits


@allocating_kernel
def language_of(lexicon: Lexicon, rows: Ints) -> int:
    """The language of most of these words, or -1 if the lexicon knows none of them."""
    counts, best = np.zeros(129, np.int32), 0
    for row in rows:
        language = lexicon.languages[row] + 1
        counts[language] += row != UNKNOWN
        best = language if counts[language] > counts[best] else best
    return best - 1


@allocating_kernel
def _cosines(ours: Floats, theirs: Floats) -> tuple[Floats, Floats, Floats]:
    """Of our units with theirs; of theirs with the next ones; of ours with the subject."""
    subject, centred = np.zeros(theirs.shape[1], np.float32), np.empty(theirs.shape[1], np.float32)
    for place in range(len(theirs)):
        for axis in range(len(subject)):
            subject[axis] += theirs[place, axis]
    # A few units do not show what the subject is.
    share = _SUBJECT_SHARE / (len(theirs) + 4)
    across = np.empty((len(ours), len(theirs)), np.float32)
    onwards, to_subject = (
        np.zeros((len(theirs), SPAN_UNITS), np.float32),
        np.empty(len(ours), np.float32),
    )
    for place in range(len(theirs)):
        shift_and_scale(theirs[place], subject, share, theirs[place])
        for step in range(min(SPAN_UNITS, place + 1)):
            onwards[place - step, step] = dot(theirs[place - step], theirs[place])
    for unit in range(len(ours)):
        to_subject[unit] = dot(ours[unit], subject) / math.sqrt(dot(subject, subject) + 1e-3)
        shift_and_scale(ours[unit], subject, share, centred)
        for place in range(len(theirs)):
            across[unit, place] = dot(centred, theirs[place])
    return across, onwards, to_subject


@allocating_kernel
def describe_pairs(
    text: Side, expansion: Expansion, source: Side, lexicon: Lexicon, tile: Ints, hits: Hits
) -> Floats:
    """`PAIR_FEATURES` by unit, by the span's first unit and by its length less one.

    A span that would reach past the tile repeats the one before it.
    """
    units, places, first = tile[1] - tile[0], tile[3] - tile[2], text.bounds[tile[0]]
    bounds = np.empty(places + 1, np.int32)
    for place in range(places + 1):
        bounds[place] = source.bounds[tile[2] + place] - source.bounds[tile[2]]
    theirs = meanings_of(lexicon, hits.source_rows, bounds)
    across, onwards, to_subject = _cosines(expansion.meanings[tile[0] : tile[1]], theirs)
    # For each span: the length of its vector, and the logarithm of its size.
    spans, weights = np.empty((places, SPAN_UNITS, 2), np.float32), np.empty(places, np.float32)
    rivals = np.zeros((places, 2), np.float32)
    for place in range(places):
        weights[place] = math.sqrt(bounds[place + 1] - bounds[place])
        for unit in range(units):
            rivals[place, 1] = max(rivals[place, 1], min(rivals[place, 0], across[unit, place]))
            rivals[place, 0] = max(rivals[place, 0], across[unit, place])
    for place in range(places):
        square = 1e-3
        for last in range(place, min(place + SPAN_UNITS, places)):
            for other in range(place, last + 1):
                product = weights[other] * weights[last] * onwards[other, last - other]
                square += product if other == last else 2 * product
            spans[place, last - place, 0] = math.sqrt(max(square, 1e-3))
            spans[place, last - place, 1] = math.log(bounds[last + 1] - bounds[place] + 2)

    features = np.empty((units, places, SPAN_UNITS, PAIR_FEATURES), np.float32)
    sums, language = (
        np.empty((SPAN_UNITS, 2, places), np.float32),
        language_of(lexicon, hits.source_rows),
    )
    for unit in range(units):
        low, high = text.bounds[tile[0] + unit], text.bounds[tile[0] + unit + 1]
        _sum_best_hits(hits, low - first, high - first, sums)
        foreign, usual, size = 0.0, 0.0, high - low
        for at in range(low, high):
            word = expansion.rows[expansion.words[at]]
            foreign += (word != UNKNOWN and lexicon.languages[word] != language) / size
        for place in range(places):
            usual += sums[0, 0, place] / (bounds[-1] + 24)
        root, log_size = math.sqrt(size + 2), math.log(size + 2)
        for place in range(places):
            product = 0.0
            for span in range(SPAN_UNITS):
                more, row = min(span, places - 1 - place), features[unit, place, span]
                product += (more == span) * weights[place + more] * across[unit, place + more]
                cosine, log_span = product / spans[place, more, 0], spans[place, more, 1]
                span_size, covered = bounds[place + more + 1] - bounds[place], sums[more, 1, place]
                rival = rivals[place, int(across[unit, place] >= rivals[place, 0])]
                row[COSINE], row[SUBJECT_COSINE], row[IS_FOREIGN] = (
                    cosine,
                    to_subject[unit],
                    foreign,
                )
                row[3], row[4] = cosine * root, rival
                row[5] = (sums[more, 0, place] - covered * (log_span - 2.6)) / root
                row[6], row[7] = usual * span_size / root, covered / root
                row[8], row[9] = covered / (size + 2), covered / (span_size + 2)
                row[10], row[11] = log_size, log_span - log_size
                row[12], row[13] = abs(log_span - log_size), span
    return features


@kernel
def _sum_best_hits(hits: Hits, first: int, last: int, sums: Floats) -> None:
    """Over these keywords, for each span: their best surprises, and their best strengths."""
    sums[:] = 0
    for at in range(first, last):
        for side in range(2):
            values = hits.strengths[at] if side else hits.surprises[at]
            for place in range(len(values)):
                sums[0, side, place] += values[place]
            for place in range(len(values) - 1):
                sums[1, side, place] += max(values[place], values[place + 1])
            for place in range(len(values) - 2):
                sums[2, side, place] += max(values[place], values[place + 1], values[place + 2])
