"""What the rest of Gont may ask of the index.

The index is a log that only grows. Its entries are numbered from 1: an entry is a document, whose
id is that number, or a mark on one. A *version* is the number of the last entry, so reading at a
version gives the same answer for ever, but for what is withdrawn or erased later.

A document is a text. A *place* is where that text, or a part of it, was seen: it has the URL, the
name, the authors and the date. URLs are compared by `base.url_keys.url_key`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from base.errors import GontError

Hashes = NDArray[np.uint64]
Ranges = tuple[tuple[int, int], ...]

MAIN = "main"
ERASED_NAME = "an erased paper"
POSTINGS_BEHIND = "postings_behind"
MOST_HOLDERS = 128
"""A fingerprint lists only this many documents of each collection: the earliest."""
WINDOW_STEP = 32
"""Keywords from one window to the next. A window is twice as long."""
BEST_WINDOWS = 8
"""How many of each collection's windows answer one that is asked about."""
WHOLE_SHARE = 1 << 30


class IndexDamaged(GontError):
    """Stored bytes are missing, unreachable or wrong, so an answer would be too low."""

    def __init__(self, fault: str) -> None:
        super().__init__("index_damaged", f"The index is damaged: {fault}. Run `gont verify`.")
        self.args, self.fault = (fault,), fault


class CollectionKind(StrEnum):
    GATED = "gated"
    SUBMITTED = "submitted"
    CITATION = "citation"
    TEMPLATE = "template"

    @property
    def has_gate(self) -> bool:
        return self in (CollectionKind.GATED, CollectionKind.CITATION)


@dataclass(frozen=True, slots=True)
class Collection:
    number: int
    name: str
    kind: CollectionKind
    keeps_text: bool
    made: int = 0
    """The first version that has it."""
    duplicate_share: float | None = None
    """Its own `index.duplicate_share`, which then holds whoever adds to it."""


@dataclass(frozen=True, slots=True)
class Description:
    """What a place says about its text."""

    name: str
    url: str | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None
    date_is_edit: bool = False
    """The date is that of the last edit, so the text may be much older."""
    work: str | None = None
    """Places of one collection that share this are pages of one work."""
    sender: str | None = None
    """The name of the key that stated the author, whose ids mean nothing to other keys."""


@dataclass(frozen=True, slots=True)
class Place:
    """Where a document's text, or a part of it, was seen."""

    id: int
    """The number of the entry that made it. A document's first place has the document's id."""
    description: Description
    first_seen: str
    ranges: Ranges | None = None
    """The spans of the document's text that it holds or has held; None for all of it."""
    last_seen: str | None = None
    """Set when the page has vanished."""
    retired: bool = False
    withdrawn: str | None = None
    """The reason, while this place is withdrawn."""
    is_described: bool = True
    """Of a duplicate, format 1 kept only the URL."""


@dataclass(frozen=True, slots=True)
class Submission:
    """A document made ready by `indexer.submission.prepare`, in any process."""

    description: Description
    words: bytes
    text: bytes
    ticket: int
    """Random, so that a submission sent again after a lost answer is known for what it is."""
    first_seen: str | None = None
    places: tuple[Place, ...] = ()
    """These two bring back what an export knew."""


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


class Cause(StrEnum):
    """Why a document is hidden."""

    WORK = "work"
    """Its id was withdrawn."""
    PLACES = "places"
    """Each of its places was."""
    SUPPLEMENT = "supplement"
    """It is a supplement, and its work or each of its places was withdrawn."""
    DISCARDED = "discarded"
    """Its check failed, or it had the hashes of an earlier recipe and was added again."""
    ERASED = "erased"


@dataclass(frozen=True, slots=True)
class StoredDocument:
    id: int
    collection: int
    places: tuple[Place, ...]
    """Oldest first."""
    words: bytes
    """Open with `indexer.log.records.unpack_words`."""
    withdrawn: str | None = None
    """The reason, while the whole document is hidden."""
    cause: Cause | None = None
    supplements: int | None = None
    """Set if this is a *supplement*: the new passages of a duplicate of that document."""

    @property
    def description(self) -> Description:
        return self.places[0].description

    @property
    def first_seen(self) -> str:
        return self.places[0].first_seen


@dataclass(frozen=True, slots=True)
class Erased:
    """All that is kept of an erased paper."""

    id: int
    collection: int
    day: str
    by: str


@dataclass(frozen=True, slots=True)
class Holders:
    """Parallel arrays with a row for each document that holds a fingerprint.

    Rows are ordered by `positions`, an index into the fingerprints asked for, then by document.
    """

    positions: NDArray[np.int32]
    documents: NDArray[np.int64]
    collections: NDArray[np.int32]
    full: NDArray[np.int64]
    """Three numbers for each list that stops at `MOST_HOLDERS`: its position, its collection and
    its last document. Later documents may hold that fingerprint too."""
    outdated: tuple[int, ...] = ()
    """The collections with documents that may be missed: they keep no text, and have the hashes
    of an earlier recipe."""


@dataclass(frozen=True, slots=True)
class WindowQuery:
    """Window `i` of a text asks for the terms from `edges[i]` up to `edges[i + 1]`."""

    edges: NDArray[np.int32]
    terms: NDArray[np.int32]
    """Keywords' hashes, the most telling first. A large index reads only the first ones."""
    points: NDArray[np.int32]
    """What a window scores for holding the term. One window's add up to less than 2¹⁶."""
    shares: NDArray[np.int32]
    """The expected share of all keywords, out of `WHOLE_SHARE`, of this term and those before."""


