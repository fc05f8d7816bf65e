"""Searches the collections of one index. Each gives its own `Findings`."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from base.errors import GontError
from documents.text.words import Words
from indexer.contract import Collection, CollectionKind, Holders, Index, Place, StoredDocument
from indexer.log.records import keyword_bytes, unpack_words
from search.alignment.passages import Passage
from search.alignment.sides import Ints, Mask
from search.alignment.summaries import with_summaries
from search.candidates.gaps import Rows, best_holders, unlisted
from search.candidates.ranking import RIVAL_MERIT, Probes, probes_of, rank
from search.candidates.stock import IndexStock
from search.exclusions import Exclusions
from search.paper.subject import Checked, match_of
from search.report.model import Findings, Match, Problem
from search.report.provenance import Credit, Paper, credits_of
from search.report.stretches import Stretches
from search.report.works import sources_of

if TYPE_CHECKING:
    from search.paraphrase.finder import Traced

_BATCH = 64
"""Documents fetched in one call, which bounds the memory."""
_TRIES, _KEYWORDS_PER_TRY = 4, 1000
"""Weak candidates in one round: a few, and more for a longer text."""
_FRUITFUL = 0.2
"""Another round follows while this share of the last one were sources."""
_MOST_RANKINGS = 3
_TRIES_A_GAP = 4
"""Holders of a stretch that may explain none of it before it is given up."""


@dataclass(frozen=True, slots=True)
class _Check:
    """What the searches of all collections share."""

    checked: Checked
    index: Index
    version: int
    probes: Probes
    holders: Holders
    stock: IndexStock
    exclusions: Exclusions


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
    fewest = checked.settings.stock_holders
    stock = IndexStock(index, version, probes, holders, gated, fewest, checked.stock)
    exclusions = Exclusions(index, collections, checked.options)
    check = _Check(checked, index, version, probes, holders, stock, exclusions)
    searches = [_Search(check, collection) for collection in collections]
    for search in searches:
        try:
            search.run()
        except GontError as error:
            search.error = error
    has_paraphrases = not checked.options.quick and _find_paraphrases(check, searches)
    return [search.findings(has_paraphrases) for search in searches]


def _find_paraphrases(check: _Check, searches: list["_Search"]) -> bool:
    """Returns whether all the documents were searched."""
    from search.paraphrase.finder import Finder

    if not (searches := [search for search in searches if not search.error]):
        return False
    without = {number for search in searches for number in search.passed_over}
    finder = Finder(check.checked, check.index, check.version, without)
    try:
        return finder.run([search.traced() for search in searches])
    except GontError as error:
        for search in searches:
            search.error = error
        return False


def _failed(collection: Collection, version: int, error: GontError) -> Findings:
    problem = Problem(error.code, error.message)
    return Findings(collection=collection.name, index_version=str(version), error=problem)


class _Search:
    """Aligns all strong candidates, then weak ones for the unexplained text, then rivals.

    A rival changes no share until an examiner switches the better source off. Ranking only says
    what to try first: whoever holds a run of text that is still unexplained is tried in the end.
    """

    def __init__(self, check: _Check, collection: Collection) -> None:
        self._check, self._checked, self._collection = check, check.checked, collection
        subject, settings = check.checked.subject, check.checked.settings
        self._paper = Paper(subject.author, subject.date, check.checked.options.sender)
        self._explained, self._is_common = np.zeros((2, len(check.checked.skipped)), np.bool_)
        self._tried: set[int] = set()
        self._thorough: set[int] = set()
        self._hidden: set[int] = set()
        """Tried, and excluded wholly or in part."""
        self._room = settings.most_sources
        self._credits: list[Credit] = []
        self._common: list[tuple[int, int]] = []
        self._is_capped = self._has_same_paper = False
        self._sentences_in: Callable[[int], Ints] = lambda _: np.empty(0, np.int32)
        self._passages: dict[int, list[Passage]] = {}
        self.passed_over: set[int] = set()
        """Tried, and excluded, or the author's own, or later: the text may have another source."""
        self.error: GontError | None = None
        self._deadline = time.monotonic() + settings.collection_seconds

    def run(self) -> None:
        check, collection = self._check, self._collection
        rows = Rows.of(check.holders, collection.number, self._checked.options.since or 0)
        self._search(rows)
        if len(check.holders.full) and self._room >= 0:
            self._search_past_full_lists(rows.without(self._hidden))

    def traced(self) -> "Traced":
        from search.paraphrase.finder import Traced

        is_barred = self._checked.skipped | self._is_common
        is_open = ~is_barred
        for number in self._passages.keys() - self.passed_over:
            for passage in self._passages[number]:
                is_open[passage.first : passage.last] = False
        return Traced(
            self._collection.number,
            self._stock(),
            is_open,
            is_barred,
            self._passages,
            lambda stored: not self._places_of(stored),
            self._take,
        )

    def findings(self, has_paraphrases: bool) -> Findings:
        check, collection = self._check, self._collection
        try:
            if self.error:
                raise self.error
            sources = sources_of(self._credits, collection, self._paper, self._words_of)
        except GontError as error:
            return _failed(collection, check.version, error)
        return Findings(
            collection=collection.name,
            index_version=str(check.version),
            sources=sources,
            capped=self._is_capped or self._room < 0,
            outdated=collection.number in check.holders.outdated,
            common_phrases=list(Stretches(self._common)),
            same_paper=self._has_same_paper,
            has_paraphrases=has_paraphrases,
        )

    def _search(self, rows: Rows) -> None:
        if not len(rows.documents):
            return
        for _ in range(_MOST_RANKINGS):
            # An excluded document may have outshone the ones that count.
            hidden = len(self._hidden)
            self._align_ranked(rows.without(self._hidden))
            if len(self._hidden) == hidden or self._room < 0:
                break
        self._align_for_gaps(rows)

    def _align_ranked(self, rows: Rows) -> None:
        candidates = rank(self._check.probes, *rows, self._checked.settings)
        explained, ids, leads = self._explained, candidates.ids, candidates.leads
        self._sentences_in = candidates.sentences_in
        self._align(ids[candidates.is_strong].tolist())
        weak = (~candidates.is_strong & (leads >= 0)).nonzero()[0].tolist()
        unexplained = (int(ids[at]) for at in weak if not explained[leads[at]])
        self._align_while_fruitful(unexplained, _TRIES + len(explained) // _KEYWORDS_PER_TRY)
        is_rival = (candidates.merits >= RIVAL_MERIT) & explained[candidates.places]
        rivals = (is_rival & ~candidates.is_strong).nonzero()[0]
        best_first = np.argsort(-candidates.merits[rivals], kind="stable")
        self._align_while_fruitful(ids[rivals[best_first]].tolist(), _TRIES)

    def _align_while_fruitful(self, ids: Iterable[int], tries: int) -> None:
        waiting = (number for number in ids if number not in self._tried)
        while self._room >= 0 and (batch := list(islice(waiting, tries))):
            if self._align(batch) < _FRUITFUL * len(batch):
                break

    def _align_for_gaps(self, rows: Rows) -> None:
        fewest = self._checked.settings.fewest_keywords
        for gap, ids in best_holders(self._check.probes, rows, self._is_settled(), fewest):
            is_stock, misses = bool(self._stock()[gap].any()), 0
            done = self._thorough if is_stock else self._tried
            waiting = (number for number in ids if number not in done)
            while misses < _TRIES_A_GAP and self._room >= 0:
                left = self._left_in(gap)
                if left < fewest or (number := next(waiting, None)) is None:
                    break
                if is_stock:
                    self._thorough.add(number)
                    self._room += number in self._tried
                    self._tried.discard(number)
                self._align([number])
                misses += self._left_in(gap) == left and number not in self._hidden

    def _left_in(self, gap: slice) -> int:
        return int(np.count_nonzero(~(self._explained[gap] | self._is_common[gap])))

    def _search_past_full_lists(self, rows: Rows) -> None:
        check, number = self._check, self._collection.number
        is_settled, settings = self._is_settled(), self._checked.settings
        full = check.holders.full.reshape(-1, 3)
        full = full[full[:, 1] == number]
        asked = unlisted(check.probes, full[:, 0], rows, is_settled, self._stock(), settings)
        if len(asked):
            after = int(full[np.isin(full[:, 0], asked), 2].min())
            after = max(after, self._checked.options.since or 0)
            later, is_whole = check.index.later_holders(
                check.probes.fingerprints, number, after, check.version
            )
            self._search(Rows.of(later, number, after).holding_any(asked))
            left = unlisted(
                check.probes, full[:, 0], rows, self._is_settled(), self._stock(), settings
            )
            self._is_capped = not is_whole and len(left) > 0

    def _align(self, ids: list[int]) -> int:
        """Returns how many were sources, or were excluded before that could be known."""
        ids = [number for number in ids if number not in self._tried]
        self._tried.update(ids)
        ids, self._room = ids[: max(self._room, 0)], self._room - len(ids)
        check, fruit = self._check, 0
        for first in range(0, len(ids), _BATCH):
            batch = check.index.documents(ids[first : first + _BATCH], check.version)
            fruit += sum(map(self._align_one, batch))
        return fruit

    def _align_one(self, stored: StoredDocument) -> bool:
        checked = self._checked
        if time.monotonic() > self._deadline:
            raise GontError("late", "It took longer than check.collection_seconds.")
        places = self._places_of(stored)
        if not any(place.ranges is None and not place.retired for place in places):
            self._hidden.add(stored.id)
        if not places:
            self.passed_over.add(stored.id)
            return True
        words, hits = unpack_words(stored.words), self._sentences_in(stored.id)
        is_thorough = stored.id in self._thorough
        passages, common = checked.weigh(words, self._stock(), hits, is_thorough)
        if common and self._check.stock.recount(common, stored.id, words):
            passages, common = checked.weigh(words, self._stock(), hits, is_thorough)
        if is_thorough and passages:
            self._credits = [each for each in self._credits if each.document.id != stored.id]
        for passage in common:
            self._is_common[passage.first : passage.last] = True
            self._common.append((passage.start, passage.end))
        if passages:
            matches = with_summaries(list(map(match_of, passages)), words.length)
            credits = credits_of(
                replace(stored, words=b""), words.length, places, matches, self._paper
            )
            self._credits += credits
            self._passages[stored.id] = passages
            if not any(map(self._accuses, credits)):
                self.passed_over.add(stored.id)
            self._explain(m for each in credits if not each.place.retired for m in each.matches)
        return bool(passages) or stored.id in self._hidden

    def _take(self, stored: StoredDocument, length: int, matches: list[Match]) -> None:
        places, bare = self._places_of(stored), replace(stored, words=b"")
        self._credits = [each for each in self._credits if each.document.id != stored.id]
        self._credits += credits_of(
            bare, length, places, with_summaries(matches, length), self._paper
        )

    def _places_of(self, stored: StoredDocument) -> list[Place]:
        places = self._check.exclusions.places_left(stored)
        if places and self._is_the_paper_itself(stored):
            places, self._has_same_paper = [], True
        return places

    def _accuses(self, credit: Credit) -> bool:
        about = credit.place.description
        return not (self._paper.is_by_author_of(about) or self._paper.is_before(about))

    def _explain(self, matches: Iterable[Match]) -> None:
        edges = np.array([(match.start, match.end) for match in matches], np.int32)
        for first, last in self._checked.words.starts.searchsorted(edges).tolist():
            self._explained[first:last] = True

    def _is_the_paper_itself(self, stored: StoredDocument) -> bool:
        """Sent again. With an author it is that author's own work, and is shown as such."""
        about, checked = stored.description, self._checked
        return (
            self._collection.kind is CollectionKind.SUBMITTED
            and about.name == checked.subject.name
            and not (about.author or checked.subject.author)
            and (about.sender == self._paper.sender or None in (about.sender, self._paper.sender))
            and keyword_bytes(stored.words) == checked.words.hashes.tobytes()
        )

    def _is_settled(self) -> Mask:
        settled: Mask = self._explained | self._is_common
        return settled

    def _stock(self) -> Mask:
        # A citation collection exists to name the laws and phrases that everybody uses.
        is_cited = self._collection.kind is CollectionKind.CITATION
        return np.zeros_like(self._explained) if is_cited else self._check.stock.mask

    def _words_of(self, document: int) -> Words:
        return unpack_words(self._check.index.documents([document], self._check.version)[0].words)
