"""Windows in memory and on disk. A segment lists each slot's blocks, end to end, in pages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from documents.text.words import Words
from indexer.fingerprints.hashes import distinct
from indexer.log.entries import DocumentEntry, Entry
from indexer.log.records import keyword_bytes
from indexer.postings.blocks import I64, U64
from indexer.postings.manifest import Segment
from indexer.postings.segments import block_keys, read_sealed
from indexer.stores.store import Readable, Store, seal, segment_space, unseal
from indexer.windows.scoring import (
    BLOCK_BITS,
    SLOT_BITS,
    U32,
    Ints,
    Lists,
    blocks_for,
    file_keywords,
    gather_lists,
)

_PAGE = 1024
"""Postings in one stored value."""
_SLICE = 1 << 20
"""Postings that a merge holds in memory at once."""
_SLOTS_KEY, _ENTRIES_KEY = 1 << 32, (1 << 32) + 1
_KEYS_A_DELETE = 1 << 16


class Memtable:
    """The windows of the entries from `first` on. Any thread may read while one appends."""

    def __init__(self, first: int) -> None:
        self.first, self._counts = first, (0, 0)
        self._postings, self._entries = np.empty(1 << 16, np.uint64), np.empty((64, 2), np.int64)

    @property
    def last(self) -> int:
        return self.first + self._counts[0] - 1

    @property
    def size(self) -> int:
        return self._counts[1]

    def append(self, entry: Entry) -> None:
        if isinstance(entry, DocumentEntry):
            terms = np.frombuffer(keyword_bytes(entry.words), np.uint32)
            self._append(terms, entry.collection)
        else:
            self._append(np.frombuffer(b"", np.uint32), 0)

    def append_words(self, words: Words) -> None:
        # Read-only like a stored entry's, or the kernel would be compiled twice.
        self._append(np.frombuffer(words.hashes.tobytes(), np.uint32), 0)

    def _append(self, terms: U32, collection: int) -> None:
        postings, blocks = self._room_for(len(terms))
        file_keywords(terms, blocks, postings)
        self._close_entry(len(terms), blocks + blocks_for(len(terms)), collection)

    def _room_for(self, postings: int) -> tuple[U64, int]:
        """Where to write the next entry's postings, and its first block."""
        count, size = self._counts
        blocks, end = int(self._entries[count - 1, 0]) if count else 0, size + postings
        if end > len(self._postings):
            self._postings = np.append(self._postings[:size], np.empty(end, np.uint64))
        if count == len(self._entries):
            self._entries = np.vstack((self._entries, self._entries))
        return self._postings[size:end], blocks

    def _close_entry(self, postings: int, end_block: int, tag: int) -> None:
        count, size = self._counts
        self._entries[count] = end_block, tag
        self._counts = count + 1, size + postings

    def entries(self) -> tuple[I64, Ints]:
        """For each entry, where its blocks end, and its collection."""
        rows = self._entries[: self._counts[0]] if self._counts[0] else np.empty((0, 2), np.int64)
        return rows[:, 0].copy(), rows[:, 1].astype(np.int32)

    def counts(self, slots: I64) -> I64:
        """Too few to matter, and not worth a pass over them."""
        return np.zeros(len(slots), np.int64)

    def lists(self, slots: I64) -> Lists:
        size = self.size
        return gather_lists(self._postings[:size], slots)

    def sorted_postings(self) -> U64:
        return distinct(self._postings[: self.size])


