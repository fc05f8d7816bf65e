"""The compiled loops: from keywords to postings, and from postings to the best windows.

A document is cut into *blocks* of `WINDOW_STEP` keywords, numbered on from those of the document
before it, with an empty one in front. Window `n` is blocks `n` and `n + 1`. A posting says that a
block holds a word; in memory it is one integer, the word's *slot* above the block.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from base.jit import allocating_kernel, kernel
from indexer.contract import BEST_WINDOWS, WINDOW_STEP
from indexer.postings.blocks import I64, U64

Ints = NDArray[np.int32]
U32 = NDArray[np.uint32]
SLOT_BITS, BLOCK_BITS = 21, 32
"""Words are hashed to this many bits, which bounds a segment's table of them."""
_CHUNK, _RUN = 1 << 16, 128
"""Windows that are scored at once, so that they stay in the cache, and that are skipped at once."""
_LEAST_POINTS = 160


class Lists(NamedTuple):
    """The blocks that hold the `i`th slot asked for are `blocks[starts[i] : ends[i]]`, rising."""

    blocks: U32
    starts: I64
    ends: I64


class Best(NamedTuple):
    """For each window asked about and each collection: its best windows so far, best first."""

    points: Ints
    documents: I64
    windows: Ints

    @classmethod
    def empty(cls, asked: int, collections: int) -> "Best":
        shape = asked, collections, BEST_WINDOWS
        return cls(np.zeros(shape, np.int32), np.zeros(shape, np.int64), np.zeros(shape, np.int32))


def blocks_for(keywords: int) -> int:
    return (keywords + WINDOW_STEP - 1) // WINDOW_STEP + 1 if keywords else 0


@kernel
def _slot_of(term: np.uint32) -> np.uint64:
    return (np.uint64(term) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - SLOT_BITS)


@allocating_kernel
def slots_of(terms: U32) -> I64:
    return np.array([np.int64(_slot_of(term)) for term in terms], np.int64)


@kernel
def file_keywords(terms: U32, first_block: int, postings: U64) -> None:
    for at in range(len(terms)):
        block = np.uint64(first_block + 1 + at // WINDOW_STEP)
        postings[at] = _slot_of(terms[at]) << np.uint64(BLOCK_BITS) | block


@allocating_kernel
def gather_lists(postings: U64, slots: I64) -> Lists:
    """The lists of these distinct slots, from postings that are in the order of their blocks."""
    wanted, mask = np.zeros(1 << 16, np.int32), (1 << 16) - 1
    chain, ends = np.zeros(len(slots) + 1, np.int32), np.zeros(len(slots), np.int64)
    for at in range(len(slots)):
        chain[at + 1], wanted[slots[at] & mask] = wanted[slots[at] & mask], at + 1
    found, count = np.empty(len(postings), np.uint64), 0
    for posting in postings:
        slot = np.int64(posting >> np.uint64(BLOCK_BITS))
        entry = wanted[slot & mask]
        while entry and slots[entry - 1] != slot:
            entry = chain[entry]
        if entry:
            found[count] = np.uint64(entry - 1) << np.uint64(BLOCK_BITS) | np.uint32(posting)
            ends[entry - 1] += 1
            count += 1
    starts = ends.cumsum() - ends
    blocks, ends = np.empty(count, np.uint32), starts.copy()
    for posting in found[:count]:
        blocks[ends[posting >> np.uint64(BLOCK_BITS)]] = np.uint32(posting)
        ends[posting >> np.uint64(BLOCK_BITS)] += 1
    return Lists(blocks, starts, ends)


@allocating_kernel
def score_windows(
    edges: Ints,
    numbers: Ints,
    points: Ints,
    lists: Lists,
    block_ends: I64,
    groups: Ints,
    first: int,
    best: Best,
) -> None:
    """Put better windows into `best`. `numbers` says which of the `lists` each term has.

    Entry `first + i` has the blocks up to `block_ends[i]`. It competes in `groups[i]`, a
    collection's place in `best`, unless that is negative.
    """
    scores = np.zeros(_CHUNK + 2, np.uint16)
    cursors, total = lists.starts[numbers], block_ends[-1] if len(block_ends) else 0
    for low in range(0, total, _CHUNK):
        high = min(low + _CHUNK, total)
        for asked in range(len(edges) - 1):
            for term in range(edges[asked], edges[asked + 1]):
                blocks = lists.blocks[cursors[term] : lists.ends[numbers[term]]]
                cursors[term] += _add_points(blocks, np.uint16(points[term]), low, high, scores)
            least = _least(best, asked)
            for run in range(0, high - low, _RUN):
                if _highest(scores[run + 1 : run + _RUN + 1]) <= least:
                    continue
                for window in range(low + run, min(low + run + _RUN, high)):
                    score = int(np.int64(scores[window - low + 1]))
                    if score > least:
                        entry = int(np.searchsorted(block_ends, window, side="right"))
                        if groups[entry] >= 0:
                            inside = window - (block_ends[entry - 1] if entry else 0)
                            _offer(best, asked, groups[entry], score, first + entry, inside)
                            least = _least(best, asked)
            scores[: high - low + 2] = 0


@kernel
def _least(best: Best, asked: int) -> int:
    """The points that a window must beat to be kept in any collection."""
    least = 1 << 16
    for group in range(best.points.shape[1]):
        least = min(least, best.points[asked, group, BEST_WINDOWS - 1])
    return max(least, _LEAST_POINTS)


@kernel
def _add_points(
    blocks: U32, points: np.uint16, low: int, high: int, scores: NDArray[np.uint16]
) -> int:
    """Score each window from `low` up to `high` once. Returns how many postings are done with."""
    before, done = -2, 0
    for at in range(len(blocks)):
        block = int(np.int64(blocks[at])) - low
        if block > high - low:
            break
        scores[np.uint64(block)] += np.uint16(points * (block > before + 1))
        scores[np.uint64(block + 1)] += np.uint16(points * (block > before))
        before, done = block, at + (block < high - low)
    while done and blocks[done - 1] >= high:
        done -= 1
    return done


@kernel
def _highest(scores: NDArray[np.uint16]) -> np.uint16:
    highest = np.uint16(0)
    for at in range(len(scores)):
        highest = max(highest, scores[at])
    return highest


@kernel
def _offer(best: Best, asked: int, group: int, score: int, document: int, window: int) -> None:
    """Of overlapping windows only the best is kept. Of equal ones, the earlier."""
    points, documents = best.points[asked, group], best.documents[asked, group]
    windows, place = best.windows[asked, group], BEST_WINDOWS - 1
    for other in range(BEST_WINDOWS):
        if documents[other] == document and window - windows[other] <= 2:
            place = other
    if score <= points[place]:
        return
    while place and points[place - 1] < score:
        points[place], documents[place] = points[place - 1], documents[place - 1]
        windows[place], place = windows[place - 1], place - 1
    points[place], documents[place], windows[place] = score, document, window
