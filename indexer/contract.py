"""What the rest of Gont may ask of the index.

The index is a log that only grows. Its entries are numbered from 1: an entry is a document, whose
id is that number, or a mark on one. A *version* is the number of the last entry, so reading at a
version gives the same answer for ever.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from base.errors import GontError

Hashes = NDArray[np.uint64]

MAIN = "main"
POSTINGS_BEHIND = "postings_behind"
MOST_HOLDERS = 128
"""A fingerprint lists only this many documents of each collection: the earliest."""


class IndexDamaged(GontError):
    """Stored bytes are missing, unreachable or wrong, so an answer would be too low."""

    def __init__(self, fault: str) -> None:
        super().__init__("index_damaged", f"The index is damaged: {fault}. Run `gont verify`.")
        self.args, self.fault = (fault,), fault


class CollectionKind(StrEnum):
    GATED = "gated"
    SUBMITTED = "submitted"
    CITATION = "citation"


@dataclass(frozen=True, slots=True)
class Collection:
    number: int
    name: str
    kind: CollectionKind
    keeps_text: bool
    made: int = 0
    """The first version that has it."""


@dataclass(frozen=True, slots=True)
class Description:
    """What is known of a document besides its words."""

    name: str
    url: str | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None


@dataclass(frozen=True, slots=True)
class Submission:
    """A document made ready by `indexer.submission.prepare`, in any process."""

    description: Description
    words: bytes
    text: bytes
    ticket: int
    """Random, so that a submission sent again after a lost answer is known for what it is."""


class GateVerdict(StrEnum):
    ADDED = "added"
    DUPLICATE = "duplicate"
    REFUSED = "refused"


@dataclass(frozen=True, slots=True)
class GateOutcome:
    verdict: GateVerdict
    id: int | None = None
    """The new document, or the one that holds the duplicate."""
    overlap: float | None = None
    reason: str | None = None

    def __str__(self) -> str:
        if self.verdict is GateVerdict.DUPLICATE:
            return f"duplicate: document {self.id} holds {self.overlap or 0:.0%} of it"
        return f"refused: {self.reason}" if self.reason else f"added as document {self.id}"


@dataclass(frozen=True, slots=True)
class Address:
    """A URL at which a document, or a duplicate of it, was seen."""

    url: str
    first_seen: str
    ranges: tuple[tuple[int, int], ...] | None = None
    """The spans of the document's text that this URL holds; None for all of it."""
    last_seen: str | None = None
    """Set when the page has vanished."""


@dataclass(frozen=True, slots=True)
class StoredDocument:
    id: int
    collection: int
    description: Description
    first_seen: str
    addresses: tuple[Address, ...]
    withdrawn: str | None
    """The reason, while the document is withdrawn."""
    words: bytes
    """Open with `indexer.log.records.unpack_words`."""


@dataclass(frozen=True, slots=True)
class Holders:
    """Parallel arrays with a row for each document that holds a fingerprint.

    Rows are ordered by `positions`, an index into the fingerprints asked for, then by document.
    """

    positions: NDArray[np.int32]
    documents: NDArray[np.int64]
    collections: NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class CollectionStatus:
    collection: Collection
    documents: int
    last_added: str | None


@dataclass(frozen=True, slots=True)
class Status:
    version: int
    documents: int
    """Without the withdrawn ones."""
    withdrawn: int
    aliases: int
    collections: tuple[CollectionStatus, ...]
    added_by_day: dict[str, int]
    postings: int
    segments: int


class IndexIntake(Protocol):
    """All that a crawler needs, and all that it can do from another machine.

    Get one from `indexer.access.opening.open_intake`. Any thread may call any method. A write is
    durable when it returns; one that cannot be made raises a `GontError` (`disk_full`,
    `write_failed`) and may be repeated.
    """

    def add(self, submissions: Sequence[Submission], collection: str = MAIN) -> list[GateOutcome]:
        """Gate and append, in order. Sending a document again adds nothing.

        A `submitted` collection has no gate: it takes for a duplicate only the same words under
        the same description.
        """

    def note_vanished(self, url: str, last_seen: str | None) -> None:
        """Record the day on which a page that is gone was last seen; None if it is back."""

    def version(self) -> int: ...

    def collections(self) -> list[Collection]: ...


class Index(IndexIntake, Protocol):
    """Get one from `open_index`. A read that cannot be whole raises `IndexDamaged`."""

    def add_collection(self, name: str, kind: CollectionKind, keeps_text: bool) -> Collection: ...

    def withdraw(self, document: int, reason: str) -> None:
        """Hide a document from look-ups and the gate, at every version, and refuse its own URL."""

    def reinstate(self, document: int) -> None: ...

    def withdrawn(self) -> list[int]: ...

    def status(self) -> Status: ...

    def holders(self, fingerprints: Hashes, version: int) -> Holders:
        """The documents of all collections, up to `version`, that hold these fingerprints."""

    def documents(self, ids: Sequence[int], version: int) -> list[StoredDocument]:
        """These documents, with the addresses that they had at `version`."""

    def documents_at(self, url: str) -> list[int]:
        """The documents that were seen at this URL, oldest first."""

    def text(self, document: int) -> str | None:
        """The text, or None if its collection keeps none or the document is withdrawn."""
