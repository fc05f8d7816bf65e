"""The store on one machine: a LevelDB for each space."""

import re
import resource
import shutil
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import plyvel

from base.errors import GontError
from base.folder import sync
from indexer.contract import IndexDamaged
from indexer.stores.store import Items, Space, seal, unseal, write_failed
from settings.index import IndexSettings
from settings.section import MIB

_KEYS_A_TURN = 1024
_WITNESS = "acknowledged"
_SPACE = re.compile(rf"{Space.LOG}|{Space.SEGMENTS}(/\d+)?").fullmatch


class LevelStore:
    """The caller must hold the owner's lock: LevelDB's own is lost if it is ever opened twice.

    Apart, the spaces each get keys in rising order, which LevelDB hardly has to rewrite, and a
    segment is deleted as a folder.
    """

    def __init__(self, folder: Path, settings: IndexSettings | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._folder = folder
        disk = shutil.disk_usage(folder).total
        self._reserve = settings.reserve_bytes(disk) if settings else 0
        self._buffer = min(16 * MIB, disk // 64)
        self._open: dict[str, Any] = {}
        self._failure: Exception | None = None
        self._closed = False
        self._written_segments: set[str] = set()
        # Closing under a running call crashes, so closing takes both locks, in this order.
        self._writing = threading.RLock()
        self._reading = threading.RLock()

    def read(self, space: str, keys: Sequence[bytes]) -> list[bytes | None]:
        values: list[bytes | None] = []
        try:
            for at in range(0, len(keys), _KEYS_A_TURN):
                with self._reading:
                    database, some = self._database(space), keys[at : at + _KEYS_A_TURN]
                    values += map(database.get, some) if database else [None] * len(some)
        except plyvel.Error as error:
            raise IndexDamaged(f"LevelDB cannot read its {space} ({_cause(error)})") from None
        return values

    def write(self, space: str, items: Items) -> None:
        with self._batch(space) as batch:
            if space.startswith(f"{Space.SEGMENTS}/"):
                self._written_segments.add(space)
            for key, value in items:
                batch.put(key, value)

    def overwrite(self, space: str, items: Items) -> None:
        keys = [key for key, _ in items]
        with self._writing:
            # Both values in one table might never be compacted, so the old is flushed first.
            self._compact(space, b"\xff", b"\xff")
            self.write(space, items)
            self._compact(space, min(keys), max(keys))
            # LevelDB reports a failed compaction only by refusing the next write.
            self.write(space, items[-1:])

    def drop(self, space: str, batches: Iterable[Sequence[bytes]]) -> None:
        self._remove(space)

    def clear_segments(self) -> None:
        self._remove(Space.SEGMENTS)

    def has_room(self, size: int) -> bool:
        return shutil.disk_usage(self._folder).free >= self._reserve + size

    def witness(self, version: int | None = None) -> int:
        # Never synced, so it may lag or be torn; it is only ever a lower bound.
        file = self._folder / _WITNESS
        with suppress(OSError, GontError):
            if version is None:
                return int.from_bytes(unseal(b"", file.read_bytes(), _WITNESS))
            with file.open("r+b" if file.exists() else "wb") as out:
                out.write(seal(b"", version.to_bytes(8))[1])
        return version or 0

    def reopen(self) -> None:
        with self._writing, self._reading:
            while self._open:
                self._open.popitem()[1].close()
            self._failure = None

    def close(self) -> None:
        with self._writing, self._reading:
            self._closed = True
            for space in (
                self._written_segments & self._open.keys() if self._failure is None else ()
            ):
                # An empty range only turns the journal into a table, which the next start
                # would otherwise have to do, with both left on the disk until then.
                self._open[space].compact_range(start=b"\xff", stop=b"\xff")
            self.reopen()

    def _compact(self, space: str, first: bytes, last: bytes) -> None:
        with self._reading:
            database = self._database(space, create=True)
        database.compact_range(start=first, stop=last)

    @contextmanager
    def _batch(self, space: str) -> Iterator[Any]:
        with self._writing:
            # After a failed write LevelDB accepts more, and loses them when it is next opened.
            if self._failure is not None:
                raise write_failed(_cause(self._failure))
            with self._reading:
                database = self._database(space, create=True)
            try:
                with database.write_batch(transaction=True, sync=True) as batch:
                    yield batch
            except plyvel.Error as error:
                self._failure = error
                raise write_failed(_cause(error)) from None

    def _remove(self, space: str) -> None:
        """A space and those under it. Renamed first, so that a crash leaves all of it or none."""
        dropped = self._folder / f"{space}.dropped"
        shutil.rmtree(dropped, ignore_errors=True)
        with self._writing, self._reading:
            for name in [name for name in self._open if f"{name}/".startswith(f"{space}/")]:
                self._open.pop(name).close()
            with suppress(FileNotFoundError):
                (self._folder / space).rename(dropped)
        shutil.rmtree(dropped, ignore_errors=True)

    def _database(self, space: str, create: bool = False) -> Any:
        if self._closed:
            raise GontError("index_closed", "The index was closed during this call. Try again.")
        if space not in self._open:
            if not _SPACE(space):
                raise GontError("bad_call", f"The index has no space {space}.")
            path = self._folder / (f"{space}/list" if space == Space.SEGMENTS else space)
            if not (create or path.exists()):
                return None
            self._open[space] = self._open_database(path)
        return self._open[space]

    def _open_database(self, path: Path) -> Any:
        # Told to create, LevelDB takes tables without their CURRENT file for rubbish to delete.
        is_new = not any(path.glob("*.ldb")) and not any(path.glob("*.log"))
        try:
            path.parent.mkdir(exist_ok=True)
            database = plyvel.DB(
                str(path),
                create_if_missing=is_new,
                paranoid_checks=True,
                compression=None,
                write_buffer_size=self._buffer,
                max_file_size=2 * self._buffer,
                max_open_files=1000 + resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 1024 * 128,
            )
        except OSError as error:
            raise write_failed(f"even opening it writes a little: {_cause(error)}") from None
        except plyvel.Error as error:
            raise IndexDamaged(f"LevelDB cannot open its {path.name} ({_cause(error)})") from None
        if is_new:
            for parent in {path.parent, self._folder, self._folder.parent}:
                sync(parent)
        return database


def copy_log(folder: Path, target: Path, salvage: bool = False) -> None:
    """Copy a closed store without its segments. Salvaging keeps what LevelDB can still make out."""
    shutil.copytree(folder / Space.LOG, target / Space.LOG, copy_function=shutil.copyfile)
    (target / Space.LOG).chmod(0o700)
    if (folder / _WITNESS).exists():
        shutil.copyfile(folder / _WITNESS, target / _WITNESS)
    if salvage:
        plyvel.repair_db(str(target / Space.LOG))
    for path in (*target.rglob("*"), target):
        sync(path)


def _cause(error: Exception) -> str:
    cause = error.args[-1]
    return cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
