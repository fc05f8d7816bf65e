"""Whether a nominated document answers the question, judged by the document itself."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from base.url_keys import url_key
from indexer.contract import Found, LibraryQuery, Place, Ranges, StoredDocument
from indexer.library.question import Question
from indexer.library.terms import description_terms, sites_of
from indexer.log.records import keyword_bytes, unpack_words
from indexer.places import united

_SNIPPET_KEYWORDS = 20
_MOST_TRIED = 2000
"""Occurrences in one text that are tried as the start of its snippet."""


@dataclass(frozen=True, slots=True)
class Answer:
    found: Found
    grade: int
    """2 if a field is just what was typed, 1 if the text has the phrase, or else 0."""


@dataclass(frozen=True, slots=True)
class Matcher:
    query: LibraryQuery
    question: Question
    text_of: Callable[[int], str | None]

    def answer(self, document: StoredDocument) -> Answer | None:
        """With the place that fits best. What only withdrawn places hold does not count."""
        places = [p for p in document.places if self._is_shown(p, document) and self._passes(p)]
        if not places:
            return None
        bare, words = replace(document, words=b""), self.question.words
        places.sort(key=lambda place: place.retired or not place.is_described)
        if not words:
            return None if document.supplements else Answer(Found(bare, places[0]), 0)
        shown = [place for place in document.places if self._is_shown(place, document)]
        positions = self._positions(document, united(*(place.ranges for place in shown)))
        held = set(positions.values())
        if document.supplements and not held:
            return None
        best = None
        for place in places:
            terms = description_terms(place.description, place.first_seen)
            lacking = [each for each in words if not (each.terms and each.terms <= terms)]
            numbers = [each.number for each in lacking if each.number]
            if all(each.number or each.keyword in held for each in lacking):
                fit = self.question.whole in terms, -len(lacking)
                is_better = best is None or fit > best[0]
                if is_better and (not numbers or (held and self._has_numbers(document, numbers))):
                    best = fit, place
        if best is None:
            return None
        phrase_at = self._phrase_at(positions)
        marks = self._marks(document, positions, phrase_at)
        return Answer(Found(bare, best[1], marks), 2 if best[0][0] else int(phrase_at is not None))

    def _is_shown(self, place: Place, document: StoredDocument) -> bool:
        if self.query.withdrawn:
            return place.withdrawn is not None or document.withdrawn is not None
        return place.withdrawn is None

    def _passes(self, place: Place) -> bool:
        query, about = self.query, place.description
        if query.site and query.site not in sites_of(url_key(about.url or "")):
            return False
        day = ((about.date or place.first_seen) + "-01-01")[:10]
        return (query.since or "") <= day <= (query.until or day)

    def _positions(self, document: StoredDocument, ranges: Ranges | None) -> dict[int, int]:
        """The keyword at each position that has one of the question's."""
        hashes = np.frombuffer(keyword_bytes(document.words), np.uint32)
        is_asked = np.zeros(len(hashes), np.bool_)
        for keyword in set(self.question.phrase):
            is_asked |= hashes == keyword
        found = is_asked.nonzero()[0]
        if ranges is not None and len(found):
            starts = unpack_words(document.words).starts[found]
            found = found[np.array(ranges, np.int64).ravel().searchsorted(starts, "right") % 2 == 1]
        return dict(zip(found.tolist(), hashes[found].tolist(), strict=True))

    def _has_numbers(self, document: StoredDocument, numbers: list[str]) -> bool:
        """A text that is not kept, or is not for this asker, is taken to have them."""
        text = self.text_of(document.id) if self.query.reads_text else None
        return text is None or all(re.search(rf"{n}(?<!\d{n})(?!\d)", text) for n in numbers)

    def _phrase_at(self, positions: dict[int, int]) -> int | None:
        phrase = self.question.phrase
        for start in positions if phrase[1:] else ():
            if all(positions.get(start + at) == keyword for at, keyword in enumerate(phrase)):
                return start
        return None

    def _marks(
        self, document: StoredDocument, positions: dict[int, int], phrase_at: int | None
    ) -> Ranges:
        """The spans of the question's words in the stretch that has most of them."""
        if not positions:
            return ()
        reach = max(_SNIPPET_KEYWORDS, len(self.question.phrase))
        ordered = list(positions)

        def stretch(at: int) -> list[int]:
            return [each for each in ordered[at : at + reach] if each < ordered[at] + reach]

        tried = range(min(len(ordered), _MOST_TRIED)) if self.question.phrase[1:] else [0]
        if phrase_at is not None:
            tried = [ordered.index(phrase_at)]
        best = max(map(stretch, tried), key=lambda some: len({positions[each] for each in some}))
        words = unpack_words(document.words)
        return tuple(zip(words.starts[best].tolist(), words.ends[best].tolist(), strict=True))
