"""Answers a query from segments and memtables."""

from collections.abc import Collection, Sequence

import numpy as np

from indexer.contract import WHOLE_SHARE, WINDOW_STEP, SimilarWindows, WindowQuery
from indexer.windows.scoring import Best, score_windows, slots_of
from indexer.windows.segments import Memtable, OpenSegment

_SMALL_INDEX = 1 << 17
"""Blocks, about 5,000 documents. All indexes up to this size are asked alike."""
_SMALL_SHARE, _THINNING = 0.09, 0.62
"""The share of all keywords that one window's terms may have in a small index. It falls with this
power of the size, so an index a hundred times as large takes six times the work."""
_LONGEST_LIST = 1 << 20
"""A term in more blocks than this is common here, whatever the asker expected."""


def search_parts(
    parts: Sequence[Memtable | OpenSegment],
    query: WindowQuery,
    collections: Sequence[int],
    entries: range,
    hidden: Collection[int],
    is_complete: bool = True,
) -> SimilarWindows:
    """The best windows of these entries, in each of these collections. `parts` are oldest first."""
    tables = [(part, *part.entries()) for part in parts if part.first < entries.stop]
    tables = [(part, ends[: entries.stop - part.first], tags) for part, ends, tags in tables]
    blocks = sum(int(ends[-1]) for _, ends, _ in tables if len(ends))
    growth = max(blocks // _SMALL_INDEX, 1).bit_length() - 1
    is_read = query.shares <= _SMALL_SHARE * WHOLE_SHARE / 2 ** (_THINNING * growth)
    slots, numbers = np.unique(slots_of(query.terms[is_read].view(np.uint32)), return_inverse=True)
    if blocks > _LONGEST_LIST:
        slots[sum(part.counts(slots) for part, _, _ in tables) > _LONGEST_LIST] = -1
    edges = np.append(0, is_read.cumsum())[query.edges].astype(np.int32)
    asked = edges, numbers.astype(np.int32), query.points[is_read]

    best = Best.empty(len(edges) - 1, len(collections))
    group_of = np.full(1 << 15, -1, np.int32)
    group_of[list(collections)] = np.arange(len(collections))
    unseen = np.fromiter(hidden, np.int64, len(hidden))
    for part, ends, tags in tables:
        groups = group_of[tags[: len(ends)]]
        groups[: max(entries.start - part.first, 0)] = -1
        groups[unseen[(unseen >= part.first) & (unseen < part.first + len(ends))] - part.first] = -1
        if (groups >= 0).any():
            score_windows(*asked, part.lists(slots), ends, groups, part.first, best)
    windows, places, _ = found = best.points.nonzero()
    return SimilarWindows(
        asked=windows.astype(np.int32),
        collections=np.array(collections, np.int32)[places],
        documents=best.documents[found],
        centres=best.windows[found] * WINDOW_STEP,
        points=best.points[found],
        is_complete=is_complete,
    )
