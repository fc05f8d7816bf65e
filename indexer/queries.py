"""Answers from the log and its postings, as of a version."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from indexer.contract import Address, Hashes, Holders, StoredDocument
from indexer.gate import sightings_of
from indexer.log import log
from indexer.log.entries import Alias, DocumentEntry, Entry, Head, Vanished, Withdrawal
from indexer.postings.blocks import split_hits
from indexer.postings.derive import MARK_TAG, marks_label, url_label
from indexer.postings.postings import Postings
from indexer.stores.store import Readable


@dataclass(frozen=True, slots=True)
class Reader:
    store: Readable
    postings: Postings

    def holders(self, fingerprints: Hashes, version: int, head: Head) -> Holders:
        hits = self.postings.search(np.ascontiguousarray(fingerprints, np.uint64))
        positions, numbers = split_hits(self.postings.earliest(hits))
        tags = self.postings.tags[numbers]
        shown = (numbers <= version) & (tags != MARK_TAG)
        if head.withdrawn:
            shown &= ~np.isin(numbers, list(head.withdrawn))
        if not shown.all():
            positions, numbers, tags = positions[shown], numbers[shown], tags[shown]
        return Holders(positions.astype(np.int32), numbers, tags.astype(np.int32) - 1)

    def documents(self, ids: Sequence[int], version: int, head: Head) -> list[StoredDocument]:
        entries = log.read_documents(self.store, ids, version)
        marks = defaultdict(list)
        for number, mark in self._filed_under([marks_label(each) for each in ids], head).items():
            # A withdrawal holds for every version: an old report must not show what was hidden.
            if isinstance(mark, Withdrawal) or (
                isinstance(mark, Alias | Vanished) and number <= version
            ):
                marks[mark.document].append(mark)
        return [_stored(each, entry, marks[each]) for each, entry in zip(ids, entries, strict=True)]

    def documents_at(self, url: str, head: Head) -> list[int]:
        return sorted(sightings_of(url, self._filed_under([url_label(url)], head)))

    def _filed_under(self, labels: list[int], head: Head) -> dict[int, Entry]:
        _, found = split_hits(self.postings.search(np.array(labels, np.uint64)))
        numbers = sorted({number for number in found.tolist() if number <= head.version})
        return dict(zip(numbers, log.read_entries(self.store, numbers), strict=True))


def _stored(
    number: int, entry: DocumentEntry, marks: Sequence[Alias | Vanished | Withdrawal]
) -> StoredDocument:
    url, withdrawn = entry.description.url, None
    addresses = {url: Address(url, entry.day)} if url else {}
    for mark in marks:
        if isinstance(mark, Withdrawal):
            withdrawn = mark.reason
        elif (known := addresses.get(mark.url)) is None:
            if isinstance(mark, Alias):
                addresses[mark.url] = Address(mark.url, mark.day, mark.ranges)
        elif isinstance(mark, Vanished):
            addresses[mark.url] = replace(known, last_seen=mark.last_seen)
        else:
            both = known.ranges and mark.ranges and tuple(sorted({*known.ranges, *mark.ranges}))
            addresses[mark.url] = replace(known, ranges=both)
    return StoredDocument(
        number,
        entry.collection,
        entry.description,
        entry.day,
        tuple(addresses.values()),
        withdrawn,
        entry.words,
    )
