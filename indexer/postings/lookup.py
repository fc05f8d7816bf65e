"""Looking fingerprints up in segments, with what is kept of each segment in memory."""

from collections.abc import Sequence

import numpy as np

from indexer.fingerprints.hashes import HASH_BITS
from indexer.postings import blocks
from indexer.postings.blocks import I64, U64
from indexer.postings.manifest import Segment
from indexer.postings.segments import read_blocks, read_filter
from indexer.stores.store import Readable
from settings.index import IndexSettings
from settings.section import MIB

_NOTHING = np.empty(0, np.uint64)
_BYTES_A_POSTING = 7


class OpenSegment:
    """Any thread may search, also while `keep` changes what is in memory."""

    def __init__(self, store: Readable, segment: Segment) -> None:
        self._store, self._segment = store, segment
        self._bloom = _NOTHING
        """An empty filter lets everything through."""
        self._may_cache, self._blocks_read = False, 0
        self._cached: tuple[U64, I64, I64] | None = None

    def keep(self, its_filter: bool, its_blocks: bool) -> None:
        if its_filter != bool(len(self._bloom)):
            self._bloom = read_filter(self._store, self._segment) if its_filter else _NOTHING
        if its_blocks != self._may_cache:
            self._may_cache, self._blocks_read, self._cached = its_blocks, 0, None

    def search(self, hashes: U64) -> U64:
        """The hits of distinct, sorted fingerprints."""
        segment, suffix_bits = self._segment, HASH_BITS - self._segment.prefix_bits
        passed, needed = np.empty(len(hashes), np.int64), np.empty(len(hashes), np.uint64)
        count, block_count = blocks.sift(hashes, self._bloom, suffix_bits, passed, needed)
        if not count:
            return _NOTHING
        words, starts, counts = self._blocks(needed[:block_count])
        hits, passed = np.empty(counts.sum(), np.uint64), passed[:count]
        shape = suffix_bits, segment.entry_bits, segment.first
        return hits[: blocks.search(words, starts, counts, hashes[passed], passed, *shape, hits)]

    def _blocks(self, numbers: U64) -> tuple[U64, I64, I64]:
        if (cached := self._cached) is None:
            # Reading it whole is put off until single reads have cost as much.
            total, before = 1 << self._segment.prefix_bits, self._blocks_read
            self._blocks_read += len(numbers)
            if not (self._may_cache and before <= total < self._blocks_read):
                return read_blocks(self._store, self._segment, numbers)
            every = np.arange(total, dtype=np.uint64)
            self._cached = cached = read_blocks(self._store, self._segment, every)
        words, starts, counts = cached
        return words, starts[numbers], counts[numbers]


def open_segments(
    store: Readable,
    segments: Sequence[Segment],
    before: dict[int, OpenSegment],
    settings: IndexSettings,
) -> dict[int, OpenSegment]:
    """By number. A small segment saves the most reads for its memory, so those come first."""
    opened, filters, cache = {}, settings.filter_mib * MIB, settings.cache_mib * MIB
    for segment in sorted(segments, key=lambda each: each.filter_words):
        filters, cache = (
            filters - 8 * segment.filter_words,
            cache - _BYTES_A_POSTING * segment.postings,
        )
        opened[segment.number] = before.get(segment.number) or OpenSegment(store, segment)
        opened[segment.number].keep(filters >= 0, cache >= 0)
    return opened


def search_segments(segments: dict[int, OpenSegment], hashes: U64) -> U64:
    """The hits of fingerprints that may come in any order and repeat."""
    if not segments or not len(hashes):
        return _NOTHING
    order = np.argsort(hashes)
    ordered = hashes[order]
    edges = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1], [True])))
    asked = ordered[edges[:-1]]
    hits = np.concatenate([segment.search(asked) for segment in segments.values()])
    spread = np.empty(np.diff(edges)[hits >> blocks.HIT_ENTRY_BITS].sum(), np.uint64)
    blocks.spread(hits, order, edges, spread)
    return spread
