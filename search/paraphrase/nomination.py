"""Asks the index of windows about the text that is still unexplained."""

import numpy as np

from base.jit import allocating_kernel
from indexer.contract import WHOLE_SHARE, WINDOW_STEP, WindowQuery
from search.alignment.sides import Floats, Ints, Mask
from search.paraphrase.expansion import ROOT, Expansion

_SHORTEST = 6
"""Keywords. A shorter stretch between explained ones is not asked about."""
_LEAST_WEIGHT, _ITSELF = 0.7, 0.8
_POINTS = 8
"""The index adds whole numbers: this many to a unit of weight."""
_MOST_TERMS, _SLOTS = 900, 1 << 12


def windows_of(is_open: Mask) -> Ints:
    """Overlapping windows over each open stretch: the first keyword, the last, and `is_foreign`.

    Each is asked about twice, in its own language and in the others. Otherwise the many synonyms
    in its own would drown the few words of a translation.
    """
    edges = np.flatnonzero(np.diff(is_open, prepend=False, append=False)).reshape(-1, 2)
    windows = []
    for first, last in edges.tolist():
        if last - first >= _SHORTEST:
            steps = max(round((last - first) / WINDOW_STEP), 2)
            cuts = [first + (last - first) * step // steps for step in range(steps + 1)]
            ranges = zip(cuts, cuts[2:], strict=False)
            windows += [(*each, is_foreign) for each in ranges for is_foreign in (0, 1)]
    return np.array(windows, np.int32).reshape(-1, 3)


def query_of(expansion: Expansion, windows: Ints) -> WindowQuery:
    """A term weighs by how rare it is and how surely it stands for one of the window's words."""
    shares = np.repeat(expansion.shares, np.diff(expansion.link_starts))
    usual = expansion.frequencies + shares * expansion.chances + 1e-5
    weights = np.minimum(expansion.chances / 0.35, 1) ** 0.7 * -np.log(48 * usual)
    weights[expansion.link_starts[:-1]] *= _ITSELF
    weights[(weights < _LEAST_WEIGHT) | (expansion.targets & ROOT == ROOT)] = 0
    asked, links = _links_of_windows(expansion, weights, windows)
    costs = (expansion.frequencies[links] + 1e-6) / weights[links] ** 2
    # The bits of a positive float sort as the float does.
    links = links[np.argsort(asked.astype(np.int64) << 32 | costs.view(np.int32), kind="stable")]
    edges = asked.searchsorted(np.arange(len(windows) + 1)).astype(np.int32)
    totals = np.append(0, (expansion.frequencies[links] * WHOLE_SHARE).astype(np.int64).cumsum())
    return WindowQuery(
        edges=edges,
        terms=expansion.targets[links].view(np.int32),
        points=(weights[links] * _POINTS).astype(np.int32),
        shares=np.minimum(totals[1:] - totals[edges[asked]], WHOLE_SHARE).astype(np.int32),
    )


@allocating_kernel
def _links_of_windows(expansion: Expansion, weights: Floats, windows: Ints) -> tuple[Ints, Ints]:
    """Parallel arrays: a window, and its best link to each of its terms."""
    asked = np.empty(len(windows) * _MOST_TERMS, np.int32)
    links, slots, size = np.empty_like(asked), np.zeros(_SLOTS, np.int32), 0
    for window in range(len(windows)):
        words, start = expansion.words[windows[window, 0] : windows[window, 1]], size
        counts, language = np.zeros(128, np.int32), 0
        for word in words:
            own = expansion.languages[expansion.link_starts[word]]
            counts[own] += own >= 0
            language = own if counts[own] > counts[language] else language
        for word in words:
            for link in range(expansion.link_starts[word], expansion.link_starts[word + 1]):
                term, other = expansion.targets[link], expansion.languages[link]
                if not weights[link] or (other >= 0 and (other != language) != windows[window, 2]):
                    continue
                slot = term & _SLOTS - 1
                while slots[slot] > start and expansion.targets[links[slots[slot] - 1]] != term:
                    slot = slot + 1 & _SLOTS - 1
                if slots[slot] > start:
                    if weights[link] > weights[links[slots[slot] - 1]]:
                        links[slots[slot] - 1] = link
                elif size - start < _MOST_TERMS:
                    asked[size], links[size], slots[slot], size = window, link, size + 1, size + 1
    return asked[:size], links[:size]
