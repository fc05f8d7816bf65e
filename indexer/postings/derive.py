"""The fingerprints that each kind of entry is filed under."""

from dataclasses import dataclass

import numpy as np

from base.url_keys import url_key
from indexer.contract import Hashes
from indexer.fingerprints.hashes import distinct, label, sentence_fingerprints, shingles
from indexer.log.entries import (
    Alias,
    DocumentEntry,
    Entry,
    Erasure,
    PlaceWithdrawal,
    Retirement,
    Tombstone,
    Vanished,
    Withdrawal,
)
from indexer.log.records import keyword_bytes, unpack_words

MARK_TAG = 0
ERASURES_LABEL = label("erasures", "")


@dataclass(frozen=True, slots=True)
class Filing:
    tag: int
    fingerprints: Hashes
    """Distinct."""
    shingles: Hashes
    """Distinct and sorted."""
    copy_label: int
    """The supershingle: shared by the documents that are equal after cleaning."""


def url_label(url: str) -> int:
    return label("url", url_key(url))


def marks_label(document: int) -> int:
    return label("marks", str(document))


def supplements_label(document: int) -> int:
    return label("supplements", str(document))


def name_label(collection: int, name: str) -> int:
    """Only for an outdated document's name, and for one that could be taken for an id."""
    return label(f"name {collection}", name)


def filing(entry: Entry) -> Filing:
    tag, copy_label, labels = MARK_TAG, 0, []
    own_shingles = sentences = np.empty(0, np.uint64)
    match entry:
        case DocumentEntry(description=description):
            words = unpack_words(entry.words)
            own_shingles, sentences = distinct(shingles(words)), sentence_fingerprints(words)
            copy_label = label(f"copy {entry.collection}", keyword_bytes(entry.words))
            tag, labels = entry.collection + 1, [copy_label]
            if description.url:
                labels.append(url_label(description.url))
            if entry.supplements:
                labels.append(supplements_label(entry.supplements))
            if entry.is_outdated or description.name.isdecimal():
                labels.append(name_label(entry.collection, description.name))
        case Alias() | Retirement() | PlaceWithdrawal():
            url = entry.place.url if isinstance(entry, PlaceWithdrawal) else entry.url
            labels = [marks_label(entry.document), *([url_label(url)] if url else [])]
        case Vanished() | Withdrawal():
            labels = [marks_label(entry.document)]
        case Erasure():
            labels = [ERASURES_LABEL]
        case Tombstone(collection=int(collection)):
            tag = collection + 1
    parts = own_shingles, sentences[sentences != 0], np.array(labels, np.uint64)
    return Filing(tag, distinct(np.concatenate(parts)), own_shingles, copy_label)
