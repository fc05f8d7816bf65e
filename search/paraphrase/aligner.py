"""Finds what of the checked text is a rewrite or a translation of one source."""

import functools
import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from documents.text.words import Words
from indexer.contract import WINDOW_STEP, SimilarWindows, WindowQuery
from indexer.windows.search import search_parts
from indexer.windows.segments import Memtable
from search.alignment.passages import Passage
from search.alignment.scorer import odds_of
from search.alignment.sides import Floats, Ints, Mask, Side, side_of
from search.paraphrase import tallies
from search.paraphrase.expansion import expand
from search.paraphrase.lexicon import MODEL, language_codes, shipped_lexicon
from search.paraphrase.nomination import query_of
from search.paraphrase.pairs import language_of
from search.paraphrase.passages import Units, align_tiles, join_units

_PLACES_IN_ONE_SOURCE = 2
_KNOWN_LEANING, _WELL_KNOWN = 2.0, 80
"""Log odds that are added for a source to which shingles have traced this many keywords."""
_BESIDE = 12
"""Keywords on each side of a known passage's edge, around which the search goes on."""


class Scorer(NamedTuple):
    pair: Floats
    """A network: does this unit say what that place in the source says?"""
    unit: Floats
    """A network: is this unit borrowed, given that something near it is?"""
    passage: Floats
    """A network: is this passage borrowed, or only on the same subject?"""


class Piece(NamedTuple):
    """One unit: its keywords, then its span in the text and in the source."""

    first: int
    last: int
    spans: tuple[int, int, int, int]


class Paraphrase(NamedTuple):
    pieces: list[Piece]
    coverage: float
    """The share of its keywords that have a counterpart."""
    languages: tuple[str, str] | None
    """The text's and the source's, if they differ."""


@functools.cache
def shipped_scorer() -> Scorer:
    numbers = json.loads((MODEL / "scorer.json").read_text())
    return Scorer(**{name: np.array(values, np.float32) for name, values in numbers.items()})


class ParaphraseAligner:
    """Aligns one text with any number of sources."""

    def __init__(self, text: str, side: Side) -> None:
        self.text, self._lexicon = side, shipped_lexicon()
        self.expansion = expand(text, side, self._lexicon)

    def query(self, windows: Ints) -> WindowQuery:
        return query_of(self.expansion, windows)

    def nominate_in(self, source: Words, windows: Ints) -> Ints:
        """What an index that held only this source would nominate."""
        memtable = Memtable(1)
        memtable.append_words(source)
        found = search_parts([memtable], self.query(windows), [0], range(1, 2), ())
        ranks = np.arange(len(found.asked)) - found.asked.searchsorted(found.asked)
        return nominated_ranges(windows, found)[ranks < _PLACES_IN_ONE_SOURCE]

    def align(
        self, words: Words, nominated: Ints, stock: Mask, known: Sequence[Passage], is_open: Mask
    ) -> list[Paraphrase]:
        """`known` is what shingles have traced to this source. The search goes on around it."""
        source, scorer = side_of(words), shipped_scorer()
        units = self.units(source, scorer.pair, nominated, stock, known, is_open)
        if units is None:
            return []
        odds = odds_of(scorer.unit, units.features)
        traced = sum(passage.last - passage.first for passage in known)
        passages = join_units(units, odds, source.bounds, traced)
        verdicts = odds_of(scorer.passage, passages.features).tolist()
        return [
            self._paraphrase(source, units, odds, slice(*rows))
            for rows, verdict in zip(passages.ranges.tolist(), verdicts, strict=True)
            if verdict + _KNOWN_LEANING * min(traced / _WELL_KNOWN, 1) > 0
        ]

    def units(
        self,
        source: Side,
        network: Floats,
        nominated: Ints,
        stock: Mask,
        known: Sequence[Passage],
        is_open: Mask,
    ) -> Units | None:
        explained = np.zeros(len(stock), np.bool_)
        edges = []
        for passage in known:
            explained[passage.first : passage.last] = True
            for at, piece in (
                (passage.first, passage.pieces[0]),
                (passage.last, passage.pieces[-1]),
            ):
                if is_open[max(at - _BESIDE, 0) : at + _BESIDE].any():
                    edges.append((at - _BESIDE, at + _BESIDE, *piece[2:]))
        if edges:
            around = np.array(edges, np.int32)
            around[:, 2:] = source.starts.searchsorted(around[:, 2:])
            nominated = np.vstack((nominated, around))
        return align_tiles(
            self.text, self.expansion, source, self._lexicon, network, nominated, stock, explained
        )

    def _paraphrase(self, source: Side, units: Units, odds: Floats, rows: slice) -> Paraphrase:
        text, lexicon, is_sure = self.text, self._lexicon, odds[rows] > 0
        numbers, firsts, lasts = (each[rows][is_sure] for each in units[:3])
        columns = (
            *(text.bounds[numbers], text.bounds[numbers + 1]),
            *(text.unit_starts[numbers], text.unit_ends[numbers]),
            *(source.unit_starts[firsts], source.unit_ends[lasts - 1]),
        )
        first, last = text.bounds[numbers[0]], text.bounds[numbers[-1] + 1]
        theirs = source.hashes[source.bounds[firsts.min()] : source.bounds[lasts.max()]]
        one, other = (
            language_of(lexicon, lexicon.rows_of(terms))
            for terms in (text.hashes[first:last], theirs)
        )
        tally, codes = units.tallies[rows].sum(0), language_codes()
        return Paraphrase(
            pieces=[Piece(row[0], row[1], tuple(row[2:])) for row in np.array(columns).T.tolist()],
            coverage=float(tally[tallies.COVERED] / tally[tallies.SIZE]),
            languages=(codes[one], codes[other]) if one != other and min(one, other) >= 0 else None,
        )


def nominated_ranges(windows: Ints, found: SimilarWindows) -> Ints:
    """For each row, the text's keywords and the source's."""
    source = found.centres[:, None] + np.array([-WINDOW_STEP, WINDOW_STEP], np.int32)
    return np.hstack((windows[found.asked, :2], source))
