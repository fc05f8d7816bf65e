"""Who writes: whoever holds one PostgreSQL advisory lock. The fence makes a mistake harmless."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psycopg
from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError

from database.connect import upsert
from database.tables.cluster import index_witness
from indexer.stores.store import unreachable

CHANNEL = "gont_index_calls"
_WRITER_LOCK = int.from_bytes(b"gontidx")


class Mandate:
    """The lock, held by a session that PostgreSQL ends if this process falls silent."""

    def __init__(self, session: psycopg.Connection, seconds: float) -> None:
        self._session, self._beat = session, min(seconds / 5, 0.5)
        self.ended = threading.Event()
        self.woken = threading.Event()
        """Set at each heartbeat, and when a call is posted."""
        self._keeper = threading.Thread(target=self._keep, daemon=True)
        self._keeper.start()

    def release(self) -> None:
        self.ended.set()
        self._keeper.join()

    def _keep(self) -> None:
        with suppress(psycopg.Error), self._session as session:
            session.execute(f"LISTEN {CHANNEL}")
            while not self.ended.is_set():
                session.execute("SELECT 1")
                self.woken.set()
                list(session.notifies(timeout=self._beat, stop_after=1))
            # Closing lets go too, but only a moment later.
            session.execute("SELECT pg_advisory_unlock_all()")
        self.ended.set()
        self.woken.set()


def seek_mandate(engine: Engine, seconds: float) -> Mandate | None:
    """The mandate, unless another process has it. A paused holder loses it after `seconds`."""
    with coordinating(engine) as connection:
        # A pooled connection finds out cheaply that the lock is taken, as it nearly always is.
        if not connection.scalar(select(func.pg_try_advisory_xact_lock(_WRITER_LOCK))):
            return None
    address = engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
    try:
        options = f"-c idle_session_timeout={round(seconds * 1000)}"
        session = psycopg.connect(address, autocommit=True, options=options, connect_timeout=20)
        taken = session.execute("SELECT pg_try_advisory_lock(%s)", [_WRITER_LOCK]).fetchone()
    except psycopg.Error as error:
        raise unreachable(f"PostgreSQL: {error}") from None
    if taken == (True,):
        return Mandate(session, seconds)
    session.close()
    return None


def witness_in(engine: Engine) -> Callable[[int | None], int]:
    """`Store.witness`, kept where a Kvrocks node cannot lose it. It never goes back."""

    def witness(version: int | None) -> int:
        with coordinating(engine) as connection:
            if version is None:
                return connection.scalar(select(index_witness.c.version)) or 0
            highest = {"version": func.greatest(index_witness.c.version, version)}
            row = upsert(connection, index_witness).values(id=1, version=version)
            connection.execute(row.on_conflict_do_update(index_elements=["id"], set_=highest))
            return version

    return witness


@contextmanager
def coordinating(engine: Engine) -> Iterator[Connection]:
    """A connection without transactions, so that a paused process holds no row."""
    try:
        with engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")
    except DBAPIError as error:
        raise unreachable(f"PostgreSQL: {error.orig}") from None