class OpenSegment:
    """Any thread may read. With `keeps_pages`, what was read once stays in memory."""

    def __init__(self, store: Readable, segment: Segment) -> None:
        self._store, self._segment, self.first = store, segment, segment.first
        slots, entries = (
            np.frombuffer(read_sealed(store, segment, key, "table"), np.uint32).reshape(2, -1)
            for key in _keys(segment, [_SLOTS_KEY, _ENTRIES_KEY])
        )
        self._slots = np.append(slots[0].astype(np.int32), np.int32(1 << SLOT_BITS))
        self._edges = np.concatenate(([0], slots[1].cumsum(dtype=np.int64), [segment.postings]))
        self._block_ends, self._collections = (
            entries[0].astype(np.int64),
            entries[1].astype(np.int32),
        )
        self._kept: tuple[U32, np.ndarray] | None = None

    def keep_pages(self, keeps: bool) -> None:
        if keeps != (self._kept is not None):
            pages = self._segment.postings // _PAGE + 1
            self._kept = (
                (np.empty((pages, _PAGE), np.uint32), np.zeros(pages, np.bool_)) if keeps else None
            )

    def entries(self) -> tuple[I64, Ints]:
        return self._block_ends, self._collections

    def holds_any(self, entries: Iterable[int]) -> bool:
        with_blocks = np.flatnonzero(np.diff(self._block_ends, prepend=0)) + self.first
        return bool(np.isin(list(entries), with_blocks).any())

    def counts(self, slots: I64) -> I64:
        starts, ends = self._ranges(slots)
        return ends - starts

    def lists(self, slots: I64) -> Lists:
        """`slots` are distinct and rising."""
        starts, ends = self._ranges(slots)
        marks = np.zeros(self._segment.postings // _PAGE + 2, np.int32)
        np.add.at(marks, starts[starts < ends] // _PAGE, 1)
        np.add.at(marks, (ends[starts < ends] - 1) // _PAGE + 1, -1)
        is_needed = marks.cumsum()[:-1] > 0
        if kept := self._kept:
            pages, is_read = kept
            if len(missing := np.flatnonzero(is_needed & ~is_read)):
                pages[missing] = self._read_pages(missing)
                is_read[missing] = True
            return Lists(pages.reshape(-1), starts, ends)
        skipped = (~is_needed).cumsum()[starts // _PAGE] * _PAGE
        blocks = self._read_pages(np.flatnonzero(is_needed)).reshape(-1)
        return Lists(blocks, starts - skipped, ends - skipped)

    def slices(self, cuts: Sequence[int]) -> Iterator[U64]:
        """The sorted postings of the slots from each cut up to the next."""
        rows = self._slots.searchsorted(cuts).tolist()
        for low, high in pairwise(rows):
            start, end = self._edges[low], self._edges[high]
            pages = self._read_pages(np.arange(start // _PAGE, (end + _PAGE - 1) // _PAGE))
            slots = np.repeat(self._slots[low:high], np.diff(self._edges[low : high + 1]))
            postings = slots.astype(np.uint64)
            postings <<= BLOCK_BITS
            postings |= pages.reshape(-1)[start % _PAGE :][: end - start]
            yield postings

    def cuts(self, size: int = _SLICE) -> list[int]:
        """Slots that part it into slices of about this many postings."""
        inner = self._edges[:-1].searchsorted(np.arange(size, self._segment.postings, size))
        return sorted({0, *self._slots[inner].tolist(), 1 << SLOT_BITS})

    def _ranges(self, slots: I64) -> tuple[I64, I64]:
        rows = self._slots.searchsorted(slots.astype(np.int32))
        return self._edges[rows], self._edges[rows + (self._slots[rows] == slots)]

    def _read_pages(self, numbers: I64) -> U32:
        keys, what = _keys(self._segment, numbers), f"a page of segment {self._segment.number}"
        values = self._store.read(segment_space(self._segment.number), keys)
        pages = bytearray().join([unseal(*item, what) for item in zip(keys, values, strict=True)])
        return np.frombuffer(pages, np.uint32).reshape(-1, _PAGE)


Part = Memtable | OpenSegment


def write_segment(
    store: Store, segment: Segment, entries: tuple[I64, Ints], slices: Iterable[U64]
) -> Segment:
    """Write the sorted, distinct postings of rising ranges of slots."""
    space, tables, rest, size = segment_space(segment.number), [], b"", 0

    def pages_of(data: bytes, first: int) -> list[tuple[bytes, bytes]]:
        keys = _keys(segment, np.arange(first, first + len(data) // (4 * _PAGE)))
        return [
            seal(key, data[4 * _PAGE * at : 4 * _PAGE * (at + 1)]) for at, key in enumerate(keys)
        ]

    for postings in slices:
        slots = postings >> BLOCK_BITS
        firsts = np.flatnonzero(np.append(len(slots) > 0, slots[1:] != slots[:-1]))
        tables.append(np.array([slots[firsts], np.diff(firsts, append=len(slots))], np.uint32))
        data = rest + postings.astype(np.uint32).tobytes()
        if pages := pages_of(data, size // _PAGE):
            store.write(space, pages)
        rest, size = data[4 * _PAGE * len(pages) :], size + len(postings)
    values = np.hstack(tables).tobytes(), np.array(entries, np.uint32).tobytes()
    sealed = map(seal, _keys(segment, [_SLOTS_KEY, _ENTRIES_KEY]), values)
    store.write(space, [*pages_of(rest.ljust(4 * _PAGE, b"\0"), size // _PAGE), *sealed])
    return replace(segment, postings=size)


def merged(
    older: Sequence[OpenSegment], without: Iterable[int]
) -> tuple[tuple[I64, Ints], Iterator[U64]]:
    """The entries and the slices of neighbouring segments as one, less some entries' postings."""
    ends = [each.entries()[0] for each in older]
    offsets = np.cumsum([0, *(each[-1] for each in ends)])
    block_ends = np.concatenate(
        [each + offset for each, offset in zip(ends, offsets, strict=False)]
    )
    is_kept = ~np.isin(np.arange(len(block_ends)) + older[0].first, list(without))
    is_kept_block = np.repeat(is_kept, np.diff(block_ends, prepend=0))
    cuts = max((each.cuts(_SLICE // len(older)) for each in older), key=len)

    def slices() -> Iterator[U64]:
        for parts in zip(*(each.slices(cuts) for each in older), strict=True):
            moved = [part + np.uint64(offset) for part, offset in zip(parts, offsets, strict=False)]
            postings = np.sort(np.concatenate(moved))
            yield postings if is_kept.all() else postings[is_kept_block[postings.astype(np.uint32)]]

    return (block_ends, np.concatenate([each.entries()[1] for each in older])), slices()


def delete_segment(store: Store, segment: Segment) -> None:
    pages = np.append(np.arange(segment.postings // _PAGE + 1), [_SLOTS_KEY, _ENTRIES_KEY])
    batches = np.split(pages, range(_KEYS_A_DELETE, len(pages), _KEYS_A_DELETE))
    store.drop(segment_space(segment.number), (_keys(segment, each) for each in batches))


def _keys(segment: Segment, numbers: I64 | list[int]) -> list[bytes]:
    return block_keys(segment, np.asarray(numbers, np.uint64))
