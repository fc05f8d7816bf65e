"""Backups: the log, the SQL state and the settings. Postings are derived again on restoring."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from base.errors import GontError
from base.folder import (
    FORMAT,
    FORMAT_FILE,
    RESTORING_FILE,
    REVOKED_FILE,
    SQLITE_FILE,
    move_into_place,
    prepare_folder,
    require_known_format,
    sync,
    write_whole,
)
from base.locks import alone
from database.connect import holds_state, open_database
from database.copying import snapshot
from gont.service.erasing import Eraser
from gont.service.revocations import note_revoked_in
from indexer.access.client import SOCKET_FILE
from indexer.access.generations import INDEX_FOLDER
from indexer.access.local import holds_documents
from indexer.access.opening import LOCK_FILE
from indexer.access.wire import OwnedIndex
from indexer.contract import IndexDamaged
from indexer.maintenance.backup import Copied, log_backup, restore_log
from indexer.maintenance.verify import Progress
from settings.load import SETTINGS_FILE, Settings, load_settings

_SUMMARY = "backup.json"
_BACKUP_LOCK = "backup.lock"
_STATE_FILES = (SQLITE_FILE, f"{SQLITE_FILE}-wal", f"{SQLITE_FILE}-shm")


def back_up(index: OwnedIndex, settings: Settings, folder: Path, progress: Progress) -> Copied:
    """Bring the backup in `folder` up to date. It can be restored even if this is cut short."""
    if folder.resolve().is_relative_to(settings.data):
        raise GontError("bad_folder", "A backup belongs outside the data folder.")
    if folder.is_dir() and not (folder / _BACKUP_LOCK).exists() and _names(folder):
        raise GontError("bad_folder", f"{folder} is not empty and is not a Gont backup.")
    if (folder / _SUMMARY).exists():
        require_backup(folder)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with (
        alone(folder / _BACKUP_LOCK, f"Another backup into {folder} is running."),
        log_backup(index, folder) as copy_log,
    ):
        Eraser(open_database(settings), index).finish()
        # SQL first: all that it says is indexed is then in the log that is copied after it.
        draft = folder / f"{SQLITE_FILE}.draft"
        for leftover in folder.glob(f"{draft.name}*"):
            leftover.unlink()
        snapshot(open_database(settings), draft)
        copied = copy_log(progress)
        move_into_place(draft, folder / SQLITE_FILE)
        for name in (SETTINGS_FILE, REVOKED_FILE):
            written = settings.data / name
            write_whole(folder / name, written.read_text("utf-8") if written.exists() else "")
        made = datetime.now(UTC).isoformat(timespec="seconds")
        summary = {"format": FORMAT, "version": copied.version, "made": made}
        write_whole(folder / _SUMMARY, json.dumps(summary) + "\n")
    return copied


def require_backup(folder: Path) -> int:
    """The version that a finished backup reached."""
    try:
        summary = json.loads((folder / _SUMMARY).read_bytes())
        require_known_format(summary["format"], folder)
        return int(summary["version"])
    except (OSError, ValueError, LookupError, TypeError):
        raise GontError("not_a_backup", f"{folder} is not a finished Gont backup.") from None


def restore(folder: Path, settings: Settings, progress: Progress) -> Copied:
    """Fill a data folder that has no data. The backup is only read."""
    version, data = require_backup(folder), settings.data
    if settings.index.url or settings.database.url:
        raise GontError("bad_settings", "Restore to a plain data folder, then use `gont move`.")
    unfinished, occupied = (data / RESTORING_FILE).exists(), _occupied(data)
    ours = {FORMAT_FILE, LOCK_FILE, SOCKET_FILE, INDEX_FOLDER, REVOKED_FILE, *_STATE_FILES}
    if not unfinished:
        if data.is_dir() and _names(data) - ours:
            raise occupied
        prepare_folder(data)
    with alone(data / LOCK_FILE, f"A Gont process is using {data}. Restore into another folder."):
        if not unfinished and (holds_documents(data) or holds_state(data)):
            raise occupied
        write_whole(data / RESTORING_FILE, "")
        shutil.rmtree(data / INDEX_FOLDER, ignore_errors=True)
        for name in (*_STATE_FILES, SETTINGS_FILE):
            (data / name).unlink(missing_ok=True)
        _restore_state(folder, data)
        copied = _restore_index(folder, load_settings(data), version, progress)
        (data / RESTORING_FILE).unlink()
        sync(data)
    return copied


def _restore_state(folder: Path, data: Path) -> None:
    for name in (SQLITE_FILE, SETTINGS_FILE):
        shutil.copyfile(folder / name, data / name)
        sync(data / name)
    if (folder / REVOKED_FILE).exists():
        note_revoked_in(data, (folder / REVOKED_FILE).read_text().split())
    try:
        with closing(sqlite3.connect(data / SQLITE_FILE)) as state:
            [verdict] = state.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise GontError("backup_damaged", f"The backup's {SQLITE_FILE} is damaged: {verdict}")
    restored = load_settings(data)
    if restored.index.url or restored.database.url:
        # They name the cluster that was backed up, not the copy that is here now.
        (data / SETTINGS_FILE).rename(data / f"{SETTINGS_FILE}.cluster")


def _restore_index(folder: Path, settings: Settings, version: int, progress: Progress) -> Copied:
    try:
        return restore_log(folder, settings, version, progress)
    except IndexDamaged as error:
        # Repairing needs a folder that opens.
        (settings.data / RESTORING_FILE).unlink()
        raise GontError(
            "backup_damaged",
            f"The backup is damaged: {error.fault}. It was restored as it is; "
            "`gont verify --repair` saves what is left.",
        ) from None


def _occupied(data: Path) -> GontError:
    return GontError("folder_has_data", f"{data} has data. Restore into a new or empty folder.")


def _names(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()} - {"lost+found"}
