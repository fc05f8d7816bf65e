"""Verifying a whole data folder, and choosing the repair."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from base.errors import GontError
from base.folder import SQLITE_FILE
from database.connect import open_database
from gont.actions.backup import require_backup
from indexer.access.opening import open_index
from indexer.contract import IndexDamaged
from indexer.maintenance.repair import Repaired, repair_log
from indexer.maintenance.verify import Fault, Part, Progress, index_faults
from settings.load import Settings


def faults_in(settings: Settings, progress: Progress) -> Iterator[Fault]:
    try:
        with open_index(settings) as index:
            yield from index_faults(index, progress)
    except IndexDamaged as error:
        yield Fault(Part.LOG, error.fault)
    if not settings.database.url:
        try:
            with open_database(settings).connect() as connection:
                verdict = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()
        except DatabaseError as error:
            verdict = error.orig
        if verdict != "ok":
            yield Fault(Part.STATE, f"{SQLITE_FILE}: {verdict}. Put a backup's in its place.")


def repair(
    settings: Settings,
    faults: Sequence[Fault],
    backup: Path | None,
    accept_loss: bool,
    progress: Progress,
) -> Repaired | None:
    parts = {fault.part for fault in faults} - {Part.STATE}
    if parts == {Part.POSTINGS}:
        with open_index(settings) as index:
            index.rederive_postings()
    elif parts:
        if settings.index.url:
            raise GontError("in_cluster", "Restore the damaged Kvrocks node, or the last backup.")
        if backup:
            require_backup(backup)
        return repair_log(settings, backup, accept_loss, progress)
    return None
