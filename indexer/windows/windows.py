"""The index of windows. It follows the log by itself, so an older index gains it unasked."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import TypeVar

from base.errors import GontError
from indexer.contract import IndexDamaged, SimilarWindows, WindowQuery
from indexer.log import log
from indexer.log.entries import Entry
from indexer.postings.blocks import U64
from indexer.postings.lifecycle import ROOM_A_POSTING, SegmentList
from indexer.postings.manifest import Manifest, Segment
from indexer.stores.store import WINDOWS_KEY, Store
from indexer.windows.search import search_parts
from indexer.windows.segments import (
    Memtable,
    OpenSegment,
    Part,
    delete_segment,
    merged,
    write_segment,
)
from settings.index import IndexSettings
from settings.section import MIB

Result = TypeVar("Result")

_BYTES_A_POSTING = 4

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _View:
    """Replaced whole, so that a search meets each entry exactly once."""

    manifest: Manifest
    memtable: Memtable
    segments: dict[int, OpenSegment] = field(default_factory=dict)


class Windows(SegmentList):
    """Any thread may call any method. Only committed entries are ever read."""

    _KEY, _MEMTABLE = WINDOWS_KEY, Memtable
    _NUMBERS = 1 << 29
    """Set in the number of each of its segments, which keeps them apart from other indexes'."""
    _SHRINKING = 1
    """Its memtable and its cache are this many times smaller than the settings say."""

    def __init__(self, store: Store, settings: IndexSettings, writes: bool = True) -> None:
        self._view = _View(Manifest(), self._MEMTABLE(1))
        self._deriving = threading.RLock()
        self._deriver: threading.Thread | None = None
        self._wanted, self._purged = 0, frozenset[int]()
        super().__init__(store, settings, writes, self._KEY)

    @property
    def last(self) -> int:
        return self._view.memtable.last

    def catch_up(self, version: int) -> None:
        """Derive the windows up to this version. What takes long goes on in the background."""
        with self._changing:
            self._wanted = max(self._wanted, version)
            if self._writes and self._manifest.covered > self._wanted:
                raise IndexDamaged(f"its windows reach past entry {version}, where its log ends")
            if self.last >= version or self._deriver:
                return
        if not self._writes:
            with self._deriving:
                self._follow()
                self._derive()
        elif self._derive(time.monotonic() + self._settings.window_seconds):
            with self._changing:
                if self._deriver is None:
                    self._deriver = threading.Thread(target=self._derive_the_rest, daemon=True)
                    self._deriver.start()

    def take(self, first: int, entries: Sequence[Entry]) -> None:
        """Entries that were committed just now, which spares reading them from the log again."""
        if self.last == first - 1:
            with self._deriving:
                memtable = self._view.memtable
                if memtable.last == first - 1 and memtable.size < 2 * self._settings.tail_postings:
                    for entry in entries:
                        memtable.append(entry)

    def search(
        self,
        query: WindowQuery,
        collections: Sequence[int],
        entries: range,
        hidden: Collection[int],
    ) -> SimilarWindows:
        def searched(parts: Sequence[Part]) -> SimilarWindows:
            is_complete = parts[-1].first + len(parts[-1].entries()[0]) >= entries.stop
            return search_parts(parts, query, collections, entries, hidden, is_complete)

        return self.read(searched)

    def read(self, use: Callable[[Sequence[Part]], Result]) -> Result:
        """`use` gets the segments and the memtable, and is called again if they are merged away."""
        while True:
            # A follower fills its memtable anew whenever the writer has written a segment.
            with nullcontext() if self._writes else self._deriving:
                view = self._view
            try:
                return use([*view.segments.values(), view.memtable])
            except IndexDamaged:
                with self._deriving:
                    if not self._has_changed(view.manifest):
                        raise
                    if not self._writes:
                        self._derive()

    def flush_if_over(self, postings: int) -> None:
        with self._deriving:
            memtable = self._view.memtable
            is_full = memtable.size * self._SHRINKING >= postings
            if is_full and self._store.has_room(memtable.size * ROOM_A_POSTING):
                segment = self._begin_segment(memtable.first, memtable.last, memtable.size)
                parts = memtable.entries(), [memtable.sorted_postings()]
                self._finish_segment(
                    segment, (), lambda: write_segment(self._store, segment, *parts)
                )
                self._merge_in_background()

    def purge(self, entries: Collection[int]) -> None:
        """Leave nothing of these entries on disk, although the log still has them."""
        self.settle()
        with self._deriving:
            self._purged = frozenset(entries)
            self._derive()
            self.flush_if_over(1)
            super().settle()
            if self._manifest.covered < max(entries) and self._view.memtable.size:
                raise GontError(
                    "disk_full", "Erasing needs room. Free some space and run it again."
                )
            for segment in self._manifest.segments:
                if self._view.segments[segment.number].holds_any(entries):
                    self._merge([segment])
            self._delete_unused()

    def settle(self, abandon: bool = False) -> None:
        """Wait until all is derived and merged, or drop the work that is running."""
        if abandon:
            self._abandon.set()
        if deriver := self._deriver:
            deriver.join()
        super().settle()

    def _derive(self, deadline: float = float("inf")) -> bool:
        """Returns whether time ran out. Each full memtable is written, so little is done twice."""
        full = self._settings.tail_postings
        while not self._abandon.is_set():
            with self._deriving:
                if self._writes and self.last < self._wanted:
                    self._flush_if_possible(full)
                # With a full disk, or behind a writer that is still deriving, memory is the limit.
                if self.last >= self._wanted or self._view.memtable.size >= max(2 * full, 1 << 20):
                    return False
                numbers = next(log.stretches(self.last + 1, self._wanted))
                for entry in log.read_entries(self._store, numbers):
                    self._view.memtable.append(entry)
                if self.last < self._wanted and time.monotonic() > deadline:
                    return True
        return False

    def _flush_if_possible(self, postings: int) -> None:
        """A check may be what derives, and a full disk is no reason for it to fail."""
        try:
            self.flush_if_over(postings)
        except GontError as error:
            logger.warning("Windows were not written: %s", error)

    def _derive_the_rest(self) -> None:
        try:
            self._derive()
        except GontError as error:
            logger.warning("Deriving the windows was put off: %s", error)
        finally:
            self._deriver = None

    @property
    def _manifest(self) -> Manifest:
        return self._view.manifest

    def _show(self, manifest: Manifest) -> None:
        old, room = self._view, self._settings.cache_mib * MIB // self._SHRINKING
        segments = {
            each.number: old.segments.get(each.number) or OpenSegment(self._store, each)
            for each in manifest.segments
        }
        for segment in sorted(manifest.segments, key=lambda each: each.postings):
            room -= _BYTES_A_POSTING * segment.postings
            segments[segment.number].keep_pages(room >= 0)
        is_same = manifest.covered == old.manifest.covered
        self._view = _View(
            manifest, old.memtable if is_same else self._MEMTABLE(manifest.covered + 1), segments
        )

    def _plan(self, number: int, first: int, last: int, postings: int) -> Segment:
        return Segment(number | self._NUMBERS, first, last, 0, 0, 0, postings)

    def _write_merged(self, segment: Segment, older: Sequence[Segment]) -> Segment:
        entries, slices = merged([self._view.segments[each.number] for each in older], self._purged)

        def unless_abandoned() -> Iterator[U64]:
            for postings in slices:
                self._go_on()
                yield postings

        return write_segment(self._store, segment, entries, unless_abandoned())

    def _delete_keys(self, segment: Segment) -> None:
        delete_segment(self._store, segment)
