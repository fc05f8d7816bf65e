"""Moving a data folder's index to Kvrocks and its SQL state to PostgreSQL."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Engine

from base.errors import GontError
from base.folder import SQLITE_FILE, prepare_folder, sync
from base.locks import alone
from database.connect import has_rows, holds_state, make_engine, sqlite_engine
from database.copying import copy_rows, digests
from indexer.access.generations import INDEX_FOLDER, current_generation, generation_folder
from indexer.access.local import holds_documents
from indexer.access.opening import LOCK_FILE
from indexer.fingerprints.recipe import require_recipe
from indexer.log import log
from indexer.maintenance.copy import continues, copy_entries, derive_postings
from indexer.maintenance.verify import Progress, find_faults
from indexer.stores.leveldb import LevelStore
from indexer.stores.store import Readable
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
            documents = _move_index(settings, engine, progress)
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


def _move_index(settings: Settings, engine: Engine, progress: Progress) -> int:
    from indexer.access.cluster.election import witness_in
    from indexer.access.cluster.index import become_writer
    from indexer.stores.kvrocks import KvrocksStore

    folder = generation_folder(settings.data, current_generation(settings.data))
    with ExitStack() as stack:
        source = stack.enter_context(closing(LevelStore(folder)))
        target = stack.enter_context(closing(KvrocksStore(settings.index.url, lambda _: 0)))
        head = log.whole_head(source)
        assert head is not None
        require_recipe(head.recipe)
        if not (mandate := become_writer(target, engine, settings.index)):
            raise GontError("busy", "Another process is writing to the cluster. Stop it first.")
        stack.callback(mandate.release)
        if not continues(source, target) or witness_in(engine)(None) > head.version:
            raise GontError("other_index", "The cluster holds another index. Move to an empty one.")
        # From here the others refuse the cluster until all is there, rather than find too little.
        witness_in(engine)(head.version)
        copy_entries(partial(log.read_records, source), head, target, progress)
        derive_postings(target, settings.index)
        _verify(source, target, head.version, progress)
    return sum(head.documents.values())


def _verify(source: Readable, target: Readable, version: int, progress: Progress) -> None:
    faults = [fault.message for fault in find_faults(target, version, progress)]
    for numbers in log.stretches(1, 0 if faults else version):
        if log.read_records(source, numbers) != log.read_records(target, numbers):
            faults.append(f"entries {numbers[0]} to {numbers[-1]} differ")
    if faults:
        message = f"The cluster's copy is wrong: {faults[0]}. This folder's index is unchanged."
        raise GontError("move_failed", message)
