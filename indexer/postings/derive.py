"""The fingerprints that each kind of entry is filed under."""

from dataclasses import dataclass

import numpy as np

from indexer.contract import Hashes
from indexer.fingerprints.hashes import distinct, label, sentence_fingerprints, shingles
from indexer.log.entries import Alias, DocumentEntry, Entry, Vanished, Withdrawal
from indexer.log.records import keyword_bytes, unpack_words

MARK_TAG = 0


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
    return label("url", url)


def marks_label(document: int) -> int:
    return label("marks", str(document))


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
        case Alias():
            labels = [marks_label(entry.document), url_label(entry.url)]
        case Vanished() | Withdrawal():
            labels = [marks_label(entry.document)]
    parts = own_shingles, sentences[sentences != 0], np.array(labels, np.uint64)
    return Filing(tag, distinct(np.concatenate(parts)), own_shingles, copy_label)
