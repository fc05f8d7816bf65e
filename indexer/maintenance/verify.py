"""Reading everything against its checksums, and the postings against the log."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from base.folder import FORMAT
from indexer.access.wire import OwnedIndex
from indexer.contract import IndexDamaged
from indexer.fingerprints.recipe import require_recipe
from indexer.log import log
from indexer.log.entries import DocumentEntry, Entry
from indexer.postings import blocks
from indexer.postings.derive import filing
from indexer.postings.manifest import Segment, read_manifest
from indexer.postings.segments import read_filter, read_postings, read_tags, slice_range
from indexer.stores.store import CATALOGUE_KEY, WINDOWS_KEY, Readable
from indexer.windows.segments import OpenSegment

Progress = Callable[[int, int], None]
"""Told how many entries are done, and of how many."""


class Part(StrEnum):
    LOG = "log"
    ENTRY = "entry"
    TEXT = "text"
    POSTINGS = "postings"
    STATE = "state"


@dataclass(frozen=True, slots=True)
class Fault:
    part: Part
    message: str
    id: int | None = None


def index_faults(index: OwnedIndex, progress: Progress) -> Iterator[Fault]:
    version = index.version()
    if head := log.read_head(index):
        require_recipe(head.recipe)
    yield from find_faults(index, version, progress)


def find_faults(store: Readable, version: int, progress: Progress) -> Iterator[Fault]:
    """Works beside a writer: segments merged away meanwhile are replaced by the new one."""
    derived = _Derived(store, progress)
    yield from derived.extend_to(version)
    for key in (WINDOWS_KEY, CATALOGUE_KEY):
        yield from _window_faults(store, key)
    done: set[Segment] = set()
    while True:
        try:
            manifest = read_manifest(store)
        except IndexDamaged as error:
            yield Fault(Part.POSTINGS, error.fault)
            return
        # Those of an older format are derived again when the index is next used.
        segments = manifest.segments if manifest.format == FORMAT else ()
        # What was flushed since the start is left to the next time, or a busy index has no end.
        segment = next(
            (segment for segment in segments if segment not in done and segment.first <= version),
            None,
        )
        if segment is None:
            return
        head = log.read_head(store)
        if head is None or segment.last > head.version:
            yield Fault(Part.POSTINGS, f"segment {segment.number} reaches past the end of the log")
        else:
            yield from derived.extend_to(segment.last)
            if (fault := _segment_fault(store, segment, derived)) and segment in read_manifest(
                store
            ).segments:
                yield Fault(Part.POSTINGS, fault)
        done.add(segment)


def _window_faults(store: Readable, key: bytes) -> Iterator[Fault]:
    """Every stored byte of the windows, or of the catalogue, against its checksum."""
    try:
        for segment in read_manifest(store, key).segments:
            if segment.last > (head.version if (head := log.read_head(store)) else 0):
                raise IndexDamaged(f"segment {segment.number} reaches past the end of the log")
            try:
                opened = OpenSegment(store, segment)
                deque(opened.slices(opened.cuts()), maxlen=0)
            except IndexDamaged:
                if segment in read_manifest(store, key).segments:
                    raise
    except IndexDamaged as error:
        yield Fault(Part.POSTINGS, error.fault)


class _Derived:
    """For each entry, the digest of the postings that it should have, and its tag."""

    def __init__(self, store: Readable, progress: Progress) -> None:
        self._store, self._progress = store, progress
        self.digests, self.tags = np.zeros(1, np.uint64), np.zeros(1, np.int16)
        self.unreadable: list[int] = []

    def extend_to(self, version: int) -> Iterator[Fault]:
        first = len(self.digests)
        if version < first:
            return
        self.digests = np.resize(self.digests, version + 1)
        self.tags = np.resize(self.tags, version + 1)
        for numbers in log.stretches(first, version):
            try:
                records = log.read_records(self._store, numbers)
            except IndexDamaged:
                yield from (fault for number in numbers if (fault := self._alone(number)))
            else:
                for number, record in zip(numbers, records, strict=True):
                    self._note(number, record.entry)
            self._progress(numbers[-1], version)

    def _alone(self, number: int) -> Fault | None:
        try:
            [entry] = log.read_entries(self._store, [number])
        except IndexDamaged as error:
            self.unreadable.append(number)
            return Fault(Part.ENTRY, f"entry {number} cannot be read: {error.fault}", number)
        self._note(number, entry)
        if isinstance(entry, DocumentEntry) and entry.has_text:
            try:
                log.read_texts(self._store, [number])
            except IndexDamaged as error:
                return Fault(Part.TEXT, f"{entry.description.name}: {error.fault}", number)
        return None

    def _note(self, number: int, entry: Entry) -> None:
        filed = filing(entry)
        entries = np.full(len(filed.fingerprints), number, np.uint64)
        self.digests[number] = blocks.digest(filed.fingerprints, entries)
        self.tags[number] = filed.tag


def _segment_fault(store: Readable, segment: Segment, derived: _Derived) -> str | None:
    try:
        read_filter(store, segment)
        tags = read_tags(store, segment)
        slices = (slice_range(segment, index) for index in range(1 << segment.slice_bits))
        stored = sum(int(blocks.digest(*read_postings(store, segment, each))) for each in slices)
    except IndexDamaged as error:
        return error.fault
    if any(segment.first <= number <= segment.last for number in derived.unreadable):
        return None
    # An erasure takes the postings out before it overwrites their entries.
    derived.digests[list(segment.purged)] = 0
    covered = slice(segment.first, segment.last + 1)
    agrees = (stored + segment.dropped_digest) % (1 << 64) == derived.digests[covered].sum()
    if agrees and np.array_equal(tags, derived.tags[covered]):
        return None
    return f"segment {segment.number} does not agree with entries {segment.first} to {segment.last}"
