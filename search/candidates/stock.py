"""Which keywords lie in stock phrases? A shipped table knows the commonest, the index the rest."""

import functools
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from documents.text.words import Words
from indexer.contract import Holders, Index
from indexer.fingerprints.hashes import SHINGLE_WORDS, distinct, shingles
from search.alignment.passages import Passage
from search.alignment.scorer import MODEL
from search.alignment.sides import Mask
from search.candidates.ranking import Probes
from search.report.works import work_key

_CONTEXT_KEYWORDS, _SHARED_CONTEXT = 40, 16
"""Documents that share so many of the shingles on both sides of a phrase hold one work."""
_MOST_LOOKED_UP = 48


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


class IndexStock:
    """Stock phrases by the count of their holders, until those prove to be copies of few works."""

    def __init__(
        self,
        index: Index,
        version: int,
        probes: Probes,
        holders: Holders,
        gated: Sequence[int],
        fewest: int,
        anywhere: Mask,
    ) -> None:
        self._index, self._version, self._probes, self._holders = index, version, probes, holders
        self._gated, self._fewest, self._anywhere = gated, fewest, anywhere
        self.mask = anywhere | stock_in_index(probes, holders, gated, fewest)
        self._recounts = np.zeros(len(anywhere), np.int8)

    def recount(self, passages: Sequence[Passage], document: int, source: Words) -> bool:
        """Whether any of these passages of this document is not stock after all."""
        is_freed = False
        for passage in passages:
            span = slice(passage.first, passage.last)
            is_new = self._recounts[span].min() < self._fewest
            self._recounts[span] += is_new
            is_by_count = is_new and (self.mask[span] > self._anywhere[span]).any()
            if is_by_count and self._works_holding(passage, document, source) < self._fewest:
                self.mask[span], is_freed = self._anywhere[span], True
        return is_freed

    def _works_holding(self, passage: Passage, document: int, source: Words) -> int:
        holders = self._holders
        asked = self._probes.of_shingle[passage.first : passage.last - SHINGLE_WORDS + 1]
        rows = np.isin(holders.positions, asked) & np.isin(holders.collections, self._gated)
        # Whoever holds four of its keywords in a row has helped to make it common.
        ids, counts = np.unique(holders.documents[rows], return_counts=True)
        others = np.setdiff1d(ids[counts > 1], [document, *self._copies(passage, source)])
        if len(others) > _MOST_LOOKED_UP:
            return len(others)
        works: set[tuple[int, Hashable]] = set()
        for stored in self._index.documents([document, *others.tolist()], self._version, False):
            in_use = (p for p in stored.places if p.withdrawn is None and not p.retired)
            if place := next(in_use, None):
                works.add((stored.collection, work_key(stored, place, has_gate=True)))
        return len(works)

    def _copies(self, passage: Passage, source: Words) -> list[int]:
        """The documents that also hold what stands around the passage in this source."""
        first, last = source.starts.searchsorted((passage.source_start, passage.source_end))
        hashes, before = shingles(source), max(first - SHINGLE_WORDS + 1, 0)
        around = hashes[:before][-_CONTEXT_KEYWORDS:], hashes[last:][:_CONTEXT_KEYWORDS]
        found = self._index.holders(distinct(np.concatenate(around)), self._version)
        ids, counts = np.unique(found.documents, return_counts=True)
        copies: list[int] = ids[counts >= _SHARED_CONTEXT].tolist()
        return copies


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
