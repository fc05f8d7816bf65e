"""What a duplicate adds to the log: its place, and the passages that are new."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from documents.text.tokeniser import split_words
from indexer.contract import Description, Hashes, Place, Ranges, Submission
from indexer.fingerprints.hashes import SHINGLE_WORDS, distinct, shingles
from indexer.gate.holdings import Holdings
from indexer.gate.overlap import FEWEST_NEW_SHINGLES, Mask, new_passages, new_stretches
from indexer.log.entries import Alias, DocumentEntry, Retirement, Vanished
from indexer.log.log import Record
from indexer.log.records import pack_words, unpack_words
from indexer.log.texts import pack_text, unpack_text
from indexer.places import place_key, united


@dataclass(frozen=True, slots=True)
class Overlap:
    """What a document and its supplements hold of a newcomer's distinct shingles."""

    family: int
    members: dict[int, int]
    """How many each of them adds."""
    is_held: Mask

    @property
    def share(self) -> float:
        return int(self.is_held.sum()) / max(len(self.is_held), 1)


def overlap_with(
    holdings: Holdings, family: int, hashes: Hashes, collection: int, even_hidden: bool = False
) -> Overlap:
    members, is_held = {}, np.zeros(len(hashes), np.bool_)
    if even_hidden or holdings.can_hold(family, collection):
        is_held = holdings.table(family).holds(hashes)
        members[family] = int(is_held.sum())
    if not is_held.all() and (supplements := holdings.supplements(family)):
        lacking = np.flatnonzero(~is_held)
        holders = np.array([supplements.get(each, 0) for each in hashes[lacking].tolist()])
        for number, count in Counter(holders[holders > 0].tolist()).items():
            is_enough = count >= min(FEWEST_NEW_SHINGLES, len(hashes) // 2)
            if is_enough and (even_hidden or holdings.can_hold(number, collection)):
                members[number], is_held[lacking[holders == number]] = count, True
    return Overlap(family, members, is_held)


def add_duplicate(
    holdings: Holdings,
    entry: DocumentEntry,
    submission: Submission,
    hashes: Hashes,
    overlap: Overlap,
) -> None:
    members = list(overlap.members)
    if supplement := _supplement(holdings, entry, submission, hashes, overlap):
        members.append(holdings.stage(supplement))
    for place in (Place(0, entry.description, entry.day), *submission.places):
        own = hashes if place.ranges is None else _shingles_within(entry, place.ranges)
        for member in members:
            if (ranges := holdings.table(member).ranges_of(own)) != ():
                add_place(holdings, member, place, ranges)


def add_place(holdings: Holdings, document: int, place: Place, ranges: Ranges | None) -> None:
    """Stage what is new about a place of this document, if anything."""
    held, about, day = holdings.document(document), place.description, place.first_seen
    known = held.places.get(key := place_key(about))
    if known is None:
        described = about if place.is_described else None
        if not _is_bare_repeat(about, next(iter(held.places.values())).description):
            holdings.stage(Record(Alias(day, document, about.url, ranges, described)))
    else:
        about = _updated(known, place, is_supplement=held.family != document)
        ranges = () if united(known.ranges, ranges) == united(known.ranges) else ranges
        if ranges != () or about != known.description or place.is_described > known.is_described:
            described = about if known.is_described or place.is_described else None
            holdings.stage(Record(Alias(day, document, about.url, ranges, described)))
    if about.url and place.last_seen and place.last_seen != held.places[key].last_seen:
        holdings.stage(Record(Vanished(day, document, about.url, place.last_seen)))
    if about.url and place.retired and not held.places[key].retired:
        holdings.stage(Record(Retirement(day, document, about.url, True)))


def _updated(known: Place, seen: Place, is_supplement: bool) -> Description:
    """A place keeps its name and the spelling of its URL."""
    if not (known.is_described and seen.is_described):
        return seen.description if seen.is_described else known.description
    old = known.description
    new = replace(seen.description, name=old.name, url=old.url)
    # A page that changes daily would otherwise date each earlier paragraph anew each day.
    is_only_redated = is_supplement and replace(new, date=old.date) == old
    return old if is_only_redated or replace(new, sender=old.sender) == old else new


def _is_bare_repeat(about: Description, first: Description) -> bool:
    """The document again under its own name, with no address and nothing else to say."""
    return about.name == first.name and not (about.url or about.title or about.author or about.date)


def _shingles_within(entry: DocumentEntry, ranges: Ranges) -> Hashes:
    hashes = shingles(words := unpack_words(entry.words))
    spans = words.starts.searchsorted(np.array(ranges, np.int64).reshape(-1, 2))
    parts = [hashes[first : max(last - SHINGLE_WORDS + 1, 0)] for first, last in spans]
    return distinct(np.concatenate([hashes[:0], *parts]))


def _supplement(
    holdings: Holdings,
    entry: DocumentEntry,
    submission: Submission,
    hashes: Hashes,
    overlap: Overlap,
) -> Record | None:
    if np.count_nonzero(~overlap.is_held) < FEWEST_NEW_SHINGLES:
        return None
    words = unpack_words(entry.words)
    if not (stretches := new_stretches(overlap.is_held[hashes.searchsorted(shingles(words))])):
        return None
    text = new_passages(unpack_text(submission.text), words, stretches)
    if len((new_words := split_words(text)).hashes) < SHINGLE_WORDS:
        return None
    about = entry.description
    known = holdings.document(overlap.family).places.get(place_key(about))
    if known and known.is_described:
        about = replace(about, name=known.description.name, url=known.description.url)
    supplement = DocumentEntry(
        entry.day, entry.collection, about, 0, entry.has_text, pack_words(new_words), overlap.family
    )
    return Record(supplement, pack_text(text) if entry.has_text else None)
