"""Which keywords lie in stock phrases? A shipped table knows the commonest, the index the rest."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from documents.text.words import Words
from indexer.contract import Holders
from indexer.fingerprints.hashes import SHINGLE_WORDS, shingles
from search.alignment.scorer import MODEL
from search.alignment.sides import Mask
from search.candidates.ranking import Probes


def stock_anywhere(words: Words) -> Mask:
    """Keywords in a phrase that is common in public texts. It serves a tiny index, and none."""
    table, short = _common_shingles(), shingles(words).astype(np.uint32)
    # Sorted, the look-ups stay in the processor's cache.
    order, is_common = short.argsort(), np.empty(len(short), np.bool_)
    is_common[order] = table[table[:-1].searchsorted(short[order])] == short[order]
    return _phrases(is_common)


def stock_in_index(probes: Probes, holders: Holders, gated: Sequence[int], fewest: int) -> Mask:
    """Keywords in a phrase that at least `fewest` documents of these collections hold."""
    counts = np.zeros(len(probes.fingerprints) + 1, np.int64)
    for number in gated:
        positions = holders.positions[holders.collections == number]
        counts += np.bincount(positions, minlength=len(counts))
    return _phrases((counts >= fewest)[probes.of_shingle])


def _phrases(is_common: Mask) -> Mask:
    # In a large index, single shingles are common by chance; two in a row are a phrase.
    phrases = is_common[:-1] & is_common[1:]
    stock = np.zeros(len(is_common) + SHINGLE_WORDS - 1, np.bool_)
    for step in range(SHINGLE_WORDS + 1):
        stock[step : step + len(phrases)] |= phrases
    return stock


@functools.cache
def _common_shingles() -> NDArray[np.uint32]:
    table: NDArray[np.uint32] = np.load(MODEL / "stock.npy", allow_pickle=False)
    return table
