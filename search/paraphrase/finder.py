"""Looks for rewritten and translated text where shingles have explained nothing."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from documents.text.words import Words
from indexer.contract import BEST_WINDOWS, Index, SimilarWindows, StoredDocument
from indexer.log.records import unpack_words
from search.alignment.passages import Passage
from search.alignment.sides import Ints, Mask
from search.paper.subject import Checked, match_of
from search.paraphrase.aligner import ParaphraseAligner, nominated_ranges
from search.paraphrase.merging import merged_matches
from search.paraphrase.nomination import windows_of
from search.report.model import Match

_WINDOWS_A_CALL = 256
_DOCUMENTS_A_CALL = 64
_TRIES, _FOREIGN_TRIES, _STANDING_OUT = 4, 2, 1.1
"""Answers that are aligned for one window. A translation stands out from chance far more than a
thorough rewrite, so after the best one a foreign answer must beat the last by this factor."""


@dataclass(frozen=True, slots=True)
class Traced:
    """What shingles have found in one collection, and what the finder does with its own finds."""

    collection: int
    stock: Mask
    is_open: Mask
    """The keywords that still need a source."""
    is_barred: Mask
    """Those that may be in no match: parts that are left out, and common phrases."""
    passages: Mapping[int, list[Passage]]
    """By document."""
    is_excluded: Callable[[StoredDocument], bool]
    take: Callable[[StoredDocument, int, list[Match]], None]
    """Given a document, its length and all its matches, in place of those of its `passages`."""


def matches_in(
    checked: Checked, source: Words, known: list[Passage], common: list[Passage]
) -> list[Match]:
    """All the matches with one source, for a comparison that has no index."""
    is_barred = checked.skipped | _keywords_of(common, checked)
    is_open = ~(is_barred | _keywords_of(known, checked))
    if not len(windows := windows_of(is_open)):
        return list(map(match_of, known))
    aligner = ParaphraseAligner(checked.text, checked.aligner.text)
    nominated = np.vstack([aligner.nominate_in(source, each) for each in _batches(windows)])
    found = aligner.align(source, nominated, checked.stock, known, is_open)
    return merged_matches(checked, known, found, is_open, is_barred)


def _keywords_of(passages: list[Passage], checked: Checked) -> Mask:
    inside = np.zeros_like(checked.skipped)
    for passage in passages:
        inside[passage.first : passage.last] = True
    return inside


class Finder:
    """Asks the index once for all collections, and aligns what it nominates."""

    def __init__(self, checked: Checked, index: Index, version: int, without: set[int]) -> None:
        """Nothing is nominated from the documents in `without`."""
        self._checked, self._index, self._version = checked, index, version
        self._without = without
        self._deadline = time.monotonic() + checked.settings.collection_seconds
        self._is_complete = True

    def run(self, collections: Sequence[Traced]) -> bool:
        """Returns whether all the documents could be searched."""
        wanted = [windows_of(each.is_open) for each in collections]
        windows, places = np.unique(np.vstack(wanted), axis=0, return_inverse=True)
        if not len(windows):
            return True
        is_wanted = np.zeros((len(windows), len(collections)), np.bool_)
        is_wanted[places, np.repeat(np.arange(len(wanted)), list(map(len, wanted)))] = True
        aligner = ParaphraseAligner(self._checked.text, self._checked.aligner.text)
        numbers, is_crowded = [each.collection for each in collections], True
        while is_crowded and self._has_time():
            nominated, is_crowded = self._nominate(aligner, windows, numbers, is_wanted), False
            for traced, ranges in zip(collections, nominated, strict=True):
                is_crowded |= self._align(aligner, traced, ranges)
        return self._is_complete

    def _nominate(
        self, aligner: ParaphraseAligner, windows: Ints, collections: list[int], is_wanted: Mask
    ) -> list[dict[int, list[Ints]]]:
        """For each collection: documents, and the ranges in which to align each."""
        nominated: list[dict[int, list[Ints]]] = [{} for _ in collections]
        place_of = {number: place for place, number in enumerate(collections)}
        since, first = self._checked.options.since or 0, 0
        for batch in takewhile(lambda _: self._has_time(), _batches(windows)):
            found = self._index.similar_windows(
                aligner.query(batch), collections, since, self._version, sorted(self._without)
            )
            self._is_complete &= found.is_complete
            ranges = nominated_ranges(batch, found)
            for row in np.flatnonzero(is_promising(batch, found)).tolist():
                place = place_of[int(found.collections[row])]
                if is_wanted[first + found.asked[row], place]:
                    nominated[place].setdefault(int(found.documents[row]), []).append(ranges[row])
            first += len(batch)
        return nominated

    def _align(
        self, aligner: ParaphraseAligner, traced: Traced, nominated: dict[int, list[Ints]]
    ) -> bool:
        """Returns whether an excluded document matched, and so may have crowded a true one out."""
        ids, is_crowded = sorted({*nominated, *traced.passages}), False
        for at in range(0, len(ids), _DOCUMENTS_A_CALL):
            batch = ids[at : at + _DOCUMENTS_A_CALL] if self._has_time() else []
            for stored in self._index.documents(batch, self._version):
                ranges = np.array(nominated.get(stored.id, []), np.int32).reshape(-1, 4)
                words, known = unpack_words(stored.words), traced.passages.get(stored.id, [])
                if not (found := aligner.align(words, ranges, traced.stock, known, traced.is_open)):
                    continue
                if traced.is_excluded(stored):
                    self._without.add(stored.id)
                    is_crowded = True
                    continue
                matches = merged_matches(
                    self._checked, known, found, traced.is_open, traced.is_barred
                )
                if matches:
                    traced.take(stored, words.length, matches)
        return is_crowded

    def _has_time(self) -> bool:
        has_time = time.monotonic() < self._deadline
        self._is_complete &= has_time
        return has_time


def _batches(windows: Ints) -> list[Ints]:
    return np.split(windows, range(_WINDOWS_A_CALL, len(windows), _WINDOWS_A_CALL))


def is_promising(windows: Ints, found: SimilarWindows) -> Mask:
    groups = found.asked.astype(np.int64) << 32 | found.collections
    groups = np.append(0, (groups[1:] != groups[:-1]).cumsum())[: len(groups)]
    firsts, lasts = groups.searchsorted(groups), groups.searchsorted(groups, "right") - 1
    ranks = np.arange(len(groups)) - firsts
    usual = np.where(lasts - firsts == BEST_WINDOWS - 1, found.points[lasts], 0)
    stands_out = (ranks < _FOREIGN_TRIES) & (found.points >= _STANDING_OUT * usual)
    return np.where(windows[found.asked, 2], (ranks == 0) | stands_out, ranks < _TRIES)
