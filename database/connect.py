"""One way to reach the SQL state, the same for SQLite and PostgreSQL."""

import fcntl
import functools
import importlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    exists,
    func,
    make_url,
    select,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import OperationalError

from base.errors import GontError, not_moved, require_cluster_extra
from base.folder import SQLITE_FILE, prepare_folder
from database.migrating import is_current, migrate
from database.tables import lasting_tables
from settings.load import Settings

BUSY_SECONDS = 60
_MIGRATION_LOCK = int.from_bytes(b"gontsql")


def open_database(settings: Settings) -> Engine:
    """The process's engine for these settings. Read with `connect()`, write with `writing()`."""
    prepare_folder(settings.data)
    return _shared_engine(settings.data, settings.database.url)


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that is durable once the block ends."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # Taking the write lock first makes read-then-write safe, as FOR UPDATE does elsewhere.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def upsert(connection: Connection, table: Table) -> sqlite.Insert:
    """An INSERT with `on_conflict_do_nothing` and `on_conflict_do_update` in either dialect.

    Pass `index_elements` by name: the dialects order their arguments differently.
    """
    dialect = importlib.import_module(f"sqlalchemy.dialects.{connection.dialect.name}")
    statement: sqlite.Insert = dialect.insert(table)
    return statement


def make_engine(address: str | URL) -> Engine:
    """An engine of the caller's own, on a database brought up to the current schema."""
    url = make_url(address)
    if url.get_backend_name() == "sqlite":
        _require_recent_sqlite()
        engine = create_engine(
            url, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None}, max_overflow=-1
        )
        event.listen(engine, "connect", _tune_sqlite)
    else:
        require_cluster_extra()
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            # A paused process must not hold its rows against the others for ever.
            connect_args={"options": f"-c idle_in_transaction_session_timeout={BUSY_SECONDS}s"},
            pool_pre_ping=True,
            max_overflow=-1,
        )
    try:
        _bring_up_to_date(engine)
    except OperationalError as error:
        raise GontError("database_unreachable", f"Cannot open {url}: {error.orig}") from None
    return engine


def _require_recent_sqlite() -> None:
    """RETURNING came in 3.35. Before it, the first such statement is a syntax error."""
    if sqlite3.sqlite_version_info < (3, 35):
        raise GontError(
            "database_unreachable",
            f"This Python has SQLite {sqlite3.sqlite_version}, and Gont needs 3.35 or later. "
            "Install Gont with a Python that brings its own, such as one from uv or conda, "
            "or set database.url to a PostgreSQL server.",
        )


def sqlite_engine(file: Path) -> Engine:
    # Processes that switch a new file to WAL at once get "locked" instead of waiting their turn.
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        return make_engine(URL.create("sqlite", database=str(file)))
    finally:
        os.close(folder)


def holds_state(data: Path) -> bool:
    """Whether the data folder's own SQLite file has any row."""
    if not (data / SQLITE_FILE).exists():
        return False
    engine = sqlite_engine(data / SQLITE_FILE)
    try:
        return has_rows(engine)
    finally:
        engine.dispose()


def has_rows(engine: Engine) -> bool:
    with engine.connect() as connection:
        return any(connection.scalar(select(exists(select(table)))) for table in lasting_tables())


@functools.cache
def _shared_engine(data: Path, url: str) -> Engine:
    if not url:
        return sqlite_engine(data / SQLITE_FILE)
    if holds_state(data):
        raise not_moved("database.url", "seeds, keys or reports")
    return make_engine(url)


def _bring_up_to_date(engine: Engine) -> None:
    with engine.connect() as connection:
        if is_current(connection):
            return
        if engine.dialect.name == "sqlite":
            # Altering a table drops and remakes it, which would delete the rows that refer to it.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        migrate(connection)
        connection.commit()
        connection.invalidate()


def _tune_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
