"""Which of a document's places is credited with each match."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from indexer.contract import Description, Place, StoredDocument
from search.report.authors import same_author
from search.report.model import Match
from search.report.parts_of_matches import cut, matching
from search.report.stretches import Stretches

CLOSER_FIT = 0.8
"""A text under this share of another's size is a part of it, and not a mirror or an edition."""
_FEWEST_HELD = 40
"""Characters of a match that a place must hold to be named for it."""
_EDGE = 12
"""A place's ranges end at keywords. A match also has the small words and the marks around them."""
_MOST_PARTS = 8
"""A match that spans more excerpts than this is from the book, and not from each of its pages."""


class Dated(Protocol):
    @property
    def date(self) -> str | None: ...

    @property
    def date_is_edit(self) -> bool: ...


@dataclass(frozen=True, slots=True)
class Paper:
    """What the caller has stated about the checked text."""

    author: str | None
    date: str | None
    sender: str | None

    def is_by_author_of(self, about: Description, exactly: bool = False) -> bool:
        """A name or an e-mail address is one person everywhere; an id, only for one key."""
        if not (self.author and same_author(self.author, about.author, exactly)):
            return False
        is_name = "." in self.author or " " in self.author.strip()
        is_global = "@" in self.author or (is_name and not any(map(str.isdigit, self.author)))
        return is_global or None in (self.sender, about.sender) or self.sender == about.sender

    def is_before(self, about: Description) -> bool:
        is_published = about.date and not about.date_is_edit
        return bool(self.date and is_published and is_after(about.date or "", self.date))


@dataclass(slots=True, eq=False)
class Credit:
    """The matches for which one place is named first."""

    document: StoredDocument
    place: Place
    size: int
    """Characters of the document that the place holds."""
    is_excerpt: bool
    matches: list[Match] = field(default_factory=list)
    others: list[Place] = field(default_factory=list)
    """The places in use that hold some of them, best first."""

    @property
    def id(self) -> int:
        """An excerpt has an id of its own, so that withdrawing it leaves the whole work."""
        return self.place.id if self.is_excerpt else self.document.id


def is_after(date: str, other: str) -> bool:
    """A day is neither before nor after its own month or year."""
    return date[: len(other)] > other[: len(date)]


def is_older(one: Dated, other: Dated) -> bool:
    """By their dates. That of an edit shows only that the text is no younger."""
    return bool(
        one.date and other.date and not other.date_is_edit and is_after(other.date, one.date)
    )


def credits_of(
    document: StoredDocument,
    length: int,
    places: Sequence[Place],
    matches: list[Match],
    paper: Paper,
) -> list[Credit]:
    """Share the matches out among these places. What none of them holds is dropped."""
    if len(places) == 1 and places[0].ranges is None:
        return [Credit(document, places[0], length, False, matches)]
    matched = Stretches((match.source_start, match.source_end) for match in matches)
    credits, held = [], {}
    for place in places:
        ranges = place.ranges or ((0, length),)
        if any(matched.inside(*span) for span in ranges):
            size = sum(end - start for start, end in ranges)
            credits.append(credit := Credit(document, place, size, size < CLOSER_FIT * length))
            held[credit] = Stretches((start - _EDGE, end + _EDGE) for start, end in ranges)
    credits.sort(key=functools.cmp_to_key(functools.partial(_order, paper)))
    for match in matches:
        _share_out(match, credits, held, paper)
    return [credit for credit in credits if credit.matches]


def _share_out(
    match: Match, credits: Sequence[Credit], held: dict[Credit, Stretches], paper: Paper
) -> None:
    size, spans = match.end - match.start, {}
    for credit in credits:
        if not held[credit].outside(match.source_start, match.source_end):
            spans[credit] = [(match.start, match.end)]
        elif (
            held[credit].size_inside(match.source_start, match.source_end)
            >= _FEWEST_HELD + 2 * _EDGE
        ):
            spans[credit] = _exact(match, held[credit])
    sizes = {credit: sum(end - start for start, end in each) for credit, each in spans.items()}
    order = list(spans)
    if whole := next((c for c in order if sizes[c] >= 0.9 * size and not c.place.retired), None):
        parts = [credit for credit in order[: order.index(whole)] if sizes[credit] < 0.9 * size]
        if len(parts) > _MOST_PARTS or sum(map(sizes.__getitem__, parts)) < CLOSER_FIT * size:
            mere = {credit for credit in parts if not _has_priority(paper, credit, whole)}
            order.sort(key=mere.__contains__)
    taken = Stretches()
    for credit in order:
        free = [piece for span in spans[credit] for piece in taken.outside(*span)]
        for part in cut(match, free):
            credit.matches.append(part)
            taken.add(part.start, part.end)
            enough = min(_FEWEST_HELD, part.end - part.start)
            credit.others += [
                other.place
                for other in order
                if not other.place.retired
                and Stretches(spans[other]).size_inside(part.start, part.end) >= enough
            ]


def _exact(match: Match, held: Stretches) -> list[tuple[int, int]]:
    """Neighbouring pieces are joined, with what lies between them."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(matching(match, held)):
        if spans and start - spans[-1][1] <= 2 * _EDGE:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _has_priority(paper: Paper, one: Credit, other: Credit) -> bool:
    """It is older; or, where dates do not decide, it is the author's own and came first."""
    ours, theirs = one.place.description, other.place.description
    if is_older(ours, theirs) or is_older(theirs, ours):
        return is_older(ours, theirs)
    is_own = paper.is_by_author_of(ours) and not paper.is_by_author_of(theirs)
    return is_own and one.place.id < other.place.id


def _order(paper: Paper, one: Credit, other: Credit) -> int:
    """Negative if `one` is to be named first."""

    def rank(credit: Credit, rival: Credit) -> tuple[object, ...]:
        place, about = credit.place, credit.place.description
        is_closer = credit.size < CLOSER_FIT * rival.size and not paper.is_before(about)
        is_wider = rival.size < CLOSER_FIT * credit.size
        return (
            place.retired,
            not place.is_described,
            not _has_priority(paper, credit, rival),
            not is_closer,
            not is_wider,
            min(about.date or place.first_seen, place.first_seen),
            place.id,
        )

    return -1 if rank(one, other) < rank(other, one) else 1
