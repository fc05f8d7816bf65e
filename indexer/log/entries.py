"""What the log holds: its entries, and the head that sums them up."""

import msgspec

from indexer.contract import MAIN, Cause, Collection, CollectionKind, Description, Ranges


class _Entry(msgspec.Struct, frozen=True, array_like=True):
    day: str


class DocumentEntry(_Entry, frozen=True, tag="document"):
    collection: int
    description: Description
    ticket: int
    has_text: bool
    words: bytes
    supplements: int | None = None
    is_outdated: bool = False
    """Its words were hashed by an earlier recipe, and it has no text to hash again."""


class Alias(_Entry, frozen=True, tag="alias"):
    """Another place of a document, or more about a known one."""

    document: int
    url: str | None
    ranges: Ranges | None
    """Empty if only the description is new."""
    description: Description | None = None


class Vanished(_Entry, frozen=True, tag="vanished"):
    document: int
    url: str
    last_seen: str | None


class Withdrawal(_Entry, frozen=True, tag="withdrawal"):
    document: int
    collection: int
    reason: str | None
    """None undoes the withdrawal."""
    cause: Cause = Cause.WORK


class PlaceWithdrawal(_Entry, frozen=True, tag="place withdrawal"):
    document: int
    place: Description
    reason: str | None


class Retirement(_Entry, frozen=True, tag="retirement"):
    document: int
    url: str
    is_retired: bool


class Erasure(_Entry, frozen=True, tag="erasure"):
    document: int
    collection: int
    marks: tuple[int, ...]
    """The entries about the document, which go with it."""
    by: str


class Tombstone(_Entry, frozen=True, tag="tombstone"):
    """Written over an erased document, or with no collection over a mark on it."""

    collection: int | None


class NewCollection(_Entry, frozen=True, tag="collection"):
    """A collection is made, or its settings change."""

    collection: Collection


class Lost(_Entry, frozen=True, tag="lost"):
    """Stands for an entry that was damaged past repair, so that later ones keep their numbers."""


PlaceMark = Alias | Vanished | PlaceWithdrawal | Retirement
Mark = PlaceMark | Withdrawal
Entry = DocumentEntry | Mark | Erasure | Tombstone | NewCollection | Lost


class Head(msgspec.Struct):
    """Written last in each commit. Everything after `recipe` is derived from the entries."""

    format: int
    identity: str
    recipe: dict[str, str]
    version: int = 0
    collections: list[Collection] = msgspec.field(
        default_factory=lambda: [Collection(0, MAIN, CollectionKind.GATED, True)]
    )
    documents: dict[int, int] = {}
    """For each collection, without supplements and hidden documents."""
    last_added: dict[int, str] = {}
    added_by_day: dict[str, int] = {}
    aliases: int = 0
    withdrawn: set[int] = set()
    concealed: set[int] = set()
    """Hidden, but not counted as withdrawn: supplements, and documents that were discarded."""
    with_withdrawn_places: set[int] = set()
    erased: set[int] = set()
    erasing: set[int] = set()
    """The entries that have yet to be overwritten in this copy of the log."""
    outdated: dict[int, set[int]] = {}
    """For each collection."""

    @property
    def hidden(self) -> set[int]:
        return self.withdrawn | self.concealed | self.erased

    def count(self, entry: Entry) -> None:
        self.version += 1
        match entry:
            case DocumentEntry(collection=collection, day=day):
                self.last_added[collection] = max(day, self.last_added.get(collection, day))
                if entry.supplements is None:
                    self._add_documents(collection, 1)
                    self.added_by_day[day] = self.added_by_day.get(day, 0) + 1
                if entry.is_outdated:
                    self.outdated.setdefault(collection, set()).add(self.version)
            case Alias(ranges=ranges):
                self.aliases += ranges != ()
            case Withdrawal():
                self._count_withdrawal(entry)
            case PlaceWithdrawal(document=document):
                self.with_withdrawn_places.add(document)
            case Erasure(document=document, collection=collection):
                self._add_documents(collection, 0 if document in self.hidden else -1)
                self.withdrawn.discard(document)
                self.with_withdrawn_places.discard(document)
                self.erased.add(document)
                self.erasing.update((document, *entry.marks))
            case Tombstone(collection=int(collection)):
                # Its erasure follows, and takes it off again.
                self._add_documents(collection, 1)
            case NewCollection(collection=new):
                self.collections[new.number : new.number + 1] = [new]

    def _count_withdrawal(self, entry: Withdrawal) -> None:
        hidden = self.withdrawn if entry.cause in (Cause.WORK, Cause.PLACES) else self.concealed
        before = len(hidden)
        (hidden.discard if entry.reason is None else hidden.add)(entry.document)
        if entry.cause is not Cause.SUPPLEMENT:
            self._add_documents(entry.collection, before - len(hidden))
        if entry.cause is Cause.DISCARDED:
            self.outdated.get(entry.collection, set()).discard(entry.document)

    def _add_documents(self, collection: int, change: int) -> None:
        self.documents[collection] = max(self.documents.get(collection, 0) + change, 0)
