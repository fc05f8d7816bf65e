"""The gate: which newcomers are duplicates, and what each one adds to the log."""

from collections.abc import Sequence

import numpy as np

from base.errors import GontError
from indexer.contract import (
    MOST_HOLDERS,
    Collection,
    CollectionKind,
    GateOutcome,
    GateVerdict,
    Submission,
)
from indexer.fingerprints.hashes import SHINGLE_WORDS, distinct, shingles
from indexer.log import log
from indexer.log.entries import Alias, DocumentEntry, Entry, Head, Ranges
from indexer.log.log import Record
from indexer.log.records import keyword_bytes, unpack_words
from indexer.postings.blocks import HIT_ENTRY_BITS, I64, U64, split_hits
from indexer.postings.derive import Filing, filing, url_label
from indexer.postings.postings import Postings
from indexer.stores.store import Readable

PROBES = 48
_PROBE_SLACK = 0.35
"""A document that holds 90% of the shingles misses this many more probes once in 10^9 times."""
_MOST_COMPARED = 16
_COPY, _URL, _FIRST_PROBE = range(3)
"""What each position in a newcomer's query asks."""


class Gate:
    """Decides on one group in order. Each newcomer also meets those staged before it."""

    def __init__(self, store: Readable, head: Head, postings: Postings, share: float) -> None:
        self._store, self._head, self._postings, self._share = store, head, postings, share
        self.staged: list[Record] = []

    def admit(
        self, submissions: Sequence[Submission], collection: Collection, day: str
    ) -> list[GateOutcome]:
        keeps_text = collection.keeps_text
        entries = [
            DocumentEntry(day, collection.number, s.description, s.ticket, keeps_text, s.words)
            for s in submissions
        ]
        try:
            filings = [filing(entry) for entry in entries]
        except ValueError as error:
            raise GontError("bad_call", f"A submission cannot be read: {error}.") from None
        queries = [_query(entry, filed) for entry, filed in zip(entries, filings, strict=True)]
        # The segments cannot change within a group, so they are asked once for all of it.
        hits = self._postings.search(np.concatenate(queries), with_memtable=False)
        firsts = np.cumsum([0, *map(len, queries)], dtype=np.uint64) << HIT_ENTRY_BITS
        cuts = np.searchsorted(hits, firsts).tolist()
        outcomes = []
        for at, (entry, filed) in enumerate(zip(entries, filings, strict=True)):
            in_memtable = self._postings.search_memtable(queries[at])
            own_hits = np.concatenate((hits[cuts[at] : cuts[at + 1]] - firsts[at], in_memtable))
            outcome = self._stop(entry, filed, own_hits, collection.kind) if len(own_hits) else None
            if outcome is None:
                record = Record(entry, submissions[at].text if keeps_text else None)
                outcome = GateOutcome(GateVerdict.ADDED, self._stage(record, filed))
            outcomes.append(outcome)
        return outcomes

    def _stop(
        self, entry: DocumentEntry, filed: Filing, hits: U64, kind: CollectionKind
    ) -> GateOutcome | None:
        """Why the newcomer is not to be added, or None."""
        positions, numbers = split_hits(hits)
        sightings = self._sightings(entry.description.url, numbers[positions == _URL])
        if self._head.withdrawn and not self._head.withdrawn.isdisjoint(sightings):
            return GateOutcome(GateVerdict.REFUSED, reason="withdrawn")
        same_words = []
        for number, copy in self._documents(numbers[positions == _COPY], entry.collection).items():
            if keyword_bytes(copy.words) != keyword_bytes(entry.words):
                continue
            if number in self._head.withdrawn:
                if copy.description.name == entry.description.name:
                    return GateOutcome(GateVerdict.REFUSED, reason="withdrawn")
            elif copy.ticket == entry.ticket:
                return GateOutcome(GateVerdict.ADDED, number)
            elif kind is not CollectionKind.SUBMITTED or _is_same_paper(copy, entry):
                same_words.append(number)
        if same_words:
            return self._duplicate(entry, same_words[0], 1.0, None, sightings)
        if kind is CollectionKind.SUBMITTED:
            return None
        probed = positions >= _FIRST_PROBE
        candidates = self._candidates(filed, positions[probed], numbers[probed])
        best, best_overlap = None, 0.0
        for number, holder in self._documents(candidates, entry.collection).items():
            held = distinct(shingles(unpack_words(holder.words)))
            overlap = float(_within(filed.shingles, held).mean())
            if overlap > best_overlap:
                best, best_overlap = (number, holder), overlap
        if best is None or best_overlap < self._share:
            return None
        return self._duplicate(entry, best[0], best_overlap, _ranges(best[1], filed), sightings)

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
        return np.array([each for each in ranked if each not in self._head.withdrawn], np.int64)

    def _duplicate(
        self,
        entry: DocumentEntry,
        holder: int,
        overlap: float,
        ranges: Ranges | None,
        sightings: dict[int, list[Ranges | None]],
    ) -> GateOutcome:
        known = sightings.get(holder, [])
        if entry.description.url and None not in known and ranges not in known:
            alias = Alias(entry.day, holder, entry.description.url, ranges)
            self._stage(Record(alias), filing(alias))
        return GateOutcome(GateVerdict.DUPLICATE, holder, overlap)

    def _sightings(self, url: str | None, numbers: I64) -> dict[int, list[Ranges | None]]:
        """The documents already seen at this URL, with the ranges seen."""
        return sightings_of(url, self._entries(numbers)) if url else {}

    def _documents(self, numbers: I64, collection: int) -> dict[int, DocumentEntry]:
        return {
            number: entry
            for number, entry in self._entries(numbers).items()
            if isinstance(entry, DocumentEntry) and entry.collection == collection
        }

    def _entries(self, numbers: I64) -> dict[int, Entry]:
        if not len(numbers):
            return {}
        ordered, committed = sorted(numbers.tolist()), self._head.version
        stored = log.read_entries(self._store, [n for n in ordered if n <= committed])
        staged = [self.staged[n - committed - 1].entry for n in ordered if n > committed]
        return dict(zip(ordered, stored + staged, strict=True))

    def _stage(self, record: Record, filed: Filing) -> int:
        self.staged.append(record)
        self._postings.append(filed)
        return self._head.version + len(self.staged)


