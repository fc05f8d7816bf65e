"""The graph of links between sites, and its strongly connected components."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Edge = tuple[str, str]
Pairs = NDArray[np.int32]
"""A row for each link, with the numbers of its source and its target."""


@dataclass(frozen=True)
class SiteGraph:
    numbers: dict[str, int]
    """Each site's row and column, in order."""
    links: Any
    """A sparse matrix with one entry for each pair of different sites that has a link."""

    @classmethod
    def of(cls, edges: Iterable[Edge], sites: Iterable[str] = ()) -> Self:
        """`sites` are in the graph even without a link."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        ends = np.fromiter(map(numbers.__getitem__, chain.from_iterable(edges)), np.int32)
        numbers = dict(numbers)
        for site in sites:
            numbers.setdefault(site, len(numbers))
        return cls.of_pairs([ends.reshape(-1, 2)], numbers)

    @classmethod
    def of_pairs(cls, blocks: Iterable[Pairs], numbers: dict[str, int]) -> Self:
        """`numbers` may grow while the blocks are drawn. A link costs eight bytes until then."""
        from scipy.sparse import csr_array

        between_sites = [pairs[pairs[:, 0] != pairs[:, 1]] for pairs in blocks]
        sources, targets = np.concatenate([np.empty((0, 2), np.int32), *between_sites]).T
        marks = np.ones(len(sources), np.bool_)
        return cls(numbers, csr_array((marks, (sources, targets)), shape=(len(numbers),) * 2))

    @functools.cached_property
    def sites(self) -> list[str]:
        return list(self.numbers)

    @functools.cached_property
    def labels(self) -> NDArray[np.int32]:
        """Two sites have the same label when each can be reached from the other."""
        return _strong_components(self.links)

    @functools.cached_property
    def component_sizes(self) -> NDArray[np.intp]:
        """By label."""
        return np.bincount(self.labels)

    def community(self, seeds: Iterable[str]) -> set[str]:
        """The members of every component that holds a seed, the seeds among them."""
        held = [self.labels[self.numbers[seed]] for seed in seeds]
        return self._named(np.flatnonzero(np.isin(self.labels, held)))

    def largest_components(self, most: int) -> Iterator[list[str]]:
        for label in np.argsort(-self.component_sizes, kind="stable")[:most]:
            yield [self.sites[number] for number in np.flatnonzero(self.labels == label).tolist()]

    def is_alone(self, site: str) -> bool:
        return bool(self.component_sizes[self.labels[self.numbers[site]]] == 1)

    def community_near(self, seeds: Iterable[str], depth: int) -> set[str]:
        """The community among the seeds, the sites that link to them, and all within `depth` links
        from those: what an expansion from these seeds would find."""
        rows = [self.numbers[seed] for seed in seeds]
        near = np.zeros(len(self.numbers), np.bool_)
        near[rows] = True
        near |= self.links @ near
        for _ in range(depth):
            near |= self.links.T @ near
        among = np.flatnonzero(near)
        labels = _strong_components(self.links[among][:, among])
        return self._named(among[np.isin(labels, labels[among.searchsorted(rows)])])

    def neighbours_mean(self, values: dict[str, float]) -> dict[str, float]:
        """For each site with a value, the mean over its links, in and out, to others with one.

        Two links to an average site are added, so that a single neighbour says little.
        """
        rows = [self.numbers[site] for site in values]
        links = self.links[rows][:, rows].astype(np.float64)
        links, known = links + links.T, np.array(list(values.values()))
        means = (links @ known + 2 * known.mean()) / (links.sum(axis=1) + 2)
        return dict(zip(values, means.tolist(), strict=True))

    def edges(self) -> list[Edge]:
        pairs = zip(*self.links.nonzero(), strict=True)
        return [(self.sites[source], self.sites[target]) for source, target in pairs]

    def _named(self, numbers: NDArray[np.integer[Any]]) -> set[str]:
        return {self.sites[number] for number in numbers.tolist()}


def _strong_components(links: Any) -> NDArray[np.int32]:
    from scipy.sparse.csgraph import connected_components

    labels: NDArray[np.int32] = connected_components(links, connection="strong")[1]
    return labels
