"""How a list of segments changes safely: each is announced, written, then committed."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from base.errors import GontError
from indexer.contract import IndexDamaged
from indexer.postings.manifest import Manifest, Segment, read_manifest, write_manifest
from indexer.postings.merging import due_for_merging
from indexer.stores.store import Store
from settings.index import IndexSettings

ROOM_A_POSTING = 16
"""Bytes: the segment, and LevelDB's passing copies of it."""

logger = logging.getLogger(__name__)


class Abandoned(Exception):
    """The index is closing, so work in the background stops."""


class SegmentList(ABC):
    """The segments under one manifest. They are merged in a thread of their own."""

    def __init__(self, store: Store, settings: IndexSettings, writes: bool, key: bytes) -> None:
        self._store, self._settings, self._writes, self._key = store, settings, writes, key
        self._changing = threading.RLock()
        self._merger: threading.Thread | None = None
        self._abandon = threading.Event()
        self._follow()
        self._leftovers = list(self._manifest.unused)

    def settle(self, abandon: bool = False) -> None:
        """Wait for the merges that are due, or drop the running one."""
        if abandon:
            self._abandon.set()
        if merger := self._merger:
            merger.join()

    @property
    @abstractmethod
    def _manifest(self) -> Manifest:
        """The one that was last shown."""

    @abstractmethod
    def _show(self, manifest: Manifest) -> None:
        """Load what the manifest's segments need in memory, then let look-ups use them."""

    @abstractmethod
    def _plan(self, number: int, first: int, last: int, postings: int) -> Segment: ...

    @abstractmethod
    def _write_merged(self, segment: Segment, older: Sequence[Segment]) -> Segment: ...

    @abstractmethod
    def _delete_keys(self, segment: Segment) -> None: ...

    def _follow(self) -> None:
        """Show the stored segments, though another process may be merging them away."""
        with self._changing:
            manifest = read_manifest(self._store, self._key)
            while True:
                try:
                    return self._show(manifest)
                except IndexDamaged:
                    tried, manifest = manifest, read_manifest(self._store, self._key)
                    if manifest.segments == tried.segments:
                        raise

    def _has_changed(self, seen: Manifest) -> bool:
        """Whether a merge may have deleted a segment under a look-up."""
        if not self._writes:
            self._follow()
        return self._manifest.segments != seen.segments

    def _go_on(self) -> None:
        if self._abandon.is_set():
            raise Abandoned

    def _merge_in_background(self) -> None:
        with self._changing:
            if self._merger is None:
                self._merger = threading.Thread(target=self._merge_all_due, daemon=True)
                self._merger.start()

    def _merge_all_due(self) -> None:
        try:
            self._delete_leftovers()
            while older := self._next_merge():
                self._merge(older)
        except (GontError, Abandoned) as error:
            self._merger = None
            if isinstance(error, GontError):
                logger.warning("A merge was put off: %s", error)

    def _delete_leftovers(self) -> None:
        while self._leftovers:
            self._delete(self._leftovers.pop())

    def _delete_unused(self) -> None:
        """No merge may be running."""
        self._leftovers = list(self._manifest.unused)
        self._delete_leftovers()

    def _next_merge(self) -> Sequence[Segment]:
        with self._changing:
            older = due_for_merging(self._manifest.segments, self._settings.merge_width)
            if older and self._store.has_room(sum(r.postings for r in older) * ROOM_A_POSTING):
                return older
            self._merger = None
            return ()

    def _merge(self, older: Sequence[Segment]) -> None:
        segment = self._begin_segment(
            older[0].first, older[-1].last, sum(r.postings for r in older)
        )
        self._finish_segment(segment, older, lambda: self._write_merged(segment, older))
        for source in older:
            self._delete(source)

    def _begin_segment(self, first: int, last: int, postings: int) -> Segment:
        with self._changing:
            manifest = self._manifest
            segment = self._plan(manifest.next_number, first, last, postings)
            unused = (*manifest.unused, segment)
            self._commit(replace(manifest, unused=unused, next_number=manifest.next_number + 1))
        return segment

    def _finish_segment(
        self, segment: Segment, older: Sequence[Segment], write: Callable[[], Segment]
    ) -> None:
        try:
            segment = write()
        except GontError:
            self._leftovers.append(segment)
            raise
        with self._changing:
            manifest = self._manifest
            segments = sorted(
                (*_without(manifest.segments, older), segment), key=lambda each: each.first
            )
            unused = (*_without(manifest.unused, [segment]), *older)
            self._commit(replace(manifest, segments=tuple(segments), unused=unused))

    def _delete(self, segment: Segment) -> None:
        self._go_on()
        self._delete_keys(segment)
        with self._changing:
            manifest = self._manifest
            self._commit(replace(manifest, unused=_without(manifest.unused, [segment])))

    def _commit(self, manifest: Manifest) -> None:
        write_manifest(self._store, manifest, self._key)
        self._show(manifest)


def _without(segments: Sequence[Segment], gone: Sequence[Segment]) -> tuple[Segment, ...]:
    numbers = {segment.number for segment in gone}
    return tuple(segment for segment in segments if segment.number not in numbers)
