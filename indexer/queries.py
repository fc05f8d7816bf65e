"""Answers from the log and its postings, as of a version."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from base.url_keys import url_key
from indexer.contract import (
    ERASED_NAME,
    MOST_HOLDERS,
    Cause,
    Description,
    Erased,
    Hashes,
    Holders,
    Place,
    StoredDocument,
)
from indexer.log import log
from indexer.log.entries import (
    Alias,
    DocumentEntry,
    Entry,
    Erasure,
    Head,
    Mark,
    PlaceWithdrawal,
    Tombstone,
    Withdrawal,
)
from indexer.places import apply_mark, keyed
from indexer.postings.blocks import HIT_ENTRY_BITS, I64, Tags, split_hits
from indexer.postings.derive import (
    ERASURES_LABEL,
    MARK_TAG,
    filing,
    marks_label,
    name_label,
    supplements_label,
    url_label,
)
from indexer.postings.postings import Postings
from indexer.stores.store import Readable

_MOST_SCANNED_BYTES = 32 << 20
"""Of stored words, for the holders that full lists leave out: some 4,000,000 keywords."""
_ENTRIES_A_SCAN = 32
_NO_FULL_LISTS = np.empty((0, 3), np.int64)


@dataclass(frozen=True, slots=True)
class Reader:
    store: Readable
    postings: Postings

    def holders(self, fingerprints: Hashes, version: int, head: Head) -> Holders:
        hits = self.postings.search(np.ascontiguousarray(fingerprints, np.uint64))
        positions, numbers = split_hits(self.postings.earliest(hits))
        tags, hidden = self.postings.tags[numbers], head.hidden
        full = _full_lists(positions, numbers, tags)
        shown = (numbers <= version) & (tags != MARK_TAG)
        if hidden:
            shown &= ~np.isin(numbers, list(hidden))
        if not shown.all():
            positions, numbers, tags = positions[shown], numbers[shown], tags[shown]
        return Holders(
            positions.astype(np.int32),
            numbers,
            tags.astype(np.int32) - 1,
            full[full[:, 2] < version].ravel(),
            tuple(collection for collection, ids in head.outdated.items() if ids - hidden),
        )

    def later_holders(
        self, fingerprints: Hashes, collection: int, after: int, version: int, head: Head
    ) -> tuple[Holders, bool]:
        hidden, room = head.hidden, _MOST_SCANNED_BYTES
        ids = [n for n in self.documents_in(collection, version, after) if n not in hidden]
        hits, at = [np.empty(0, np.uint64)], 0
        while at < len(ids) and room > 0:
            some, at = ids[at : at + _ENTRIES_A_SCAN], at + _ENTRIES_A_SCAN
            for number, entry in zip(some, log.read_entries(self.store, some), strict=True):
                if isinstance(entry, DocumentEntry):
                    held, room = filing(entry).fingerprints, room - len(entry.words)
                    found = held.take(held.searchsorted(fingerprints), mode="clip") == fingerprints
                    hits.append((found.nonzero()[0] << HIT_ENTRY_BITS | number).astype(np.uint64))
        positions, numbers = split_hits(np.sort(np.concatenate(hits)))
        collections = np.full(len(numbers), collection, np.int32)
        holders = Holders(positions.astype(np.int32), numbers, collections, _NO_FULL_LISTS.ravel())
        return holders, at >= len(ids)

    def documents(
        self, ids: Sequence[int], version: int, head: Head, with_words: bool = True
    ) -> list[StoredDocument]:
        entries = log.read_documents(self.store, ids, version)
        marks = self.marks_on((number for number, _ in entries), head)
        return [
            _erased(number, entry)
            if isinstance(entry, Tombstone) or number in head.erased
            else _stored(number, entry, marks[number], version, with_words)
            for number, entry in entries
        ]

    def marks_on(self, ids: Iterable[int], head: Head) -> dict[int, dict[int, Mark]]:
        """For each document, its marks by their numbers, oldest first."""
        marks: dict[int, dict[int, Mark]] = defaultdict(dict)
        for number, mark in self._filed_under([marks_label(each) for each in ids], head).items():
            if isinstance(mark, Mark):
                marks[mark.document][number] = mark
        return marks

    def supplements_of(self, document: int, head: Head) -> dict[int, DocumentEntry]:
        return {
            number: entry
            for number, entry in self._filed_under([supplements_label(document)], head).items()
            if isinstance(entry, DocumentEntry) and entry.supplements == document
        }

    def documents_at(self, url: str, head: Head) -> list[int]:
        key, seen = url_key(url), set()
        for number, entry in self._filed_under([url_label(url)], head).items():
            if isinstance(entry, DocumentEntry) and url_key(entry.description.url or "") == key:
                seen.add(number)
            elif isinstance(entry, Alias) and url_key(entry.url or "") == key:
                seen.add(entry.document)
        return sorted(seen - head.erased)

    def documents_numbered(self, name: str, head: Head) -> list[int]:
        labels = [name_label(collection.number, name) for collection in head.collections]
        return [
            number
            for number, entry in self._filed_under(labels, head).items()
            if isinstance(entry, DocumentEntry) and entry.description.name == name
        ]

    def documents_in(self, collection: int, version: int, after: int = 0) -> list[int]:
        is_inside = self.postings.tags[after + 1 : version + 1] == collection + 1
        ids: list[int] = (is_inside.nonzero()[0] + after + 1).tolist()
        return ids

    def erasures(self, head: Head) -> list[Erased]:
        return [
            Erased(entry.document, entry.collection, entry.day, entry.by)
            for entry in self._filed_under([ERASURES_LABEL], head).values()
            if isinstance(entry, Erasure)
        ]

    def _filed_under(self, labels: list[int], head: Head) -> dict[int, Entry]:
        _, found = split_hits(self.postings.search(np.array(labels, np.uint64)))
        numbers = sorted({number for number in found.tolist() if number <= head.version})
        return dict(zip(numbers, log.read_entries(self.store, numbers), strict=True))


def _full_lists(positions: I64, numbers: I64, tags: Tags) -> I64:
    span, found = MOST_HOLDERS - 1, [_NO_FULL_LISTS]
    if len(positions) > span and (positions[span:] == positions[:-span]).any():
        for tag in np.flatnonzero(np.bincount(tags) > span).tolist():
            rows = np.flatnonzero(tags == tag)
            ours = positions[rows]
            lasts = rows[span:][ours[span:] == ours[:-span]]
            found.append(np.stack((positions[lasts], tags[lasts] - 1, numbers[lasts]), axis=1))
    return np.concatenate(found)


def _stored(
    number: int, entry: DocumentEntry, marks: dict[int, Mark], version: int, with_words: bool
) -> StoredDocument:
    own, reason, cause = (Place(number, entry.description, entry.day),), None, None
    by_key = keyed(own) if marks else {}
    for made, mark in marks.items():
        # A withdrawal holds for every version: an old report must not show what was hidden.
        if isinstance(mark, Withdrawal):
            reason, cause = mark.reason, None if mark.reason is None else mark.cause
        elif made <= version or isinstance(mark, PlaceWithdrawal):
            apply_mark(by_key, made, mark)
    places, words = tuple(by_key.values()) or own, entry.words if with_words else b""
    return StoredDocument(number, entry.collection, places, words, reason, cause, entry.supplements)


def _erased(number: int, entry: DocumentEntry | Tombstone) -> StoredDocument:
    place = Place(number, Description(ERASED_NAME), "")
    return StoredDocument(number, entry.collection or 0, (place,), b"", "erased", Cause.ERASED)
