"""The data folder's format marker, and files that must appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from base.errors import GontError

FORMAT = 2
"""The layout of all that is stored: raise it with any change that an older Gont would misread."""
FORMAT_FILE = "FORMAT"
RESTORING_FILE = "RESTORING"
REVOKED_FILE = "revoked"
SQLITE_FILE = "state.sqlite"


def require_known_format(found: object, where: object) -> None:
    if str(found) not in map(str, range(1, FORMAT + 1)):
        raise GontError(
            "unknown_format",
            f"{where} has format {found}, and this Gont reads formats up to {FORMAT}. It was made "
            "by a newer version: upgrade Gont. Nothing was changed.",
        )


def prepare_folder(folder: Path) -> None:
    """Make the folder on first use; refuse one of a newer format before anything touches it."""
    marker = folder / FORMAT_FILE
    try:
        if (folder / RESTORING_FILE).exists():
            message = f"The restore into {folder} has not finished. Wait for it, or run it again."
            raise GontError("restore_unfinished", message)
        found = marker.read_text(errors="replace").strip() if marker.exists() else None
        if found is not None:
            require_known_format(found, folder)
        # An older Gont is shut out first. Each part then migrates when it is opened.
        if found != str(FORMAT):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_whole(marker, f"{FORMAT}\n")
    except OSError as error:
        raise GontError("bad_folder", f"Cannot use {folder} for data: {error}") from None


def write_whole(file: Path, text: str) -> None:
    with whole_file(file) as out:
        out.write(text.encode())


@contextmanager
def whole_file(file: Path) -> Iterator[BinaryIO]:
    """A file to write that gets its name, durably, only if the block ends well."""
    handle, draft = tempfile.mkstemp(prefix=f".{file.name}.", dir=file.parent)
    try:
        with os.fdopen(handle, "wb") as out:
            yield out
        move_into_place(Path(draft), file)
    finally:
        Path(draft).unlink(missing_ok=True)


def move_into_place(draft: Path, final: Path) -> None:
    sync(draft)
    draft.replace(final)
    sync(final.parent)


def sync(path: Path) -> None:
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
