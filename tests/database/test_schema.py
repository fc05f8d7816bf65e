import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from base.errors import GontError
from base.folder import SQLITE_FILE
from database.connect import open_database, sqlite_engine
from database.tables import all_tables


def test_the_migrations_make_the_tables_that_the_code_declares(settings):
    """If this fails, a table has changed: run `make migration`."""
    with open_database(settings).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_a_newer_schema_is_refused(tmp_path):
    sqlite_engine(tmp_path / SQLITE_FILE).dispose()
    with closing(sqlite3.connect(tmp_path / SQLITE_FILE)) as state, state:
        state.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / SQLITE_FILE).read_bytes()
    with pytest.raises(GontError, match="newer version"):
        sqlite_engine(tmp_path / SQLITE_FILE)
    assert (tmp_path / SQLITE_FILE).read_bytes() == before


def test_many_may_open_a_new_database_at_once(tmp_path):
    folder = tmp_path / "odd ?#%20 имя"
    folder.mkdir()
    with ThreadPoolExecutor(8) as threads:
        for engine in threads.map(sqlite_engine, [folder / SQLITE_FILE] * 8):
            with engine.connect() as connection:
                assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
            engine.dispose()
    assert (folder / SQLITE_FILE).exists()
