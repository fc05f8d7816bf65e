"""Bringing a database to the current schema with Alembic.

After changing a table, write its migration with `make migration NAME="what changes"`.
"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, create_engine, inspect

from base.errors import GontError

if TYPE_CHECKING:
    from alembic.config import Config

_FOLDER = Path(__file__).with_name("migrations")


def revisions() -> list[str]:
    """Oldest first. Read from the files' names, as importing Alembic would slow every command."""
    return sorted(file.name.partition("_")[0] for file in _FOLDER.glob("versions/[0-9]*.py"))


def is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    found = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if found not in revisions():
        raise GontError(
            "unknown_format",
            f"The SQL state has schema {found}, which was made by a newer version: upgrade Gont. "
            "Nothing was changed.",
        )
    return bool(found == revisions()[-1])


def migrate(connection: Connection) -> None:
    """Within the caller's transaction, so that a crash leaves the old schema whole."""
    from alembic import command

    command.upgrade(configured(connection), "head")


def configured(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


def _write_migration(message: str) -> None:
    from alembic import command

    with create_engine("sqlite://").begin() as connection:
        migrate(connection)
        number = f"{len(revisions()) + 1:04}"
        command.revision(configured(connection), message, autogenerate=True, rev_id=number)


if __name__ == "__main__":
    _write_migration(sys.argv[1])
