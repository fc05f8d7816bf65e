"""One page of the library: nominate documents, then read them until the page is full."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from indexer.contract import Found, LibraryPage, LibraryQuery
from indexer.library.catalogue import Catalogue
from indexer.library.matching import Answer, Matcher
from indexer.library.question import Question, parse_question
from indexer.library.ranking import Flags, Ranker, Scores
from indexer.log.entries import Head
from indexer.postings.blocks import I64
from indexer.queries import Reader
from indexer.windows.windows import Windows

_REGRADED = 100
"""So many of the first nominees are put in order again, once they have been read."""
_READ_AT_ONCE = 64
_READING_SECONDS = 0.35
"""After this a page ends, however short it is. The next page goes on from there."""


@dataclass(frozen=True, slots=True)
class Library:
    reader: Reader
    head: Head
    windows: Windows
    catalogue: Catalogue
    text_of: Callable[[int], str | None]

    def page(self, query: LibraryQuery) -> LibraryPage:
        version = min(query.version or self.head.version, self.head.version)
        question = parse_question(query.words)
        is_complete = not (question.words and self.windows.last < version) and not (
            (question.words or query.site or query.since or query.until)
            and self.catalogue.last < version
        )
        if query.words.strip() and not question.words:
            return LibraryPage((), None, version, True)
        nominees = self._nominees(query, question, version)
        matcher = Matcher(query, question, self.text_of)
        found: dict[int, Found] = {}
        deadline = time.monotonic() + _READING_SECONDS
        for at, answer in enumerate(self._answers(matcher, nominees, version), query.start):
            is_late = at > max(query.start, _REGRADED) and time.monotonic() > deadline
            if is_late or (answer and len(found) == query.count):
                return LibraryPage(tuple(found.values()), at, version, is_complete)
            if answer:
                document = answer.found.document
                found.setdefault(document.supplements or document.id, answer.found)
        return LibraryPage(tuple(found.values()), None, version, is_complete)

    def _nominees(self, query: LibraryQuery, question: Question, version: int) -> I64:
        allowed = self._allowed(query, version)

        def scored(ranker: Ranker) -> Scores:
            passed = ranker.filtered(query, allowed)
            if not question.words:
                return passed.astype(np.float32)
            return ranker.scores(question, allowed) * passed

        scores = self.windows.read(
            lambda windows: self.catalogue.read(
                lambda catalogue: scored(Ranker(windows, catalogue, version + 1))
            )
        )
        newest_first = np.flatnonzero(scores)[::-1]
        # A positive float is ordered as its bits are, so one quick sort of integers does it.
        keys = scores[newest_first].view(np.int32).astype(np.int64) << 32 | newest_first
        return np.sort(keys)[::-1] & 0xFFFFFFFF if question.words else newest_first

    def _allowed(self, query: LibraryQuery, version: int) -> Flags:
        head, is_asked = self.head, np.zeros(1 << 15, np.bool_)
        is_asked[[number + 1 for number in query.collections]] = True
        listed = head.withdrawn | head.with_withdrawn_places if query.withdrawn else head.hidden
        is_listed = np.zeros(head.version + 1, np.bool_)
        is_listed[list(listed)] = True
        allowed: Flags = is_asked[self.reader.postings.tags[: version + 1]]
        allowed &= is_listed[: version + 1] == query.withdrawn
        return allowed

    def _answers(self, matcher: Matcher, nominees: I64, version: int) -> Iterator[Answer | None]:
        """One for each nominee from the query's start on; None for those that do not answer."""

        def read(ids: I64) -> list[Answer | None]:
            documents = self.reader.documents(ids.tolist(), version, self.head)
            return [matcher.answer(each) if each.words else None for each in documents]

        start = matcher.query.start
        if matcher.question.words and start < _REGRADED:
            first = read(nominees[:_REGRADED])
            yield from sorted(first, key=lambda each: -each.grade if each else 1)[start:]
            start = _REGRADED
        for at in range(start, len(nominees), _READ_AT_ONCE):
            yield from read(nominees[at : at + _READ_AT_ONCE])
