"""Moving a data folder's index to Kvrocks and its SQL state to PostgreSQL."""

from dataclasses import dataclass

from sqlalchemy import Engine

from base.errors import GontError
from base.folder import SQLITE_FILE, prepare_folder, sync
from base.locks import alone
from database.connect import has_rows, holds_state, make_engine, sqlite_engine
from database.copying import copy_rows, digests
from indexer.access.generations import INDEX_FOLDER
from indexer.access.local import holds_documents
from indexer.access.opening import LOCK_FILE
from indexer.maintenance.move import move_index
from indexer.maintenance.verify import Progress
from settings.load import Settings

KEPT_AS = "{}.moved"


@dataclass(frozen=True, slots=True)
class Moved:
    documents: int
    state: bool


def move(settings: Settings, progress: Progress) -> Moved:
    """Copy, compare, and only then set the folder's own data aside. Run again, it goes on."""
    if not settings.database.url or settings.index.is_remote:
        raise GontError(
            "bad_settings",
            "Set database.url to PostgreSQL and, to move the index too, index.url to Kvrocks.",
        )
    data = settings.data
    prepare_folder(data)
    with alone(data / LOCK_FILE, "Stop the other Gont processes on this folder to move it."):
        engine, moved, documents = make_engine(settings.database.url), [], 0
        # First, as it is quick and may be refused.
        if has_state := holds_state(data):
            _move_state(sqlite_engine(data / SQLITE_FILE), engine)
            moved.append(SQLITE_FILE)
        if settings.index.url and holds_documents(data):
            documents = move_index(settings, engine, progress)
            moved.append(INDEX_FOLDER)
        for name in moved:
            (data / name).rename(data / KEPT_AS.format(name))
        sync(data)
    return Moved(documents, has_state)


def _move_state(source: Engine, target: Engine) -> None:
    try:
        if not has_rows(target):
            copy_rows(source, target)
        if digests(source) != digests(target):
            message = "PostgreSQL holds other rows than this folder. Move into an empty database."
            raise GontError("other_state", message)
    finally:
        source.dispose()
