"""A document made ready to be checked, and what of an alignment with it counts as evidence."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from documents.dates import iso_date
from documents.model import Document
from documents.text.disguises import find_disguises
from documents.text.tokeniser import split_words
from documents.text.words import Words
from search.alignment.aligner import Aligner
from search.alignment.passages import Passage
from search.alignment.sides import Ints, Mask
from search.candidates.stock import stock_anywhere
from search.paper.parts import find_parts
from search.paper.quotations import find_quotations
from search.report.model import Closeness, Match, Options, Subject
from settings.check import CheckSettings

_FEWEST_SCORED = 10
"""Keywords. If leaving parts out would leave fewer, all is checked, lest it score as original."""
_FEWEST_IN_PASSAGE, _FEWEST_QUOTED = 3, 6
_UNUSUAL_SHARE = 0.4
"""A short passage with less of its shared words outside stock phrases is boilerplate."""


@dataclass(frozen=True, slots=True)
class Checked:
    text: str
    words: Words
    subject: Subject
    skipped: Mask
    """The keywords in the parts that are left out."""
    stock: Mask
    aligner: Aligner
    options: Options
    settings: CheckSettings

    def evidence(self, source: Words, stock: Mask, hits: Ints | None = None) -> list[Passage]:
        """The passages that count. Unless together they show that this is a source, few do."""
        passages = self.aligner.align(source, stock, hits)
        kept = [passage for passage in passages if self._is_evidence(passage)]
        needed = min(self.settings.fewest_keywords, 0.8 * len(self.skipped))
        if sum(map(self._weight, kept)) < needed:
            kept = list(filter(self._is_quotation, passages))
        return [passage for passage in kept if self._is_large_enough(passage)]

    def _is_evidence(self, passage: Passage) -> bool:
        is_copy = passage.longest_run >= self.settings.fewest_keywords
        enough = max(_FEWEST_IN_PASSAGE, _UNUSUAL_SHARE * passage.shared)
        return (is_copy or passage.odds > 0) and self._weight(passage) >= enough

    def _is_quotation(self, passage: Passage) -> bool:
        """It accuses nobody, so less evidence will do."""
        quotations = self.subject.quotations
        at = bisect_right(quotations, passage.start, key=lambda quotation: quotation.end)
        return passage.longest_run >= _FEWEST_QUOTED and any(
            quotation.sentence_start <= passage.start and passage.end <= quotation.sentence_end
            for quotation in quotations[at : at + 1]
        )

    def _weight(self, passage: Passage) -> int:
        is_long = passage.shared >= self.settings.never_stock_keywords
        return passage.shared if is_long else passage.unusual

    def _is_large_enough(self, passage: Passage) -> bool:
        asked = self.options.smallest_match
        smallest = self.settings.smallest_match if asked is None else asked
        return (
            passage.last - passage.first >= smallest
            or split_words(self.text[passage.start : passage.end]).word_count >= smallest
        )


def prepare(document: Document, options: Options, settings: CheckSettings) -> Checked:
    """Raises a `DocumentError` for a text that is too short, or a date that is none."""
    text, words = document.text, split_words(document.text)
    words.require_enough()
    parts = [part for part in find_parts(text) if part.kind in options.exclude_parts]
    skipped = np.zeros(len(words.hashes), np.bool_)
    for part in parts:
        first, last = words.starts.searchsorted(np.array((part.start, part.end), np.int32))
        skipped[first:last] = True
    if parts and len(skipped) - np.count_nonzero(skipped) < _FEWEST_SCORED:
        parts, skipped[:] = [], False
    date = options.date or (document.date if document.date_is_stated else None)
    subject = Subject(
        name=document.name,
        length=len(text),
        # A file's own author and date are often those of the template that it was begun from.
        author=options.author or (document.author if document.author_is_stated else None),
        date=iso_date(date) if date else None,
        flags=find_disguises(document),
        excluded=parts,
        quotations=find_quotations(text, words, document.note_marks, settings.longest_quotation),
        unread_pages=list(document.unread_pages),
    )
    stock, aligner = stock_anywhere(words), Aligner(words, skipped)
    return Checked(text, words, subject, skipped, stock, aligner, options, settings)


def match_of(passage: Passage) -> Match:
    size = passage.last - passage.first
    if passage.unchanged >= 0.97 * size:
        closeness = Closeness.VERBATIM
    else:
        closeness = Closeness.EDITED if passage.in_runs >= 0.6 * size else Closeness.REWRITTEN
    similarity = (2 * passage.shared + passage.in_runs + passage.unchanged) * 250 // size / 1000
    pieces = passage.pieces if len(passage.pieces) > 1 else []
    return Match(*passage[:4], closeness, similarity, pieces)
