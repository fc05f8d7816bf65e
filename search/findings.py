"""Searches the collections of one index. Each gives its own `Findings`."""

import time
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from base.errors import GontError
from indexer.contract import Collection, CollectionKind, Index, StoredDocument
from indexer.log.records import unpack_words
from search.alignment.sides import Mask
from search.candidates.ranking import RIVAL_MERIT, Candidates, probes_of, rank
from search.candidates.stock import stock_in_index
from search.paper.subject import Checked, match_of
from search.report.model import Findings, Problem, Source
from search.report.provenance import is_excluded, source_of

_BATCH = 64
"""Documents fetched in one call, which bounds the memory."""
_TRIES, _KEYWORDS_PER_TRY = 4, 1000
"""Weak candidates in one round: a few, and more for a longer text."""
_FRUITFUL = 0.2
"""Another round follows while this share of the last one were sources."""


def search_collections(
    checked: Checked, index: Index, collections: Sequence[Collection], version: int
) -> list[Findings]:
    """A collection that cannot be read whole, or in time, gives findings with an `error`."""
    probes = probes_of(checked.words, checked.skipped)
    try:
        holders = index.holders(probes.fingerprints, version)
    except GontError as error:
        return [_failed(collection, version, error) for collection in collections]
    gated = [each.number for each in collections if each.kind is CollectionKind.GATED]
    stock = checked.stock | stock_in_index(probes, holders, gated, checked.settings.stock_holders)
    findings = []
    for collection in collections:
        rows = holders.collections == collection.number
        if checked.options.since:
            rows &= holders.documents > checked.options.since
        candidates = rank(
            probes, holders.positions[rows], holders.documents[rows], checked.settings
        )
        # A citation collection exists to name the laws and phrases that everybody uses.
        is_cited = collection.kind is CollectionKind.CITATION
        search = _Search(checked, index, collection, version, candidates, stock & (not is_cited))
        try:
            findings.append(search.run())
        except GontError as error:
            findings.append(_failed(collection, version, error))
    return findings


def _failed(collection: Collection, version: int, error: GontError) -> Findings:
    problem = Problem(error.code, error.message)
    return Findings(collection=collection.name, index_version=str(version), error=problem)


class _Search:
    """Aligns all strong candidates, then weak ones for the unexplained text, then rivals.

    A rival changes no share until an examiner switches the better source off.
    """

    def __init__(
        self,
        checked: Checked,
        index: Index,
        collection: Collection,
        version: int,
        candidates: Candidates,
        stock: Mask,
    ) -> None:
        self._checked, self._index, self._collection = checked, index, collection
        self._version, self._candidates, self._stock = version, candidates, stock
        self._explained = np.zeros(len(stock), np.bool_)
        self._is_waiting = ~candidates.is_strong
        self._room = checked.settings.most_sources
        self._sources: list[Source] = []
        self._deadline = time.monotonic() + checked.settings.collection_seconds

    def run(self) -> Findings:
        candidates, explained = self._candidates, self._explained
        self._align(candidates.is_strong.nonzero()[0].tolist())
        weak = (self._is_waiting & (candidates.leads >= 0)).nonzero()[0].tolist()
        unexplained = (rank for rank in weak if not explained[candidates.leads[rank]])
        self._align_while_fruitful(unexplained, _TRIES + len(explained) // _KEYWORDS_PER_TRY)
        is_rival = (candidates.merits >= RIVAL_MERIT) & explained[candidates.places]
        rivals = (self._is_waiting & is_rival).nonzero()[0]
        best_first = np.argsort(-candidates.merits[rivals], kind="stable")
        self._align_while_fruitful(rivals[best_first].tolist(), _TRIES)
        return Findings(
            collection=self._collection.name,
            index_version=str(self._version),
            sources=self._sources,
            capped=self._room < 0,
        )

    def _align_while_fruitful(self, ranks: Iterable[int], tries: int) -> None:
        waiting = iter(ranks)
        while self._room >= 0 and (batch := list(islice(waiting, tries))):
            if self._align(batch) < _FRUITFUL * len(batch):
                break

    def _align(self, ranks: list[int]) -> int:
        """Returns how many were sources, or were excluded before that could be known."""
        self._is_waiting[ranks] = False
        ranks, self._room = ranks[: self._room], self._room - len(ranks)
        fruit = 0
        for first in range(0, len(ranks), _BATCH):
            ids = self._candidates.ids[ranks[first : first + _BATCH]].tolist()
            fruit += sum(map(self._align_one, self._index.documents(ids, self._version)))
        return fruit

    def _align_one(self, stored: StoredDocument) -> bool:
        checked = self._checked
        if time.monotonic() > self._deadline:
            raise GontError("late", "It took longer than check.collection_seconds.")
        if stored.withdrawn is not None or is_excluded(stored, checked.options):
            return True
        hits = self._candidates.sentences_in(stored.id)
        passages = checked.evidence(unpack_words(stored.words), self._stock, hits)
        for passage in passages:
            self._explained[passage.first : passage.last] = True
        if passages:
            matches = list(map(match_of, passages))
            self._sources.append(source_of(stored, self._collection, matches, checked.subject))
        return bool(passages)
