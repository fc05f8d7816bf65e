"""File locks, which the system frees when their holder ends, however that is."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from base.errors import GontError


def open_lock(file: Path, mode: str = "ab") -> IO[Any]:
    try:
        return file.open(mode)
    except OSError as error:
        raise GontError("bad_folder", f"Cannot use {file.parent}: {error}") from None


def take_lock(lock: IO[Any]) -> bool:
    """Whether it was free. It is held until the file is closed."""
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def try_lock(file: Path, mode: str = "ab") -> Iterator[bool]:
    with open_lock(file, mode) as lock:
        yield take_lock(lock)


@contextmanager
def alone(file: Path, busy: str) -> Iterator[None]:
    """Hold a lock for the block, or refuse at once with the message `busy`."""
    with try_lock(file) as free:
        if not free:
            raise GontError("busy", busy)
        yield
