"""Which marks withdraw, bring back, retire or erase what the index holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from base.errors import GontError
from base.url_keys import url_key
from indexer.contract import Cause, CollectionKind, Place, StoredDocument
from indexer.log.entries import (
    Entry,
    Erasure,
    Head,
    PlaceWithdrawal,
    Retirement,
    Vanished,
    Withdrawal,
)
from indexer.places import keyed, place_key
from indexer.queries import Reader


@dataclass(frozen=True, slots=True)
class Marking:
    """Each method gives the entries to append. A reason of None undoes a withdrawal."""

    reader: Reader
    head: Head
    day: str

    def vanishing(self, url: str, last_seen: str | None, collection: str) -> list[Entry]:
        pages = self._pages_at(url, collection)
        changed = [number for number, place in pages.items() if place.last_seen != last_seen]
        return [Vanished(self.day, number, url, last_seen) for number in changed]

    def retirement(self, url: str, collection: str) -> list[Entry]:
        pages = self._pages_at(url, collection)
        changed = [number for number, place in pages.items() if not place.retired]
        return [Retirement(self.day, number, url, True) for number in changed]

    def erasure(self, ids: Sequence[int], by: str) -> list[Entry]:
        papers = {document.id: document.collection for document in self._read(ids)}
        for number, collection in papers.items():
            if self.head.collections[collection].kind is not CollectionKind.SUBMITTED:
                message = f"Document {number} is not submitted work, so it can only be withdrawn."
                raise GontError("not_submitted", message)
        marks = self.reader.marks_on(papers, self.head)
        return [
            Erasure(self.day, number, collection, tuple(marks[number]), by)
            for number, collection in papers.items()
            if number not in self.head.erased
        ]

    def discarding(self, number: int) -> list[Entry]:
        [paper] = self._read([number])
        hiding = Withdrawal(self.day, paper.id, paper.collection, "not kept", Cause.DISCARDED)
        return [hiding] if paper.withdrawn is None else []

    def withdrawal(self, number: int, reason: str | None) -> list[Entry]:
        [document] = self._read([number])
        if document.cause in (Cause.ERASED, Cause.DISCARDED):
            return []
        family = self._family(document)
        if number != family[0].id:
            places = [place for place in document.places if place.id == number]
            return self._of_places(family, places, reason)
        if reason is not None:
            return self._hiding(family, family, reason)
        # With no place left, the document could not come back alone.
        has_place = any(place.withdrawn is None for place in document.places)
        return self._of_places(family, () if has_place else document.places, None, lift=True)

    def withdrawal_of_place(self, number: int, place: int, reason: str | None) -> list[Entry]:
        [document] = self._read([number])
        places = [each for each in document.places if each.id == place]
        if not places or document.cause in (Cause.ERASED, Cause.DISCARDED):
            raise GontError("not_found", f"Document {number} has no place {place}.")
        return self._of_places(self._family(document), places, reason)

    def withdrawal_at(self, url: str, reason: str | None) -> list[Entry]:
        entries, key = [], url_key(url)
        seen = self._read(self.reader.documents_at(url, self.head))
        for document in {each.supplements or each.id: each for each in seen}.values():
            place = keyed(document.places)[key]
            # Undoing at a URL also brings back a document that was withdrawn whole.
            lift = reason is None and place.withdrawn is None
            entries += self._of_places(self._family(document), [place], reason, lift)
        return entries

    def _of_places(
        self,
        family: Sequence[StoredDocument],
        places: Sequence[Place],
        reason: str | None,
        lift: bool = False,
    ) -> list[Entry]:
        keys, changed = keyed(places).keys(), []
        entries: list[Entry] = []
        for member in family:
            after = []
            for place in member.places:
                if place.withdrawn != reason and place_key(place.description) in keys:
                    entries.append(PlaceWithdrawal(self.day, member.id, place.description, reason))
                    place = replace(place, withdrawn=reason)
                after.append(place)
            changed.append(replace(member, places=tuple(after)))
        stays = family[0].cause is Cause.WORK and not lift
        return entries + self._hiding(family, changed, family[0].withdrawn if stays else None)

    def _hiding(
        self,
        before: Sequence[StoredDocument],
        after: Sequence[StoredDocument],
        reason_of_work: str | None,
    ) -> list[Entry]:
        """A document is hidden while its work is withdrawn, or each of its places is."""
        entries: list[Entry] = []
        for old, new in zip(before, after, strict=True):
            reasons = [place.withdrawn for place in new.places]
            reason, cause = reason_of_work, Cause.WORK
            if reason is None and None not in reasons:
                reason, cause = reasons[0], Cause.PLACES
            cause = Cause.SUPPLEMENT if new.supplements else cause
            is_same = old.withdrawn == reason and old.cause in (None, cause)
            if not is_same and old.cause is not Cause.DISCARDED:
                entries.append(Withdrawal(self.day, new.id, new.collection, reason, cause))
        return entries

    def _pages_at(self, url: str, collection: str) -> dict[int, Place]:
        """The places at this URL, by document."""
        return {
            document.id: keyed(document.places)[url_key(url)]
            for document in self._read(self.reader.documents_at(url, self.head))
            if self.head.collections[document.collection].name == collection
        }

    def _family(self, member: StoredDocument) -> list[StoredDocument]:
        """A document, and then its supplements."""
        first = member.supplements or member.id
        return self._read([first, *self.reader.supplements_of(first, self.head)])

    def _read(self, ids: Sequence[int]) -> list[StoredDocument]:
        return self.reader.documents(ids, self.head.version, self.head, with_words=False)
