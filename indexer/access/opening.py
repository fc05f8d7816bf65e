"""How any process reaches the index: as its owner if there is none, else as the owner's client."""

import fcntl
import functools
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from base.errors import GontError, not_moved
from base.folder import prepare_folder
from base.locks import open_lock, take_lock
from indexer.access.client import Client
from indexer.access.wire import OwnedIndex
from indexer.contract import IndexIntake
from settings.load import Settings

if TYPE_CHECKING:
    from indexer.access.owner import Owner

LOCK_FILE = "index.lock"
_WATCH_SECONDS = 0.05


@contextmanager
def open_index(settings: Settings, finish_merges: bool = True) -> Iterator[OwnedIndex]:
    """The index, for as long as the block lasts, whichever processes come and go.

    A service passes `finish_merges=False` to stop at once; the next writer merges instead.
    """
    if settings.index.is_remote:
        message = "This data folder only submits to a service (index.url). Run that there."
        raise GontError("crawler_only", message)
    claim = _Claim(settings)
    client = Client(settings.data, claim.index, settings.index.stated_duplicate_share)
    try:
        yield client
        if finish_merges and claim.held:
            claim.held.index.settle()
    finally:
        client.close()
        claim.close()


@contextmanager
def open_intake(settings: Settings) -> Iterator[IndexIntake]:
    """Where to hand documents in: the index, or the service that `index.url` names."""
    if not settings.index.is_remote:
        with open_index(settings) as index:
            yield index
        return
    from indexer.access.http import RemoteIndex
    from indexer.access.local import holds_documents

    prepare_folder(settings.data)
    if holds_documents(settings.data):
        raise not_moved("index.url", "documents")
    with closing(RemoteIndex(settings.index, settings.crawl.certificates)) as remote:
        yield remote


def worker_index(settings: Settings) -> OwnedIndex:
    """The index for a worker whose parent is inside `open_index`. It never becomes the owner."""
    return _worker_client(settings.data)


@functools.cache
def _worker_client(data: Path) -> OwnedIndex:
    return Client(data)


class _Claim:
    """Becomes the owner as soon as nobody else is, even while idle: its workers need one."""

    def __init__(self, settings: Settings) -> None:
        prepare_folder(settings.data)
        self._settings = settings
        self._file = open_lock(settings.data / LOCK_FILE)
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self.held: Owner | None = None
        if self.index() is None:
            threading.Thread(target=self._watch, daemon=True).start()

    def index(self) -> OwnedIndex | None:
        """The index itself, if this process is its owner or can become it now."""
        with self._lock:
            if self._closed.is_set():
                raise GontError("index_closed", "The index was closed during this call. Try again.")
            if self.held is None and take_lock(self._file):
                from indexer.access.owner import Owner

                try:
                    self.held = Owner(self._settings)
                except OSError as error:
                    raise GontError("bad_folder", f"Cannot open the index: {error}") from None
                finally:
                    if self.held is None:
                        fcntl.flock(self._file, fcntl.LOCK_UN)
            return self.held.index if self.held else None

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        if self.held:
            self.held.close()
        self._file.close()

    def _watch(self) -> None:
        with suppress(GontError):
            while not self._closed.wait(_WATCH_SECONDS) and self.index() is None:
                pass
