"""The decision on each newcomer: added, duplicate or refused."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from base.errors import GontError
from base.url_keys import url_key
from indexer.contract import (
    MOST_HOLDERS,
    Cause,
    Collection,
    GateOutcome,
    GateVerdict,
    Place,
    Submission,
)
from indexer.gate.duplicates import Overlap, add_duplicate, add_place, overlap_with
from indexer.gate.figures import has_other_table, has_table
from indexer.gate.holdings import Holdings
from indexer.log.entries import Alias, DocumentEntry, PlaceWithdrawal, Retirement, Withdrawal
from indexer.log.log import Record
from indexer.log.records import keyword_bytes, unpack_words
from indexer.log.texts import unpack_text
from indexer.postings.blocks import HIT_ENTRY_BITS, I64, U64, split_hits
from indexer.postings.derive import MARK_TAG, Filing, filing, name_label, url_label

PROBES = 48
_PROBE_SLACK = 0.35
"""A document that holds 90% of the shingles misses this many more probes once in 10^9 times."""
_MOST_COMPARED = 16
_COPY, _URL, _OUTDATED, _FIRST_PROBE = range(4)
"""What each position in a newcomer's query asks."""


class Gate:
    """Decides on one group in order. Each newcomer also meets those staged before it."""

    def __init__(self, holdings: Holdings, collection: Collection, share: float, day: str) -> None:
        self._holdings, self._postings = holdings, holdings.postings
        self._collection, self._share, self._day = collection, share, day

    def admit(self, submissions: Sequence[Submission]) -> list[GateOutcome]:
        number, keeps_text = self._collection.number, self._collection.keeps_text
        entries = [
            DocumentEntry(
                s.first_seen or self._day, number, s.description, s.ticket, keeps_text, s.words
            )
            for s in submissions
        ]
        try:
            filings = [filing(entry) for entry in entries]
        except ValueError as error:
            raise GontError("bad_call", f"A submission cannot be read: {error}.") from None
        queries = [self._query(*each) for each in zip(entries, filings, strict=True)]
        # The segments cannot change within a group, so they are asked once for all of it.
        hits = self._postings.search(np.concatenate(queries), with_memtable=False)
        firsts = np.cumsum([0, *map(len, queries)], dtype=np.uint64) << HIT_ENTRY_BITS
        cuts = np.searchsorted(hits, firsts).tolist()
        outcomes = []
        for at, newcomer in enumerate(zip(submissions, entries, filings, strict=True)):
            in_memtable = self._postings.search_memtable(queries[at])
            own_hits = np.concatenate((hits[cuts[at] : cuts[at + 1]] - firsts[at], in_memtable))
            outcomes.append(
                self._decide(*newcomer, own_hits) if len(own_hits) else self._add(*newcomer)
            )
        return outcomes

    def _query(self, entry: DocumentEntry, filed: Filing) -> U64:
        about, labels = entry.description, [filed.copy_label, 0, 0]
        if about.url:
            labels[_URL] = url_label(about.url)
        if self._holdings.head.outdated:
            labels[_OUTDATED] = name_label(entry.collection, about.name)
        # The smallest hashes are a random sample, and the same one for every copy.
        return np.concatenate((np.array(labels, np.uint64), filed.shingles[:PROBES]))

    def _decide(
        self, submission: Submission, entry: DocumentEntry, filed: Filing, hits: U64
    ) -> GateOutcome:
        positions, numbers = split_hits(hits)
        has_gate, at_url = self._collection.kind.has_gate, numbers[positions == _URL]
        copies = self._copies(entry, numbers[positions == _COPY])
        seen_here = self._seen_at_url(entry, at_url)
        if self._is_refused(entry, filed, copies, seen_here):
            return GateOutcome(GateVerdict.REFUSED, reason="withdrawn")
        for number, copy in copies.items():
            if copy.ticket == entry.ticket:
                return GateOutcome(GateVerdict.ADDED, number)
        self._revive(entry, seen_here)
        if self._holdings.head.outdated:
            submission, entry = self._replace(submission, entry, numbers[positions == _OUTDATED])
            filed = filing(entry)
        for number, copy in copies.items():
            if (
                (has_gate or _is_same_paper(copy, entry))
                and self._holdings.can_hold(number, entry.collection)
                and not self._has_other_figures(submission, [number])
            ):
                for place in (Place(0, entry.description, entry.day), *submission.places):
                    add_place(self._holdings, number, place, place.ranges)
                return GateOutcome(GateVerdict.DUPLICATE, number, 1.0)
        best = self._best_holder(submission, filed, positions, numbers) if has_gate else None
        if best is None:
            return self._add(submission, entry, filed)
        add_duplicate(self._holdings, entry, submission, filed.shingles, best)
        holder = max(best.members, key=best.members.__getitem__)
        return GateOutcome(GateVerdict.DUPLICATE, holder, best.share)

    def _add(self, submission: Submission, entry: DocumentEntry, filed: Filing) -> GateOutcome:
        record = Record(entry, submission.text if entry.has_text else None)
        number = self._holdings.stage(record, filed)
        for place in submission.places:
            add_place(self._holdings, number, place, place.ranges)
        return GateOutcome(GateVerdict.ADDED, number)

    def _copies(self, entry: DocumentEntry, numbers: I64) -> dict[int, DocumentEntry]:
        """The documents of the collection that have the same keywords."""
        return {
            number: copy
            for number, copy in self._holdings.entries(numbers.tolist()).items()
            if isinstance(copy, DocumentEntry)
            and copy.collection == entry.collection
            and number not in self._holdings.head.erased
            and keyword_bytes(copy.words) == keyword_bytes(entry.words)
        }

    def _seen_at_url(self, entry: DocumentEntry, numbers: I64) -> dict[int, Place]:
        """The places at the newcomer's URL that may be withdrawn or retired, by document."""
        if not (len(numbers) and entry.description.url):
            return {}
        holdings, tags = self._holdings, self._postings.tags
        withdrawn = holdings.head.withdrawn
        documents = withdrawn.intersection(numbers.tolist())
        for mark in holdings.entries(numbers[tags[numbers] == MARK_TAG].tolist()).values():
            if isinstance(mark, PlaceWithdrawal | Retirement) or (
                isinstance(mark, Alias) and mark.document in withdrawn
            ):
                documents.add(mark.document)
        key = url_key(entry.description.url)
        return {
            number: place
            for number in sorted(documents)
            if tags[number] == entry.collection + 1
            and (place := holdings.document(number).places.get(key))
        }

    def _is_refused(
        self,
        entry: DocumentEntry,
        filed: Filing,
        copies: dict[int, DocumentEntry],
        seen_here: dict[int, Place],
    ) -> bool:
        """A withdrawn URL takes nothing. A withdrawn work's other places take all but the work."""
        holdings, about = self._holdings, entry.description
        for number, place in seen_here.items():
            if place.withdrawn is not None:
                return True
            if number in holdings.head.withdrawn:
                overlap = overlap_with(holdings, number, filed.shingles, entry.collection, True)
                if place.id == number or overlap.share >= self._share:
                    return True
        return any(
            number in holdings.head.withdrawn
            and copy.description.name == about.name
            and not (about.url and copy.description.url)
            for number, copy in copies.items()
        )

    def _revive(self, entry: DocumentEntry, seen_here: dict[int, Place]) -> None:
        for number, place in seen_here.items():
            if place.retired:
                revival = Retirement(self._day, number, entry.description.url or "", False)
                self._holdings.stage(Record(revival))

    def _replace(
        self, submission: Submission, entry: DocumentEntry, numbers: I64
    ) -> tuple[Submission, DocumentEntry]:
        """If this is the file of an outdated document, it takes over that one's day and places."""
        about, length = entry.description, unpack_words(entry.words).length
        for number, old in self._holdings.entries(numbers.tolist()).items():
            if not (isinstance(old, DocumentEntry) and old.is_outdated):
                continue
            is_as_long = abs(unpack_words(old.words).length - length) <= length // 100
            is_its_author = about.author in (None, old.description.author)
            is_its_file = is_its_author and (is_as_long or old.supplements)
            if not is_its_file or number in self._holdings.hidden:
                continue
            cause = Cause.SUPPLEMENT if old.supplements else Cause.DISCARDED
            hiding = Withdrawal(self._day, number, old.collection, "added again", cause)
            self._holdings.stage(Record(hiding))
            if not old.supplements:
                own, *others = self._holdings.document(number).places.values()
                places = tuple(each for each in others if each.withdrawn is None)
                about = own.description if own.withdrawn is None else about
                entry = structs.replace(entry, day=old.day, description=about)
                return replace(submission, places=submission.places + places), entry
        return submission, entry

    def _best_holder(
        self, submission: Submission, filed: Filing, positions: I64, numbers: I64
    ) -> Overlap | None:
        """The document that, with its supplements, holds the most of a duplicate."""
        holdings, probed = self._holdings, positions >= _FIRST_PROBE
        candidates = self._candidates(filed, positions[probed], numbers[probed]).tolist()
        # A page that has grown a little each day may have left its first text far behind.
        at_url = numbers[positions == _URL]
        if len(at_url):
            candidates += sorted(at_url[self._postings.tags[at_url] == filed.tag].tolist())[-1:]
        overlaps = [
            overlap_with(holdings, family, filed.shingles, self._collection.number)
            for family in sorted({holdings.document(each).family for each in candidates})
        ]
        for each in sorted(overlaps, key=lambda overlap: -overlap.share):
            if each.share >= self._share and not self._has_other_figures(submission, each.members):
                return each
        return None

    def _has_other_figures(self, submission: Submission, holders: Iterable[int]) -> bool:
        if not has_table(text := unpack_text(submission.text)):
            return False
        if self._collection.keeps_text:
            return has_other_table(text, [self._holdings.numbers(each) for each in holders])
        # Stored words have a trace of the numbers between them, but not the numbers.
        return all(self._holdings.document_entry(n).words != submission.words for n in holders)

    def _candidates(self, filed: Filing, positions: I64, numbers: I64) -> I64:
        """Documents that may hold enough of the shingles: by the probes, if those can tell."""
        probes = min(PROBES, len(filed.shingles))
        needed = (self._share - _PROBE_SLACK) * probes
        if len(numbers) < needed:
            return numbers[:0]
        likely = self._holding(needed, filed.tag, positions, numbers)
        if len(likely) > _MOST_COMPARED:
            every = split_hits(self._postings.search(filed.shingles))
            likely = self._holding(self._share * len(filed.shingles) - 0.5, filed.tag, *every)
        return likely[:_MOST_COMPARED]

    def _holding(self, needed: float, tag: int, positions: I64, numbers: I64) -> I64:
        """The documents that may hold this many of the fingerprints, likeliest first."""
        ours = self._postings.tags[numbers] == tag
        # A full list may have left a document out, so it counts in favour of every one.
        is_full = np.bincount(positions[ours]) >= MOST_HOLDERS
        needed -= np.count_nonzero(is_full)
        listed = numbers[ours] if needed <= 0 else numbers[ours][~is_full[positions[ours]]]
        documents, counts = np.unique(listed, return_counts=True)
        enough = np.flatnonzero(counts >= needed)
        ranked = documents[enough[np.argsort(-counts[enough], kind="stable")]].tolist()
        return np.array([each for each in ranked if each not in self._holdings.hidden], np.int64)


def _is_same_paper(one: DocumentEntry, other: DocumentEntry) -> bool:
    """Sent again, not handed in by somebody else: its name and author are the same too."""
    return (one.description, one.words) == (other.description, other.words)
