"""A segment without the postings of erased entries."""

from collections.abc import Mapping

import numpy as np

from indexer.contract import MOST_HOLDERS
from indexer.fingerprints.hashes import LABEL_BYTE
from indexer.postings.blocks import U64, Tags, digest, split_hits
from indexer.postings.lookup import OpenSegment
from indexer.postings.manifest import Segment
from indexer.postings.segments import posting_shift, slice_range


class Purge:
    """An erased entry keeps its seat on a full list, or the list would no longer say that it is.

    That tells only that it had three words in common with over a hundred other documents.
    """

    def __init__(self, old: OpenSegment, fingerprints: Mapping[int, U64], tags: Tags) -> None:
        self._erased = np.array(list(fingerprints), np.uint64)
        self._seats: set[tuple[int, int]] = set()
        self.digest_change = 0
        """What `Segment.dropped_digest` gains, so that `verify` adds up with tombstones."""
        for number, hashes in fingerprints.items():
            positions, entries = split_hits(old.search(hashes))
            listed = np.bincount(positions[tags[entries] == tags[number]], minlength=len(hashes))
            is_full = (listed >= MOST_HOLDERS) & (hashes & LABEL_BYTE != LABEL_BYTE)
            stored = positions[entries == number]
            self._seats.update((each, number) for each in hashes[stored[is_full[stored]]].tolist())
            removed = hashes[stored[~is_full[stored]]]
            self.digest_change += _digest(removed, number) - _digest(hashes, number)

    def without_erased(self, postings: U64, segment: Segment, index: int) -> U64:
        """What stays of one slice of the new segment."""
        shift, base = posting_shift(segment), slice_range(segment, index).start
        entries = (postings & np.uint64((1 << shift) - 1)) + np.uint64(segment.first)
        is_kept = ~np.isin(entries, self._erased)
        for row in np.flatnonzero(~is_kept) if self._seats else ():
            is_kept[row] = (int(postings[row]) >> shift | base, int(entries[row])) in self._seats
        return postings[is_kept]


def _digest(hashes: U64, entry: int) -> int:
    return int(digest(hashes, np.full(len(hashes), entry, np.uint64)))
