"""From a fingerprint to the entries that hold it: the segments, and the memtable after them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from msgspec.structs import replace

from base.errors import GontError
from base.folder import FORMAT
from indexer.contract import POSTINGS_BEHIND, IndexDamaged
from indexer.log import log
from indexer.postings.blocks import HIT_ENTRY_BITS, U64, Tags, mark_earliest
from indexer.postings.derive import Filing, filing
from indexer.postings.lifecycle import ROOM_A_POSTING, SegmentList
from indexer.postings.lookup import OpenSegment, open_segments, search_segments
from indexer.postings.manifest import Manifest, Segment, read_manifest
from indexer.postings.memtable import Memtable
from indexer.postings.merging import memtable_slice, merged_slice
from indexer.postings.purging import Purge
from indexer.postings.segments import delete_segment, plan_segment, read_tags, write_segment
from indexer.stores.store import MANIFEST_KEY, Store
from settings.index import IndexSettings


@dataclass(frozen=True, slots=True)
class _View:
    """Replaced whole, so that a look-up meets each entry exactly once."""

    manifest: Manifest
    memtable: Memtable
    segments: dict[int, OpenSegment] = field(default_factory=dict)


class Postings(SegmentList):
    """One thread at a time may add and flush. Any may look up, also while a merge runs."""

    def __init__(self, store: Store, settings: IndexSettings, writes: bool = True) -> None:
        self.tags: Tags = np.zeros(1024, np.int16)
        self._view = _View(Manifest(), Memtable(1))
        if read_manifest(store).format < FORMAT:
            if not writes:
                raise _behind()
            # The migration: `catch_up` derives them again, and goes on after a crash.
            store.clear_segments()
        super().__init__(store, settings, writes, MANIFEST_KEY)

    @property
    def last(self) -> int:
        return self._view.memtable.last

    def catch_up(self, version: int) -> None:
        """Derive the postings of the entries that no segment covers, up to this version."""
        if not self._writes:
            with self._changing:
                self._follow()
                self._derive(self._view.memtable, version)
            return
        if self._view.manifest.covered > version:
            raise IndexDamaged(f"its postings reach past entry {version}, where its log ends")
        for numbers in log.stretches(self.last + 1, version):
            self._derive(self._view.memtable, numbers[-1])
            # Twice the usual size: an ordinary start must not write, as the disk may be full.
            self.flush_if_over(2 * self._settings.tail_postings)

    def append(self, filed: Filing) -> None:
        self._append(self._view.memtable, filed)

    def search(self, hashes: U64, with_memtable: bool = True) -> U64:
        """The sorted hits of these fingerprints."""
        while True:
            view = self._view
            try:
                hits = search_segments(view.segments, hashes)
            except IndexDamaged:
                if not self._has_changed(view.manifest):
                    raise
            else:
                return np.sort(
                    np.append(hits, view.memtable.search(hashes)) if with_memtable else hits
                )

    def search_memtable(self, hashes: U64) -> U64:
        return self._view.memtable.search(hashes)

    def earliest(self, hits: U64) -> U64:
        """Sorted hits cut to `MOST_HOLDERS`, so that an answer never depends on past merges."""
        kept = np.ones(len(hits), np.bool_)
        return hits[kept] if mark_earliest(hits, HIT_ENTRY_BITS, self.tags, False, kept) else hits

    def flush_if_over(self, postings: int) -> None:
        """Write the memtable as a segment if it is that large. Its entries must be committed."""
        memtable = self._view.memtable
        if memtable.is_crowded or (
            memtable.size >= postings and self._store.has_room(memtable.size * ROOM_A_POSTING)
        ):
            ordered = memtable.sorted_postings()
            segment = self._begin_segment(memtable.first, memtable.last, memtable.size)
            slices = partial(memtable_slice, ordered, segment)
            self._finish_segment(segment, (), lambda: self._write(segment, slices))
            self._merge_in_background()

    def purge(self, numbers: Sequence[int]) -> None:
        """Take these entries' postings off the disk. The entries must still be in the log."""
        if max(numbers) >= self._view.memtable.first:
            self.flush_if_over(0)
        if max(numbers) >= self._view.memtable.first:
            raise GontError("disk_full", "Erasing needs room. Free some space and run it again.")
        self.settle()
        for old in self._view.manifest.segments:
            inside = {number for number in numbers if old.first <= number <= old.last}
            if inside.difference(old.purged):
                self._purge(old, sorted(inside))
        self._delete_unused()

    def _append(self, memtable: Memtable, filed: Filing) -> None:
        self._set_tags(memtable.last + 1, np.array([filed.tag], np.int16))
        memtable.append(filed.fingerprints)

    def _derive(self, memtable: Memtable, version: int) -> None:
        if not memtable.can_reach(version):
            raise _behind()
        for numbers in log.stretches(memtable.last + 1, version):
            for entry in log.read_entries(self._store, numbers):
                self._append(memtable, filing(entry))

    @property
    def _manifest(self) -> Manifest:
        return self._view.manifest

    def _plan(self, number: int, first: int, last: int, postings: int) -> Segment:
        return plan_segment(number, first, last, postings)

    def _write(self, segment: Segment, slices: Callable[[int], U64]) -> Segment:
        return write_segment(self._store, segment, self.tags[segment.first :], slices)

    def _write_merged(self, segment: Segment, older: Sequence[Segment]) -> Segment:
        def sorted_slice(index: int) -> U64:
            self._go_on()
            return merged_slice(self._store, older, segment, index)

        dropped = sum(source.dropped_digest for source in older) % (1 << 64)
        purged = tuple(number for source in older for number in source.purged)
        return self._write(replace(segment, dropped_digest=dropped, purged=purged), sorted_slice)

    def _delete_keys(self, segment: Segment) -> None:
        delete_segment(self._store, segment)

    def _purge(self, old: Segment, numbers: Sequence[int]) -> None:
        left = [number for number in numbers if number not in old.purged]
        fingerprints = {n: filing(log.read_entries(self._store, [n])[0]).fingerprints for n in left}
        purge = Purge(self._view.segments[old.number], fingerprints, self.tags)
        new = self._begin_segment(old.first, old.last, old.postings)
        dropped = (old.dropped_digest + purge.digest_change) % (1 << 64)
        new = replace(new, dropped_digest=dropped, purged=tuple(numbers))

        def purged_slice(at: int) -> U64:
            return purge.without_erased(merged_slice(self._store, [old], new, at), new, at)

        self._finish_segment(new, [old], lambda: self._write(new, purged_slice))

    def _show(self, manifest: Manifest) -> None:
        """Load what the manifest's segments need in memory, then let look-ups use them."""
        with self._changing:
            old = self._view
            for segment in manifest.segments:
                if segment.last > old.manifest.covered:
                    self._set_tags(segment.first, read_tags(self._store, segment))
            segments = open_segments(self._store, manifest.segments, old.segments, self._settings)
            memtable = old.memtable
            if manifest.covered != old.manifest.covered:
                # A follower may have seen entries past the new segment, and must go on seeing them.
                self._derive(memtable := Memtable(manifest.covered + 1), old.memtable.last)
            self._view = _View(manifest, memtable, segments)

    def _set_tags(self, first: int, tags: Tags) -> None:
        end = first + len(tags)
        if end > len(self.tags):
            self.tags = np.resize(self.tags, end + end // 4)
        self.tags[first:end] = tags


def _behind() -> GontError:
    message = "The index's writer has yet to derive its postings. Try again later."
    return GontError(POSTINGS_BEHIND, message)
