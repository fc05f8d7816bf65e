"""The one aligner behind `check` and `compare`: runs, then sentences, then passages."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from documents.text.words import Words
from search.alignment.context import in_context
from search.alignment.passages import Passage, Passages, join_passages
from search.alignment.runs import Runs, find_runs
from search.alignment.scorer import Scorer, odds_of, rarity_of_roots, shipped_scorer
from search.alignment.sentences import LONG_RUN, Pairs, pair_units
from search.alignment.sides import Floats, Ints, Mask, Side, side_of, vocabulary_of

_SCRAMBLE = np.uint32(0x9E3779B9)


class Aligner:
    """Aligns one text with any number of sources."""

    def __init__(self, words: Words, skipped: Mask, scorer: Scorer | None = None) -> None:
        """A `skipped` keyword matches nothing, so a shared form lends no weight to the answers."""
        if skipped.any():
            words = replace(words, hashes=words.hashes ^ (skipped * _SCRAMBLE))
        self.text = side_of(words)
        self._vocabulary = vocabulary_of(self.text, rarity_of_roots())
        self._skipped = skipped
        self._scorer = scorer or shipped_scorer()

    def align(self, words: Words, stock: Mask, hits: Ints | None = None) -> list[Passage]:
        """The passages that match this source, in order and without overlaps.

        Sentences are compared outwards from exact runs and from the keywords in `hits`; without
        `hits`, all are. `stock` marks the keywords that lie in stock phrases.
        """
        source = side_of(words)
        runs, pairs = self.pair(source, hits)
        if not len(pairs.judged) and runs.lengths.max() < LONG_RUN:
            return []
        found = self.join(source, runs, pairs, stock)
        odds = odds_of(self._scorer.passage, found.features).tolist()
        pieces = list(map(tuple, found.pieces.tolist()))
        return [
            Passage._make((*row[:-2], chance, pieces[row[-2] : row[-1]]))
            for row, chance in zip(found.counts.tolist(), odds, strict=True)
        ]

    def pair(self, source: Side, hits: Ints | None) -> tuple[Runs, Pairs]:
        runs = find_runs(self.text, source, self._skipped)
        hits = self.text.bounds[:-1] if hits is None else hits
        return runs, pair_units(self.text, self._vocabulary, source, runs, hits, self._scorer.alone)

    def judge(self, pairs: Pairs, networks: Sequence[Floats]) -> Floats:
        """The log odds of `pairs.judged`, after each of these networks in turn."""
        odds = np.empty(0, np.float32)
        for network in networks:
            odds = odds_of(network, in_context(pairs, self.text.bounds, odds))
        return odds

    def join(self, source: Side, runs: Runs, pairs: Pairs, stock: Mask) -> Passages:
        odds = self.judge(pairs, (self._scorer.in_context, self._scorer.again))
        return join_passages(self.text, source, runs, pairs, odds, self._skipped, stock)
