"""Taking deleted rows off the disk."""

from collections.abc import Sequence
from contextlib import closing

from sqlalchemy import Engine, Table

from base.errors import GontError


def vacuum(engine: Engine, tables: Sequence[Table]) -> None:
    """Writers wait meanwhile. SQLite rewrites its whole file, PostgreSQL these tables."""
    with closing(engine.connect()) as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise GontError("busy", "A long read holds the database's journal. Try again.")
        else:
            names = ", ".join(table.name for table in tables)
            outside = connection.execution_options(isolation_level="AUTOCOMMIT")
            outside.exec_driver_sql(f"VACUUM FULL {names}")
