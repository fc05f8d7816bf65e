"""The newest postings, held in memory until there are enough for a segment."""

import threading

import numpy as np
from numpy.typing import NDArray

from base.jit import kernel, prefetch
from indexer.fingerprints.hashes import HASH_BITS
from indexer.postings.blocks import HIT_ENTRY_BITS, U64
from indexer.postings.segments import MEMTABLE_ENTRY_BITS

_BUCKET_BITS = 22
_READ_AHEAD = 24
Links = NDArray[np.int32]


class Memtable:
    """A chained hash table over the postings of the entries from `first` to `last`."""

    def __init__(self, first: int) -> None:
        self.first, self.last = first, first - 1
        self.size = 0
        self._lock = threading.Lock()
        self._buckets = np.zeros(1 << _BUCKET_BITS, np.int32)
        self._postings = np.empty(1 << _BUCKET_BITS, np.uint64)
        self._links = np.empty(1 << _BUCKET_BITS, np.int32)

    @property
    def is_crowded(self) -> bool:
        """Whether its entries' numbers will soon not fit beside a fingerprint."""
        return self.last - self.first >= 1 << MEMTABLE_ENTRY_BITS - 1

    def can_reach(self, entry: int) -> bool:
        return entry - self.first < 1 << MEMTABLE_ENTRY_BITS

    def append(self, hashes: U64) -> None:
        """Take the next entry's distinct fingerprints."""
        with self._lock:
            end = self.size + len(hashes)
            if end > len(self._postings):
                self._postings = np.resize(self._postings, end + end // 4)
                self._links = np.resize(self._links, end + end // 4)
            offset = self.last + 1 - self.first
            _insert(hashes, offset, self._buckets, self._postings, self._links, self.size)
            self.size, self.last = end, self.last + 1

    def search(self, hashes: U64) -> U64:
        """The hits of these fingerprints, in no order."""
        hits = np.empty(4 * len(hashes), np.uint64)
        with self._lock:
            table = self._buckets, self._postings, self._links
            while (size := _search(hashes, self.first, *table, hits)) > len(hits):
                hits = np.empty(size, np.uint64)
        return hits[:size]

    def sorted_postings(self) -> U64:
        return np.sort(self._postings[: self.size])


@kernel
def _insert(
    hashes: U64, offset: int, buckets: Links, postings: U64, links: Links, size: int
) -> None:
    for at in range(len(hashes)):
        if at + _READ_AHEAD < len(hashes):
            prefetch(buckets, hashes[at + _READ_AHEAD] >> np.uint64(HASH_BITS - _BUCKET_BITS))
        posting = hashes[at] << np.uint64(MEMTABLE_ENTRY_BITS) | np.uint64(offset)
        bucket = posting >> np.uint64(64 - _BUCKET_BITS)
        postings[size + at], links[size + at] = posting, buckets[bucket]
        buckets[bucket] = size + at + 1


@kernel
def _search(hashes: U64, first: int, buckets: Links, postings: U64, links: Links, hits: U64) -> int:
    """Fill `hits` as far as they fit, and return how many there are."""
    size = 0
    for at in range(len(hashes)):
        wanted = hashes[at] << np.uint64(MEMTABLE_ENTRY_BITS)
        link = buckets[wanted >> np.uint64(64 - _BUCKET_BITS)]
        while link:
            offset = postings[link - 1] ^ wanted
            if offset >> np.uint64(MEMTABLE_ENTRY_BITS) == 0:
                if size < len(hits):
                    entry = offset + np.uint64(first)
                    hits[size] = np.uint64(at) << np.uint64(HIT_ENTRY_BITS) | entry
                size += 1
            link = links[link - 1]
    return size
