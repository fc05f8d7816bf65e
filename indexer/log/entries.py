"""What the log holds: its entries, and the head that sums them up."""

import msgspec

from indexer.contract import MAIN, Collection, CollectionKind, Description

Ranges = tuple[tuple[int, int], ...]


class _Entry(msgspec.Struct, frozen=True, array_like=True):
    day: str


class DocumentEntry(_Entry, frozen=True, tag="document"):
    collection: int
    description: Description
    ticket: int
    has_text: bool
    words: bytes


class Alias(_Entry, frozen=True, tag="alias"):
    document: int
    url: str
    ranges: Ranges | None


class Vanished(_Entry, frozen=True, tag="vanished"):
    document: int
    url: str
    last_seen: str | None


class Withdrawal(_Entry, frozen=True, tag="withdrawal"):
    document: int
    collection: int
    reason: str | None
    """None undoes the withdrawal."""


class NewCollection(_Entry, frozen=True, tag="collection"):
    collection: Collection


class Lost(_Entry, frozen=True, tag="lost"):
    """Stands for an entry that was damaged past repair, so that later ones keep their numbers."""


Entry = DocumentEntry | Alias | Vanished | Withdrawal | NewCollection | Lost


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
    """For each collection, without the withdrawn ones."""
    last_added: dict[int, str] = {}
    added_by_day: dict[str, int] = {}
    aliases: int = 0
    withdrawn: set[int] = set()

    def count(self, entry: Entry) -> None:
        self.version += 1
        match entry:
            case DocumentEntry(collection=collection, day=day):
                self.documents[collection] = self.documents.get(collection, 0) + 1
                self.last_added[collection] = day
                self.added_by_day[day] = self.added_by_day.get(day, 0) + 1
            case Alias():
                self.aliases += 1
            case Withdrawal(document=document, collection=collection, reason=reason):
                before = len(self.withdrawn)
                (self.withdrawn.discard if reason is None else self.withdrawn.add)(document)
                change = before - len(self.withdrawn)
                self.documents[collection] = max(self.documents.get(collection, 0) + change, 0)
            case NewCollection(collection=new):
                self.collections.append(new)
