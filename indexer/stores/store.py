"""All that the index needs from a storage engine: batches of keys, and checksummed values."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Protocol

from xxhash import xxh3_64_digest, xxh3_64_intdigest

from base.errors import GontError
from indexer.contract import IndexDamaged

Items = Sequence[tuple[bytes, bytes]]
MANIFEST_KEY, WINDOWS_KEY, CATALOGUE_KEY = b"manifest", b"windows", b"catalogue"
_CHECKSUM_BYTES = 8


class Space(StrEnum):
    LOG = "log"
    """The truth. Only an erasure changes what it holds."""
    SEGMENTS = "runs"
    """The list of segments. Each segment has a space of its own, from `segment_space`."""


def segment_space(number: int) -> str:
    return f"{Space.SEGMENTS}/{number}"


class Readable(Protocol):
    def read(self, space: str, keys: Sequence[bytes]) -> list[bytes | None]:
        """Each key's value. Raises `IndexDamaged` rather than call an unreadable key absent."""


class Store(Readable, Protocol):
    """Any thread may call any method."""

    def write(self, space: str, items: Items) -> None:
        """Durable on return. After a crash, if the last item is there then all the others are.

        Once a write has failed, all fail until `reopen`.
        """

    def overwrite(self, space: str, items: Items) -> None:
        """As `write`, and have the engine take these keys' earlier values off the disk."""

    def drop(self, space: str, batches: Iterable[Sequence[bytes]]) -> None:
        """Delete a segment's space. Its keys are listed for an engine that needs them."""

    def clear_segments(self) -> None:
        """Drop all the segments and their list, even if they are too damaged to read."""

    def has_room(self, size: int) -> bool:
        """Whether this many more bytes fit, with a reserve left over."""

    def witness(self, version: int | None = None) -> int:
        """Note or recall an acknowledged version apart from the log, to notice a lost tail."""

    def reopen(self) -> None: ...

    def close(self) -> None: ...


def seal(key: bytes, value: bytes) -> tuple[bytes, bytes]:
    """The item to write: the value behind a checksum that also covers its key."""
    return key, xxh3_64_digest(value, xxh3_64_intdigest(key)) + value


def unseal(key: bytes, sealed: bytes | None, what: str) -> bytes:
    if sealed is None:
        raise IndexDamaged(f"{what} is missing")
    value = sealed[_CHECKSUM_BYTES:]
    if xxh3_64_digest(value, xxh3_64_intdigest(key)) != sealed[:_CHECKSUM_BYTES]:
        raise IndexDamaged(f"{what} fails its checksum")
    return value


def unreachable(cause: str) -> GontError:
    return GontError("index_unreachable", f"The index cannot be reached ({cause.strip()}).")


def write_failed(cause: object) -> GontError:
    return GontError(
        "write_failed", f"The index could not be written ({cause}). Mend that and send it again."
    )
