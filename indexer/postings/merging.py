"""Which segments to merge, and how to make a segment's slices from a memtable or older ones."""

from collections.abc import Sequence

import numpy as np

from indexer.postings.blocks import U64
from indexer.postings.manifest import Segment
from indexer.postings.segments import MEMTABLE_ENTRY_BITS, posting_shift, read_postings, slice_range
from indexer.stores.store import Readable

_MOST_SEGMENT_POSTINGS = 1 << 34
"""Past this, a filter's words and a segment's blocks could not be numbered."""


def due_for_merging(segments: Sequence[Segment], width: int) -> Sequence[Segment]:
    """The longest stretch of `width` or more neighbours that no one of them dominates.

    Merging such a stretch multiplies the size of each posting's segment by half of `width` or more,
    so a posting is rewritten only a logarithmic number of times.
    """
    for count in range(len(segments), width - 1, -1):
        for start in range(len(segments) - count + 1):
            sizes = [segment.postings for segment in segments[start : start + count]]
            if max(sizes) * (width + 1) <= 2 * sum(sizes) <= 2 * _MOST_SEGMENT_POSTINGS:
                return segments[start : start + count]
    return ()


def memtable_slice(postings: U64, segment: Segment, index: int) -> U64:
    """One slice of a segment from a memtable's sorted postings."""
    wanted = slice_range(segment, index)
    low = np.searchsorted(postings, np.uint64(wanted.start << MEMTABLE_ENTRY_BITS))
    high = np.searchsorted(postings, np.uint64((wanted.stop << MEMTABLE_ENTRY_BITS) - 1), "right")
    part: U64 = postings[low:high]
    bits = np.uint64(MEMTABLE_ENTRY_BITS)
    offsets = part & np.uint64((1 << MEMTABLE_ENTRY_BITS) - 1)
    shifted: U64 = part >> bits << np.uint64(posting_shift(segment)) | offsets
    return shifted


def merged_slice(store: Readable, older: Sequence[Segment], segment: Segment, index: int) -> U64:
    """One slice of a segment from the segments that it replaces."""
    parts = []
    for source in older:
        hashes, entries = read_postings(store, source, slice_range(segment, index))
        parts.append(
            hashes << np.uint64(posting_shift(segment)) | entries - np.uint64(segment.first)
        )
    merged = np.concatenate(parts)
    merged.sort()
    return merged
