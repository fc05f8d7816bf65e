"""From a fingerprint to the entries that hold it: the runs, and the tail after them."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from base.errors import GontError
from indexer.contract import POSTINGS_BEHIND, IndexDamaged
from indexer.log import log
from indexer.postings.blocks import HIT_ENTRY_BITS, U64, Tags, mark_earliest
from indexer.postings.derive import Filing, filing
from indexer.postings.lookup import OpenRun, open_runs, search_runs
from indexer.postings.manifest import Manifest, Run, read_manifest, write_manifest
from indexer.postings.memtable import Tail
from indexer.postings.merging import due_for_merging, merged_slice, tail_slice
from indexer.postings.segments import delete_run, plan_run, read_tags, write_run
from indexer.stores.store import Store
from settings.index import IndexSettings

_ROOM_A_POSTING = 16
"""Bytes: the run, and LevelDB's passing copies of it."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _View:
    """Replaced whole, so that a look-up meets each entry exactly once."""

    manifest: Manifest
    tail: Tail
    runs: dict[int, OpenRun] = field(default_factory=dict)


class _Abandoned(Exception):
    pass


class Postings:
    """One thread at a time may add and flush. Any may look up, also while a merge runs."""

    def __init__(self, store: Store, settings: IndexSettings, writes: bool = True) -> None:
        self._store, self._settings, self._writes = store, settings, writes
        self.tags: Tags = np.zeros(1024, np.int16)
        self._view = _View(Manifest(), Tail(1))
        self._changing = threading.RLock()
        self._merger: threading.Thread | None = None
        self._abandon = threading.Event()
        self._follow()
        self._leftovers = list(self._view.manifest.unused)

    @property
    def last(self) -> int:
        return self._view.tail.last

    def catch_up(self, version: int) -> None:
        """Derive the postings of the entries that no run covers, up to this version."""
        if not self._writes:
            with self._changing:
                self._follow()
                self._derive(self._view.tail, version)
            return
        if self._view.manifest.covered > version:
            raise IndexDamaged(f"its postings reach past entry {version}, where its log ends")
        for numbers in log.stretches(self.last + 1, version):
            self._derive(self._view.tail, numbers[-1])
            # Twice the usual size: an ordinary start must not write, as the disk may be full.
            self.flush_if_over(2 * self._settings.tail_postings)

    def append(self, filed: Filing) -> None:
        self._append(self._view.tail, filed)

    def search(self, hashes: U64, with_tail: bool = True) -> U64:
        """The sorted hits of these fingerprints."""
        while True:
            view = self._view
            try:
                hits = search_runs(view.runs, hashes)
            except IndexDamaged:
                # A merge may have deleted the run in the meantime.
                if not self._writes:
                    self._follow()
                if self._view.manifest.runs == view.manifest.runs:
                    raise
            else:
                return np.sort(np.append(hits, view.tail.search(hashes)) if with_tail else hits)

    def search_tail(self, hashes: U64) -> U64:
        return self._view.tail.search(hashes)

    def earliest(self, hits: U64) -> U64:
        """Sorted hits cut to `MOST_HOLDERS`, so that an answer never depends on past merges."""
        kept = np.ones(len(hits), np.bool_)
        return hits[kept] if mark_earliest(hits, HIT_ENTRY_BITS, self.tags, False, kept) else hits

    def flush_if_over(self, postings: int) -> None:
        """Write the tail as a run if it is that large. All its entries must be committed."""
        tail = self._view.tail
        if tail.is_crowded or (
            tail.size >= postings and self._store.has_room(tail.size * _ROOM_A_POSTING)
        ):
            ordered = tail.sorted_postings()
            run = self._begin_run(tail.first, tail.last, tail.size)
            self._finish_run(run, (), lambda index: tail_slice(ordered, run, index))
            with self._changing:
                if self._merger is None:
                    self._merger = threading.Thread(target=self._merge_all_due, daemon=True)
                    self._merger.start()

    def settle(self, abandon: bool = False) -> None:
        """Wait for the merges that are due, or drop the running one."""
        if abandon:
            self._abandon.set()
        if merger := self._merger:
            merger.join()

    def _append(self, tail: Tail, filed: Filing) -> None:
        self._set_tags(tail.last + 1, np.array([filed.tag], np.int16))
        tail.append(filed.fingerprints)

    def _derive(self, tail: Tail, version: int) -> None:
        if not tail.can_reach(version):
            message = "The index's writer has yet to derive its postings. Try again later."
            raise GontError(POSTINGS_BEHIND, message)
        for numbers in log.stretches(tail.last + 1, version):
            for entry in log.read_entries(self._store, numbers):
                self._append(tail, filing(entry))

    def _follow(self) -> None:
        """Show the stored runs, though another process may be merging them away."""
        with self._changing:
            manifest = read_manifest(self._store)
            while True:
                try:
                    return self._show(manifest)
                except IndexDamaged:
                    tried, manifest = manifest, read_manifest(self._store)
                    if manifest.runs == tried.runs:
                        raise

    def _merge_all_due(self) -> None:
        try:
            while self._leftovers:
                self._delete(self._leftovers.pop())
            while older := self._next_merge():
                self._merge(older)
        except (GontError, _Abandoned) as error:
            self._merger = None
            if isinstance(error, GontError):
                logger.warning("A merge was put off: %s", error)

    def _next_merge(self) -> Sequence[Run]:
        with self._changing:
            older = due_for_merging(self._view.manifest.runs, self._settings.merge_width)
            if older and self._store.has_room(sum(r.postings for r in older) * _ROOM_A_POSTING):
                return older
            self._merger = None
            return ()

    def _merge(self, older: Sequence[Run]) -> None:
        run = self._begin_run(older[0].first, older[-1].last, sum(r.postings for r in older))

        def sorted_slice(index: int) -> U64:
            if self._abandon.is_set():
                raise _Abandoned
            return merged_slice(self._store, older, run, index)

        dropped = sum(source.dropped_digest for source in older) % (1 << 64)
        self._finish_run(replace(run, dropped_digest=dropped), older, sorted_slice)
        for source in older:
            self._delete(source)

    def _begin_run(self, first: int, last: int, postings: int) -> Run:
        with self._changing:
            manifest = self._view.manifest
            run = plan_run(manifest.next_number, first, last, postings)
            self._commit(Manifest(manifest.runs, (*manifest.unused, run), run.number + 1))
        return run

    def _finish_run(self, run: Run, older: Sequence[Run], slices: Callable[[int], U64]) -> None:
        try:
            run = write_run(self._store, run, self.tags[run.first :], slices)
        except GontError:
            self._leftovers.append(run)
            raise
        with self._changing:
            manifest = self._view.manifest
            runs = sorted((*_without(manifest.runs, older), run), key=lambda each: each.first)
            unused = (*_without(manifest.unused, [run]), *older)
            self._commit(replace(manifest, runs=tuple(runs), unused=unused))

    def _delete(self, run: Run) -> None:
        if self._abandon.is_set():
            raise _Abandoned
        delete_run(self._store, run)
        with self._changing:
            manifest = self._view.manifest
            self._commit(replace(manifest, unused=_without(manifest.unused, [run])))

    def _commit(self, manifest: Manifest) -> None:
        write_manifest(self._store, manifest)
        self._show(manifest)

    def _show(self, manifest: Manifest) -> None:
        """Load what the manifest's runs need in memory, then let look-ups use them."""
        with self._changing:
            old = self._view
            for run in manifest.runs:
                if run.last > old.manifest.covered:
                    self._set_tags(run.first, read_tags(self._store, run))
            runs = open_runs(self._store, manifest.runs, old.runs, self._settings)
            tail = old.tail
            if manifest.covered != old.manifest.covered:
                # A follower may have seen entries past the new run, and must go on seeing them.
                self._derive(tail := Tail(manifest.covered + 1), old.tail.last)
            self._view = _View(manifest, tail, runs)

    def _set_tags(self, first: int, tags: Tags) -> None:
        end = first + len(tags)
        if end > len(self.tags):
            self.tags = np.resize(self.tags, end + end // 4)
        self.tags[first:end] = tags


def _without(runs: Sequence[Run], gone: Sequence[Run]) -> tuple[Run, ...]:
    numbers = {run.number for run in gone}
    return tuple(run for run in runs if run.number not in numbers)
