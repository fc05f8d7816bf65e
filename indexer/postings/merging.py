"""Which runs to merge, and how to make one run's slices from a tail or from older runs."""

from collections.abc import Sequence

import numpy as np

from indexer.postings.blocks import U64
from indexer.postings.manifest import Run
from indexer.postings.segments import TAIL_ENTRY_BITS, posting_shift, read_postings, slice_range
from indexer.stores.store import Readable

_MOST_RUN_POSTINGS = 1 << 34
"""Past this, a filter's words and a run's blocks could not be numbered."""


def due_for_merging(runs: Sequence[Run], width: int) -> Sequence[Run]:
    """The longest stretch of `width` or more neighbours that no one of them dominates.

    Merging such a stretch multiplies the size of each posting's run by half of `width` or more,
    so a posting is rewritten only a logarithmic number of times.
    """
    for count in range(len(runs), width - 1, -1):
        for start in range(len(runs) - count + 1):
            sizes = [run.postings for run in runs[start : start + count]]
            if max(sizes) * (width + 1) <= 2 * sum(sizes) <= 2 * _MOST_RUN_POSTINGS:
                return runs[start : start + count]
    return ()


def tail_slice(postings: U64, run: Run, index: int) -> U64:
    """One slice of a run from a tail's sorted postings."""
    wanted = slice_range(run, index)
    low = np.searchsorted(postings, np.uint64(wanted.start << TAIL_ENTRY_BITS))
    high = np.searchsorted(postings, np.uint64((wanted.stop << TAIL_ENTRY_BITS) - 1), "right")
    part: U64 = postings[low:high]
    bits = np.uint64(TAIL_ENTRY_BITS)
    offsets = part & np.uint64((1 << TAIL_ENTRY_BITS) - 1)
    shifted: U64 = part >> bits << np.uint64(posting_shift(run)) | offsets
    return shifted


def merged_slice(store: Readable, older: Sequence[Run], run: Run, index: int) -> U64:
    """One slice of a run from the runs that it replaces."""
    parts = []
    for source in older:
        hashes, entries = read_postings(store, source, slice_range(run, index))
        parts.append(hashes << np.uint64(posting_shift(run)) | entries - np.uint64(run.first))
    merged = np.concatenate(parts)
    merged.sort()
    return merged
