"""The index as its owner holds it."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from base.errors import GontError
from base.folder import FORMAT
from indexer.contract import (
    MAIN,
    Collection,
    CollectionKind,
    CollectionStatus,
    GateOutcome,
    Hashes,
    Holders,
    Status,
    StoredDocument,
    Submission,
)
from indexer.fingerprints.recipe import current_recipe, require_recipe, require_versions
from indexer.log import log
from indexer.log.entries import Entry, Head, NewCollection, Vanished, Withdrawal
from indexer.log.log import Record
from indexer.log.texts import unpack_text
from indexer.postings.manifest import read_manifest
from indexer.stores.store import Store
from settings.index import IndexSettings

if TYPE_CHECKING:
    from indexer.queries import Reader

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
        self._must_reopen = False

    def add(self, submissions: Sequence[Submission], collection: str = MAIN) -> list[GateOutcome]:
        from indexer.gate import Gate

        outcomes = []
        for at in range(0, len(submissions), _GROUP):
            group = submissions[at : at + _GROUP]
            target = collection_named(self.collections(), collection)
            with self._writing(sum(len(each.words) + len(each.text) for each in group)) as reader:
                gate = Gate(self.store, self._head, reader.postings, self._settings.duplicate_share)
                outcomes += gate.admit(group, target, _today())
                self._commit(gate.staged)
        return outcomes

    def add_collection(self, name: str, kind: CollectionKind, keeps_text: bool) -> Collection:
        if not re.fullmatch(r"\w[\w.-]{0,63}", name):
            message = (
                "A collection's name is up to 64 letters, digits, dots, dashes and underscores."
            )
            raise GontError("bad_name", message)
        with self._deciding():
            existing = self.collections()
            for old in existing:
                if old.name == name:
                    if (old.kind, old.keeps_text) == (kind, keeps_text):
                        return old
                    message = f"The collection {name} exists, and its kind cannot be changed."
                    raise GontError("collection_exists", message)
            if len(existing) >= MOST_COLLECTIONS:
                raise GontError("too_many", f"An index holds {MOST_COLLECTIONS} collections.")
            new = Collection(len(existing), name, kind, keeps_text, self.version() + 1)
            self._mark([NewCollection(_today(), new)])
        return new

    def note_vanished(self, url: str, last_seen: str | None) -> None:
        with self._deciding():
            self._mark(
                [
                    Vanished(_today(), document.id, url, last_seen)
                    for document in self.documents(self.documents_at(url), self.version())
                    if any(a.url == url and a.last_seen != last_seen for a in document.addresses)
                ]
            )

    def withdraw(self, document: int, reason: str) -> None:
        self._set_withdrawal(document, reason)

    def reinstate(self, document: int) -> None:
        self._set_withdrawal(document, None)

    def withdrawn(self) -> list[int]:
        return sorted(self._head.withdrawn)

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

    def documents(self, ids: Sequence[int], version: int) -> list[StoredDocument]:
        reader, head = self._reading(version)
        return reader.documents(ids, version, head)

    def documents_at(self, url: str) -> list[int]:
        reader, head = self._reading()
        return reader.documents_at(url, head)

    def text(self, document: int) -> str | None:
        head = self._head
        [entry] = log.read_documents(self.store, [document], head.version)
        if not entry.has_text or document in head.withdrawn:
            return None
        return unpack_text(log.read_texts(self.store, [document])[0])

    def read(self, space: str, keys: Sequence[bytes]) -> list[bytes | None]:
        return self.store.read(space, keys)

    def greet(self, their_versions: dict[str, str]) -> None:
        require_versions(their_versions)

    def load(self) -> None:
        """Do now what a first look-up would: read the segments and fill the memtable."""
        self._reading()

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
                self._flush(
                    reader, max(self._settings.tail_postings // _MEMTABLE_KEPT_ON_CLOSING, 1)
                )
        if reader:
            reader.postings.settle()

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
                reader = self._loaded or Reader(
                    self.store, Postings(self.store, self._settings, self._writes)
                )
                reader.postings.catch_up(head.version)
                self._loaded = reader
        return reader, head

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

    def _mark(self, entries: Sequence[Entry]) -> None:
        from indexer.postings.derive import filing

        if entries:
            with self._writing(0) as reader:
                for entry in entries:
                    reader.postings.append(filing(entry))
                self._commit([Record(entry) for entry in entries])

    def _set_withdrawal(self, document: int, reason: str | None) -> None:
        with self._deciding():
            [entry] = log.read_documents(self.store, [document], self.version())
            if reason is not None or document in self._head.withdrawn:
                self._mark([Withdrawal(_today(), document, entry.collection, reason)])

    def _flush(self, reader: "Reader", postings: int) -> None:
        try:
            reader.postings.flush_if_over(postings)
        except GontError as error:
            # The documents are safe, and their postings are derived again after reopening.
            self._must_reopen = True
            logger.warning("Postings were not written: %s", error)

    def _unload(self) -> None:
        if self._loaded:
            self._loaded.postings.settle(abandon=True)
        self._loaded = self._known_head = None


def collection_named(collections: Sequence[Collection], name: str) -> Collection:
    for collection in collections:
        if collection.name == name:
            return collection
    message = f"There is no collection {name}. Make it with `gont collections add`."
    raise GontError("unknown_collection", message)


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
