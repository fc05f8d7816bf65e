"""What a newcomer shares with a held document, and what it has that is new."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from documents.text.tokeniser import split_words
from documents.text.words import FEWEST_WORDS, Words
from indexer.contract import Hashes, Ranges
from indexer.fingerprints.hashes import SHINGLE_WORDS, shingles

Mask = NDArray[np.bool_]

FEWEST_NEW_SHINGLES = 7
"""Two misprints close together make six."""
_GAP = 8
"""Shingles. A shorter break, or a shorter chance match, does not end a passage."""
_FEWEST_SHARED_SHINGLES = 4
_CONTEXT_KEYWORDS = 30


@dataclass(frozen=True, slots=True)
class ShingleTable:
    """A held document's shingles, sorted once, so that a comparison costs the newcomer's size."""

    hashes: Hashes
    positions: NDArray[np.intp]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]

    @classmethod
    def of(cls, words: Words) -> "ShingleTable":
        order = (hashes := shingles(words)).argsort()
        return cls(hashes[order], order, words.starts, words.ends)

    def holds(self, hashes: Hashes) -> Mask:
        if not len(self.hashes):
            return np.zeros(len(hashes), np.bool_)
        found: Mask = self.hashes.take(self.hashes.searchsorted(hashes), mode="clip") == hashes
        return found

    def ranges_of(self, hashes: Hashes) -> Ranges | None:
        """The spans of the text that have these distinct shingles; None for all of it."""
        lows = self.hashes.searchsorted(hashes)
        counts = self.hashes.searchsorted(hashes, "right") - lows
        rows = np.repeat(lows - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        fewest = min(_FEWEST_SHARED_SHINGLES, len(hashes))
        stretches = _stretches(np.sort(self.positions[rows]), fewest)
        if stretches == [(0, len(self.hashes) - 1)]:
            return None
        return tuple(
            (int(self.starts[first]), int(self.ends[last + SHINGLE_WORDS - 1]))
            for first, last in stretches
        )


def new_stretches(is_held: Mask) -> list[tuple[int, int]]:
    """The first and last shingle of each stretch that may be a new passage."""
    return _stretches(np.flatnonzero(~is_held), FEWEST_NEW_SHINGLES)


def new_passages(text: str, words: Words, stretches: list[tuple[int, int]]) -> str:
    """Those of the stretches that have `FEWEST_WORDS` words, widened to their sentences."""
    spans: list[tuple[int, int]] = []
    bounds, count = words.sentence_bounds, len(words.hashes)
    for first, last in stretches:
        # A shingle is new if one of its keywords is, so the outer two keywords are held.
        before, after = (first + 1 if first else -1), last + 1
        is_end = last + SHINGLE_WORDS == count
        start = int(words.starts[before]) if first else 0
        end = len(text) if is_end else int(words.ends[after])
        if after - before < FEWEST_WORDS and split_words(text[start:end]).word_count < FEWEST_WORDS:
            continue
        low, high = before + 1, count - 1 if is_end else after - 1
        opening, closing = bounds.searchsorted((low, high), "right") - 1
        if low - bounds[opening] <= _CONTEXT_KEYWORDS:
            start = int(words.sentence_starts[opening])
        if bounds[closing + 1] - high <= _CONTEXT_KEYWORDS:
            end = int(words.sentence_ends[closing])
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return "\n\n".join(text[start:end] for start, end in spans)


def _stretches(positions: NDArray[np.intp], fewest: int) -> list[tuple[int, int]]:
    """The first and last of each cluster of at least `fewest` sorted positions."""
    edges = np.concatenate(([0], np.flatnonzero(np.diff(positions) > _GAP) + 1, [len(positions)]))
    kept = np.flatnonzero(np.diff(edges) >= max(fewest, 1))
    firsts, lasts = positions[edges[kept]], positions[edges[kept + 1] - 1]
    return list(zip(firsts.tolist(), lasts.tolist(), strict=True))
