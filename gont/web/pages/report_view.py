"""What the report's template is given, whether for a page, a shared link or a file."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from base.errors import GontError
from documents.model import Document
from gont.actions.classes import Pair
from gont.actions.rights import Rights
from gont.service.evidence import Hidden, Passage, evidence_of, passage_in, source_named
from gont.service.model import CheckReport
from gont.web.pages.marking import flowing_text, source_numbers
from indexer.contract import Index
from search.report.edits import standing_edits
from search.report.model import Block, Edit, Match, Peer, Report, Source, SourceId
from search.report.parts_of_matches import cut


@dataclass(frozen=True, slots=True)
class Beside:
    """A source's words, to be shown beside one place in the text."""

    source: Source
    place: Block | Match
    hidden: Hidden | None
    passage: Passage | None
    sentences: Sequence[tuple[str, str]] = ()
    """For a translation: each sentence of the text, and what it translates."""
    languages: tuple[str, str] | None = None


def report_values(report: CheckReport, document: Document) -> dict[str, object]:
    places = _places(report)
    return {
        "report": report,
        "text": document.text,
        "numbers": source_numbers(report),
        "first_places": {source: found[0].start for source, found in places.items() if found},
        "flags": Counter(flag.kind for flag in report.flags),
        "decisions": listed_edits(report),
        "has_pages": bool(document.word_boxes),
    }


def listed_edits(report: Report) -> list[Edit]:
    """Those that have an effect."""
    idle = {edit.id for edit in report.idle_edits}
    return [edit for edit in standing_edits(report) if edit.id not in idle]


def side_by_side(
    pair: Pair, peers: Sequence[Peer], first: Document, second: Document
) -> list[tuple[Passage, Passage]]:
    """What two papers share, as each of them has it. `peers` are the first's."""
    [peer] = (each for each in peers if each.position == pair.second)
    ours, theirs = flowing_text(first), flowing_text(second)
    return [
        (
            passage_in(ours, replace(match, source_start=match.start, source_end=match.end)),
            passage_in(theirs, match),
        )
        for match in peer.passages
    ]


def beside(
    index: Index, rights: Rights, report: Report, text: str, name: str, start: int
) -> Beside:
    source = source_named(report, name)
    blocks = [b for b in (*report.blocks, *report.later_blocks) if b.source == source.id]
    candidates: list[Block | Match] = [*blocks, *source.matches]
    for place in candidates:
        if place.start == start:
            return next(_besides(index, rights, text, source, [place]))
    raise GontError("not_found", "The report has changed. Load it again.")


def all_besides(index: Index, rights: Rights, report: Report, text: str) -> Iterator[Beside]:
    """For a report that has no server to ask."""
    places = _places(report)
    for source in report.sources:
        yield from _besides(index, rights, text, source, places[source.id])


def _besides(
    index: Index, rights: Rights, text: str, source: Source, places: list[Block | Match]
) -> Iterator[Beside]:
    evidence = evidence_of(index, rights, source, places)
    for at, place in enumerate(places):
        passage = None if evidence.hidden else evidence.passages[at]
        shown = Beside(source, place, evidence.hidden, passage)
        yield _by_sentences(shown, passage, text) if passage else shown


def _by_sentences(shown: Beside, passage: Passage, text: str) -> Beside:
    place = shown.place
    for match in shown.source.matches:
        if match.languages and match.start <= place.start < match.end:
            rows: list[tuple[int, int, int, int]] = []
            for start, end, low, high in _pieces(match, place):
                # Sentences that come from one place share a row, so that it is shown once.
                if rows and rows[-1][2] < high and low < rows[-1][3]:
                    start, _, first, last = rows.pop()
                    low, high = min(low, first), max(high, last)
                rows.append((start, end, low, high))
            offset = place.source_start
            sentences = [
                (text[start:end], passage.text[max(low - offset, 0) : high - offset])
                for start, end, low, high in rows
            ]
            return dataclasses.replace(shown, sentences=sentences, languages=match.languages)
    return shown


def _pieces(match: Match, place: Block | Match) -> list[tuple[int, int, int, int]]:
    parts = cut(match, [(place.start, place.end)])
    return [
        piece
        for part in parts
        for piece in part.pieces or [(part.start, part.end, part.source_start, part.source_end)]
    ]


def _places(report: Report) -> dict[SourceId, list[Block | Match]]:
    """Each source's blocks or, if others are credited with all that it holds, its first match."""
    blocks: defaultdict[SourceId, list[Block | Match]] = defaultdict(list)
    for block in (*report.blocks, *report.later_blocks):
        blocks[block.source].append(block)
    return {source.id: blocks[source.id] or [*source.matches[:1]] for source in report.sources}
