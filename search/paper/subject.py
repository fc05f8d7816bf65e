"""A document made ready to be checked, and what of an alignment with it counts as evidence."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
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
from search.paper.figures import rows_of_figures
from search.paper.parts import apart, find_parts, joined
from search.paper.quotations import find_quotations
from search.paper.references import find_references
from search.paper.templates import held_by_file, template_stretches
from search.report.model import Closeness, Match, Options, Part, PartKind, Subject
from settings.check import CheckSettings

_FEWEST_SCORED = 10
"""Keywords. If leaving parts out would leave fewer, all is checked, lest it score as original."""
_FEWEST_IN_PASSAGE, _FEWEST_QUOTED = 3, 6
_ALWAYS_QUOTABLE = 1000
"""Characters. A short essay may well be built around one or two quotations."""
_OPTION = {
    PartKind.ASSIGNMENT: PartKind.TITLE_PAGE,
    PartKind.DECLARATION: PartKind.TITLE_PAGE,
    PartKind.FOOTNOTES: PartKind.BIBLIOGRAPHY,
}
EDITED_SHARE = 0.6
"""With less of its keywords in the source's own order, a passage is rewritten."""
_UNUSUAL_SHARE = 0.4
"""A short passage with less of its shared words outside stock phrases is boilerplate."""
_COMMON_DISCOUNT = 3
"""It takes so many times the evidence to prove a source by stock phrases alone."""
_DOUBTED_SHARE = 0.8
_CHAIN_GAP = 20
"""Characters."""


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
        return self.weigh(source, stock, hits)[0]

    def weigh(
        self, source: Words, stock: Mask, hits: Ints | None = None, is_thorough: bool = False
    ) -> tuple[list[Passage], list[Passage]]:
        """The passages that count, and those that would but for lying in stock phrases.

        The aligner passes over a short sentence of stock words. To be thorough is to align again.
        """
        passages = self.aligner.align(source, stock, hits)
        if not is_thorough and all(passage.unusual == passage.shared for passage in passages):
            return self._counted(passages), []

        def without_stock() -> list[Passage]:
            return self.aligner.align(source, np.zeros_like(stock), hits)

        kept = self._counted(self._without_long_stock(passages))
        plain = without_stock() if is_thorough else [p._replace(unusual=p.shared) for p in passages]
        in_full = self._counted(plain)
        proof, shared = self.settings.never_stock_keywords, sum(each.shared for each in in_full)
        if sum(each.unusual for each in kept) < proof and shared < _COMMON_DISCOUNT * proof:
            aside = [
                p for p in in_full if not any(k.first < p.last and p.first < k.last for k in kept)
            ]
            return kept, aside
        # It is a source, so all its matches count.
        if not is_thorough and sum(each.unusual for each in passages) < _DOUBTED_SHARE * shared:
            in_full = self._counted(without_stock())
        return in_full, []

    def _without_long_stock(self, passages: list[Passage]) -> list[Passage]:
        """A stock phrase is short. Sentences that follow one another are measured together."""
        chains: list[tuple[int, int, set[int]]] = []
        for number, passage in enumerate(passages):
            for start, end, *_ in passage.pieces:
                members = {number}
                if chains and start - chains[-1][1] <= _CHAIN_GAP:
                    start, _, members = chains.pop()
                    members.add(number)
                chains.append((start, end, members))
        long = {
            number
            for start, end, members in chains
            if self._is_long(start, end, [passages[number] for number in members])
            for number in members
        }
        return [
            each._replace(unusual=each.shared)
            if number in long or each.shared >= self.settings.never_stock_keywords
            else each
            for number, each in enumerate(passages)
        ]

    def _is_long(self, start: int, end: int, passages: list[Passage]) -> bool:
        shared, enough = sum(each.shared for each in passages), self.settings.never_stock_words
        if shared < self.settings.fewest_keywords or all(p.unusual == p.shared for p in passages):
            return False
        first, last = self.words.starts.searchsorted((start, end)).tolist()
        if min(shared, last - first) >= enough:
            return True
        words = split_words(self.text[start:end]).word_count
        return words * min(shared / max(last - first, 1), 1) >= enough

    def _counted(self, passages: list[Passage]) -> list[Passage]:
        kept = [passage for passage in passages if self._is_evidence(passage)]
        needed = min(self.settings.fewest_keywords, 0.8 * len(self.skipped))
        if sum(passage.unusual for passage in kept) < needed:
            kept = list(filter(self._is_quotation, passages))
        return [passage for passage in kept if self.is_large_enough(passage.start, passage.end)]

    def _is_evidence(self, passage: Passage) -> bool:
        is_copy = passage.longest_run >= self.settings.fewest_keywords
        enough = max(_FEWEST_IN_PASSAGE, _UNUSUAL_SHARE * passage.shared)
        return (is_copy or passage.odds > 0) and passage.unusual >= enough

    def _is_quotation(self, passage: Passage) -> bool:
        """It accuses nobody, so less evidence will do."""
        quotations = self.subject.quotations
        at = bisect_right(quotations, passage.start, key=lambda quotation: quotation.end)
        return passage.longest_run >= _FEWEST_QUOTED and any(
            quotation.sentence_start <= passage.start and passage.end <= quotation.sentence_end
            for quotation in quotations[at : at + 1]
        )

    def is_large_enough(self, start: int, end: int) -> bool:
        asked = self.options.smallest_match
        smallest = self.settings.smallest_match if asked is None else asked
        return not smallest or split_words(self.text[start:end]).word_count >= smallest


