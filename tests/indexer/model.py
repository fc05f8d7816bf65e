"""The index written the plain way, for the real one to be compared with."""

from dataclasses import dataclass, field

import numpy as np

from documents.text.tokeniser import split_words
from indexer.contract import MOST_HOLDERS
from indexer.fingerprints.hashes import sentence_fingerprints, shingles


def triples(text):
    hashes = split_words(text).hashes.tolist()
    return set(zip(hashes, hashes[1:], hashes[2:], strict=False))


def fingerprints(text):
    words = split_words(text)
    return {*shingles(words).tolist(), *sentence_fingerprints(words).tolist()} - {0}


@dataclass
class Kept:
    text: str
    collection: int
    triples: set
    fingerprints: set


@dataclass
class PlainIndex:
    documents: dict = field(default_factory=dict)
    withdrawn: set = field(default_factory=set)

    def keep(self, number, text, collection=0):
        assert number > max(self.documents, default=0)
        self.documents[number] = Kept(text, collection, triples(text), fingerprints(text))

    def overlaps(self, text, collection=0):
        """For each document that the gate can see, the share of the text that it holds."""
        own = triples(text)
        return {
            number: len(own & kept.triples) / len(own)
            for number, kept in self.documents.items()
            if kept.collection == collection and number not in self.withdrawn
        }

    def holders(self, asked, version):
        rows = []
        for position, fingerprint in enumerate(asked):
            listed = {}
            for number, kept in self.documents.items():
                if fingerprint in kept.fingerprints:
                    listed[kept.collection] = rank = listed.get(kept.collection, 0) + 1
                    if rank <= MOST_HOLDERS and number <= version and number not in self.withdrawn:
                        rows.append((position, number, kept.collection))
        return rows


def holders(index, asked, version=None):
    found = index.holders(
        np.array(asked, np.uint64), index.version() if version is None else version
    )
    columns = found.positions.tolist(), found.documents.tolist(), found.collections.tolist()
    return list(zip(*columns, strict=True))


def finds(index, text):
    """The documents that hold all of the text's fingerprints."""
    asked = sorted(fingerprints(text))
    numbers = [number for _, number, _ in holders(index, asked)]
    return sorted(number for number in set(numbers) if numbers.count(number) == len(asked))
