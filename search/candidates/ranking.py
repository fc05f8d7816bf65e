"""Which documents are worth aligning? Those whose hits are rare and lie close together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from base.jit import kernel
from documents.text.words import Words
from indexer.contract import Hashes
from indexer.fingerprints.hashes import SHINGLE_WORDS, sentence_fingerprints, shingles
from search.alignment.sides import Floats, Ints, Mask
from settings.check import CheckSettings

Ids = NDArray[np.int64]

_COOLING = 0.06
"""What a cluster of hits loses with each keyword that is not hit; a rare hit keyword adds 1."""
_SCATTERED = 0.1
"""What hits outside a document's best cluster add to its rank."""
_STRONG = 8.0
"""A cluster that is aligned even where a better source covers it."""
RIVAL_MERIT = 4.5
"""More than one lone hit: such a document may hold text that a better source explains."""

_UNTIL, _HEAT, _PEAK, _PLACE, _TOTAL, _RAW_HEAT, _RAW_PEAK = range(7)


@dataclass(frozen=True, slots=True)
class Probes:
    """A text's fingerprints in its order, each only where it first occurs."""

    fingerprints: Hashes
    firsts: Ints
    lasts: Ints
    """Each stands for the keywords from `firsts` up to `lasts`."""
    of_shingle: Ints
    """The probe of the shingle at each keyword, or -1."""


@dataclass(frozen=True, slots=True)
class Candidates:
    """The documents worth a look, best first. A document's *rank* is its place here."""

    ids: Ids
    merits: Floats
    places: Ints
    """The keyword at which its hits are densest."""
    is_strong: Mask
    leads: Ints
    """The keyword at which it is most clearly the best holder of some stretch, or -1."""
    sentence_holders: Ids
    sentence_places: Ints

    def sentences_in(self, document: int) -> Ints:
        """The first keywords of the sentences that it holds, in whatever word order."""
        places: Ints = self.sentence_places[self.sentence_holders == document]
        return places


def probes_of(words: Words, skipped: Mask) -> Probes:
    of_words, of_sentences = shingles(words), sentence_fingerprints(words)
    most = len(of_words) + len(of_sentences)
    fingerprints, spans = np.empty(most, np.uint64), np.empty((2, most), np.int32)
    of_shingle = np.full(len(of_words), -1, np.int32)
    slots = np.zeros(2 << most.bit_length(), np.int32)
    bounds = words.sentence_bounds
    count = _list_probes(
        of_words, of_sentences, bounds, skipped, slots, fingerprints, spans, of_shingle
    )
    return Probes(fingerprints[:count], spans[0, :count], spans[1, :count], of_shingle)


def rank(probes: Probes, positions: Ints, documents: Ids, settings: CheckSettings) -> Candidates:
    """Rank one collection's documents. The rows are ordered by position, as in `Holders`."""
    numbers, ids = np.empty(len(documents), np.int32), np.empty(len(documents), np.int64)
    slots = np.zeros(2 << len(documents).bit_length(), np.int32)
    ids = ids[: _number_documents(documents, slots, numbers, ids)]
    spans, common = (probes.firsts, probes.lasts), settings.stock_holders

    whole, won = np.zeros((2, len(ids), 8), np.float32)
    _cluster(positions, numbers, *spans, common, np.empty(0, np.float32), whole)
    merit = whole[:, _PEAK] + _SCATTERED * whole[:, _TOTAL]
    _cluster(positions, numbers, *spans, common, merit, won)
    own_merit = won[:, _PEAK] + _SCATTERED * won[:, _TOTAL]

    is_long = whole[:, _RAW_PEAK] >= 0.75 * settings.never_stock_keywords
    is_strong = is_long | (whole[:, _PEAK] >= _STRONG)
    # In a large index nearly all have one chance hit, and would only be sorted.
    kept = (is_strong | (own_merit > 0) | (merit >= RIVAL_MERIT)).nonzero()[0]
    order = kept[np.lexsort((ids[kept], -merit[kept], -own_merit[kept]))]
    of_sentences = (probes.lasts - probes.firsts > SHINGLE_WORDS)[positions].nonzero()[0]
    return Candidates(
        ids=ids[order],
        merits=merit[order],
        places=whole[order, _PLACE].astype(np.int32),
        is_strong=is_strong[order],
        leads=np.where(own_merit > 0, won[:, _PLACE], -1).astype(np.int32)[order],
        sentence_holders=documents[of_sentences],
        sentence_places=probes.firsts[positions[of_sentences]],
    )


@kernel
def _list_probes(
    of_words: Hashes,
    of_sentences: Hashes,
    bounds: Ints,
    skipped: Mask,
    slots: Ints,
    fingerprints: Hashes,
    spans: Ints,
    of_shingle: Ints,
) -> int:
    count, mask = 0, len(slots) - 1
    for sentence in range(len(of_sentences)):
        low, high = bounds[sentence], bounds[sentence + 1]
        for at in range(low - 1, min(high, len(of_words))):
            is_sentence = at < low
            fingerprint = of_sentences[sentence] if is_sentence else of_words[at]
            first, last = (low + 0, high + 0) if is_sentence else (at, at + SHINGLE_WORDS)
            if fingerprint == 0 or skipped[first] or skipped[last - 1]:
                continue
            slot = int(np.int64(fingerprint)) & mask
            while slots[slot] and fingerprints[slots[slot] - 1] != fingerprint:
                slot = (slot + 1) & mask
            if slots[slot] == 0:
                fingerprints[count], spans[0, count], spans[1, count] = fingerprint, first, last
                slots[slot] = count = count + 1
            if not is_sentence:
                of_shingle[at] = slots[slot] - 1
    return count


@kernel
def _number_documents(documents: Ids, slots: Ints, numbers: Ints, ids: Ids) -> int:
    count, mask = 0, len(slots) - 1
    for row in range(len(documents)):
        slot = documents[row] * 2654435761 >> 8 & mask
        while slots[slot] and ids[slots[slot] - 1] != documents[row]:
            slot = (slot + 1) & mask
        if slots[slot] == 0:
            ids[count] = documents[row]
            slots[slot] = count = count + 1
        numbers[row] = slots[slot] - 1
    return count


@kernel
def _cluster(
    positions: Ints,
    numbers: Ints,
    firsts: Ints,
    lasts: Ints,
    common: int,
    merit: Floats,
    states: Floats,
) -> None:
    """Follow each document's hits along the text. With `merit`, only the best holders score."""
    low = 0
    while low < len(positions):
        position, high, best = positions[low], low, low
        while high < len(positions) and positions[high] == position:
            if len(merit) and merit[numbers[high]] > merit[numbers[best]]:
                best = high
            high += 1
        weight = 1.0 if high - low < common else 0.5 * (common / (high - low)) ** 0.5
        first, last = float(firsts[position]), float(lasts[position])
        for row in range(best, best + 1 if len(merit) else high):
            number = numbers[row]
            until = float(states[number, _UNTIL])
            gain, loss = max(last - max(first, until), 0.0), _COOLING * max(first - until, 0.0)
            heat = max(states[number, _HEAT] - loss, 0.0) + gain * weight
            if heat > states[number, _PEAK]:
                states[number, _PEAK], states[number, _PLACE] = heat, first + 1
            raw = max(states[number, _RAW_HEAT] - 4 * loss, 0.0) + gain
            states[number, _RAW_PEAK] = max(states[number, _RAW_PEAK], raw)
            states[number, _HEAT], states[number, _RAW_HEAT] = heat, raw
            states[number, _UNTIL] = max(until, last)
            states[number, _TOTAL] += gain * weight
        low = high