def prepare(
    document: Document,
    options: Options,
    settings: CheckSettings,
    in_templates: Callable[[Words], Mask] | None = None,
) -> Checked:
    """Raises a `DocumentError` for a text that is too short, or a date that is none.

    `in_templates` tells which of a text's shingles a template collection holds.
    """
    text, words = document.text, split_words(document.text)
    words.require_enough()
    found = find_parts(document)
    parts = [part for part in found if _OPTION.get(part.kind, part.kind) in options.exclude_parts]
    if parts and np.count_nonzero(~keywords_in(parts, words)) < _FEWEST_SCORED:
        parts = []
    held = [in_templates(words)] if in_templates else []
    held += [held_by_file(words, options.template)] if options.template else []
    for stretch in template_stretches(text, words, np.any(held, axis=0)) if held else ():
        parts.append(Part(PartKind.TEMPLATE, *stretch))
    parts += [Part(PartKind.FIGURES, *row) for row in rows_of_figures(text, words)]
    parts = joined(text, apart(parts))
    skipped, references = keywords_in(parts, words), find_references(document, words, found)
    scored = len(text) - sum(part.end - part.start for part in parts)
    date = options.date or (document.date if document.date_is_stated else None)
    subject = Subject(
        name=document.name,
        length=len(text),
        # A file's own author and date are often those of the template that it was begun from.
        author=options.author or (document.author if document.author_is_stated else None),
        date=iso_date(date) if date else None,
        flags=find_disguises(document),
        excluded=parts,
        quotations=find_quotations(document, words, references, settings.longest_quotation),
        references=references,
        most_quoted=max(int(settings.most_quoted * scored), _ALWAYS_QUOTABLE),
        unread_pages=list(document.unread_pages),
        unread_parts=list(document.unread_parts),
    )
    stock, aligner = stock_anywhere(words), Aligner(words, skipped)
    return Checked(text, words, subject, skipped, stock, aligner, options, settings)


def keywords_in(parts: Sequence[Part], words: Words) -> Mask:
    inside = np.zeros(len(words.hashes), np.bool_)
    for part in parts:
        first, last = words.starts.searchsorted(np.array((part.start, part.end), np.int32))
        inside[first:last] = True
    return inside


def match_of(passage: Passage) -> Match:
    size = passage.last - passage.first
    if passage.unchanged >= 0.97 * size:
        closeness = Closeness.VERBATIM
    else:
        closeness = (
            Closeness.EDITED if passage.in_runs >= EDITED_SHARE * size else Closeness.REWRITTEN
        )
    similarity = (2 * passage.shared + passage.in_runs + passage.unchanged) * 250 // size / 1000
    pieces = passage.pieces if len(passage.pieces) > 1 else []
    return Match(*passage[:4], closeness, similarity, pieces)
