"""One of the processes around a Kvrocks index. All read; the first that needs to write, writes."""

import logging
import threading
import time
from typing import Any

from sqlalchemy import Engine

from base.errors import GontError
from database.connect import open_database
from indexer.access import wire
from indexer.access.cluster import calls
from indexer.access.cluster.election import Mandate, seek_mandate, witness_in
from indexer.contract import POSTINGS_BEHIND
from indexer.index import StoredIndex
from indexer.stores.kvrocks import REPLACED, KvrocksStore
from indexer.stores.store import unreachable
from settings.index import IndexSettings
from settings.load import Settings

_WRITES = wire.WRITES | {"rederive_postings"}
_ATTEMPTS = 4

logger = logging.getLogger(__name__)


class ClusterIndex(wire.ForwardingIndex):
    def __init__(self, settings: Settings) -> None:
        if not settings.database.url:
            message = "An index on Kvrocks needs PostgreSQL to choose its writer: set database.url."
            raise GontError("bad_settings", message)
        self._settings, self._engine = settings.index, open_database(settings)
        store = KvrocksStore(settings.index.url, witness_in(self._engine))
        self._follower = StoredIndex(store, settings.index, writes=False)
        self._term: _Term | None = None
        self._lock = threading.Lock()

    def settle(self) -> None:
        if term := self._term:
            term.index.settle()

    def close(self) -> None:
        with self._lock:
            self._step_down()
        self._follower.close()

    def _call(self, method: str, args: tuple[object, ...]) -> Any:
        failures = 0
        while True:
            term = self._current_term(seek=method in _WRITES)
            try:
                if term or method not in _WRITES:
                    return getattr(term.index if term else self._follower, method)(*args)
                if (answer := self._forward(method, args)) is not None:
                    return wire.decode_answer(method, answer)
            except GontError as error:
                # Worth another try only if the writer has changed since this one began.
                seek = error.code == POSTINGS_BEHIND
                has_changed = error.code == REPLACED or self._current_term(seek) is not term
                if not has_changed or (failures := failures + 1) >= _ATTEMPTS:
                    raise

    def _forward(self, method: str, args: tuple[object, ...]) -> bytes | None:
        """The writer's answer, or None once this process has become the writer."""
        begun = time.monotonic()
        with calls.posted(self._engine, wire.encode_call(method, args)) as look:
            while (answer := look()) is None:
                waited = time.monotonic() - begun
                if waited > 0.2 and self._current_term(seek=True):
                    return None
                if waited > wire.answer_seconds(method):
                    raise unreachable("its writer does not answer")
                time.sleep(min(0.003 + waited / 10, 0.25))
        return answer

    def _current_term(self, seek: bool) -> "_Term | None":
        with self._lock:
            # A writer that was paused would otherwise answer from an index that has moved on.
            if self._term and not self._term.is_current():
                self._step_down()
            if seek and not self._term:
                self._term = _begin_term(self._engine, self._settings)
                if self._term:
                    self._follower.close()
            return self._term

    def _step_down(self) -> None:
        if term := self._term:
            self._term = None
            term.end()


class _Term:
    """This process's time as the writer, in which it also answers the others' calls."""

    def __init__(
        self, mandate: Mandate, store: KvrocksStore, engine: Engine, settings: IndexSettings
    ) -> None:
        self._mandate, self._store, self._engine = mandate, store, engine
        self.index = StoredIndex(store, settings)
        self._server = threading.Thread(target=self._serve, daemon=True)
        self._server.start()

    def is_current(self) -> bool:
        return not self._mandate.ended.is_set() and self._store.holds_fence()

    def end(self) -> None:
        self._mandate.release()
        self._server.join()
        self.index.close()

    def _serve(self) -> None:
        try:
            calls.drop_orphans(self._engine)
            while self.is_current():
                self._mandate.woken.clear()
                if not calls.answer_oldest(self._engine, self._answer):
                    self._mandate.woken.wait()
        except GontError as error:
            logger.warning("This process stops being the index's writer: %s", error)
        finally:
            self._mandate.release()

    def _answer(self, call: bytes) -> bytes:
        return wire.answer(self.index, call, _WRITES)


def become_writer(store: KvrocksStore, engine: Engine, settings: IndexSettings) -> Mandate | None:
    """Make this store the one that writes, unless another process is the writer."""
    if mandate := seek_mandate(engine, settings.writer_seconds):
        try:
            store.raise_fence()
        except BaseException:
            mandate.release()
            raise
    return mandate


def _begin_term(engine: Engine, settings: IndexSettings) -> _Term | None:
    store = KvrocksStore(settings.url, witness_in(engine))
    mandate = become_writer(store, engine, settings)
    return _Term(mandate, store, engine, settings) if mandate else None
