"""The index as its owner holds it."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from base.errors import GontError
from base.folder import FORMAT
from indexer.contract import (
    MAIN,
    Collection,
    CollectionKind,
    CollectionStatus,
    Erased,
    GateOutcome,
    Hashes,
    Holders,
    LibraryPage,
    LibraryQuery,
    SimilarWindows,
    Status,
    StoredDocument,
    Submission,
    WindowQuery,
)
from indexer.fingerprints.recipe import current_recipe, require_recipe, require_versions
from indexer.log import log
from indexer.log.entries import DocumentEntry, Entry, Head, NewCollection
from indexer.log.log import Record
from indexer.log.texts import unpack_text
from indexer.places import blanked, united
from indexer.postings.manifest import read_manifest
from indexer.stores.store import Store
from settings.index import DUPLICATE_SHARE, IndexSettings

if TYPE_CHECKING:
    from indexer.gate.holdings import Memory
    from indexer.library.catalogue import Catalogue
    from indexer.marking import Marking
    from indexer.queries import Reader
    from indexer.windows.windows import Windows

MOST_COLLECTIONS = 30_000
_GROUP = 1024
_MEMTABLE_KEPT_ON_CLOSING = 16
"""A memtable under this fraction of a full one is quicker to derive again than to merge."""

logger = logging.getLogger(__name__)


class StoredIndex:
    """An `Index` over a store. With `writes` false it follows what another process writes.

    Postings, and the compiler that they need, are loaded only when first asked for, so that
    `status` answers at once.
    """

    def __init__(self, store: Store, settings: IndexSettings, writes: bool = True) -> None:
        self.store, self._settings, self._writes = store, settings, writes
        self._lock = threading.RLock()
        self._known_head: Head | None = None
        self._loaded: Reader | None = None
        self._followers: tuple[Windows, Catalogue] | None = None
        self._gate_memory: Memory | None = None
        self._must_reopen = False

    def add(
        self,
        submissions: Sequence[Submission],
        collection: str = MAIN,
        duplicate_share: float | None = None,
    ) -> list[GateOutcome]:
        from indexer.gate.gate import Gate
        from indexer.gate.holdings import Holdings, Memory

        outcomes = []
        for at in range(0, len(submissions), _GROUP):
            group = submissions[at : at + _GROUP]
            target = collection_named(self.collections(), collection)
            share = target.duplicate_share or duplicate_share or DUPLICATE_SHARE
            with self._writing(sum(len(each.words) + len(each.text) for each in group)) as reader:
                self._gate_memory = self._gate_memory or Memory()
                holdings = Holdings(reader, self._head, self._gate_memory)
                outcomes += Gate(holdings, target, share, _today()).admit(group)
                self._commit(holdings.staged)
        return outcomes

    def add_collection(
        self,
        name: str,
        kind: CollectionKind,
        keeps_text: bool,
        duplicate_share: float | None = None,
    ) -> Collection:
        if not re.fullmatch(r"\w[\w.-]{0,63}", name):
            message = (
                "A collection's name is up to 64 letters, digits, dots, dashes and underscores."
            )
            raise GontError("bad_name", message)
        with self._deciding():
            existing = self.collections()
            for old in existing:
                if old.name == name:
                    return self._change_collection(old, kind, keeps_text, duplicate_share)
            if len(existing) >= MOST_COLLECTIONS:
                raise GontError("too_many", f"An index holds {MOST_COLLECTIONS} collections.")
            new = Collection(
                len(existing), name, kind, keeps_text, self.version() + 1, duplicate_share
            )
            self._mark([NewCollection(_today(), new)])
        return new

    def note_vanished(self, url: str, last_seen: str | None, collection: str = MAIN) -> None:
        self._mark_by(lambda marking: marking.vanishing(url, last_seen, collection))

    def retire_place(self, url: str, collection: str = MAIN) -> None:
        self._mark_by(lambda marking: marking.retirement(url, collection))

    def withdraw(self, document: int, reason: str) -> None:
        self._mark_by(lambda marking: marking.withdrawal(document, reason))

    def reinstate(self, document: int) -> None:
        self._mark_by(lambda marking: marking.withdrawal(document, None))

    def discard(self, document: int) -> None:
        self._mark_by(lambda marking: marking.discarding(document))

    def withdraw_place(self, url: str, reason: str) -> None:
        self._mark_by(lambda marking: marking.withdrawal_at(url, reason))

    def reinstate_place(self, url: str) -> None:
        self._mark_by(lambda marking: marking.withdrawal_at(url, None))

    def withdraw_place_of(self, document: int, place: int, reason: str | None) -> None:
        self._mark_by(lambda marking: marking.withdrawal_of_place(document, place, reason))

    def withdrawn(self) -> list[int]:
        head = self._head
        return sorted(head.withdrawn | head.with_withdrawn_places)

    def erase(self, documents: Sequence[int], by: str) -> None:
        if documents:
            self._mark_by(lambda marking: marking.erasure(documents, by))
        self._finish_erasures()

    def erasures(self) -> list[Erased]:
        if not self._head.erased:
            return []
        reader, head = self._reading()
        return reader.erasures(head)

    def status(self) -> Status:
        head, segments = self._head, read_manifest(self.store).segments
        return Status(
            version=head.version,
            documents=sum(head.documents.values()),
            withdrawn=len(head.withdrawn),
            aliases=head.aliases,
            collections=tuple(
                CollectionStatus(c, head.documents.get(c.number, 0), head.last_added.get(c.number))
                for c in head.collections
            ),
            added_by_day=head.added_by_day,
            postings=sum(segment.postings for segment in segments),
            segments=len(segments),
        )

    def version(self) -> int:
        return self._head.version

    def collections(self) -> list[Collection]:
        return list(self._head.collections)

    def holders(self, fingerprints: Hashes, version: int) -> Holders:
        reader, head = self._reading(version)
        return reader.holders(fingerprints, version, head)

    def similar_windows(
        self,
        query: WindowQuery,
        collections: Sequence[int],
        after: int,
        version: int,
        without: Sequence[int],
    ) -> SimilarWindows:
        _, head = self._reading(version)
        entries, hidden = range(after + 1, version + 1), head.hidden.union(without)
        windows, _ = self._following(with_catalogue=False)
        return windows.search(query, collections, entries, hidden)

    def library(self, query: LibraryQuery) -> LibraryPage:
        from indexer.library.search import Library

        reader, head = self._reading()
        return Library(reader, head, *self._following(), self.text).page(query)

    def later_holders(
        self, fingerprints: Hashes, collection: int, after: int, version: int
    ) -> tuple[Holders, bool]:
        reader, head = self._reading(version)
        return reader.later_holders(fingerprints, collection, after, version, head)

    def documents(
        self, ids: Sequence[int], version: int, with_words: bool = True
    ) -> list[StoredDocument]:
        reader, head = self._reading(version)
        return reader.documents(ids, version, head, with_words)

    def documents_at(self, url: str) -> list[int]:
        reader, head = self._reading()
        return reader.documents_at(url, head)

    def documents_numbered(self, name: str) -> list[int]:
        reader, head = self._reading()
        return reader.documents_numbered(name, head)

    def documents_in(self, collection: int) -> list[int]:
        reader, head = self._reading()
        return [n for n in reader.documents_in(collection, head.version) if n not in head.erased]

    def text(self, document: int) -> str | None:
        head = self._head
        [(number, entry)] = log.read_documents(self.store, [document], head.version)
        if not (isinstance(entry, DocumentEntry) and entry.has_text) or number in head.hidden:
            return None
        # It is empty if it was erased just now.
        if not (packed := log.read_texts(self.store, [number])[0]):
            return None
        if number not in head.with_withdrawn_places:
            return unpack_text(packed)
        [stored] = self.documents([number], head.version, with_words=False)
        shown = (place.ranges for place in stored.places if place.withdrawn is None)
        return blanked(unpack_text(packed), united(*shown))

    def read(self, space: str, keys: Sequence[bytes]) -> list[bytes | None]:
        return self.store.read(space, keys)

    def greet(self, their_versions: dict[str, str]) -> None:
        require_versions(their_versions)

    def load(self) -> None:
        """Do now what a first look-up would: read the segments and fill the memtables."""
        self._reading()
        self._following()

    def rederive_postings(self) -> None:
        with self._lock:
            self._unload()
            self.store.clear_segments()
            self.load()

    def replace_store(self, successor: Callable[[Store], Store]) -> None:
        """Go on in the store that `successor` makes of this one; nothing is added meanwhile."""
        with self._lock:
            new = successor(self.store)
            self._unload()
            old, self.store = self.store, new
            old.close()

    def settle(self) -> None:
        """Write what would be slow to derive at the next start, and finish the merges."""
        with self._lock:
            reader = self._loaded
            if reader and self._writes and not self._must_reopen:
                least = max(self._settings.tail_postings // _MEMTABLE_KEPT_ON_CLOSING, 1)
                self._flush(reader, least, with_followers=self._followers is not None)
        if reader:
            reader.postings.settle()
        for follower in self._followers or ():
            follower.settle()

    def close(self) -> None:
        with self._lock:
            self._unload()
            self.store.close()

    @property
    def _head(self) -> Head:
        if (head := self._known_head) is not None:
            return head
        if not self._writes:
            return log.whole_head(self.store) or Head(FORMAT, "", {})
        with self._lock:
            self._known_head = (
                self._known_head or log.whole_head(self.store) or Head(FORMAT, "", {})
            )
            return self._known_head

    def _reading(self, version: int = 0) -> tuple["Reader", Head]:
        reader, head = self._loaded, self._head
        if not 0 <= version <= head.version:
            message = f"The index has no version {version}: its latest is {head.version}."
            raise GontError("unknown_version", message)
        if reader is None or reader.postings.last < head.version:
            from indexer.postings.postings import Postings
            from indexer.queries import Reader

            with self._lock:
                head = self._head
                if self._loaded is None and head.version:
                    require_recipe(head.recipe)
                if self._writes and head.format < FORMAT:
                    # From here an older Gont refuses the index, on a cluster too.
                    self._known_head = head = log.append(self.store, head, [])
                reader = self._loaded or Reader(
                    self.store, Postings(self.store, self._settings, self._writes)
                )
                reader.postings.catch_up(head.version)
                self._loaded = reader
        return reader, head

    def _following(self, with_catalogue: bool = True) -> tuple["Windows", "Catalogue"]:
        """The indexes that follow the log by themselves. A quick check is spared loading them."""
        if (followers := self._followers) is None:
            from indexer.library.catalogue import Catalogue
            from indexer.windows.windows import Windows

            with self._lock:
                self._reading()
                given = self.store, self._settings, self._writes
                self._followers = followers = self._followers or (
                    Windows(*given),
                    Catalogue(*given),
                )
        for follower in followers if with_catalogue else followers[:1]:
            follower.catch_up(self._head.version)
        return followers

    @contextmanager
    def _deciding(self) -> Iterator[None]:
        """Hold the log still. A write that failed may be in it after all, so it is read again."""
        with self._lock:
            if self._must_reopen and self.store.has_room(0):
                self._unload()
                self.store.reopen()
                self._must_reopen = False
            yield

    @contextmanager
    def _writing(self, size: int) -> Iterator["Reader"]:
        with self._deciding():
            # Twice: LevelDB writes its journal, then a table.
            if self._must_reopen or not self.store.has_room(2 * size):
                message = "The disk is nearly full, so nothing more is added. Free some space."
                raise GontError("disk_full", message)
            reader, _ = self._reading()
            try:
                yield reader
            except BaseException:
                # The memtable may hold entries that were not committed. Reads never look that far.
                self._must_reopen = True
                raise
            self._flush(reader, self._settings.tail_postings)

    def _commit(self, records: Sequence[Record]) -> None:
        if records:
            head = self._head if self._head.version else log.new_head(current_recipe())
            self._known_head = log.append(self.store, head, records)
            for follower in self._followers or ():
                follower.take(head.version + 1, [record.entry for record in records])

    def _mark(self, entries: Sequence[Entry]) -> None:
        from indexer.postings.derive import filing

        if entries:
            self._gate_memory = None
            with self._writing(0) as reader:
                for entry in entries:
                    reader.postings.append(filing(entry))
                self._commit([Record(entry) for entry in entries])

    def _mark_by(self, plan: Callable[["Marking"], Sequence[Entry]]) -> None:
        from indexer.marking import Marking

        with self._deciding():
            self._mark(plan(Marking(*self._reading(), _today())))

    def _change_collection(
        self, old: Collection, kind: CollectionKind, keeps_text: bool, duplicate_share: float | None
    ) -> Collection:
        if (old.kind, old.keeps_text) != (kind, keeps_text):
            message = f"The collection {old.name} exists, and its kind cannot be changed."
            raise GontError("collection_exists", message)
        new = replace(old, duplicate_share=duplicate_share or old.duplicate_share)
        self._mark([NewCollection(_today(), new)] if new != old else [])
        return new

    def _finish_erasures(self) -> None:
        """The postings go first, as only the entries can say which they are."""
        with self._deciding():
            if numbers := sorted(self._head.erasing):
                with self._writing(0) as reader:
                    reader.postings.purge(numbers)
                    for follower in self._following():
                        follower.purge(numbers)
                    self._known_head = log.overwrite_erased(self.store, self._head)

    def _flush(self, reader: "Reader", postings: int, with_followers: bool = True) -> None:
        try:
            reader.postings.flush_if_over(postings)
            for follower in self._following() if with_followers else ():
                follower.flush_if_over(postings)
        except GontError as error:
            # The documents are safe, and their postings are derived again after reopening.
            self._must_reopen = True
            logger.warning("Postings were not written: %s", error)

    def _unload(self) -> None:
        if self._loaded:
            self._loaded.postings.settle(abandon=True)
        for follower in self._followers or ():
            follower.settle(abandon=True)
        self._loaded = self._followers = self._known_head = self._gate_memory = None


def collection_named(collections: Sequence[Collection], name: str) -> Collection:
    for collection in collections:
        if collection.name == name:
            return collection
    message = f"There is no collection {name}. Make it with `gont collections add`."
    raise GontError("unknown_collection", message)


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
