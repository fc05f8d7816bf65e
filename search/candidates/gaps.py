"""Runs of the text that some document holds, and that no source has explained yet."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from indexer.contract import Holders
from indexer.fingerprints.hashes import SHINGLE_WORDS
from search.alignment.sides import Ints, Mask
from search.candidates.ranking import Ids, Probes
from settings.check import CheckSettings

_BREAK = SHINGLE_WORDS + 1
"""Shingles from one hit to the next, across one changed word."""


class Rows(NamedTuple):
    """The rows of `Holders` for one collection."""

    positions: Ints
    documents: Ids

    @classmethod
    def of(cls, holders: Holders, collection: int, after: int) -> "Rows":
        is_kept = holders.collections == collection
        if after:
            is_kept &= holders.documents > after
        return cls(holders.positions[is_kept], holders.documents[is_kept])

    def without(self, documents: Collection[int]) -> "Rows":
        return self._only(~np.isin(self.documents, list(documents))) if documents else self

    def holding_any(self, positions: Ints) -> "Rows":
        return self._only(
            np.isin(self.documents, self.documents[np.isin(self.positions, positions)])
        )

    def _only(self, is_kept: Mask) -> "Rows":
        return Rows(self.positions[is_kept], self.documents[is_kept])


def best_holders(
    probes: Probes, rows: Rows, is_settled: Mask, fewest_keywords: int
) -> Iterator[tuple[slice, list[int]]]:
    """Each gap's keywords, and the documents that hold enough of it, the fullest first."""
    fewest = max(fewest_keywords - SHINGLE_WORDS + 1, 1)
    for shingles in _runs(_marked(probes, rows.positions), is_settled, fewest, _BREAK):
        asked = np.unique(probes.of_shingle[shingles])
        edges = zip(
            rows.positions.searchsorted(asked),
            rows.positions.searchsorted(asked, "right"),
            strict=True,
        )
        held = np.concatenate([rows.documents[low:high] for low, high in edges])
        ids, counts = np.unique(held, return_counts=True)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= fewest)]
        if len(order):
            yield slice(shingles[0], shingles[-1] + SHINGLE_WORDS), ids[order].tolist()


def unlisted(
    probes: Probes, full: Ids, rows: Rows, is_settled: Mask, stock: Mask, settings: CheckSettings
) -> Ints:
    """The probes of the gaps whose source may be missing from these full lists.

    Such a gap has no holder left on the lists, or is too long for a stock phrase.
    """
    fewest = max(settings.fewest_keywords - SHINGLE_WORDS + 1, 1)
    long, is_listed = settings.never_stock_words // 2, _marked(probes, rows.positions)
    runs = [
        run
        for run in _runs(_marked(probes, full), is_settled, fewest, 1)
        if len(run) + SHINGLE_WORDS > long or np.count_nonzero(~is_listed[run]) >= fewest
    ]
    shingles = np.concatenate([np.empty(0, np.intp), *runs])
    is_trifle = len(shingles) + SHINGLE_WORDS <= long and stock[shingles].all()
    asked: Ints = probes.of_shingle[shingles[:0] if is_trifle else shingles]
    return asked


def _marked(probes: Probes, positions: Ints | Ids) -> Mask:
    """For each shingle of the text, whether its probe is one of these."""
    is_marked = np.zeros(len(probes.fingerprints) + 1, np.bool_)
    is_marked[positions] = True
    return is_marked[probes.of_shingle]


def _runs(is_marked: Mask, is_settled: Mask, fewest: int, step: int) -> list[Ids]:
    """Clusters of marked shingles outside the settled keywords."""
    is_open = is_marked & ~is_settled[: len(is_marked)] & ~is_settled[SHINGLE_WORDS - 1 :]
    if len(shingles := is_open.nonzero()[0]) < fewest:
        return []
    breaks = (shingles[1:] - shingles[:-1] > step).nonzero()[0] + 1
    edges = np.concatenate(([0], breaks, [len(shingles)]))
    kept = (edges[1:] - edges[:-1] >= fewest).nonzero()[0].tolist()
    return [shingles[edges[at] : edges[at + 1]] for at in kept]