@dataclass(frozen=True, slots=True)
class SimilarWindows:
    """Parallel arrays, ordered by the window asked about, then by collection, then best first."""

    asked: NDArray[np.int32]
    collections: NDArray[np.int32]
    documents: NDArray[np.int64]
    centres: NDArray[np.int32]
    """The document's keyword at the middle of the window."""
    points: NDArray[np.int32]
    is_complete: bool
    """False while the windows of some documents are still being derived."""


@dataclass(frozen=True, slots=True)
class LibraryQuery:
    collections: tuple[int, ...]
    words: str = ""
    """As typed. Without any, the newest documents come first."""
    site: str | None = None
    """A host as `url_key` spells it. Its subdomains belong to it."""
    since: str | None = None
    until: str | None = None
    """Days, both included. A place's day is its date, or else the day when it was first seen."""
    withdrawn: bool = False
    """Ask for what is withdrawn, in place of what is shown."""
    reads_text: bool = True
    count: int = 20
    start: int = 0
    version: int | None = None
    """These two come from the page before."""


@dataclass(frozen=True, slots=True)
class Found:
    document: StoredDocument
    """Without its words."""
    place: Place
    """The one that fits the query best."""
    marks: Ranges = ()
    """The words that were asked for, in the stretch of the text that has most of them."""


@dataclass(frozen=True, slots=True)
class LibraryPage:
    found: tuple[Found, ...]
    next_start: int | None
    """None on the last page. Another page may be short, or empty."""
    version: int
    is_complete: bool
    """False while the search indexes of some documents are still being derived."""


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

    def add(
        self,
        submissions: Sequence[Submission],
        collection: str = MAIN,
        duplicate_share: float | None = None,
    ) -> list[GateOutcome]:
        """Gate and append, in order. Sending a document again adds nothing.

        A duplicate becomes a place of the document that holds it, or updates the description of
        the place at its URL. Its new passages become a supplement. A collection with no
        gate takes for a duplicate only the same words under the same description.

        `duplicate_share` is the caller's setting. A collection's own goes before it.
        """

    def note_vanished(self, url: str, last_seen: str | None, collection: str = MAIN) -> None:
        """Record the day on which a page that is gone was last seen; None if it is back."""

    def retire_place(self, url: str, collection: str = MAIN) -> None:
        """Name this page only for text that no other holds, until it is added again.

        For a listing, or a spelling that is not the canonical one. An unknown URL is ignored.
        """

    def version(self) -> int: ...

    def collections(self) -> list[Collection]: ...


class Index(IndexIntake, Protocol):
    """Get one from `open_index`. A read that cannot be whole raises `IndexDamaged`."""

    def add_collection(
        self,
        name: str,
        kind: CollectionKind,
        keeps_text: bool,
        duplicate_share: float | None = None,
    ) -> Collection:
        """Make it. If it exists, only its `duplicate_share` can be changed."""

    def withdraw(self, document: int, reason: str) -> None:
        """Hide a work from look-ups and the gate, at every version, and refuse its own URL.

        The id of a supplement or of a later place hides only that place.
        """

    def reinstate(self, document: int) -> None: ...

    def discard(self, document: int) -> None:
        """Hide a paper for good, as if it had not been added. It may be added again."""

    def withdraw_place(self, url: str, reason: str) -> None:
        """Hide what was seen at this URL and nowhere else, and refuse the URL in its collection."""

    def reinstate_place(self, url: str) -> None: ...

    def withdraw_place_of(self, document: int, place: int, reason: str | None) -> None:
        """Hide one place of one document, even its first. No reason undoes it."""

    def withdrawn(self) -> list[int]:
        """The documents that are withdrawn, or have had a place withdrawn."""

    def erase(self, documents: Sequence[int], by: str) -> None:
        """Remove papers of `submitted` collections from the disk, and finish earlier erasures."""

    def erasures(self) -> list[Erased]:
        """Oldest first."""

    def status(self) -> Status: ...

    def holders(self, fingerprints: Hashes, version: int) -> Holders:
        """The documents of all collections, up to `version`, that hold these fingerprints."""

    def similar_windows(
        self,
        query: WindowQuery,
        collections: Sequence[int],
        after: int,
        version: int,
        without: Sequence[int],
    ) -> SimilarWindows:
        """In each of these collections, the windows that hold most of each of the query's.

        Only documents from `after` up to `version` answer, and none of those in `without`.
        """

    def library(self, query: LibraryQuery) -> LibraryPage:
        """The documents that hold each word in their text or in one place's description."""

    def later_holders(
        self, fingerprints: Hashes, collection: int, after: int, version: int
    ) -> tuple[Holders, bool]:
        """The holders that full lists leave out, found by reading the documents after `after`.

        The work is bounded. The flag says whether all up to `version` were read.
        """

    def documents(
        self, ids: Sequence[int], version: int, with_words: bool = True
    ) -> list[StoredDocument]:
        """These documents, with the places that they had at `version`.

        Here and in `text`, the id of a place stands for its document.
        """

    def documents_at(self, url: str) -> list[int]:
        """The documents that were seen at this URL, oldest first."""

    def documents_numbered(self, name: str) -> list[int]:
        """The documents whose name is these digits."""

    def documents_in(self, collection: int) -> list[int]:
        """Withdrawn ones too, oldest first."""

    def text(self, document: int) -> str | None:
        """The text, or None if its collection keeps none or the document is withdrawn.

        It has spaces for what only withdrawn places hold.
        """