def sightings_of(url: str, entries: dict[int, Entry]) -> dict[int, list[Ranges | None]]:
    """Of entries filed under a URL's label, the documents that were really seen there."""
    seen: dict[int, list[Ranges | None]] = {}
    for number, entry in entries.items():
        if isinstance(entry, DocumentEntry) and entry.description.url == url:
            seen.setdefault(number, []).append(None)
        elif isinstance(entry, Alias) and entry.url == url:
            seen.setdefault(entry.document, []).append(entry.ranges)
    return seen


def _query(entry: DocumentEntry, filed: Filing) -> U64:
    # The smallest hashes are a random sample, and the same one for every copy.
    labels = np.array([filed.copy_label, url_label(entry.description.url or "")], np.uint64)
    return np.concatenate((labels, filed.shingles[:PROBES]))


def _is_same_paper(one: DocumentEntry, other: DocumentEntry) -> bool:
    """Sent again, not handed in by somebody else: its name and author are the same too."""
    return (one.description, one.words) == (other.description, other.words)


def _within(hashes: U64, ordered: U64) -> np.ndarray:
    if not len(ordered):
        return np.zeros(len(hashes), np.bool_)
    found: np.ndarray = ordered.take(np.searchsorted(ordered, hashes), mode="clip") == hashes
    return found


def _ranges(holder: DocumentEntry, newcomer: Filing) -> Ranges | None:
    """The spans of the holder's text that the newcomer has too; None for all of it."""
    words = unpack_words(holder.words)
    shared = np.flatnonzero(_within(shingles(words), newcomer.shingles))
    if len(shared) == len(words.hashes) - SHINGLE_WORDS + 1:
        return None
    breaks = np.flatnonzero(np.diff(shared) > SHINGLE_WORDS)
    firsts, lasts = shared[np.append(0, breaks + 1)], shared[np.append(breaks, -1)]
    starts, ends = words.starts[firsts], words.ends[lasts + SHINGLE_WORDS - 1]
    return tuple(zip(starts.tolist(), ends.tolist(), strict=True))
