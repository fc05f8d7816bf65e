"""Nominates documents from the two derived indexes, the likeliest first.

Words share slots, so this may nominate too many and never too few. `matching` has the last word.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.contract import LibraryQuery
from indexer.library.question import Question
from indexer.library.terms import SLOT_MASK, day_slot, site_term
from indexer.postings.blocks import I64
from indexer.windows.scoring import U32, slots_of
from indexer.windows.segments import Part

Flags = NDArray[np.bool_]
Scores = NDArray[np.float32]

_MOST_POSTINGS = 4_000_000
"""Read from the windows for one question. Its commonest words are left to `matching`."""
_DESCRIBED, _TOGETHER, _WHOLE = 3, 1.5, 1000
"""A word's weight in a description and beside all the others, where in a text it has up to 1;
and the points for a field that is just what was typed."""
_SATURATION, _USUAL_BLOCKS = 1.2, 32
"""BM25's k1, and a text of about 1,000 keywords. A mean would tell of other collections."""


@dataclass(frozen=True, slots=True)
class Ranker:
    """Each array has a place for each entry of the log, by its number."""

    windows: Sequence[Part]
    catalogue: Sequence[Part]
    size: int

    def filtered(self, query: LibraryQuery, allowed: Flags) -> Flags:
        if query.site:
            allowed = allowed & self._described([site_term(query.site) & SLOT_MASK])
        if query.since or query.until:
            first, last = day_slot(query.since or "0000"), day_slot(query.until or "9999")
            allowed = allowed & self._described(range(first, last + 1))
        return allowed

    def scores(self, question: Question, allowed: Flags) -> Scores:
        """Above zero for those that may hold every word. Only `allowed` ones weigh a word."""
        counts, together = self._in_texts(question.phrase)
        damping = _SATURATION * (0.5 + self._lengths() / (2 * _USUAL_BLOCKS))
        scores, total, weights = np.zeros(self.size, np.float32), allowed.sum(), 0.0
        has_words, has_numbers = allowed.copy(), allowed.copy()
        has_text = np.zeros(self.size, np.bool_)
        for word in question.words:
            described = allowed.copy() if word.terms else np.zeros_like(allowed)
            for term in word.terms:
                described &= self._described([term & SLOT_MASK])
            held = described
            if word.keyword in counts:
                held = described | allowed & (counts[word.keyword] > 0)
            elif word.keyword is not None:
                held = allowed
            weight = float(np.log(2 + total / (held.sum() + 1)))
            scores += np.float32(weight * _DESCRIBED) * described + np.float32(1e-3)
            if word.keyword is None:
                has_numbers &= described
                continue
            has_words &= held
            if (count := counts.get(word.keyword)) is None:
                has_text[:] = True
                continue
            scores += np.float32(weight) * count / (count + damping)
            has_text |= count > 0
            weights += weight
        scores += np.float32(weights * _TOGETHER) * together
        scores += np.float32(_WHOLE) * self._described([question.whole & SLOT_MASK])
        # No index has a text's numbers, so any text that has the words may have them too.
        return scores * (has_words & (has_numbers | has_text))

    def _described(self, slots: Iterable[int]) -> Flags:
        """The documents with a place that has one of these neighbouring slots."""
        flags, wanted = np.zeros(self.size, np.bool_), np.fromiter(slots, np.int64)
        for part in self.catalogue if len(wanted) else ():
            blocks, starts, ends = part.lists(wanted)
            if len(filled := np.flatnonzero(starts < ends)):
                # The lists of neighbouring slots lie end to end.
                blocks, documents = blocks[starts[filled[0]] : ends[filled[-1]]], part.entries()[1]
                flags[documents[blocks[blocks < min(len(documents), self.size - part.first)]]] = (
                    True
                )
        return flags

    def _lengths(self) -> Scores:
        lengths = np.zeros(self.size, np.float32)
        for part in self.windows:
            ends = self._block_ends(part)
            lengths[part.first : part.first + len(ends)] = np.diff(ends, prepend=0)
        return lengths

    def _in_texts(self, phrase: Sequence[int]) -> tuple[dict[int, Scores], Flags]:
        """How many blocks of each text hold each keyword, and whether a window holds them all."""
        slots = self._rarest(phrase)
        counts = {keyword: np.zeros(self.size, np.float32) for keyword in slots}
        together, wanted = np.zeros(self.size, np.bool_), np.unique([*slots.values()])
        for part in self.windows if slots else ():
            if not len(ends := self._block_ends(part)):
                continue
            inside, lists = slice(part.first, part.first + len(ends)), part.lists(wanted)
            edges, shared = np.append(0, ends).astype(np.uint32), None
            for keyword, slot in slots.items():
                at = wanted.searchsorted(slot)
                blocks = lists.blocks[lists.starts[at] : lists.ends[at]]
                blocks = blocks[: blocks.searchsorted(edges[-1])]
                counts[keyword][inside] = _counted(blocks, edges)
                if len(slots) > 1:
                    shared = _windows_holding(blocks, shared, int(edges[-1]))
            if shared is not None:
                together[part.first + ends.searchsorted(shared, "right")] = True
        return counts, together

    def _rarest(self, phrase: Sequence[int]) -> dict[int, int]:
        """The slots of the keywords that are worth reading, rarest first; always at least one."""
        keywords = np.unique(np.array(phrase, np.uint32))
        slots, sizes = slots_of(keywords), np.zeros(len(keywords), np.int64)
        for part in self.windows:
            sizes += part.counts(slots)
        order = sizes.argsort(kind="stable")
        order = order[: max(int((sizes[order].cumsum() <= _MOST_POSTINGS).sum()), 1)]
        return dict(zip(keywords[order].tolist(), slots[order].tolist(), strict=True))

    def _block_ends(self, part: Part) -> I64:
        return part.entries()[0][: max(self.size - part.first, 0)]


def _counted(blocks: U32, edges: U32) -> I64:
    """How many different blocks lie between each edge and the next."""
    blocks = blocks[np.append(len(blocks) > 0, blocks[1:] != blocks[:-1])[: len(blocks)]]
    if len(blocks) > len(edges):
        counts: I64 = np.diff(blocks.searchsorted(edges))
        return counts
    return np.bincount(edges.searchsorted(blocks, "right") - 1, minlength=len(edges) - 1)


def _windows_holding(blocks: U32, among: I64 | None, total: int) -> I64:
    holds = np.zeros(total + 1, np.bool_)
    holds[blocks] = True
    if among is None:
        return np.flatnonzero(holds[:-1] | holds[1:])
    kept: I64 = among[holds[among] | holds[among + 1]]
    return kept
